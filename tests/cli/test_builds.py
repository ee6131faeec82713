"""Backends, the pool and the cache."""

import re
import shutil

import pytest
from project import ROOT

COMPILE = """local ps = require("perfsweep")
return ps.suite({{
  name = "built",
  backend = ps.backend.compile({{ entry = "kernel", {toolchain}
    command = {{ "./tool", "{{args}}", "-shared", "-fPIC", "one.c", "-o", "{{output}}" }} }}),
  shapes = {{ {{ n = {{ 1, 2, 3 }} }} }},
  configs = {{ value = {configs} }},
  kernel = function(c) return {{ args = {{ ps.output("f32", 1) }} }} end,
}})"""
LOGGING_CC = 'echo "$@" >>"${0%/*}/calls"\nexec cc "$@"\n'


def calls(ps, containing="kernel.c"):
    path = ps.folder / "calls"
    lines = path.read_text().splitlines() if path.exists() else []
    path.unlink(missing_ok=True)
    return [line for line in lines if containing in line]


def compile_suite(ps, toolchain="", configs='{ 1, 2, prefix = "-DVALUE=" }', tool=LOGGING_CC):
    ps.script("tool", tool)
    ps.write("one.c", "void kernel(float *y) { *y = VALUE; }")
    ps.write("suite.lua", COMPILE.format(toolchain=toolchain, configs=configs))


def test_shapes_share_a_build_and_the_cache_follows_what_it_reads(ps):
    env = {"CC": f"'{ps.script('tool', LOGGING_CC)}'"}
    ps.suite(reference="", configs="{ u = { 1, 2 } }", salt="c.u")
    ps.write("kernel.c", '#include "inner/a.h"\n' + (ps.folder / "kernel.c").read_text())
    ps.write("inner/a.h", '#include "b.h"\n')
    ps.write("inner/b.h", "enum { B = 1 };\n")

    def builds():
        ps("build", "suite.lua", env=env)
        return len(calls(ps))

    assert builds() == 2
    assert builds() == 0
    ps.write("inner/b.h", "enum { B = 2 };\n")
    assert builds() == 2
    ps.script("tool", "# another compiler\n" + LOGGING_CC)
    assert builds() == 2
    ps.write("inner/a.h", '#define NAME "b.h"\n#include NAME\n')
    assert (builds(), builds()) == (2, 0)


