-- How the kernel that gives a case's expected output is built and launched.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local mistake = require("perfsweep.base.mistake")
local program = require("perfsweep.kernel.program")

local reference = {}

local KERNEL_OPTIONS =
  { defines = "table", grid = "table|number", block = "table|number", shared = "number" }

---The buffers that a kernel shares with its reference, and a text that is equal when they are.
---@param buffers perfsweep.Buffer[]
---@return perfsweep.Buffer[]
---@return string
function reference.shared_buffers(buffers)
  local shared, parts = {}, {}
  for index, buffer in ipairs(buffers) do
    if buffer.role ~= "workspace" then
      shared[index] = buffer
      parts[index] = ("%s %s %d %s %s"):format(
        buffer.role,
        buffer.type,
        buffer.count,
        buffer.min,
        buffer.max
      )
      for _, each in ipairs(buffer.unwritten or {}) do
        local numbers = { each.first, each.length, each.times, each.step, each.growth }
        parts[index] = parts[index] .. " " .. table.concat(numbers, ":")
      end
    end
  end
  return shared, table.concat(parts, ",")
end

---The suite's own reference. It is built with the kernel's defines, unless it has its own.
---@param suite perfsweep.Suite
---@param inputs perfsweep.BuildInputs The kernel's.
---@param defaults perfsweep.Launch The kernel's.
---@param buffers perfsweep.Buffer[]
---@return perfsweep.Launching
function reference.of_suite(suite, inputs, defaults, buffers)
  local options = suite.reference --[[@as perfsweep.ReferenceOptions]]
  local place = mistake.within(options.kernel, mistake.at(suite.place, "reference"))
  local own = options.kernel and options.kernel(inputs.case) or {}
  check.options(place, "what the reference's 'kernel' returns", own, KERNEL_OPTIONS)
  if not defaults.args then
    mistake.raise(
      place,
      "the reference takes the kernel's 'args'; give the kernel some beside its 'launches'"
    )
  end
  local flags = {}
  for _, flag in ipairs(own.defines and {} or inputs.flags) do
    flags[#flags + 1] = flag:match("^%-D.*")
  end
  local launch = { entry = options.entry, grid = own.grid, block = own.block, shared = own.shared }
  return {
    build = backend.request_of(suite.reference_backend, {
      case = inputs.case,
      defines = own.defines or inputs.defines,
      flags = flags,
    }),
    launch = program.new({ launch }, defaults, buffers, place),
  }
end

---@param built_in perfsweep.OpReference
---@param buffers perfsweep.Buffer[]
---@param place perfsweep.Place
---@return perfsweep.Launching
function reference.of_op(built_in, buffers, place)
  return {
    build = { backend = "source", resource = built_in.resource, defines = built_in.defines },
    launch = program.new({ {} }, built_in, buffers, place),
  }
end

return reference
