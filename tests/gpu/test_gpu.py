"""On a real GPU, through each binding that finds one."""

import pytest
from campaign import MUST_FAIL, run_campaign
from project import ROOT

KERNEL = r"""
extern "C" __global__ void __launch_bounds__(256) kernel(float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? x[i] : 0;
    for (int step = 0; step < STEPS; step++)
        value = value * 0.5f + 1;
    if (i < n)
        y[i] = value + 2 * x[i];
    if (i == 0) { BUG; }
}
"""
SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "gpu", backend = ps.backend.source({{ file = "kernel.hip", entry = "kernel" }}),
  reference = {{ file = "kernel.hip", entry = "kernel",
    kernel = function() return {{ defines = {{ STEPS = 100, BUG = "" }}, block = 256, grid = 8, shared = 0 }} end }},
  shapes = {{ {{ n = {{ 1000, 2000 }} }} }},
  kernel = function(c)
    local kernel = {{ defines = {{ STEPS = 20000, BUG = "" }}, grid = 8, block = 256,
      args = {{ ps.input("f32", c.n), ps.output("f32", c.n), ps.i32(c.n) }} }}
    if c.n == 1000 then {change} end
    return kernel
  end }})"""


@pytest.fixture(params=["hip", "cuda"])
def gpu(request, ps, devices):
    if "not found: " in devices[request.param]:
        pytest.skip(f"no GPU through {request.param}")
    ps.device = request.param
    return ps


def run(gpu, *options, change="", code=0):
    gpu.write("kernel.hip", KERNEL)
    gpu.write("suite.lua", SUITE.format(change=change))
    return gpu("run", "suite.lua", *options, code=code)


def test_bundled_suites_are_right(gpu):
    done = gpu(
        "run",
        ROOT / "suites/gemm.lua",
        ROOT / "suites/stream.lua",
        "--level",
        "exhaustive",
        "--filter",
        "not m=2048",
        "--check-only",
    )
    assert set(done.statuses.values()) <= {"ok", "inapplicable"}
    assert list(done.statuses.values()).count("ok") > 400


def test_a_slowdown_is_caught(gpu):
    run(gpu, "--accept")
    done = run(gpu, change="kernel.defines.STEPS = 21000", code=1)
    slow, same = done.comparison["n=1000"], done.comparison["n=2000"]
    assert (slow["verdict"], slow["method"], same["method"]) == ("regressed", "paired", "identical")
    assert float(slow["change_pct"]) == pytest.approx(5, abs=1)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ('kernel.defines.BUG = "y[0] += 0.01f"', "wrong"),
        ('kernel.defines.BUG = "y[n] = 1"', "wrong"),
        ('kernel.defines.BUG = "x[n - 1] = 9"', "wrong"),
        ("kernel.grid = 1", "wrong"),
        ('kernel.defines.BUG = "y[1LL << 40] = 1"', "crashed"),
        ('kernel.defines.BUG = "nonsense"', "build-failed"),
        ("kernel.block = 512", "inapplicable"),
        ("kernel.shared = 1 << 20", "inapplicable"),
        ("kernel.grid = { 8, 1 << 31 }", "inapplicable"),
        ('table.insert(kernel.args, ps.workspace("u8", 1 << 42))', "inapplicable"),
    ],
)
def test_a_fault_costs_one_case(gpu, change, status):
    run(gpu, "--accept")
    done = run(gpu, change=change, code=3)
    assert done.statuses == {"n=1000": status, "n=2000": "ok"}
    assert done.verdicts == {"n=1000": "broken", "n=2000": "unchanged"}


def test_a_kernel_that_outlasts_the_timeout(gpu):
    run(gpu, "--check-only")
    # It ends by itself after about five seconds.
    wait = 'kernel.defines.BUG = "for (long long start = clock64(); clock64() - start < 10000000000LL;) continue"'
    assert run(gpu, "--check-only", "--timeout", "2", change=wait, code=3).statuses == {
        "n=1000": "timeout",
        "n=2000": "ok",
    }


def test_a_cold_cache_is_slower_than_a_warm_one(gpu):
    options = [ROOT / "suites/stream.lua", "--no-baseline", "--filter", "n=1000003 op=add unroll=1"]
    cold, warm = (
        gpu("run", *options, "--cache", mode).results["n=1000003 op=add unroll=1"]
        for mode in ("cold", "warm")
    )
    assert float(cold["time_ns"]) > 1.2 * float(warm["time_ns"])


def test_peaks_are_measured_where_the_table_has_none(gpu, cache):
    flops = "kernel.flops, kernel.dtype = 1e9, '{}'"
    known = run(gpu, "--no-baseline", change=flops.format("f32")).results["n=1000"]
    unknown = run(gpu, "--no-baseline", change=flops.format("u8")).results["n=1000"]
    assert float(known["efficiency_pct"]) > 0
    assert unknown["efficiency_pct"] == ""
    (measured,) = (cache / "perfsweep/peaks").iterdir()
    assert '"f32"' in measured.read_text()


def test_tune_picks_the_fastest(gpu):
    options = [
        ROOT / "suites/gemm.lua",
        "--level",
        "exhaustive",
        "--filter",
        "m=1024 dtype=f32 layout=NN",
    ]
    (winner,) = gpu("tune", *options).table("tuning")
    times = {
        case: float(ns)
        for case, ns in gpu("run", *options, "--no-baseline").column("results", "time_ns").items()
    }
    assert times[winner] <= 1.02 * min(times.values())


def test_two_workers(gpu):
    run(gpu, "--accept")
    done = run(gpu, "--device", f"{gpu.device}:0,0", change="kernel.defines.STEPS = 22000", code=1)
    assert done.verdicts == {"n=1000": "regressed", "n=2000": "unchanged"}


def test_conv_and_attention_are_right(gpu):
    done = gpu("run", ROOT / "suites/conv.lua", ROOT / "suites/attention.lua", "--check-only")
    assert list(done.statuses.values()) == ["ok"] * 64


def test_cublaslt(gpu):
    if gpu.device != "cuda":
        pytest.skip("cuBLASLt runs through cuda")
    done = gpu(
        "run", ROOT / "suites/toolchains/vendor_blas.lua", "--no-baseline", "--level", "quick"
    )
    assert set(done.statuses.values()) == {"ok"}


def test_a_triangle_stays_unwritten(gpu):
    gpu.write(
        "lower.hip",
        """extern "C" __global__ void lower(float *y) {
            if (threadIdx.x <= blockIdx.x + REACH) y[blockIdx.x * 100 + threadIdx.x] = 1;
        }""",
    )
    gpu.write(
        "lower.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "l", backend = ps.backend.source({ file = "lower.hip", entry = "lower" }),
          shapes = { { reach = { 0, 1 } } },
          kernel = function(c)
            local y = ps.output("f32", 100 * 100, { width = 100, unwritten = function(row) return row + 1, 99 end })
            return { defines = { REACH = c.reach }, args = { y }, grid = 100, block = 100 }
          end })""",
    )
    done = gpu("run", "lower.lua", "--no-baseline", code=3)
    assert done.statuses == {"reach=0": "ok", "reach=1": "wrong"}
    assert "99 of 10000 elements were written" in done.results["reach=1"]["note"]


