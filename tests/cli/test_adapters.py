"""rocMLIR, the bench tools and TensileLite, against programs that follow their documented output."""

import json
import shutil

import pytest
from project import ROOT, Project

TOOLS = ROOT / "tests/stand_ins"
READY = ROOT / "suites/toolchains"
V3, V4 = "v3:64,128,4,16,16,8,1,2,2,1,1", "v4:64,128,4,16,128,16,8,1,2,2,0,0,1,1"


def rocmlir_suite(ps, configs, path=TOOLS, extra=""):
    ps.write(
        "s.lua",
        f"""local ps = require("perfsweep")
        return ps.suite({{ name = "r", op = ps.op.gemm, backend = ps.backend.rocmlir({{ path = "{path}" }}),
          shapes = {{ {{ m = 40, n = 24, k = 64 }} }}, axes = {{ layout = "NT" }}, {extra}
          configs = {{ perfConfig = {{ {configs}, prefix = "--perf_config=" }} }} }})""",
    )


def by_config(done):
    return {row["perfConfig"]: row for row in done.results.values()}


def test_rocmlir_kernels_run_in_our_loop_and_fail_by_kind(ps):
    rocmlir_suite(ps, '"", "split", "v9:256,256", "crash", "empty"')
    rows = by_config(ps("run", "s.lua", "--no-baseline", code=3))
    assert {config: row["status"] for config, row in rows.items()} == {
        "": "ok",
        "split": "ok",
        "v9:256,256": "inapplicable",
        "crash": "build-failed",
        "empty": "build-failed",
    }
    assert "LDS" in rows["v9:256,256"]["note"] and "no code object" in rows["empty"]["note"]


def test_rocmlir_kernels_replay_when_the_compiler_changes(ps, tmp_path):
    rocmlir_suite(ps, '"", "split"')
    ps("run", "s.lua", "--accept")
    done = ps("run", "s.lua", code=1, env={"WORK": "2", "XDG_CACHE_HOME": str(tmp_path / "other")})
    assert {
        (row["perfConfig"], row["method"], row["verdict"]) for row in done.comparison.values()
    } == {("", "paired", "regressed"), ("split", "identical", "unchanged")}


@pytest.mark.parametrize(
    ("arch", "upgraded"), [("gfx942", V4), ("gfx1100", "v4:64,128,4,16,16,16,8,1,2,2,0,0,1,1")]
)
def test_an_old_perf_config_and_its_upgrade_are_one_case(ps, arch, upgraded):
    rocmlir_suite(ps, f'"{V3}", "{upgraded}", "v2:64,128,4,16,16,8,1,1,1"')
    ps.write("s.lua", (ps.folder / "s.lua").read_text().replace('layout = "NT"', 'dtype = "f16"'))
    lines = ps("list", "s.lua", "--arch", arch).out.splitlines()
    assert len(lines) == 2 and lines[0].endswith(upgraded)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("gemm", {"operation": "gemm", "out_datatype": "f16", "transA": "false", "m": "2048"}),
        (
            "conv",
            {"operation": "conv", "fil_layout": "gkyxc", "in_layout": "nhwgc", "padding_w": "1"},
        ),
        (
            "attention",
            {"operation": "attention", "seq_len_k": "77", "transK": "true", "head_dim_v": "160"},
        ),
    ],
)
def test_the_tuning_space_is_asked_for_each_op(ps, op, expected):
    calls = ps.folder / "calls"
    options = [
        "--set",
        f"path={TOOLS}",
        "--set",
        f"op={op}",
        "--set",
        "space=true",
        "--arch",
        "gfx942",
    ]
    quick = ps(
        "list", READY / "rocmlir.lua", *options, "--level", "quick", env={"CALLS": str(calls)}
    )
    first = json.loads(calls.read_text().splitlines()[0])
    assert {**expected, "emit-tuning-space": "quick", "arch": "gfx942"}.items() <= first.items()
    assert 2 * ps("list", READY / "rocmlir.lua", *options).out.count("\n") == 3 * quick.out.count(
        "\n"
    )


def test_hipblaslt_bench_gets_the_column_major_problem_and_shows_a_changed_kernel(ps):
    ps.write("shapes.csv", "m,n,k,dtype,layout\n64,32,128,tf32,NT\n1,13,1,f16,NN\n")
    run = ["run", READY / "blas_bench.lua", "--set", f"path={TOOLS}", "--shapes", "shapes.csv"]
    first = ps(*run, "--accept", env={"CALLS": str(ps.folder / "calls")})
    call = (ps.folder / "calls").read_text()
    assert "xf32_r -m 32 -n 64 -k 128 --transA T --transB N --lda 128 --ldb 128 --ldc 32" in call
    assert sorted((row["status"], row["time_ns"]) for row in first.results.values()) == [
        ("inapplicable", ""),
        ("ok", "59500"),
    ]
    done = ps(*run, code=1, env={"MICROS": "80", "TILE": "MT64"})
    (row,) = (row for row in done.comparison.values() if row["verdict"] == "regressed")
    assert (row["method"], row["cause"], row["new_config"]) == ("stored", "config", "Cijk_MT64")
    assert "Another kernel" in ps(*run, env={"TILE": "MT64"}).out
    ps.write("shapes.csv", "m,n,k,dtype,layout\n1,17,1,f16,NN\n")
    assert set(ps(*run, code=3).statuses.values()) == {"crashed"}


