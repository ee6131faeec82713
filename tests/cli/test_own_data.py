"""perfsweep removes only what it wrote, accepts whole, caps its logs, and shares its locks."""

import fcntl
import os
import shutil
import stat

import pytest
from project import snapshot

CONFIGS = {"shapes": "{ { n = 64 } }", "configs": "{ u = { 1, 2 } }", "micros": "100 * c.u"}
MINE = [
    "scratch/notes.txt",
    "shards/weights.bin",
    "shards/1/results.csv",
    "tuning.csv",
    "quick.csv",
    "report-files/style.css",
    "report-files/mine.svg",
    "logs/0123456789abcdef.txt",
    "kernels/0123456789abcdef0123456789abcdef.c",
]


# It is the parent of the worker, which is that of the kernel's process.
KILL_COORDINATOR = "set -- $(cat /proc/$PPID/stat); set -- $(cat /proc/$4/stat); kill -9 $4"


@pytest.mark.parametrize("unfinished", [False, True])
def test_a_users_files_in_the_runs_folder_stay(ps, unfinished):
    if unfinished:
        ps.run(
            "--no-baseline",
            "--out",
            ".",
            code=None,
            bug=f"""c.n == 128 and 'system("{KILL_COORDINATOR}")' or ''""",
        )
    else:
        ps.run("--no-baseline", "--out", ".")
    for name in MINE:
        ps.write(name, "mine")
    ps.run("--no-baseline", "--out", ".")
    assert [name for name in MINE if (ps.folder / name).read_text() != "mine"] == []
    assert (ps.folder / "unfinished/journal.jsonl").exists() == unfinished


@pytest.mark.parametrize(
    "name", ["results.csv", "summary.md", "report.html", "journal.jsonl", "tuning.csv"]
)
def test_a_users_file_that_would_be_overwritten_is_refused(ps, name):
    ps.suite(**CONFIGS)
    ps("tune", "suite.lua", "--out", "out")
    mine = "n,u\n64,2\n"
    ps.write(f"out/{name}", mine)
    before = snapshot(ps.folder / "out")
    assert name in ps("tune", "suite.lua", "--out", "out", code=2).err
    assert snapshot(ps.folder / "out") == before


def test_a_table_that_the_command_reads_stays(ps):
    ps.suite(**CONFIGS)
    for _ in range(2):
        table = ps("tune", "suite.lua", "--out", "out").text("tuning.csv")
    ps.suite(**{**CONFIGS, "configs": 'ps.tuned("out/tuning.csv")'})
    assert ps("run", "suite.lua", "--no-baseline", "--out", "out").text("tuning.csv") == table
    assert "which this command reads" in ps("tune", "suite.lua", "--out", "out", code=2).err
    reads = 'skip = function() assert(io.open(ps.folder .. "/out/results.csv")) end,'
    assert "which this command reads" in ps.run("--out", "out", code=2, extra=reads).err


def test_a_users_files_in_the_site_stay(ps):
    ps("history", "add", ps.run("--no-baseline"))
    ps("history", "report")
    mine = ps.write("perf-history/cases/notes.html", "mine")
    ps("history", "report")
    assert mine.read_text() == "mine"


def two_suites(ps, salt):
    for name in "a", "b":
        ps.suite(f"{name}.lua", name=name, salt=f"{salt} + {ord(name)}")
    return ps("run", "a.lua", "b.lua", "--no-baseline")


@pytest.mark.parametrize("is_first", [False, True])
def test_an_accept_that_fails_changes_no_baseline(ps, is_first):
    (ps.folder / "baselines").mkdir()
    if not is_first:
        ps("accept", two_suites(ps, 0))
    done, before = two_suites(ps, 10), snapshot(ps.folder / "baselines")
    (done.folder / f"kernels/{done.results['n=64']['kernel_id']}.json").unlink()
    assert done.results["n=64"]["suite"] == "b"
    ps("accept", done, "--reason", "test", code=2)
    assert snapshot(ps.folder / "baselines") == before


@pytest.mark.parametrize("has_begun", [False, True])
def test_an_accept_that_is_cut_short_is_completed_or_absent(ps, has_begun):
    ps("accept", two_suites(ps, 0))
    shutil.copytree(ps.folder / "baselines", ps.folder / "next")
    ps("accept", two_suites(ps, 10), "--baselines", "next", "--reason", "test")
    # As a kill leaves them: all is staged, and perhaps the first suite's files have been renamed.
    for name in "a", "b":
        staged = ps.folder / "next" / name / ps.baseline(name).name
        shutil.copytree(staged / "kernels", ps.baseline(name) / "kernels", dirs_exist_ok=True)
        for file in "manifest.json", "results.csv":
            ending = "" if has_begun and name == "a" else ".staged"
            shutil.copy(staged / file, ps.baseline(name) / (file + ending))
    if has_begun:
        ps.write("baselines/.accepting", "")
    for name in "b", "a":
        methods = set(ps("run", f"{name}.lua").column("comparison", "method").values())
        assert methods == {"identical" if has_begun else "paired"}
    ps("run", "a.lua", "--accept")
    assert not [*ps.folder.glob("baselines/**/*.staged"), *ps.folder.glob("baselines/.a*")]


def test_a_kernels_log_keeps_only_its_ends(ps):
    bug = r"""[[puts("first words"); for (int i = 0; i < 20000; i++) printf("%999d\n", i); puts("last words"); abort()]]"""
    done = ps.run("--no-baseline", code=3, bug=bug, shapes="{ { n = 64 } }")
    log = done.text(done.results["n=64"]["log_file"])
    assert len(log) < 70_000 and "first words" in log and "[...]" in log and "last words" in log


@pytest.mark.parametrize("script", ["exec yes", "yes | head -c 20000000"])
def test_a_tool_that_prints_without_end(ps, script):
    ps.script("bench", script)
    ps.write(
        "t.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "t", shapes = { { n = 1 } },
          backend = ps.backend.command({ command = { "./bench" }, parse = function() return 1 end }) })""",
    )
    done = ps("run", "t.lua", "--no-baseline", code=3)
    assert "printed more than the limit" in done.results["n=1"]["note"]
    assert len(done.text(done.results["n=1"]["log_file"])) < 70_000


def test_a_lock_is_open_to_everyone_and_waiting_for_it_ends(ps):
    umask = os.umask(0o077)
    try:
        ps.run("--accept")
    finally:
        os.umask(umask)
    (device,) = ps.folder.parent.glob("perfsweep-*.lock")
    assert stat.S_IMODE(device.stat().st_mode) == 0o666
    done = ps.run()
    for path, command, code in (
        (device, ["run", "suite.lua"], 3),
        (ps.write("baselines/.accept-lock", ""), ["accept", done], 2),
    ):
        with open(path) as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            refusal = ps(*command, code=code, env={"PERFSWEEP_LOCK_WAIT": "0.2"}).err
        assert "gave up" in refusal and path.name in refusal
        assert "taking turns" in refusal or "Waiting for" in refusal


def test_split_leaves_a_stylesheet_that_is_not_its_own(ps):
    done = ps.run("--no-baseline")
    mine = ps.write(done.folder / "report-files/style.css", "p { color: red }")
    assert "did not write" in ps("report", done, "--split", code=2).err
    assert mine.read_text() == "p { color: red }"
