-- Attention with grouped queries and a causal mask. Each of its two products has its own configs.
local ps = require("perfsweep")

local DTYPES = { f32 = true, f16 = true, bf16 = true }
local g = ps.device.gpu and 8 or 1
local seq = ps.device.gpu and 512 or 64

return ps.suite({
  name = "attention",
  op = ps.op.attention,
  backend = ps.backend.source({ file = "kernels/attention.c", entry = "attention" }),
  shapes = {
    quick = { { g = g, heads_q = 8, heads_kv = 2, seq_q = seq, dim_qk = 64 } },
    full = {
      { g = g, heads_q = 8, heads_kv = 2, seq_q = seq, dim_qk = 64 },
      { g = g, heads_q = 4, seq_q = seq + 9, seq_k = 77, dim_qk = 40, dim_v = 32 },
    },
  },
  axes = { dtype = { "f32", "f16" }, causal = { false, true } },
  configs = {
    qk = {
      keys = { quick = 4, full = { 4, 8 }, exhaustive = { 1, 2, 4, 8, 16 } },
      unroll = { 8, exhaustive = { 1, 4, 8 } },
    },
    pv = { columns = { 16, 32, exhaustive = { 8, 16, 32, 64 } } },
  },

  skip = function(c)
    if c.layout ~= "NNNN" or not DTYPES[c.dtype] or c.out_dtype then
      return "this kernel has f32, f16 and bf16, with nothing transposed"
    elseif c.dim_qk % c.qk.unroll ~= 0 or (c.dim_v or c.dim_qk) % c.pv.columns ~= 0 then
      return "qk.unroll and pv.columns must divide the heads' sizes"
    end
  end,

  kernel = function(c, op)
    local size = op.size
    return {
      defines = {
        ELEMENT = "PS_" .. c.dtype:upper(),
        DIM_QK = size.dim_qk,
        DIM_V = size.dim_v,
        CAUSAL = c.causal or false,
        KEYS = c.qk.keys,
        UNROLL = c.qk.unroll,
        COLUMNS = c.pv.columns,
      },
      args = {
        op.q,
        op.k,
        op.v,
        op.o,
        ps.u64(size.g * size.heads_q),
        ps.i32(size.heads_q // size.heads_kv),
        ps.i32(size.seq_q),
        ps.i32(size.seq_k),
        ps.f32(size.scale),
      },
      grid = op.o.count // (c.pv.columns * 64) + 1,
      block = 64,
    }
  end,
})
