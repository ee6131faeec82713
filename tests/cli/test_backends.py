"""The `library` and `command` backends, and yardsticks."""

import subprocess

import pytest
from project import ROOT

LIBRARY = r"""
#include <perfsweep/library.h>
int perfsweep_create(PerfsweepCall *call) {
    strcpy(call->kernel_name, "doubler");
    strcpy(call->message, "no such mode");
    return (int)perfsweep_number(call, "mode");
}
int perfsweep_enqueue(PerfsweepCall *call) {
    volatile float *x = perfsweep_buffer(call, 0), *y = perfsweep_buffer(call, 1);
    for (int pass = (int)perfsweep_number(call, "passes"); pass >= 0; pass--)
        for (int i = 0; i < *(int *)call->arguments[2]; i++)
            y[i] = 2 * x[i];
    return PERFSWEEP_OK;
}
void perfsweep_destroy(PerfsweepCall *call) { (void)call; }
"""


def library_suite(ps, file, configs):
    ps.write("lib.c", LIBRARY)
    path = ps.suite(configs=configs, shapes="{ { n = 20000 } }")
    path.write_text(
        path.read_text().replace(
            'source({ file = "kernel.c", entry = "kernel" })', f'library({{ file = "{file}" }})'
        )
    )


@pytest.mark.parametrize("file", ["lib.c", "lib.so"])
def test_a_library_is_checked_and_kept(ps, file):
    library_suite(ps, file, "{ mode = { 0, 1, 2 } }")
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "lib.c", "-o", "lib.so"],
        cwd=ps.folder,
        check=True,
    )
    done = ps("run", "suite.lua", "--no-baseline", code=3)
    assert [
        (row["status"], row["resolved_config"] or row["note"]) for row in done.results.values()
    ] == [("ok", "doubler"), ("inapplicable", "no such mode"), ("crashed", "no such mode")]
    ps("run", "suite.lua", "--accept", "--filter", "mode=0")
    again = ps("run", "suite.lua", "--filter", "mode=0", code=None)
    assert set(again.column("comparison", "method").values()) == {"identical"}


def test_two_configs_of_a_library_alternate(ps):
    library_suite(ps, "lib.c", "{ passes = { 0, 1 } }")
    (row,) = ps("run", "suite.lua", "--across", "passes=0:1", code=1).comparison.values()
    assert row["method"] == "paired" and float(row["change_pct"]) > 50


def test_a_yardstick_gives_a_ratio_and_never_gates(ps):
    ps.write("lib.c", LIBRARY)
    done = ps.run(
        "--no-baseline", extra='yardstick = ps.backend.library({ file = "lib.c", name = "plain" }),'
    )
    assert all(
        row["yardstick"] == "plain" and 0 < float(row["yardstick_ratio"]) < 1
        for row in done.results.values()
    )
    assert "Against the yardstick" in done.text("report.html")
    ps.write("lib.c", "not C")
    assert "could not time 2 problems" in ps("run", "suite.lua", "--no-baseline").out


def tool_suite(ps, script):
    ps.script("tool", script)
    ps.write(
        "s.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "t", shapes = { { n = { 1, 2, 3, 4 } } }, configs = { word = { "$(a) b", prefix = "--word=" } },
          backend = ps.backend.command({ repeats = 3, command = function(c) return { "./tool", c.n } end,
            parse = function(output) return tonumber(output:match("took (%d+)")) end }) })""",
    )


def test_a_tool_runs_in_fresh_processes_with_a_time_out(ps):
    tool_suite(
        ps,
        'case $1 in 1) echo "$$ $2" >>calls; echo took 700;; 2) sleep 20;; 3) echo took 5; exit 1;; esac\n',
    )
    done = ps("run", "s.lua", "--no-baseline", "--timeout", "2", code=3)
    assert [row["status"] for row in done.results.values()] == [
        "ok",
        "timeout",
        "crashed",
        "crashed",
    ]
    assert [row["time_ns"] for row in done.results.values()] == ["700", "", "", ""]
    calls = (ps.folder / "calls").read_text().splitlines()
    assert len(set(calls)) == 4 and all(call.endswith(" --word=$(a) b") for call in calls)


def test_two_revisions_of_a_tool_alternate(ps):
    tool_suite(ps, "echo took 1000\n")
    ps.commit("fast")
    tool_suite(ps, "echo took 1050\n")
    done = ps("run", "s.lua", "--against", "HEAD", "--filter", "n=1", code=1)
    assert [
        (row["method"], round(float(row["change_pct"]))) for row in done.comparison.values()
    ] == [("paired", 5)]
    assert set(ps("tune", "s.lua").statuses.values()) == {"ok"}


def test_openblas_agrees_with_the_reference_in_every_layout(ps):
    ps.write("shapes.csv", "m,n,k,g,alpha,beta\n33,20,50,2,1.5,-2\n")
    done = ps(
        "run", ROOT / "suites/toolchains/vendor_blas.lua", "--check-only", "--shapes", "shapes.csv"
    )
    assert list(done.statuses.values()) == ["ok"] * 8
