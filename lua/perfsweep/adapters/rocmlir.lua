-- rocMLIR. Its kernels are taken out of the driver's output and run in our own loop, so that they
-- replay, and so that tuned and untuned ones share one timer.
local arguments = require("perfsweep.kernel.arguments")
local axis = require("perfsweep.suite.axis")
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_line = require("perfsweep.base.command_line")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local op_flags = require("perfsweep.adapters.rocmlir_flags")
local output = require("perfsweep.adapters.rocmlir_output")
local perfconfig = require("perfsweep.perfconfig")
local tables = require("perfsweep.base.tables")
local tools = require("perfsweep.adapters.tools")

---@class perfsweep.Rocmlir: perfsweep.Backend
---@field tuning_space table<perfsweep.Level, fun(problem: perfsweep.Case): string[]> For the config perfConfig.

---@param options? {path?: string} The build or install folder, or its bin/.
---@return perfsweep.Rocmlir
return function(options)
  local place = mistake.here()
  ---@type perfsweep.Suite
  local suite
  options = options or {}
  check.options(place, "the options of rocmlir", options, { path = "string" })
  local gen = tools.finder("rocmlir-gen", options.path, place)
  local driver = tools.finder("rocmlir-driver", options.path, place)

  ---@param c perfsweep.Case
  ---@return perfsweep.Words? flags
  ---@return string? why_not
  local function problem_flags(c)
    local flags, why_not =
      op_flags[suite.op.name](c, suite.op.operands(c, mistake.at(suite.place, "shapes")))
    if not flags or c.dtype == "tf32" or c.dtype == "f64" then
      return nil, why_not or ("rocMLIR has no " .. c.dtype)
    end
    return flags
  end

  ---@param c perfsweep.Case
  ---@return string[]? command Nil for a problem that is skipped.
  local function generator(c)
    local flags, device = problem_flags(c), native.device
    if not flags then
      return nil
    end
    -- Without --num_cu it assumes the smallest card of the family.
    local command =
      { gen(), "-t", c.dtype, "--arch", device.arch, "--num_cu", device.compute_units }
    return command_line.words(tables.extend(command, flags), "rocmlir-gen's flags", place)
  end

  local adapted = backend.new({
    name = "rocMLIR",
    toolchain = tools.toolchain("rocmlir-gen", options.path),
    tuning_space = {},
  }) --[[@as perfsweep.Rocmlir]]
  adapted.check = function(owner)
    backend.need_op(owner, op_flags, "rocmlir")
    suite = owner
  end
  adapted.skip = function(c)
    return select(2, problem_flags(c))
  end
  adapted.canonical = function(c)
    return type(rawget(c, "perfConfig")) == "string"
        and { perfConfig = perfconfig.upgrade(c.perfConfig, { dtype = c.dtype }) }
      or {}
  end
  adapted.kernel = function(c)
    return { config = rawget(c, "perfConfig") ~= "" and rawget(c, "perfConfig") or nil }
  end

  adapted.request = function(inputs)
    local command = assert(generator(inputs.case))
    tables.extend(command, inputs.flags)
    if not suite.prefixes.perfConfig then
      command[#command + 1] = "--perf_config=" .. (rawget(inputs.case, "perfConfig") or "")
    end
    return {
      backend = "compile",
      folder = "/",
      toolchain = { gen(), driver() },
      steps = {
        { command = command, stdout = "{scratch}/in.mlir" },
        {
          command = { driver(), "--kernel-pipeline=applicability", "-" },
          stdin = "{scratch}/in.mlir",
          stdout = "{output}",
          failure = "inapplicable",
        },
        {
          command = { driver(), "--kernel-pipeline=full", "-" },
          stdin = "{scratch}/in.mlir",
          stdout = "{output}",
        },
      },
    }
  end
  adapted.extract = function(text, _, op)
    local buffers = {}
    for _, argument in ipairs(op.args) do
      buffers[#buffers + 1] = arguments.is_buffer(argument) and argument or nil
    end
    return output.read(text, buffers)
  end

  for _, level in ipairs(axis.LEVELS) do
    adapted.tuning_space[level] = function(problem)
      local command, configs = generator(problem), { "" }
      if command then
        command[#command + 1] = "--emit-tuning-space=" .. level
        for line in native.run(command):gmatch("%S+") do
          configs[#configs + 1] = line
        end
      end
      return configs
    end
  end
  return adapted
end
