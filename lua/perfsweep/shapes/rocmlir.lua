-- rocMLIR's config lines, which are also the keys of its tuning database.
local tables = require("perfsweep.tables")

local rocmlir = {}

---One flag of a line. With no `sweep` and no `default` it is required.
---@class perfsweep.LineFlag
---@field [1] string The flag.
---@field [2] string The name of its value here.
---@field kind? "integer"|"boolean"|"word" An integer if absent.
---@field sweep? perfsweep.Value[] What an absent flag stands for.
---@field default? perfsweep.Value
---@field only? perfsweep.Value The one value that the op can honour. The flag then leaves no trace.
---@field ignored? boolean Read, and of no effect.
---@field unwritten? boolean Read, but not part of the canonical line.

---@class perfsweep.LineSyntax
---@field flags perfsweep.LineFlag[] In the canonical order.
---@field problems fun(given: table<string, any>, refuse: fun(why: string)): perfsweep.Case[]
---@field values fun(c: perfsweep.Case): table<string, any>? The inverse.

local BOTH = { false, true }

---@param dtype string
---@return string
local function usual_output(dtype)
  return dtype == "i8" and "i32" or dtype == "fp8" and "f32" or dtype
end

---@type table<string, perfsweep.LineSyntax>
local SYNTAX = {
  gemm = {
    flags = {
      { "-t", "dtype", kind = "word", sweep = { "f32", "f16", "i8" } },
      { "-out_datatype", "out_dtype", kind = "word", default = "" },
      { "-transA", "trans_a", kind = "boolean", sweep = BOTH },
      { "-transB", "trans_b", kind = "boolean", sweep = BOTH },
      { "-transO", "trans_o", kind = "boolean", only = false, unwritten = true },
      { "-g", "g" },
      { "-m", "m" },
      { "-n", "n" },
      { "-k", "k" },
    },
    problems = function(given)
      local out = given.out_dtype
      return {
        {
          m = given.m,
          n = given.n,
          k = given.k,
          g = given.g,
          dtype = given.dtype,
          out_dtype = out ~= "" and out ~= usual_output(given.dtype) and out or nil,
          layout = (given.trans_a and "T" or "N") .. (given.trans_b and "T" or "N"),
        },
      }
    end,
    values = function(c)
      return {
        m = c.m,
        n = c.n,
        k = c.k,
        g = c.g,
        dtype = c.dtype,
        out_dtype = c.out_dtype or usual_output(c.dtype),
        trans_a = c.layout:sub(1, 1) == "T",
        trans_b = c.layout:sub(2, 2) == "T",
      }
    end,
  },
}

local CONV_TYPES =
  { conv = "f32", convfp16 = "f16", convbfp16 = "bf16", convint8 = "i8", convfp8 = "fp8" }
local DIRECTIONS = { [1] = "fwd", [2] = "bwd", [4] = "wrw" }
local PAIRS = { "pad", "stride", "dilation" }

---@param map table
---@param wanted any
---@return any
local function key_of(map, wanted)
  for key, value in pairs(map) do
    if value == wanted then
      return key
    end
  end
end

---@param given table<string, any>
---@param dtype string
---@param layout string For the tensors that the line gives none.
---@return perfsweep.Case
local function conv_problem(given, dtype, layout)
  local function own(name)
    return given[name] ~= "" and given[name]:upper() or layout
  end
  local problem = { dtype = dtype, direction = DIRECTIONS[given.direction], layout = own("layout") }
  for name in ("n c h w k y x g"):gmatch("%S") do
    problem[name] = given[name]
  end
  for _, name in ipairs({ "filter_layout", "out_layout" }) do
    problem[name] = own(name) ~= problem.layout and own(name) or nil
  end
  for _, name in ipairs(PAIRS) do
    if given[name .. "_h"] == given[name .. "_w"] then
      problem[name] = given[name .. "_h"]
    else
      problem[name .. "_h"], problem[name .. "_w"] = given[name .. "_h"], given[name .. "_w"]
    end
  end
  return problem
end

