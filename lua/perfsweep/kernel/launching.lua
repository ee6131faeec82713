-- How a backend builds and runs one case, as the runner takes it.
local backend = require("perfsweep.backends.backend")
local code_objects = require("perfsweep.kernel.code_objects")
local hooks = require("perfsweep.suite.hooks")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local program = require("perfsweep.kernel.program")
local tables = require("perfsweep.base.tables")

local launching = {}

---@class perfsweep.Launching
---@field build table
---@field launch table
---@field reader? integer
---@field extractor? integer

---@param c perfsweep.Case
---@param fields table<string, any> The op's defaults.
---@param own table<string, perfsweep.Value>
---@return string[]
local function library_options(c, fields, own)
  local values, options = {}, {}
  for _, layer in ipairs({ fields, c, own }) do
    for name, value in pairs(layer) do
      values[name] = (value or layer ~= fields) and native.value_text(value) or nil
    end
  end
  for index, name in ipairs(tables.sorted_keys(values)) do
    options[index] = name .. "=" .. values[name]
  end
  return options
end

---@param chosen perfsweep.Backend
---@param suite perfsweep.Suite
---@param inputs perfsweep.BuildInputs
---@param spec perfsweep.Kernel
---@param operands perfsweep.Operands
---@param place perfsweep.Place
---@return perfsweep.Launching
---@return perfsweep.Launch defaults
function launching.describe(chosen, suite, inputs, spec, operands, place)
  local c, leading = inputs.case, operands.args or {}
  local described = { build = backend.request_of(chosen, inputs) }
  local defaults = {
    entry = spec.entry or chosen.entry,
    args = spec.args or operands.args,
    grid = spec.grid,
    block = spec.block,
    shared = spec.shared,
  }
  if spec.launches and (chosen.tool or chosen.extract or chosen.library) then
    mistake.raise(mistake.at(place, "launches"), "%s makes its own launches; remove 'launches'", chosen.name)
  elseif chosen.tool then
    described.launch = { buffers = {}, tool = chosen.tool(inputs) }
    described.reader = hooks.add(function(output)
      return chosen.read(output, c)
    end)
  elseif chosen.extract then
    described.launch = program.of_buffers(leading, place)
    described.extractor = hooks.add(function(text, path)
      local binaries, launches = chosen.extract(text, c, operands)
      local extracted = program.new(launches, {}, leading, place)
      code_objects.write(path, binaries, extracted.launches)
      return extracted
    end)
  elseif chosen.library then
    described.launch = program.new({ { grid = 1, block = 1 } }, defaults, leading, place)
    described.launch.library = {
      file = chosen.library.file,
      options = library_options(c, suite.op and suite.op.fields or {}, spec.options or {}),
    }
  else
    described.launch = program.new(spec.launches or { {} }, defaults, leading, place)
  end
  return described, defaults
end

return launching
