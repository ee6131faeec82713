-- The problems of a Tensile or TensileLite YAML file. It is column-major: its (M, N, A, B) is our
-- (n, m, B, A).
local axis = require("perfsweep.suite.axis")
local common = require("perfsweep.ops.common")
local mistake = require("perfsweep.base.mistake")
local native = require("perfsweep.native")
local tables = require("perfsweep.base.tables")

local tensile = {}

local TYPES =
  { S = "f32", D = "f64", H = "f16", B = "bf16", I8 = "i8", I = "i32", F8 = "fp8", F8N = "fp8" }

-- Keys of a problem type that are read, or that say only what a kernel is able to do.
local UNDERSTOOD = {
  OperationType = true,
  DataType = true,
  DestDataType = true,
  ComputeDataType = true,
  TransposeA = true,
  TransposeB = true,
  Batched = true,
  StridedBatched = true,
  F32XdlMathOp = true,
  UseBeta = true,
  HighPrecisionAccumulate = true,
  SupportUserArgs = true,
}

local OFF = tables.set_of("0 false none no")

---@param word any
---@return boolean
local function is_on(word)
  return word ~= nil and word ~= "" and not OFF[tostring(word):lower()]
end

---@param kind table<string, any>
---@param refuse perfsweep.Refuse
---@return perfsweep.Case
local function common_fields(kind, refuse)
  for key, value in pairs(kind) do
    if key ~= "line" and not UNDERSTOOD[key] and is_on(value) then
      refuse("the op gemm cannot honour %s; remove it from the problem type", key)
    end
  end
  local dtype = TYPES[tostring(kind.DataType):upper()]
  local out = kind.DestDataType and TYPES[tostring(kind.DestDataType):upper()]
  if
    kind.OperationType ~= "GEMM"
    or not dtype
    or (kind.DestDataType and not common.ROUNDOFF[out or ""])
  then
    refuse(
      "the op gemm cannot honour a %s from type %s to %s",
      kind.OperationType,
      kind.DataType,
      kind.DestDataType or kind.DataType
    )
  end
  dtype = dtype == "f32" and tostring(kind.F32XdlMathOp):upper() == "X" and "tf32" or dtype
  return {
    dtype = dtype,
    out_dtype = common.unusual_output(dtype, out),
    -- Tensile's default for B is transposed.
    layout = ((kind.TransposeB == nil or is_on(kind.TransposeB)) and "T" or "N")
      .. (is_on(kind.TransposeA) and "T" or "N"),
  }
end

---@param words any
---@param refuse perfsweep.Refuse
---@return integer[]
local function integers(words, refuse)
  local numbers = {}
  for index, word in ipairs(type(words) == "table" and words or {}) do
    numbers[index] = math.tointeger(tonumber(word)) or refuse("a size is not a whole number")
  end
  return numbers
end

---[a], [a, max], [a, step, max], or [a, step, growth, max] whose step grows each time.
---@param entry integer[]
---@param refuse perfsweep.Refuse
---@return integer[]
local function range_values(entry, refuse)
  local value, step, growth, values =
    entry[1], #entry > 2 and entry[2] or entry[1], #entry == 4 and entry[3] or 0, {}
  if #entry < 1 or #entry > 4 or (#entry > 1 and (step < 1 or growth < 0)) then
    refuse(
      "a Range entry is [a], [a, max], [a, step, max] or [a, step, growth, max], with a step above zero"
    )
  end
  repeat
    values[#values + 1] = value
    value, step = value + step, step + growth
  until #entry == 1 or value > entry[#entry] or #values > axis.MOST_CASES
  return values
end

---The first index varies fastest. A bare number copies that index, and a missing one the first.
---@param entries any[]
---@param count integer
---@param refuse perfsweep.Refuse
---@return integer[][]
local function expand_range(entries, count, refuse)
  local sizes = { {} }
  for index = 1, math.max(count, #entries) do
    local entry, longer = entries[index] or "0", {}
    local values = type(entry) == "table" and range_values(integers(entry, refuse), refuse)
      or { false }
    if #values * #sizes > axis.MOST_CASES // 10 then
      refuse("the Range has more than %d problems; shorten it", axis.MOST_CASES // 10)
    end
    for _, value in ipairs(values) do
      for _, start in ipairs(sizes) do
        longer[#longer + 1] = table.move(start, 1, #start, 1, {})
        longer[#longer][index] = value
          or start[integers({ entry }, refuse)[1] + 1]
          or refuse("a bare number in a Range must name an earlier index")
      end
    end
    sizes = longer
  end
  return sizes
end

---@param size integer[] M, N, the batch if there is one, K, and perhaps ldd, ldc, lda and ldb.
---@param count integer
---@param shared perfsweep.Case
---@param refuse perfsweep.Refuse
---@return perfsweep.Case
local function problem_of(size, count, shared, refuse)
  if #size ~= count and #size ~= count + 4 then
    refuse("a problem has %d sizes, or %d with leading dimensions, not %d", count, count + 4, #size)
  end
  local m, n, k = size[1], size[2], size[count]
  local tight =
    { m, m, shared.layout:sub(2, 2) == "T" and k or m, shared.layout:sub(1, 1) == "T" and n or k }
  for index = 1, #size - count do
    if size[count + index] > tight[index] then
      refuse(
        "the op gemm has no padding, so it cannot honour the leading dimension %d",
        size[count + index]
      )
    end
  end
  return {
    m = n,
    n = m,
    k = k,
    g = count == 4 and size[3] or 1,
    dtype = shared.dtype,
    out_dtype = shared.out_dtype,
    layout = shared.layout,
  }
end

---@param node any
---@param key string
---@param found table[]
---@return table[] found Every mapping below the node that has the key.
local function mappings_with(node, key, found)
  if type(node) == "table" and node[key] ~= nil then
    found[#found + 1] = node
  elseif type(node) == "table" then
    for _, inner in
      ipairs(node.line and { node.BenchmarkFinalParameters or node.ProblemSizes } or node)
    do
      mappings_with(inner, key, found)
    end
  end
  return found
end

---@param path string
---@param add fun(problem: perfsweep.Case, place: perfsweep.Place)
function tensile.read(path, add)
  local document = native.read_yaml(path)
  local groups = type(document) == "table" and document.BenchmarkProblems
  for _, group in ipairs(type(groups) == "table" and groups or {}) do
    local kind = type(group) == "table" and group[1] or {}
    if type(kind) ~= "table" or not kind.line then
      mistake.raise(
        { file = path, line = document.line },
        "each item of BenchmarkProblems is a list that starts with the problem type"
      )
    end
    local shared = common_fields(kind, mistake.refuser({ file = path, line = kind.line }))
    local count = is_on(kind.Batched) and 4 or 3
    for _, key in ipairs({ "Range", "Exact" }) do
      for _, item in ipairs(mappings_with(group, key, {})) do
        local place = { file = path, line = item.line }
        local refuse, spec = mistake.refuser(place), item[key]
        for name in pairs(type(spec) == "table" and spec.line and spec or {}) do
          if name ~= "line" and name ~= "sizes" and name ~= "count" then
            refuse("the op gemm cannot honour %s", name)
          end
        end
        spec = type(spec) == "table" and (spec.sizes or spec) or {}
        for _, size in
          ipairs(key == "Range" and expand_range(spec, count, refuse) or { integers(spec, refuse) })
        do
          add(problem_of(size, count, shared, refuse), place)
        end
      end
    end
  end
end

return tensile
