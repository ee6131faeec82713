-- O = softmax(scale Q K') V, for a batch of g with heads_q heads. Neighbouring heads share one of the
-- heads_kv keys and values. With `causal`, query i sees keys 0 to i.
local arguments = require("perfsweep.kernel.arguments")
local common = require("perfsweep.ops.common")
local mistake = require("perfsweep.base.mistake")

-- The error of an element, as a share of its row's size: from rounding the weights for the second
-- product, and for each unit of the scores' size. Each is about eight standard deviations.
local ERRORS = {
  f64 = { weight = 2 ^ -47, score = 2 ^ -47 },
  f32 = { weight = 2 ^ -18, score = 2 ^ -18 },
  tf32 = { weight = 2 ^ -7, score = 2 ^ -7 },
  f16 = { weight = 2 ^ -8, score = 2 ^ -8 },
  bf16 = { weight = 2 ^ -6, score = 2 ^ -6 },
  fp8 = { weight = 0.2, score = 2 ^ -8 },
  i8 = { weight = 2 ^ -8, score = 2 ^ -8 },
}
-- With more, a row of zeros could pass.
local LARGEST_SHARE = 0.4
-- The root mean square of V's elements.
local VALUE_SIZE = math.sqrt(1 / 3)

---A row of O is an average of V's rows, so it is the smaller the more keys it attends to. The
---tolerance follows each row's own size.
---@param c perfsweep.Case
---@param size table<string, any>
---@return number share
local function share_of_row(c, size)
  local scores = math.sqrt(size.dim_qk) * math.abs(size.scale) * (c.dtype == "i8" and 2 ^ 14 or 1)
  local summing = 16 * math.sqrt(size.seq_k) * common.ROUNDOFF[c.dtype == "f64" and "f64" or "f32"]
  local errors = ERRORS[c.dtype]
  return math.min(errors.weight + errors.score * scores + summing, LARGEST_SHARE)
end

---@param c perfsweep.Case
---@return perfsweep.Case
local function implied(c)
  return {
    heads_kv = c.heads_kv or c.heads_q,
    seq_k = c.seq_k or c.seq_q,
    dim_v = c.dim_v or c.dim_qk,
    causal = c.causal or false,
  }
end

---@param c perfsweep.Case
---@param place perfsweep.Place
---@return table<string, any>
local function geometry(c, place)
  local size, resolved = {}, implied(c)
  for _, name in ipairs({ "g", "heads_q", "heads_kv", "seq_q", "seq_k", "dim_qk", "dim_v" }) do
    size[name] = common.size(resolved[name] or c[name], name, 1, place)
  end
  -- Integers are up to 128 times as large as the other types' values.
  size.scale = c.scale or (c.dtype == "i8" and 2 ^ -14 or 1)
  if size.heads_q % size.heads_kv ~= 0 then
    mistake.raise(
      place,
      "heads_kv = %d does not divide heads_q = %d; change one",
      size.heads_kv,
      size.heads_q
    )
  elseif not tostring(c.layout):find("^[NT][NT][NT][NT]$") then
    mistake.raise(
      mistake.at(place, "layout"),
      "attention's layout is an N or a T for each of Q, K, V and O, such as NNNN"
    )
  elseif type(size.scale) ~= "number" then
    mistake.raise(mistake.at(place, "scale"), "attention's 'scale' must be a number")
  elseif type(c.causal) ~= "boolean" and c.causal ~= nil then
    mistake.raise(mistake.at(place, "causal"), "'causal' must be true or false")
  end
  return size
end

---@type perfsweep.Op
local attention = {
  name = "attention",
  -- N is sequence x head, and T its transpose.
  fields = {
    g = 1,
    heads_q = 1,
    heads_kv = false,
    seq_q = false,
    seq_k = false,
    dim_qk = false,
    dim_v = false,
    causal = false,
    scale = false,
    dtype = "f32",
    out_dtype = false,
    layout = "NNNN",
  },

  implied = implied,

  operands = function(c, place)
    local size = geometry(c, place)
    local stored, out = common.types(c, place)
    out = c.out_dtype or ((c.dtype == "i8" or c.dtype == "fp8") and "f16" or out)
    local q = arguments.input(stored, common.count(size.g, size.heads_q, size.seq_q, size.dim_qk))
    local k = arguments.input(stored, common.count(size.g, size.heads_kv, size.seq_k, size.dim_qk))
    local v = arguments.input(
      c.dtype == "i8" and "f16" or stored,
      common.count(size.g, size.heads_kv, size.seq_k, size.dim_v)
    )
    local o = arguments.output(out, common.count(size.g, size.heads_q, size.seq_q, size.dim_v))
    local share = share_of_row(c, size)
    return {
      q = q,
      k = k,
      v = v,
      o = o,
      size = size,
      args = { q, k, v, o },
      -- As rocMLIR counts: softmax is free, and `causal` does not halve it.
      flops = 2
        * common.count(size.g, size.heads_q, size.seq_q, size.seq_k, size.dim_qk + size.dim_v),
      bytes = common.bytes({ q, k, v, o }),
      dtype = c.dtype,
      -- A short row may be small by chance, so none counts as smaller than an even average.
      tolerance = { rel = 4 * common.ROUNDOFF[out], abs = share * VALUE_SIZE / math.sqrt(size.seq_k) },
      row_tolerance = {
        share = share,
        length = size.dim_v,
        stride = c.layout:sub(4, 4) == "T" and size.seq_q or 1,
      },
    }
  end,

  reference = function(c, operands)
    local size = operands.size
    local args =
      { operands.q, operands.k, operands.v, operands.o, arguments.u64(size.g * size.heads_q) }
    common.append(
      args,
      arguments.i32,
      { size.heads_q // size.heads_kv, size.seq_q, size.seq_k, size.dim_qk, c.causal and 1 or 0 }
    )
    args[#args + 1] = arguments.f64(size.scale)
    local sides = {
      { size.seq_q, size.dim_qk },
      { size.seq_k, size.dim_qk },
      { size.seq_k, size.dim_v },
      { size.seq_q, size.dim_v },
    }
    for index, side in ipairs(sides) do
      common.append(
        args,
        arguments.u64,
        c.layout:sub(index, index) == "T" and { 1, side[1] } or { side[2], 1 }
      )
    end
    return {
      resource = "kernels/attention_reference.c",
      defines = {
        common.type_define("IN_TYPE", operands.q),
        common.type_define("V_TYPE", operands.v),
        common.type_define("OUT_TYPE", operands.o),
        "DIM_V " .. size.dim_v,
      },
      entry = "attention_reference",
      args = args,
      grid = math.min(size.g * size.heads_q * size.seq_q // 64 + 1, 1 << 20),
      block = 64,
    }
  end,
}

return attention
