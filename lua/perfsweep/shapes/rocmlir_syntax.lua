-- For each op, the flags of rocMLIR's config lines and what they mean.
local attention = require("perfsweep.ops.attention")
local common = require("perfsweep.ops.common")
local conv = require("perfsweep.ops.conv")
local conv_layout = require("perfsweep.ops.conv_layout")
local gemm = require("perfsweep.ops.gemm")

---One flag of a line. With no `sweep` and no `default` it is required.
---@class perfsweep.LineFlag
---@field [1] string The flag.
---@field [2] string The name of its value here.
---@field kind? "integer"|"boolean"|"word" An integer if absent.
---@field sweep? perfsweep.Value[] What an absent flag stands for.
---@field default? perfsweep.Value
---@field only? perfsweep.Value The one value that the op can honour. The flag then leaves no trace.
---@field unwritten? boolean Read, but not part of the canonical line.

---@class perfsweep.LineSyntax
---@field flags perfsweep.LineFlag[] In the canonical order.
---@field problems fun(given: table<string, any>, refuse: perfsweep.Refuse): perfsweep.Case[]
---@field commands? table<string, string> The words that may start a line, and their types.
---@field respell? fun(values: table<string, any>) Gives one spelling to values that mean the same.
---@field values fun(c: perfsweep.Case): table<string, any>? The inverse; nil if no line says it.

local BOTH = { false, true }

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
          out_dtype = out ~= "" and common.unusual_output(given.dtype, out) or nil,
          layout = (given.trans_a and "T" or "N") .. (given.trans_b and "T" or "N"),
        },
      }
    end,
    values = function(c)
      if c.alpha ~= 1 or c.beta ~= 0 then
        return nil
      end
      return {
        m = c.m,
        n = c.n,
        k = c.k,
        g = c.g,
        dtype = c.dtype,
        out_dtype = gemm.implied(c).out_dtype,
        trans_a = c.layout:sub(1, 1) == "T",
        trans_b = c.layout:sub(2, 2) == "T",
      }
    end,
  },
}

local CONV_TYPES =
  { conv = "f32", convfp16 = "f16", convbfp16 = "bf16", convint8 = "i8", convfp8 = "fp8" }
local CONV_COMMANDS = setmetatable({ convfp8_fp8 = "fp8" }, { __index = CONV_TYPES })
local CONV_SIZES = { "n", "c", "h", "w", "k", "y", "x", "g" }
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
  for _, name in ipairs(CONV_SIZES) do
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
  commands = CONV_COMMANDS,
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
    { "-t", "timing", default = 1 },
  },
  problems = function(given, refuse)
    local named = CONV_COMMANDS[given.command]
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
    local values = conv.implied(c)
    values.command, values.direction = key_of(CONV_TYPES, c.dtype), key_of(DIRECTIONS, c.direction)
    values.layout = c.layout
    for _, name in ipairs(CONV_SIZES) do
      values[name] = c[name]
    end
    local is_usual = not common.unusual_output(c.dtype, c.out_dtype)
    return is_usual and values.command and values or nil
  end,
  respell = function(values)
    for name, tensor in pairs({ filter_layout = "filter", layout = "input", out_layout = "output" }) do
      values[name] = conv_layout.letters(values[name], tensor) or values[name]
    end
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
    if (c.scale and (c.scale ~= 1 or c.dtype == "i8")) or (c.out_dtype or c.dtype) ~= c.dtype then
      return nil
    end
    local values = attention.implied(c)
    for _, name in ipairs({ "dtype", "g", "seq_q", "dim_qk", "heads_q" }) do
      values[name] = c[name]
    end
    values.trans_q, values.trans_k = c.layout:sub(1, 1) == "T", c.layout:sub(2, 2) == "N"
    values.trans_v, values.trans_o = c.layout:sub(3, 3) == "T", c.layout:sub(4, 4) == "T"
    return values
  end,
}

return SYNTAX
