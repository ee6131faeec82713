"""accept, compare, and the files that they read."""

import shutil

import pytest
from project import snapshot


def test_run_accept_keeps_old_kernels_so_that_creep_is_caught(ps):
    ps.run("--accept")
    before = snapshot(ps.baseline())
    ps.run("--accept", "--threshold", "20", micros=112)
    assert snapshot(ps.baseline()) == before
    assert "not accepted" in ps.run("--accept", "--threshold", "20", code=1, micros=126).err
    assert snapshot(ps.baseline()) == before


def test_run_accept_takes_gains_and_new_cases(ps):
    ps.run("--accept")
    before = ps.baseline_rows()
    done = ps.run(
        "--accept", shapes="{ { n = { 64, 128, 9 } } }", micros="c.n == 64 and 50 or 100", salt=1
    )
    after = ps.baseline_rows()
    assert list(after) == ["n=9", "n=64", "n=128"]
    assert after["n=64"]["kernel_id"] == done.results["n=64"]["kernel_id"]
    assert after["n=128"] == before["n=128"]
    assert {path.stem for path in (ps.baseline() / "kernels").glob("*.json")} == {
        row["kernel_id"] for row in after.values()
    }


def test_a_broken_run_is_no_first_baseline(ps):
    ps.run("--accept", code=3, bug="c.n == 64 and 'abort()' or ''")
    assert not (ps.folder / "baselines").exists()


@pytest.mark.parametrize("options", [[], ["--no-baseline"]])
def test_a_regression_needs_a_reason(ps, options):
    ps.run("--accept")
    before = snapshot(ps.baseline())
    done = ps.run(*options, code=None, micros=200)
    assert "--reason" in ps("accept", done, code=2).err
    assert snapshot(ps.baseline()) == before
    ps("accept", done, "--reason", "=safer, but slower")
    assert ps.baseline_rows()["n=64"]["reason"] == "'=safer, but slower"
    ps.run(micros=200)


def test_an_old_run_cannot_undo_a_later_gain_without_a_reason(ps):
    ps.run("--accept")
    stale = ps.run()
    ps.run("--accept", micros=50)
    assert "--reason" in ps("accept", stale, code=2).err


def test_accepting_a_part_leaves_the_rest(ps):
    ps.run("--accept")
    before = ps.baseline_rows()
    done = ps.run(code=3, micros=50, bug="c.n == 128 and 'abort()' or ''")
    assert "--filter" in ps("accept", done, code=2).err
    assert "no case to accept" in ps("accept", done, "--filter", "n=128", code=2).err
    ps("accept", done, "--filter", "n=64")
    after = ps.baseline_rows()
    assert after["n=128"] == before["n=128"]
    assert after["n=64"]["kernel_id"] != before["n=64"]["kernel_id"]


def test_missing_until_pruned(ps):
    ps.run("--accept")
    done = ps.run(code=3, shapes="{ { n = 64 } }")
    assert "--prune" in ps("accept", done).out
    ps.run(code=3, shapes="{ { n = 64 } }")
    ps("accept", done, "--prune")
    assert list(ps.baseline_rows()) == ["n=64"]
    ps.run(shapes="{ { n = 64 } }")


def test_untimed_runs_are_refused(ps):
    assert "no run with times" in ps("accept", ps.run("--check-only"), code=2).err


def test_a_run_can_be_moved(ps):
    done = ps.run("--no-baseline")
    shutil.move(done.folder, ps.folder / "moved")
    (ps.folder / "moved/report.html").unlink()
    ps("report", "moved")
    ps("accept", "moved")
    assert (ps.folder / "moved/report.html").exists()
    assert set(ps.run(salt=1).column("comparison", "method").values()) == {"paired"}


def test_out_replaces_a_run_and_nothing_else(ps):
    ps.write("mine/notes.txt", "keep")
    ps.run("--no-baseline", "--out", "mine")
    ps.run("--accept", "--out", "mine")
    assert (ps.folder / "mine/notes.txt").exists()
    ps.write("source/kernels/a.c", "keep")
    assert "did not write" in ps.run("--out", "source", code=2).err
    assert "is a baseline" in ps.run("--out", ps.baseline(), code=2).err


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: "".join(text.splitlines(True)[:-1]), "cut short or was edited"),
        (lambda text: text[:-60], "results.csv:3: "),
        (lambda text: text.replace(",ok,", ",ok,9", 1), "cut short or was edited"),
        (lambda text: text.replace(",ok,", ",fine,", 1), "results.csv:2: status is 'fine'"),
        (lambda text: text + text.splitlines(True)[-1], "has a row already"),
        (lambda text: text + "<<<<<<< HEAD\n", "merge conflict"),
        (lambda text: text.replace(",", "|"), "with commas between"),
        (lambda text: "", "cut short"),
    ],
)
def test_a_damaged_baseline_is_refused_and_left_alone(ps, edit, message):
    good = ps.run("--accept")
    path = ps.baseline() / "results.csv"
    path.write_text(edit(path.read_text()))
    before = snapshot(ps.baseline())
    assert message in ps.run("--accept", code=2).err
    assert message in ps("accept", good, code=2).err
    assert snapshot(ps.baseline()) == before


