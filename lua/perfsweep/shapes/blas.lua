-- The command lines that hipBLASLt and rocBLAS log, and the one-line YAML that says the same.
-- They are column-major: their (m, n, A, B) is our (n, m, B, A).
local common = require("perfsweep.ops.common")
local tables = require("perfsweep.base.tables")

local blas = {}

local TYPES = {
  f32 = "f32",
  s = "f32",
  f64 = "f64",
  d = "f64",
  f16 = "f16",
  h = "f16",
  bf16 = "bf16",
  i8 = "i8",
  i32 = "i32",
  f8 = "fp8",
  f8_fnuz = "fp8",
}
local SYNONYMS = {
  transposea = "transa",
  transposeb = "transb",
  r = "precision",
  batch = "batch_count",
  f = "function",
  sizem = "m",
  sizen = "n",
  sizek = "k",
}

-- These say how the tool runs or reports, and nothing of what is computed. Types of features that are
-- off count among them.
local ABOUT_THE_RUN = tables.set_of([[
  i iters j cold_iters api_method algo_method algo solution_index requested_solution flags
  initialization rotating flush use_gpu_timer print_kernel_info v verify norm_check unit_check
  device splitk wgm workspace
  atomics_allowed atomics_not_allowed call_count scale_type bias_type aux_type bias_source
  activation_arg1 activation_arg2
  user_allocated_workspace c_equal_d outofplace]])
local OFF = tables.set_of("0 false none")
local TYPE_OF_LETTER = { h = "f16_r", s = "f32_r", d = "f64_r" }
local TRANSPOSED = { N = false, T = true, C = true }
local SUM_TYPES = tables.set_of("f32 f64 i32")

---@type fun(word: string): string?
local type_of = tables.memoised(function(word)
  return TYPES[word:lower():gsub("^c_", ""):gsub("_r$", "")]
end)

---@type fun(name: string): string
local field_of = tables.memoised(function(name)
  name = name:lower():gsub("^rocblas_", "")
  return SYNONYMS[name] or name
end)

---Takes the fields one at a time, so that whatever is left over can be refused.
---@param fields table<string, string>
---@param default_type string
---@param refuse perfsweep.Refuse
---@return perfsweep.Case
local function problem_of(fields, default_type, refuse)
  local function take(name, default)
    local value = fields[name]
    fields[name] = nil
    return value or default
  end
  local function number(name, default)
    local value = tonumber(take(name, default))
      or refuse("'%s' is missing or is not a number", name)
    return math.tointeger(value) or value
  end
  local function transposed(name)
    local letter = take(name, "N"):upper()
    if TRANSPOSED[letter] == nil then
      refuse("'%s' must be N, T or C", name)
    end
    return TRANSPOSED[letter]
  end
  local operation = take("function", "gemm")
  if
    not (operation:find("matmul$") or operation:gsub("^rocblas_[hsd]?", ""):find("^gemm[_a-z]*$"))
    or operation:find("^gemm_batched")
  then
    refuse("the op gemm cannot honour the function '%s'", operation)
  end
  default_type = TYPE_OF_LETTER[operation:match("^rocblas_([hsd])gemm")] or default_type
  local m, n, k, batch =
    number("m", 128), number("n", 128), number("k", 128), number("batch_count", 1)
  local trans_a, trans_b, precision =
    transposed("transa"), transposed("transb"), take("precision", default_type)
  local names = {
    take("a_type", precision),
    take("b_type", precision),
    take("c_type", precision),
    take("d_type", precision),
  }
  local dtype, out = type_of(names[1]), type_of(names[4])
  if
    not dtype
    or not common.ROUNDOFF[out]
    or type_of(names[2]) ~= dtype
    or type_of(names[3]) ~= out
  then
    refuse("the op gemm cannot honour the types %s", table.concat(names, ", "))
  end
  local compute = take("compute_type", "f32_r"):lower()
  if take("math_mode", "0") == "1" or compute:find("xf32") then
    dtype = dtype == "f32" and "tf32" or dtype
  elseif not SUM_TYPES[type_of(compute)] then
    refuse("the op gemm cannot honour the compute type %s", compute)
  end

  local function need_tight(name, tight, matters)
    local given = number(name, 0)
    -- Zero asks the tool for the tight value.
    if matters and given ~= 0 and given ~= tight then
      refuse(
        "the op gemm has no padding, so it cannot honour %s %s; the tight value is %s",
        name,
        given,
        tight
      )
    end
  end
  need_tight("lda", trans_a and k or m, true)
  need_tight("ldb", trans_b and n or k, true)
  need_tight("stride_a", m * k, batch ~= 1)
  need_tight("stride_b", k * n, batch ~= 1)
  for result in ("cde"):gmatch(".") do
    need_tight("ld" .. result, m, true)
    need_tight("stride_" .. result, m * n, batch ~= 1)
  end
  local problem = {
    m = n,
    n = m,
    k = k,
    g = batch,
    dtype = dtype,
    alpha = number("alpha", 1),
    beta = number("beta", 0),
    out_dtype = common.unusual_output(dtype --[[@as string]], out),
    layout = (trans_b and "T" or "N") .. (trans_a and "T" or "N"),
  }
  for name, value in pairs(fields) do
    if not ABOUT_THE_RUN[name] and not OFF[value:lower()] then
      refuse("the op gemm cannot honour '%s'; remove the line, or that from it", name)
    end
  end
  return problem
end

---@param line string
---@return string? flags What follows the tool's name.
---@return boolean is_rocblas
local function command_in(line)
  local first, last = line:find("-bench", 1, true)
  while first do
    local tool = line:sub(math.max(first - #"rocblas", 1), first - 1)
    if (tool == "rocblas" or tool:find("blaslt$")) and line:find("^%s", last + 1) then
      return line:sub(last + 1), tool == "rocblas"
    end
    first, last = line:find("-bench", last + 1, true)
  end
  return nil, false
end

---@param line string
---@return boolean
function blas.is_call(line)
  return (command_in(line) or line:find("^%s*%-%s*{.*function:")) ~= nil
end

---@param line string For which `is_call` holds.
---@param refuse perfsweep.Refuse
---@return perfsweep.Case
function blas.parse(line, refuse)
  local fields, awaiting = {}, nil
  local function set(name, value)
    name = field_of(name)
    if fields[name] and name:find("^[mnk]$") then
      refuse("the op gemm cannot honour a grouped GEMM")
    end
    fields[name] = value
    return name
  end
  local flags, is_rocblas = command_in(line)
  if not flags then
    local members = line:match("^%s*%-%s*{(.*)}")
      or refuse("the line has no closing brace; write each call on one line")
    for name, value in members:gmatch("([%w_]+):%s*[\"']?([^,\"'%s]+)") do
      set(name, value)
    end
    is_rocblas = line:find("rocblas", 1, true) ~= nil
  end
  for word in (flags or ""):gmatch("%S+") do
    local name, joined = word:match("^%-%-?(%a[%w_]*)=?(.*)")
    if name then
      awaiting = set(name, joined ~= "" and joined or "true")
    elseif awaiting then
      fields[awaiting], awaiting = word, nil
    else
      refuse("'%s' belongs to no flag", word)
    end
  end
  return problem_of(fields, is_rocblas and "f32_r" or "f16_r", refuse)
end

return blas