def test_planted_faults(gpu, tmp_path):
    outcomes = run_campaign(tmp_path, gpu.device, seed=1, trials=12, per_project=2)
    assert [str(each) for each in outcomes if each.passes and each.group in MUST_FAIL] == []
    assert [str(each) for each in outcomes if each.is_paired and not each.twin_passes] == []


def test_thousands_of_launches(gpu):
    many = "kernel.launches = {{}}; for i = 1, {} do kernel.launches[i] = {{}} end"
    change = "kernel.defines.STEPS = 2000; " + many
    run(gpu, "--accept", change=change.format(2000))
    row = run(gpu, change=change.format(2100), code=1).comparison["n=1000"]
    assert row["method"] == "paired" and float(row["change_pct"]) == pytest.approx(5, abs=1)


LIBRARY = """#include <perfsweep/library.h>
extern "C" void twice(float *x, float *y, void *stream);
int perfsweep_create(PerfsweepCall *call) { return PERFSWEEP_OK; }
int perfsweep_enqueue(PerfsweepCall *call) {
    twice((float *)perfsweep_buffer(call, 0), (float *)perfsweep_buffer(call, 1), call->stream);
    return PERFSWEEP_OK;
}
void perfsweep_destroy(PerfsweepCall *call) {}
"""
TWICE = """extern "C" void twice(float *x, float *y, void *stream) {
    kernel<<<8, 256, 0, (cudaStream_t)stream>>>(x, y, 2000);
}"""
LIBRARY_SUITE = """local ps = require("perfsweep")
local steps = ps.param("steps", 20000)
local folder = ps.folder .. "/" .. steps
return ps.suite({ name = "gpu", shapes = { { n = 2000 } },
  prepare = { { "mkdir", "-p", folder }, { "nvcc", "-arch=" .. ps.device.arch, "-shared", "-Xcompiler=-fPIC",
    "-DSTEPS=" .. steps, "-DBUG=", "twice.cu", "-o", folder .. "/libtwice.so" } },
  backend = ps.backend.library({ file = "call.cpp", flags = { "-L" .. folder, "-Wl,-rpath," .. folder, "-ltwice" } }),
  kernel = function(c) return { args = { ps.input("f32", c.n), ps.output("f32", c.n) } } end })"""


def test_two_builds_of_one_library_are_paired(gpu):
    if gpu.device != "cuda":
        pytest.skip("the library is built with nvcc")
    gpu.write("twice.cu", KERNEL + TWICE)
    gpu.write("call.cpp", LIBRARY)
    gpu.write("suite.lua", LIBRARY_SUITE)
    done = gpu("run", "suite.lua", "--set", "steps=20800", "--against-set", "steps=20000", code=1)
    (row,) = done.comparison.values()
    assert row["method"] == "paired" and float(row["change_pct"]) == pytest.approx(4, abs=1)