def test_a_baseline_that_went_through_windows_is_the_same(ps):
    ps.run("--accept")
    for name in "results.csv", "manifest.json":
        path = ps.baseline() / name
        path.write_bytes(("\ufeff" + path.read_text() + "\n\n").replace("\n", "\r\n").encode())
    assert set(ps.run().verdicts.values()) == {"unchanged"}


def test_a_later_format_is_refused(ps):
    done = ps.run("--no-baseline")
    ps.write(
        done.folder / "manifest.json",
        done.text("manifest.json").replace('"format": ', '"format": 99'),
    )
    assert "upgrade" in ps("report", done, code=2).err


def test_compare_judges_saved_runs(ps):
    old = ps.run("--accept")
    new = ps.run(
        "--no-baseline", shapes="{ { n = { 64, 128, 9 } } }", micros="c.n == 64 and 200 or 100"
    )
    before = snapshot(new.folder)
    for base in old, "baselines", "baselines/demo", ps.baseline(), ps.baseline() / "results.csv":
        done = ps("compare", base, new, code=1)
        assert done.verdicts == {"n=9": "added", "n=64": "regressed", "n=128": "unchanged"}
        assert (done.comparison["n=64"]["method"], done.comparison["n=128"]["method"]) == (
            "stored",
            "identical",
        )
    assert snapshot(new.folder) == before
    assert ps("compare", new, old, code=3).verdicts == {
        "n=9": "missing",
        "n=64": "improved",
        "n=128": "unchanged",
    }
    assert list(ps("compare", old, new, "--filter", "n=128").verdicts) == ["n=128"]
    ps("compare", old, new, "--threshold", "200")
    assert "would replace" in ps("compare", old, new, "--out", old, code=2).err
    assert "does not exist" in ps("compare", "nowhere", new, code=2).err


def test_compare_honours_the_new_runs_scope(ps):
    parts = {"shapes": "{ { n = { 64, 128, quick = 64 } } }"}
    whole = ps.run("--no-baseline", **parts)
    for scope in ["--level", "quick"], ["--filter", "n=64"]:
        assert ps("compare", whole, ps.run("--no-baseline", *scope, **parts)).verdicts == {
            "n=64": "unchanged"
        }


def test_compare_gates_each_problem(ps):
    parts = {"shapes": "{ { n = 64 } }", "micros": "c.u * 100"}
    old, new = (
        ps.run("--no-baseline", configs=f"{{ u = {{ {best}, 3 }} }}", **parts) for best in (1, 2)
    )
    assert ps("compare", old, new, code=1).problems["n=64"]["cause"] == "config"


def test_compare_refuses_other_devices(ps):
    old, new = ps.run("--no-baseline"), ps.run("--no-baseline")
    ps.write(
        old.folder / "manifest.json",
        old.text("manifest.json").replace('"model": "', '"model": "Another '),
    )
    assert set(ps("compare", old, new, code=3).verdicts.values()) == {"incomparable"}


def test_a_run_is_accepted_where_it_was_compared(ps):
    ps.run("--accept", "--baselines", "kept")
    done = ps.run("--baselines", "kept", micros=150, code=1)
    assert "--baselines kept" in ps("accept", done, "--reason", "why", code=2).err
    assert not (ps.folder / "baselines").exists()
    (hint,) = (line for line in done.out.splitlines() if "perfsweep accept" in line)
    ps(*hint.split("perfsweep ")[1].split())
    ps.run("--baselines", "kept", micros=150)


def test_replacing_a_run_leaves_a_users_files(ps):
    ps.run("--no-baseline", "--out", "out")
    mine = [ps.write(name, "mine") for name in ("out/kernels/add.c", "out/logs/night.log")]
    before = len(list((ps.folder / "out/kernels").iterdir()))
    ps.run("--no-baseline", "--out", "out", salt=1)
    assert all(path.exists() for path in mine)
    assert len(list((ps.folder / "out/kernels").iterdir())) == before


def test_configs_that_slow_and_change_places_blame_the_kernel(ps):
    parts = {"shapes": "{ { n = 64 } }", "configs": "{ u = { 1, 2 } }"}
    ps.run("--accept", micros="90 + 10 * c.u", **parts)
    done = ps.run(micros="230 - 20 * c.u", code=1, **parts)
    problem = done.problems["n=64"]
    assert (problem["new_config"], problem["verdict"], problem["cause"]) == (
        "u=2",
        "regressed",
        "kernel",
    )
    assert "--prune" not in done.out