def test_a_damaged_cache_entry_is_built_again(ps, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    ps.run("--check-only", env=env)
    for entry in (tmp_path / "cache/perfsweep/builds").glob("*/*"):
        entry.write_bytes(entry.read_bytes()[:5000])
    assert set(ps.run("--check-only", env=env).statuses.values()) == {"ok"}


def test_compile_backend_caches_only_with_a_named_toolchain(ps):
    for toolchain, later_builds in ("", 2), ('toolchain = { "data" },', 0):
        ps.write("data/version", "1")
        compile_suite(ps, toolchain)
        assert len(ps("run", "suite.lua", "--no-baseline").results) == 6
        assert sorted(line.split()[0] for line in calls(ps, "one.c")) == ["-DVALUE=1", "-DVALUE=2"]
        ps("build", "suite.lua")
        assert len(calls(ps, "one.c")) == later_builds
    for changed in "data/version", "one.c", "tool":
        with open(ps.folder / changed, "a") as file:
            file.write("\n")
        ps("build", "suite.lua")
        assert len(calls(ps, "one.c")) == 2, changed


def test_values_reach_the_command_as_they_are(ps):
    tool = 'printf "%s|%s\\n" "$1" "$2" >>calls\nshift 2\nexec cc -DVALUE=1 "$@"\n'
    compile_suite(ps, configs='{ "", "$(touch hacked); a b", prefix = "--config " }', tool=tool)
    ps("build", "suite.lua")
    assert sorted(calls(ps, "--config")) == ["--config|", "--config|$(touch hacked); a b"]
    assert not (ps.folder / "hacked").exists()


@pytest.mark.parametrize(
    ("misbehaviour", "status", "note"),
    [
        ("echo 'error: no such tile' >&2; exit 1", "build-failed", "no such tile"),
        ("kill -ABRT $$", "build-failed", "signal 6"),
        ("sleep 600", "timeout", "did not finish"),
        ("exit 0", "build-failed", "wrote nothing"),
        ('for last; do :; done; echo junk >"$last"; exit', "build-failed", "does not load"),
    ],
)
def test_a_compiler_that_misbehaves_costs_its_cases(ps, misbehaviour, status, note):
    compile_suite(ps, tool=f'if [ "$1" = -DVALUE=1 ]; then {misbehaviour}; fi\nexec cc "$@"\n')
    done = ps("run", "suite.lua", "--check-only", "--timeout", "4", code=3)
    assert (done.statuses["n=1 value=1"], done.statuses["n=1 value=2"]) == (status, "ok")
    assert note in done.results["n=1 value=1"]["note"]


def test_code_whose_library_has_changed_is_not_identical(ps):
    ps.script("tool", 'exec cc -DVALUE=1 "$@" -Wl,--no-as-needed -L. -lhelper -Wl,-rpath,"$PWD"\n')
    ps.script("make-library", "cc -shared -fPIC -x c /dev/null -o libhelper.so\n")
    ps.write("one.c", "void kernel(float *y) { *y = VALUE; }")
    ps.write(
        "suite.lua",
        COMPILE.format(toolchain="", configs="1").replace(
            "shapes =", 'prepare = { "./make-library" }, shapes ='
        ),
    )
    ps("run", "suite.lua", "--accept")
    ps.script("make-library", "echo 'int more;' | cc -shared -fPIC -x c - -o libhelper.so\n")
    rows = ps("run", "suite.lua", "--threshold", "1000").comparison.values()
    assert {row["method"] for row in rows} == {"paired"}


def test_no_compiler(ps):
    assert "set CC" in ps.run(code=2, env={"CC": "no-such-compiler"}).err


@pytest.mark.parametrize(("kind", "arch"), [("hip", "gfx90a"), ("cuda", "sm_90")])
def test_bundled_kernels_compile_for_a_gpu_that_is_not_here(ps, devices, tmp_path, kind, arch):
    if "built without" in devices[kind]:
        pytest.skip(f"built without {kind}")
    suites = [
        ROOT / "suites/gemm.lua",
        ROOT / "suites/stream.lua",
        ROOT / "suites/starter/scale.lua",
    ]
    scope = [
        "--device",
        kind,
        "--arch",
        arch,
        "--filter",
        "m=1000 and (layout=NT or dtype=bf16 layout=TN) or unroll=4",
    ]
    done = ps("build", *suites, *scope)
    assert set(done.statuses.values()) == {"built"}
    tiled = done.results[
        "dtype=f16 k=333 layout=NT m=1000 n=700 perfConfig=v3:64,128,4,16,16,8,1,2,2,1,1"
    ]
    single = done.results[
        "dtype=f16 k=333 layout=NT m=1000 n=700 perfConfig=v3:64,128,4,16,16,8,1,1,2,1,1"
    ]
    assert 32 < int(tiled["registers"]) <= 512
    assert int(tiled["shared_bytes"]) - int(single["shared_bytes"]) == 32 * (64 + 128 + 8) * 4

    # The same source must give the same kernel, or nothing would ever be `identical`.
    shutil.copytree(ROOT / "suites/starter", ps.folder / "copy")
    again = ps(
        "build", "copy/scale.lua", *scope[:4], env={"XDG_CACHE_HOME": str(tmp_path / "empty")}
    )
    assert (
        again.results["n=65536 unroll=4"]["kernel_id"]
        == done.results["n=65536 unroll=4"]["kernel_id"]
    )


@pytest.mark.parametrize(
    ("kind", "arch"), [("hip", "gfx90a"), ("cuda", "sm_80"), ("cuda", "sm_90")]
)
def test_build_records_scratch_and_shared_memory(ps, devices, kind, arch):
    if "built without" in devices[kind]:
        pytest.skip(f"built without {kind}")
    ps.write(
        "k.hip",
        """extern "C" __global__ void k(int *y) {
        __shared__ int tile[1000]; volatile int own[300];
        for (int i = 0; i < 300; i++) own[i] = y[i];
        tile[threadIdx.x] = own[y[0]]; __syncthreads(); y[1] = tile[y[2]]; }""",
    )
    ps.write(
        "k.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "k", backend = ps.backend.source({ file = "k.hip", entry = "k" }), shapes = { { n = 1 } },
          kernel = function() return { args = {}, grid = 1, block = 64 } end })""",
    )
    done = ps("build", "k.lua", "--arch", arch)
    row = done.results["n=1"]
    assert re.search(r"(NVRTC |\.so\.)\d+\.\d", done.manifest["environments"][0]["compiler"])
    assert 1200 <= int(row["spill_bytes"]) < 1300
    assert int(row["shared_bytes"]) == 4000


def test_nvrtc_finds_the_toolkits_headers_and_must_make_machine_code(ps, devices):
    if "built without" in devices["cuda"]:
        pytest.skip("built without cuda")
    ps.write("k.cu", '#include <cooperative_groups.h>\nextern "C" __global__ void k() {}')
    ps.write(
        "k.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "k", backend = ps.backend.source({ file = "k.cu", entry = "k" }), shapes = { { n = { 1, 2 } } },
          kernel = function(c) return { args = {}, grid = 1, block = 64, flags = { c.n == 2 and "-dlto" or nil } } end })""",
    )
    done = ps("build", "k.lua", "--arch", "sm_90", code=3)
    assert done.statuses == {"n=1": "built", "n=2": "build-failed"}
    assert "-dlto" in done.results["n=2"]["note"]
