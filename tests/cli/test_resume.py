"""Runs that are cut short, and runs at the same time."""

import os
import signal
import subprocess
import sys

import pytest
from kills import (
    HOLD_FIFTH,
    SWEEP,
    finished_steps,
    kill_accepts,
    kill_runs,
    processes_of,
    wait_until,
)

HELD = {**SWEEP, "bug": HOLD_FIFTH}


def interrupted(ps, *command, how=signal.SIGKILL, steps=8, **parts):
    ps.suite(**{**HELD, **parts})
    hold = ps.write("hold", "")
    process = ps.start(*(command or ["run", "suite.lua", "--no-baseline"]), "--out", "night")
    wait_until(lambda: len(finished_steps(ps.folder / "night")) >= steps)
    process.send_signal(how)
    _, err = process.communicate()
    wait_until(lambda: not processes_of(ps))
    hold.unlink()
    return err


RESUME = ["run", "suite.lua", "--no-baseline", "--resume", "--out", "night"]


def test_ctrl_c_keeps_what_was_finished(ps):
    assert "--resume --out night" in interrupted(ps, how=signal.SIGINT)
    assert "not finished" in ps("report", "night").out
    assert "not finished" in ps("accept", "night", code=2).err
    ps("accept", "night", "--filter", "n<3")
    assert len(ps.baseline_rows()) == 4

    before = finished_steps(ps.folder / "night")
    done = ps(*RESUME)
    assert len(done.results) == 40
    assert float(done.results[before[0]["case"]]["time_ns"]) == pytest.approx(
        before[0]["result"]["time_ns"], rel=1e-7
    )
    assert not (done.folder / "journal.jsonl").exists()
    assert "finished already" in ps(*RESUME).err


def test_resume_finds_the_last_unfinished_run(ps):
    assert "no unfinished run" in ps.run("--resume", code=2).err
    interrupted(ps)
    (ps.folder / "perf-runs").mkdir()
    (ps.folder / "night").rename(ps.folder / "perf-runs/1")
    assert "Resuming perf-runs/1" in ps("run", "suite.lua", "--no-baseline", "--resume").err


def test_resume_refuses_a_changed_suite_or_kernel_but_not_a_comment(ps):
    interrupted(ps)
    before = finished_steps(ps.folder / "night")
    ps.suite(**{**HELD, "micros": 120})
    assert "the suite" in ps(*RESUME, code=2).err
    ps.suite(**HELD)
    kernel = (ps.folder / "kernel.c").read_text()
    ps.write("kernel.c", kernel.replace("2 * x[i]", "x[i] * 4 / 2 + salt"))
    assert "the kernel or the reference" in ps(*RESUME, code=2).err
    assert finished_steps(ps.folder / "night") == before
    ps.write("kernel.c", "// Only a comment.\n" + kernel)
    ps(*RESUME)


def test_forgetting_resume_loses_nothing(ps):
    interrupted(ps)
    assert "night/unfinished" in ps("run", "suite.lua", "--no-baseline", "--out", "night").err
    assert "Resuming" in ps(*RESUME[:-1], "night/unfinished").err


def test_a_torn_journal_loses_only_its_last_line(ps):
    interrupted(ps)
    with open(ps.folder / "night/journal.jsonl", "a") as journal:
        journal.write('{"stage":"case","sui')
    assert "with 8 steps" in ps(*RESUME).err


def test_tune_resumes(ps):
    interrupted(ps, "tune", "suite.lua", steps=16, micros="c.u * 100")
    done = ps("tune", "suite.lua", "--resume", "--out", "night")
    assert set(done.column("tuning", "u").values()) == {"1"}
    assert len(done.results) == 40
    assert all(row["time_ns"] for row in done.results.values())


def test_no_compiler_outlives_a_kill(ps):
    hangs = (
        'case $* in *kernel.c*) touch "${0%/*}/began"; sleep 600 & sleep 600;; esac; exec cc "$@"'
    )
    ps.env["CC"] = f"'{ps.script('slow', hangs)}'"
    ps.suite()
    process = ps.start("run", "suite.lua")
    wait_until((ps.folder / "began").exists)
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_of(ps))


def test_kills_at_random_moments(ps):
    kill_runs(ps, 8, seed=1)
    kill_accepts(ps, 10, seed=1)


def test_one_folder_takes_one_run_at_a_time(ps):
    ps.suite(**HELD)
    hold = ps.write("hold", "")
    first = ps.start(*RESUME)
    wait_until(lambda: finished_steps(ps.folder / "night"))
    assert "another perfsweep is using night" in ps(*RESUME, code=2).err
    hold.unlink()
    assert first.wait() == 0


def test_two_runs_never_use_the_device_at_once_and_share_the_cache(ps, tmp_path):
    ps.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    alone = """'FILE *file = fopen("busy", "wx"); if (!file) abort(); fclose(file); while (now() - start < 200) continue; remove("busy")'"""
    ps.suite(bug=alone, salt="c.u", **SWEEP)
    runs = [ps.start("run", "suite.lua", "--no-baseline") for _ in range(3)]
    assert [run.wait() for run in runs] == [0, 0, 0]
    assert any("taking turns" in run.stderr.read() for run in runs)


def test_accepts_at_the_same_time_all_land(ps):
    done = ps.run("--no-baseline", **SWEEP)
    accepts = [ps.start("accept", done, "--filter", f"n={n}") for n in range(1, 21)]
    assert {accept.wait() for accept in accepts} == {0}
    assert len(ps.baseline_rows()) == 40
    assert set(ps.run(salt=1, **SWEEP).column("comparison", "method").values()) == {"paired"}


def test_the_cache_keeps_to_its_limit(ps, tmp_path):
    env = {"XDG_CACHE_HOME": str(tmp_path / "cache"), "PERFSWEEP_CACHE_SIZE": "100K"}
    ps.run("--check-only", env=env, salt="c.n", shapes="{ { n = ps.range(1, 12) } }")
    assert (
        50e3
        < sum(path.stat().st_size for path in (tmp_path / "cache/perfsweep/builds").glob("*/*"))
        <= 100 * 1024
    )
    # Additions that are each too small to trim for add up.
    old, kept = ps.write(tmp_path / "cache/perfsweep/builds/00/old", bytes(4 << 20)), []
    for salt in range(100, 110):
        ps.run("--check-only", env={**env, "PERFSWEEP_CACHE_SIZE": "2M"}, salt=salt)
        kept.append(old.exists())
    assert kept[0] and not kept[-1]
    assert "such as 500M" in ps.run(code=2, env={"PERFSWEEP_CACHE_SIZE": "lots"}).err


def test_company_on_the_device_is_recorded(ps):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    neighbour = subprocess.Popen([sys.executable, "-c", "while True: pass"])
    try:
        done = ps.run("--no-baseline", micros=3000)
    finally:
        neighbour.kill()
        neighbour.wait()
        os.sched_setaffinity(0, cores)
    assert "shared" in done.results["n=64"]["conditions"]
    assert "Another process was on the device" in done.out
