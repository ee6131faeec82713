-- TensileLite, through the `command` backend. A case becomes a YAML file with one problem and one
-- solution. Each config whose name starts with a capital is one of that solution's parameters.
local backend = require("perfsweep.backends.backend")
local check = require("perfsweep.base.check")
local command_backend = require("perfsweep.backends.command")
local common = require("perfsweep.ops.common")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local printed_table = require("perfsweep.adapters.printed_table")
local tables = require("perfsweep.base.tables")
local tools = require("perfsweep.adapters.tools")

local LETTERS =
  { f32 = "s", tf32 = "s", f64 = "d", f16 = "h", bf16 = "b", i8 = "I8", i32 = "I", fp8 = "F8" }

local TEMPLATE = [[
GlobalParameters:
  MinimumRequiredVersion: 4.14.0
  NumElementsToValidate: 128
  KernelTime: True
  NumWarmups: 10
  EnqueuesPerSync: 50
  DataInitTypeAlpha: 1
  DataInitTypeBeta: 0
BenchmarkProblems:
  - - OperationType: GEMM
      DataType: %s
      DestDataType: %s
      ComputeDataType: %s
      HighPrecisionAccumulate: %s
      TransposeA: %s
      TransposeB: %s
      UseBeta: True
      Batched: True%s
    - InitialSolutionParameters:
      BenchmarkCommonParameters:
        - KernelLanguage: ["Assembly"]
      ForkParameters:%s
      BenchmarkJoinParameters:
      BenchmarkFinalParameters:
        - ProblemSizes:
          - Exact: [%d, %d, %d, %d]
]]

---Numbers with commas between, such as a MatrixInstruction, are a list. Other text stays text.
---@param value perfsweep.Value
---@return string
local function to_yaml(value)
  if type(value) ~= "string" then
    return value == true and "True" or value == false and "False" or native.value_text(value)
  elseif value:find("^%-?%d+,[-%d, ]*$") then
    return "[" .. value .. "]"
  end
  return '"'
    .. value:gsub('[%c"\\]', function(character)
      return ("\\x%02x"):format(character:byte())
    end)
    .. '"'
end

---It is column-major, so m and n change places, and so do A and B.
---@param c perfsweep.Case
---@return string
local function config_file(c)
  local parameters = {}
  for _, name in ipairs(tables.sorted_keys(c)) do
    parameters[#parameters + 1] = name:find("^%u")
        and ("\n        - %s: [%s]"):format(name, to_yaml(c[name]))
      or nil
  end
  local input, compute = LETTERS[c.dtype], LETTERS[common.sum_type(c.dtype)]
  return TEMPLATE:format(
    input,
    LETTERS[common.output_of(c)],
    compute,
    to_yaml(input ~= compute),
    to_yaml(c.layout:sub(2, 2) == "T"),
    to_yaml(c.layout:sub(1, 1) == "T"),
    c.dtype == "tf32" and "\n      F32XdlMathOp: x" or "",
    table.concat(parameters),
    c.n,
    c.m,
    c.g,
    c.k
  )
end

local STATUSES = {
  FAILED = "wrong",
  INVALID = "inapplicable",
  WRONG_HARDWARE = "inapplicable",
  DID_NOT_SATISFY_ASSERTS = "inapplicable",
}

---@param output string
---@return perfsweep.Reading?
local function read(output)
  local row = printed_table.last_row(output, "time-us")
  if not row then
    return output:find("0 valid solutions")
        and { status = "inapplicable", note = "Tensile finds the parameters invalid" }
      or nil
  elseif row.validation ~= "PASSED" and row.validation ~= "NO_CHECK" then
    return {
      status = STATUSES[row.validation] or "crashed",
      note = "Tensile's client says " .. tostring(row.validation),
    }
  end
  local microseconds = tonumber(row["time-us"])
  return microseconds and { time_ns = 1000 * microseconds, kernel = row.solution }
end

---@param options? {path?: string, client?: string, repeats?: integer} `client` is a prebuilt tensile_client.
---@return perfsweep.Backend
return function(options)
  local place = mistake.here()
  options = options or {}
  check.options(
    place,
    "the options of tensilelite",
    options,
    { path = "string", client = "string", repeats = "number" }
  )
  local path = tools.finder("Tensile", options.path, place)
  local adapted = command_backend.new({
    files = function(c)
      return { ["config.yaml"] = config_file(c) }
    end,
    command = function()
      local client = (options.client or "") ~= ""
          and "--prebuilt-client=" .. native.resolve(options.client)
        or nil
      return { path(), "{scratch}/config.yaml", "{scratch}/out", "--device", "{device}", client }
    end,
    parse = read,
    repeats = options.repeats or 3,
  })
  adapted.name, adapted.toolchain = "TensileLite", tools.toolchain("Tensile", options.path)
  adapted.check = function(suite)
    backend.need_op(suite, { gemm = true }, "tensilelite")
  end
  adapted.skip = function(c)
    return (c.alpha ~= 1 or c.beta ~= 0) and "this adapter has alpha 1 and beta 0 only" or nil
  end
  return adapted
end
