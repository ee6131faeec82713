"""The real iree-compile and iree-benchmark-module."""

import pytest
from project import ROOT

SUITE = ROOT / "suites/toolchains/iree.lua"


def test_it_runs_on_the_cpu(ps, iree):
    rows = ps("run", SUITE, *iree, "--no-baseline").results.values()
    assert [row["status"] for row in rows] == ["ok"] * 4
    assert all(5 <= int(row["samples"]) <= 32 for row in rows)


@pytest.mark.usefixtures("hiprtc")
def test_it_compiles_for_gfx942(ps, iree):
    done = ps("build", SUITE, *iree, "--arch", "gfx942", "--level", "quick")
    assert list(done.statuses.values()) == ["built"] * 2
    assert len(list((done.folder / "kernels").glob("*.bin"))) == 2
