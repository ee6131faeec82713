"""Files of each released format, which every later version must open. Never change them."""

import platform
import shutil

import pytest
from project import ROOT, read_table


@pytest.fixture
def stored(ps):
    shutil.copytree(ROOT / "tests/formats/1", ps.folder, dirs_exist_ok=True)
    return ps


def test_a_run_and_a_baseline_of_format_1(stored):
    assert "2 of 2 cases regressed" in stored("report", "run").out
    assert stored("compare", "baselines", "run", code=1).verdicts == {
        "n=64": "regressed",
        "n=128": "regressed",
    }


def replay_here(stored):
    if platform.machine() != "x86_64":
        pytest.skip("the stored kernel is for x86-64")
    # The baseline moves to this processor's folder, under its name.
    model = stored("run", "replay/suite.lua", "--accept").manifest["environments"][0]["model"]
    (old,) = (stored.folder / "replay/baselines/twice").iterdir()
    here = stored.baseline("twice")
    shutil.rmtree(here)
    manifest = shutil.move(old, here) / "manifest.json"
    manifest.write_text(manifest.read_text().replace("AMD EPYC (model 26/2)", model))


def test_a_kernel_of_format_1_is_replayed(stored):
    replay_here(stored)
    (row,) = stored("run", "replay/suite.lua", "--set", "level=-O0", code=1).comparison.values()
    assert (row["method"], row["verdict"]) == ("paired", "regressed")


def test_a_history_of_format_1(stored):
    assert "had 1 of them" in stored("history", "add", "run").out
    stored("history", "report")
    (change,) = read_table(stored.folder / "perf-history/changes.csv")
    assert (change["case"], change["commit"], change["change_pct"]) == ("old", "c5", "20")


def test_a_row_of_format_1_gets_its_output_sample_from_a_passing_run(stored):
    replay_here(stored)
    stored("run", "replay/suite.lua", "--accept", "--threshold", "1000")
    (row,) = stored.baseline_rows("twice").values()
    assert row["output_sample"] and row["kernel_id"].startswith("440b900d")


def test_a_run_and_a_baseline_of_format_2(ps):
    shutil.copytree(ROOT / "tests/formats/2", ps.folder, dirs_exist_ok=True)
    assert "the output of 1 case changed" in ps("report", "run").out
    done = ps("compare", "baselines", "run", code=1)
    assert done.column("comparison", "cause") == {"n=64": "kernel", "n=128": "output"}