def test_rocblas_bench(ps):
    done = ps(
        "run",
        READY / "blas_bench.lua",
        "--set",
        f"path={TOOLS}",
        "--set",
        "tool=rocblas",
        "--no-baseline",
        "--level",
        "quick",
    )
    assert {(row["time_ns"], row["resolved_config"]) for row in done.results.values()} == {
        ("1317000", "Cijk_MT64x64x32")
    }


def test_tensilelite_parameters_are_configs(ps):
    run = ["run", READY / "tensilelite.lua", "--set", f"path={TOOLS}"]
    done = ps(*run, "--no-baseline", code=3, env={"CALLS": str(ps.folder / "calls")})
    assert sorted(done.statuses.values()) == ["inapplicable"] * 4 + ["ok"] * 2 + ["wrong"] * 2
    config = (ps.folder / "calls").read_text()
    assert "MatrixInstruction: [[16,16,32,1,1,8,8,2,2]]" in config and "TransposeA: True" in config
    across = ps(*run, "--level", "quick", "--across", "UseCustomMainLoopSchedule=0:1")
    (row,) = (row for row in across.comparison.values() if row["method"])
    assert (row["method"], row["verdict"], round(float(row["change_pct"]))) == (
        "paired",
        "improved",
        -12,
    )


def test_a_missing_tool_is_named(ps):
    assert (
        "rocmlir-gen is not in"
        in ps("run", READY / "rocmlir.lua", "--set", "path=/none", code=2).err
    )


def test_cases_are_listed_with_no_tool_installed(ps):
    for options in [], ["--set", "path=/none"]:
        assert len(ps("list", READY / "rocmlir.lua", *options).out.splitlines()) == 8


def tools_checkout(ps, within):
    """A checkout of its own with the stand-ins in it, and its commit."""
    checkout = Project(ps.folder.parent / "tools", ps.env["XDG_CACHE_HOME"])
    shutil.copytree(TOOLS, checkout.folder / within)
    checkout.commit("tools")
    ps.commit("suites")
    return checkout.folder, checkout.git("rev-parse", "HEAD")


def toolchain_commit(done):
    (suite,) = done.manifest["suites"]
    return suite.get("toolchain_commit")


@pytest.mark.parametrize("found_by", ["path", "PATH", "prepare"])
def test_a_rocmlir_run_records_the_commit_of_its_tools(ps, found_by):
    folder, commit = tools_checkout(ps, "bin")
    path, extra, env = {
        "path": (folder, "", {}),
        "PATH": ("", "", {"PATH": f"{folder}/bin:{ps.env['PATH']}"}),
        "prepare": (
            folder / "build",
            f'prepare = {{ "cp", "-r", "{folder}/bin", "{folder}/build" }},',
            {},
        ),
    }[found_by]
    rocmlir_suite(ps, '""', path, extra)
    assert toolchain_commit(ps("run", "s.lua", "--check-only", env=env)) == commit


@pytest.mark.parametrize("suite", ["blas_bench", "tensilelite"])
def test_tools_that_time_themselves_record_their_commit(ps, suite):
    folder, commit = tools_checkout(ps, "a:b/bin")
    (folder / "a:b/Tensile").mkdir()
    options = ["--set", f"path={folder}/a:b", "--level", "quick", "--no-baseline"]
    done = ps("run", READY / f"{suite}.lua", *options, code=None)
    assert toolchain_commit(done) == commit
    assert "ok" in done.statuses.values()


@pytest.mark.parametrize(
    ("backend", "message"),
    [
        ("hipblaslt_bench({ iterations = 0 })", "'iterations' is 0"),
        ('command({ command = { "true" }, parse = print, build = {} })', "'build' must come from"),
        (
            'command({ command = { "true" }, parse = print, files = function() return "a" end })',
            "'files' must return",
        ),
    ],
)
def test_bad_options_of_a_backend(ps, backend, message):
    ps.write(
        "s.lua",
        f"""local ps = require("perfsweep")
        return ps.suite({{ name = "b", op = ps.op.gemm, shapes = {{ {{ m = 1, n = 1, k = 1 }} }},
          backend = ps.backend.{backend} }})""",
    )
    assert f"s.lua:3: {message}" in ps("run", "s.lua", code=2).err
