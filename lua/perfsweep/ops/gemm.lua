-- C = alpha A B + beta C for a batch of g row-major matrices. A is m x k and B is k x n; a T in the
-- layout means that the matrix is stored transposed.
local arguments = require("perfsweep.kernel.arguments")
local common = require("perfsweep.ops.common")
local mistake = require("perfsweep.base.mistake")

local LAYOUTS = { NN = true, NT = true, TN = true, TT = true }
local REFERENCE_TILE = 16

---@type perfsweep.Op
local gemm = {
  name = "gemm",
  fields = {
    m = false,
    n = false,
    k = false,
    g = 1,
    dtype = "f32",
    out_dtype = false,
    layout = "NN",
    alpha = 1,
    beta = 0,
  },

  implied = function(c)
    return { out_dtype = common.output_of(c) }
  end,

  operands = function(c, place)
    local m, n = common.size(c.m, "m", 1, place), common.size(c.n, "n", 1, place)
    local k, g = common.size(c.k, "k", 1, place), common.size(c.g, "g", 1, place)
    local stored, out = common.types(c, place)
    if not LAYOUTS[c.layout] then
      mistake.unknown(mistake.at(place, "layout"), "layout", c.layout, LAYOUTS)
    elseif type(c.alpha) ~= "number" or type(c.beta) ~= "number" then
      mistake.raise(place, "gemm's 'alpha' and 'beta' must be numbers")
    end
    local a, b =
      arguments.input(stored, common.count(g, m, k)), arguments.input(stored, common.count(g, k, n))
    local result = (c.beta == 0 and arguments.output or arguments.inout)(out, common.count(g, m, n))
    local tolerance = common.sum_tolerance(c.dtype, out, k)
    if c.beta ~= 0 then
      -- The products' own error is in their part of the result, and not in the old C's.
      local products, rounding = math.abs(c.alpha) * math.sqrt(k), 4 * common.ROUNDOFF[out]
      tolerance.rel = rounding + (tolerance.rel - rounding) * math.min(products / math.abs(c.beta), 1)
    end
    tolerance.abs = tolerance.abs * math.abs(c.alpha) + tolerance.rel * math.abs(c.beta)
    return {
      a = a,
      b = b,
      c = result,
      args = common.append({ a, b, result }, arguments.i32, { m, n, k, g }),
      flops = 2 * common.count(g, m, n, k),
      bytes = common.bytes({ a, b, result }),
      dtype = c.dtype,
      tolerance = tolerance,
    }
  end,

  reference = function(c, operands)
    local a_strides = c.layout:sub(1, 1) == "T" and { 1, c.m } or { c.k, 1 }
    local b_strides = c.layout:sub(2, 2) == "T" and { 1, c.k } or { c.n, 1 }
    local args =
      { operands.a, operands.b, operands.c, arguments.f64(c.alpha), arguments.f64(c.beta) }
    local tiles = c.g * -(-c.m // REFERENCE_TILE) * -(-c.n // REFERENCE_TILE)
    return {
      resource = "kernels/gemm_reference.c",
      defines = {
        common.type_define("IN_TYPE", operands.a),
        common.type_define("OUT_TYPE", operands.c),
      },
      entry = "gemm_reference",
      args = common.append(
        args,
        arguments.u64,
        { c.g, c.m, c.n, c.k, a_strides[1], a_strides[2], b_strides[1], b_strides[2] }
      ),
      grid = math.min(tiles, 1 << 20),
      block = { REFERENCE_TILE, REFERENCE_TILE },
    }
  end,
}

return gemm