SYNTAX.conv = {
  flags = {
    { "-F", "direction", sweep = { 1, 2, 4 } },
    { "-f", "filter_layout", kind = "word", default = "" },
    { "-I", "layout", kind = "word", default = "" },
    { "-O", "out_layout", kind = "word", default = "" },
    { "-n", "n" },
    { "-c", "c" },
    { "-H", "h" },
    { "-W", "w" },
    { "-k", "k" },
    { "-y", "y" },
    { "-x", "x" },
    { "-p", "pad_h" },
    { "-q", "pad_w" },
    { "-u", "stride_h" },
    { "-v", "stride_w" },
    { "-l", "dilation_h" },
    { "-j", "dilation_w" },
    { "-m", "mode", kind = "word", only = "conv" },
    { "-g", "g" },
    { "-t", "timing", default = 1, ignored = true },
  },
  problems = function(given, refuse)
    local named = given.command
      and (
        CONV_TYPES[given.command:gsub("^convfp8_fp8$", "convfp8")]
        or refuse(("the op conv cannot honour the type '%s'"):format(given.command))
      )
    if not DIRECTIONS[given.direction] then
      refuse("-F must be 1, 2 or 4")
    end
    local is_laid_out = given.filter_layout ~= "" and given.layout ~= "" and given.out_layout ~= ""
    local problems = {}
    for _, dtype in ipairs(named and { named } or { "f32", "f16", "bf16", "i8", "fp8" }) do
      -- rocMLIR's own sweep has the 8-bit types forward only.
      for _, layout in ipairs(is_laid_out and { "" } or { "NHWC", "NCHW" }) do
        local is_swept = given.direction == 1
          or (named and not given.swept.direction)
          or (dtype ~= "i8" and dtype ~= "fp8")
        problems[#problems + 1] = is_swept and conv_problem(given, dtype, layout) or nil
      end
    end
    return problems
  end,
  values = function(c)
    local values = {
      command = key_of(CONV_TYPES, c.dtype),
      direction = key_of(DIRECTIONS, c.direction),
      layout = c.layout,
    }
    values.filter_layout, values.out_layout = c.filter_layout or c.layout, c.out_layout or c.layout
    for name in ("n c h w k y x g"):gmatch("%S") do
      values[name] = c[name]
    end
    for _, name in ipairs(PAIRS) do
      values[name .. "_h"], values[name .. "_w"] =
        c[name .. "_h"] or c[name], c[name .. "_w"] or c[name]
    end
    return values.command and values or nil
  end,
}

SYNTAX.attention = {
  flags = {
    { "-t", "dtype", kind = "word", sweep = { "i8", "f32", "f16", "bf16" } },
    { "-transQ", "trans_q", kind = "boolean", sweep = BOTH },
    { "-transK", "trans_k", kind = "boolean", sweep = BOTH },
    { "-transV", "trans_v", kind = "boolean", sweep = BOTH },
    { "-transO", "trans_o", kind = "boolean", sweep = BOTH },
    { "-causal", "causal", kind = "boolean", default = false },
    { "-return_lse", "return_lse", kind = "boolean", only = false },
    { "-split_kv", "split_kv", only = 1 },
    { "-g", "g" },
    { "-seq_len_q", "seq_q", default = 0 },
    { "-seq_len_k", "seq_k", default = 0 },
    { "-num_heads_q", "heads_q", default = 1 },
    { "-num_heads_kv", "heads_kv", default = 1 },
    { "-head_dim_qk", "dim_qk", default = 0 },
    { "-head_dim_v", "dim_v", default = 0 },
    { "-with-attn-scale", "with_scale", kind = "boolean", only = false },
    { "-with-attn-bias", "with_bias", kind = "boolean", only = false },
    { "-transBias", "trans_bias", kind = "boolean", only = false, unwritten = true },
    { "-seq_len", "seq", default = 0, unwritten = true },
    { "-head_dim", "dim", default = 0, unwritten = true },
  },
  problems = function(given, refuse)
    local function size(name, both)
      return given[name] > 0 and given[name]
        or given[both] > 0 and given[both]
        or refuse("a line for attention needs its sequence lengths and head sizes")
    end
    local function letter(is_transposed)
      return is_transposed and "T" or "N"
    end
    local seq_q, seq_k, dim_qk, dim_v =
      size("seq_q", "seq"), size("seq_k", "seq"), size("dim_qk", "dim"), size("dim_v", "dim")
    return {
      {
        dtype = given.dtype,
        g = given.g,
        causal = given.causal or nil,
        -- rocMLIR's K is head x sequence unless it is transposed.
        layout = letter(given.trans_q)
          .. letter(not given.trans_k)
          .. letter(given.trans_v)
          .. letter(given.trans_o),
        seq_q = seq_q,
        seq_k = seq_k ~= seq_q and seq_k or nil,
        dim_qk = dim_qk,
        dim_v = dim_v ~= dim_qk and dim_v or nil,
        heads_q = given.heads_q,
        heads_kv = given.heads_kv ~= given.heads_q and given.heads_kv or nil,
      },
    }
  end,
  values = function(c)
    return not c.scale
        and {
          dtype = c.dtype,
          g = c.g,
          causal = c.causal,
          trans_q = c.layout:sub(1, 1) == "T",
          trans_k = c.layout:sub(2, 2) == "N",
          trans_v = c.layout:sub(3, 3) == "T",
          trans_o = c.layout:sub(4, 4) == "T",
          seq_q = c.seq_q,
          seq_k = c.seq_k or c.seq_q,
          dim_qk = c.dim_qk,
          dim_v = c.dim_v or c.dim_qk,
          heads_q = c.heads_q,
          heads_kv = c.heads_kv or c.heads_q,
        }
      or nil
  end,
}

---Lines do not name their op, but each has flags of its own.
---@param line string
---@return string
function rocmlir.op_of(line)
  line = " " .. line .. " "
  if line:find("%s%-gemmO%s") then
    return "a fused op"
  end
  return line:find("%s%-seq_len") and "attention" or line:find("%s%-H%s") and "conv" or "gemm"
end

---The canonical line of a problem; nil if rocMLIR has none for it.
---@param op string
---@param c perfsweep.Case
---@return string?
function rocmlir.format(op, c)
  local values = SYNTAX[op] and SYNTAX[op].values(c)
  if not values then
    return nil
  end
  local words = { values.command }
  for _, flag in ipairs(SYNTAX[op].flags) do
    local value = values[flag[2]]
    if not flag.unwritten then
      words[#words + 1] = flag[1]
        .. " "
        .. tostring(value == nil and (flag.default or flag.only or false) or value)
    end
  end
  return table.concat(words, " ")
end

---@param flag perfsweep.LineFlag
---@param word string?
---@param refuse fun(why: string)
---@return perfsweep.Value
local function value_of(flag, word, refuse)
  if not word then
    refuse(flag[1] .. " has no value")
  elseif flag.kind == "boolean" then
    return word == "1" or word:lower() == "true"
  elseif flag.kind ~= "word" then
    return math.tointeger(tonumber(word))
      or refuse(("%s is '%s', not a whole number"):format(flag[1], word))
  end
  return word --[[@as string]]
end

---@param syntax perfsweep.LineSyntax
---@param line string
---@param refuse fun(why: string)
---@return table<string, any> given
---@return string? unmet What the line asks for that the op cannot do.
local function read_flags(syntax, line, refuse)
  local by_name, given, unmet = {}, {}, nil
  for _, flag in ipairs(syntax.flags) do
    by_name[flag[1]] = flag
  end
  local words = line:gmatch("%S+")
  for word in words do
    local name, joined = word:match("^%-?(%-[^=]+)=?(.*)$")
    local flag = by_name[name]
    if flag then
      local value = value_of(flag, joined ~= "" and joined or words(), refuse)
      unmet = unmet or (flag.only ~= nil and value ~= flag.only and ("%s %s"):format(name, value))
      given[flag[2]] = value
    elseif not name and not next(given) then
      given.command = word
    else
      return given, word
    end
  end
  return given, unmet or nil
end

---The problems that a line stands for: an absent flag often means "sweep it".
---@param line string
---@param op string
---@param where string FILE:LINE, for messages.
---@param lenient? boolean Gives no problems, in place of an error, for what the op cannot do.
---@return perfsweep.Case[]
function rocmlir.parse(line, op, where, lenient)
  local function refuse(why)
    error(("%s: %s"):format(where, why), 0)
  end
  local syntax = SYNTAX[op] or refuse("perfsweep has no op for this line, which is of " .. op)
  local given, unmet = read_flags(syntax, line, refuse)
  if unmet and lenient then
    return {}
  elseif unmet then
    refuse(("the op %s cannot honour '%s'; remove the line, or that from it"):format(op, unmet))
  end
  if op ~= "conv" and given.command then
    refuse(("'%s' is not a flag of %s"):format(given.command, op))
  end
  local problems = {}
  given.swept = {}
  local function expand(index)
    local flag = syntax.flags[index]
    if not flag then
      local found = syntax.problems(given, refuse)
      tables.extend(problems, found)
    elseif given[flag[2]] ~= nil or flag.only ~= nil or flag.ignored then
      expand(index + 1)
    elseif not flag.sweep and flag.default == nil then
      refuse(("a line for %s needs %s"):format(op, flag[1]))
    else
      for _, value in ipairs(flag.sweep or { flag.default }) do
        given[flag[2]], given.swept[flag[2]] = value, true
        expand(index + 1)
      end
      given[flag[2]] = nil
    end
  end
  expand(1)
  return problems
end

return rocmlir
