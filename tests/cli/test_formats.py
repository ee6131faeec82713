"""Files of each released format, which every later version must open. Never change them."""

import csv
import json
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


def move_baseline_here(ps, suite, baselines, stored_model):
    """The stored baseline moves to this processor's folder, under its name."""
    if platform.machine() != "x86_64":
        pytest.skip("the stored kernel is for x86-64")
    (old,) = (ps.folder / baselines / "twice").iterdir()
    old = shutil.move(old, ps.folder / "stored")
    model = ps("run", suite, "--accept").manifest["environments"][0]["model"]
    here = ps.baseline("twice")
    shutil.rmtree(here)
    manifest = shutil.move(old, here) / "manifest.json"
    manifest.write_text(manifest.read_text().replace(stored_model, model))


def replay_here(stored):
    move_baseline_here(stored, "replay/suite.lua", "replay/baselines", "AMD EPYC (model 26/2)")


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


def edit_table(path, change):
    rows = read_table(path)
    for row in rows:
        change(row)
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def test_a_column_that_is_not_known_stays_with_its_row(ps):
    ps.run("--accept")
    edit_table(ps.baseline() / "results.csv", lambda row: row.update(owner=f"of {row['case']}"))
    ps.run("--accept", shapes="{ { n = 64 }, { n = 128 }, { n = 256 } }")
    owners = {case: row["owner"] for case, row in ps.baseline_rows().items()}
    assert owners == {"n=64": "of n=64", "n=128": "of n=128", "n=256": ""}


def test_a_later_column_takes_no_name_from_an_axis(ps):
    axis = "axes = { output_sample = { 1, 2 } },"
    ps.run("--accept", extra=axis)
    row = ps.baseline_rows()["n=64 output_sample=2"]
    assert row["case.output_sample"] == "2" and "~" in row["output_sample"]
    assert set(ps.run(extra=axis).verdicts.values()) == {"unchanged"}


@pytest.mark.parametrize(
    "change, message",
    [({"versus": "oracle"}, "versus is 'oracle'"), ({"format": 99}, "so upgrade it")],
)
def test_a_manifest_from_the_future_is_refused(ps, change, message):
    done = ps.run("--no-baseline")
    ps.write(done.folder / "manifest.json", json.dumps({**done.manifest, **change}))
    assert message in ps("report", done, code=2).err


def test_a_stored_program_with_an_unknown_key_is_not_replayed(ps):
    ps.run("--accept")
    for path in (ps.baseline() / "kernels").glob("*.json"):
        path.write_text(path.read_text().replace('"entry"', '"lanes":2,"entry"'))
    row = ps.run(micros=300, code=1).comparison["n=64"]
    assert row["method"] == "stored" and "the key 'lanes'" in row["note"]


def test_a_run_and_a_baseline_of_format_3(ps):
    shutil.copytree(ROOT / "tests/formats/3", ps.folder, dirs_exist_ok=True)
    assert "Old: libtwice.so (build " in ps("report", "run").out
    assert ps("compare", "baselines", "run", code=1).verdicts == {"n=64": "regressed"}


def test_a_library_of_format_3_is_replayed(ps):
    shutil.copytree(ROOT / "tests/formats/3", ps.folder, dirs_exist_ok=True)
    move_baseline_here(ps, "suite.lua", "baselines", "AMD EPYC (model 25/1)")
    (row,) = ps("run", "suite.lua", "--set", "level=O0", code=1).comparison.values()
    assert (row["method"], row["verdict"]) == ("paired", "regressed")
