"""An op's default checks accept honest kernels, and reject the faults that kernels really have."""

import random

import pytest

COMMON = r"""#include <math.h>
#include <perfsweep/portable.h>
enum { NONE, ZEROS, ROW, TILE };
// What an honest kernel rounds an operand or a weight to.
static float rounded(float value) {
    if (IS_TF32) return ps_float_of(ps_bits_of(value) & ~0x1fffu);
    char held[8];
    ps_store(held, 0, IN == PS_I8 ? PS_F16 : IN, value);
    return ps_load(held, 0, IN == PS_I8 ? PS_F16 : IN);
}
static SUM operand(const void *data, long i, int type) {
    return IS_TF32 ? rounded(ps_load(data, i, type)) : ps_load(data, i, type);
}
"""
GEMM = r"""
void kernel(const void *a, const void *b, void *c, int fault, int m, int n, int k, double alpha,
            double beta) {
    for (int i = 0; i < m * n; i++) {
        SUM sum = 0;
        for (long d = 0; d < k - (fault == TILE) * 16; d++)
            sum += operand(a, (long)(i / n) * k + d, IN) * operand(b, d * n + i % n, IN);
        double result = alpha * sum + (beta ? beta * ps_load(c, i, OUT) : 0);
        ps_store(c, i, OUT, fault == ZEROS || (fault == ROW && i / n == m - 1) ? 0 : result);
    }
}"""
# As flash attention does: scores and sums in f32, and the weights rounded for the second product.
ATTENTION = r"""
void kernel(const void *q, const void *k, const void *v, void *o, int fault, int rows, int keys, int dim,
            double scale, int causal, int transposed) {
    for (int row = 0; row < rows; row++) {
        SUM sums[128] = {0}, weights = 0, most = -INFINITY;
        int end = causal && row < keys ? row + 1 : keys;
        end -= fault == TILE && end == keys ? 64 : 0;
        for (int key = 0; key < end; key++) {
            SUM score = 0;
            for (int d = 0; d < dim; d++) score += operand(q, row * dim + d, IN) * operand(k, key * dim + d, IN);
            score *= (SUM)scale;
            SUM fade = score > most ? exp(most - score) : 1, weight = score > most ? 1 : exp(score - most);
            most = fmax(most, score), weights = weights * fade + weight;
            weight = IN == PS_F64 ? weight : rounded(weight);
            for (int d = 0; d < dim; d++)
                sums[d] = sums[d] * fade + weight * operand(v, key * dim + d, IN == PS_I8 ? PS_F16 : IN);
        }
        for (int d = 0; d < dim; d++)
            ps_store(o, transposed ? d * rows + row : row * dim + d, OUT,
                     fault == ZEROS || (fault == ROW && row == rows - 1) ? 0 : sums[d] / weights);
    }
}"""
SUITE = """local ps = require("perfsweep")
local FAULTS = {{ none = 0, zeros = 1, row = 2, tile = 3 }}
return ps.suite({{ name = "t", op = ps.op.{op}, backend = ps.backend.source({{ file = "k.c", entry = "kernel" }}),
  shapes = {{ {shapes} }}, axes = {{ dtype = "{dtype}" }}, configs = {{ fault = {{ "none", "zeros", "row", "tile" }} }},
  kernel = function(c, op)
    local into, out, fault = op.args[1], op.c or op.o, ps.i32(FAULTS[c.fault])
    local sum = c.dtype == "f64" and "double" or (c.dtype == "i8" and op.c) and "int" or "float"
    return {{ args = {{ {args} }},
      defines = {{ IN = "PS_" .. into.type:upper(), OUT = "PS_" .. out.type:upper(), IS_TF32 = c.dtype == "tf32" and 1 or 0, SUM = sum }} }}
  end }})"""
DTYPES = ["f64", "f32", "tf32", "f16", "bf16", "fp8", "i8"]


def misjudged(ps, source, may_pass=lambda row: False, **parts):
    ps.write("k.c", COMMON + source)
    ps.write("s.lua", SUITE.format(**parts))
    rows = ps("run", "s.lua", "--check-only", code=3).results.values()
    return [
        f"{row['case']}: {row['status']} {row['note']}"
        for row in rows
        if row["status"] != ("ok" if row["fault"] == "none" else "wrong") and not may_pass(row)
    ]


@pytest.mark.parametrize("dtype", DTYPES)
def test_gemm(ps, dtype):
    chance = random.Random(dtype)
    scales = [1, 3] if dtype == "i8" else [1, 1e-3, 30]
    shapes = [
        f"{{ m = {chance.randint(4, 8)}, n = {chance.randint(16, 24)}, k = {k + chance.randint(0, 15)}, alpha = {alpha} }}"
        for k, alpha in [(k, alpha) for k in (17, 4096) for alpha in scales] + [(100_000, 1)]
    ]
    if dtype in ("f32", "tf32", "fp8"):
        shapes += [
            f"{{ m = 8, n = 24, k = 64, alpha = {alpha}, beta = 1 }}" for alpha in (1e-3, 0.1, 1)
        ]
    args = "op.a, op.b, op.c, fault, ps.i32(c.m), ps.i32(c.n), ps.i32(c.k), ps.f64(c.alpha), ps.f64(c.beta)"
    assert misjudged(ps, GEMM, op="gemm", shapes=", ".join(shapes), dtype=dtype, args=args) == []


@pytest.mark.parametrize("dtype", DTYPES)
def test_attention(ps, dtype):
    unit = 2**-14 if dtype == "i8" else 1
    sizes = [(16, 80, 128, "false", "N"), (8, 16384, 64, "false", "T"), (400, 400, 16, "true", "N")]
    shapes = [
        f'{{ seq_q = {rows}, seq_k = {keys}, dim_qk = {dim}, causal = {causal}, layout = "NNN{out}", scale = {scale * unit} }}'
        for rows, keys, dim, causal, out in sizes
        for scale in (1e-3, dim**-0.5, 1, 20)
    ]
    args = (
        "op.q, op.k, op.v, op.o, fault, ps.i32(c.seq_q), ps.i32(c.seq_k), ps.i32(c.dim_qk), ps.f64(c.scale),"
        'ps.i32(c.causal and 1 or 0), ps.i32(c.layout == "NNNT" and 1 or 0)'
    )

    def may_pass(row):
        """Where a few keys have all the weight the last ones may have none, and fp8 cannot show 64 of 16,384."""
        is_peaked = float(row["scale"]) >= unit and row["seq_k"] != "80"
        return row["fault"] == "tile" and (
            is_peaked or (dtype == "fp8" and row["seq_k"] == "16384")
        )

    assert (
        misjudged(
            ps,
            ATTENTION,
            may_pass,
            op="attention",
            shapes=", ".join(shapes),
            dtype=dtype,
            args=args,
        )
        == []
    )
