"""The references of conv and attention, against kernels that share no code with them."""

import pytest
from project import ROOT

# One loop nest in NCHW, which scatters where the reference gathers.
CONV = """
void conv(float *f, float *in, float *out) {
    float *written = D == 0 ? out : D == 1 ? in : f;
    for (int i = 0; i < COUNT; i++) written[i] = 0;
    for (int n = 0; n < 2; n++) for (int k = 0; k < 6; k++) for (int c = 0; c < 2; c++)
    for (int p = 0; p < OH; p++) for (int q = 0; q < OW; q++) for (int y = 0; y < 3; y++) for (int x = 0; x < 2; x++) {
        int h = p * 2 - 1 + y, w = q - 1 + x * 2;
        if (h < 0 || h >= 9 || w < 0 || w >= 7) continue;
        float *F = f + ((k * 2 + c) * 3 + y) * 2 + x, *I = in + ((n * 4 + k / 3 * 2 + c) * 9 + h) * 7 + w;
        float *O = out + ((n * 6 + k) * OH + p) * OW + q;
        if (D == 0) *O += *F * *I; else if (D == 1) *I += *F * *O; else *F += *I * *O;
    }
}
"""


def test_conv_in_each_direction(ps):
    ps.write("conv.c", CONV)
    ps.write(
        "s.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "c", op = ps.op.conv, backend = ps.backend.source({ file = "conv.c", entry = "conv" }),
          shapes = { { n = 2, c = 4, h = 9, w = 7, k = 6, y = 3, x = 2, g = 2, pad = 1, stride_h = 2, dilation_w = 2 } },
          axes = { direction = { "fwd", "bwd", "wrw" }, layout = { "NCHW", "NHWC" } },
          kernel = function(c, op)
            local d = ({ fwd = 0, bwd = 1, wrw = 2 })[c.direction]
            assert(op.flops == 2 * 2 * 2 * 6 * 5 * 7 * 3 * 2)
            return { defines = { D = d, OH = 5, OW = 7, COUNT = op.args[3 - d].count } }
          end })""",
    )
    rows = ps("run", "s.lua", "--check-only", code=3).results.values()
    assert (
        sorted((row["layout"], row["status"]) for row in rows)
        == [("NCHW", "ok")] * 3 + [("NHWC", "wrong")] * 3
    )


@pytest.mark.parametrize("suite", ["conv", "attention"])
def test_the_bundled_suites_are_right(ps, suite):
    done = ps(
        "run",
        ROOT / f"suites/{suite}.lua",
        "--check-only",
        "--filter",
        "pv.columns=16 and qk.keys=4" if suite == "attention" else "pixels=4 and filters=4",
    )
    assert list(done.statuses.values()) == ["ok"] * 8


def test_attention_without_its_mask_is_wrong(ps):
    suite = (ROOT / "suites/attention.lua").read_text().replace("c.causal or false", "false")
    ps.write("s.lua", suite.replace("kernels/", f"{ROOT}/suites/kernels/"))
    rows = ps("run", "s.lua", "--check-only", "--level", "quick", code=3).results.values()
    assert {(row["causal"], row["status"]) for row in rows} == {("false", "ok"), ("true", "wrong")}


def test_a_misspelt_level_is_not_a_nested_config(ps):
    assert "did you mean 'full'" in ps.run(configs="{ tile = { ful = { 1, 2 } } }", code=2).err


@pytest.mark.usefixtures("hiprtc")
def test_every_gpu_kernel_compiles_for_amd(ps):
    ps.write(
        "own.lua",
        f"""local ps = require("perfsweep")
        return ps.suite({{ name = "own", shapes = {{ {{ n = 1 }} }},
          backend = ps.backend.source({{ file = "{ROOT}/kernels/support.c", entry = "ps_empty" }}),
          kernel = function() return {{ args = {{}}, grid = 1, block = 1 }} end }})""",
    )
    suites = [ROOT / "suites/conv.lua", ROOT / "suites/attention.lua", "own.lua"]
    done = ps("build", *suites, "--arch", "gfx90a", "--level", "quick")
    assert list(done.statuses.values()) == ["built"] * 13
