"""--slurm, against a real Slurm of one node."""

import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from kills import HOLD_FIFTH, finished_steps, wait_until

SWEEP = {"shapes": "{ { n = ps.range(1, 6) } }", "configs": "{ u = { 1, 2 } }"}
HELD = {**SWEEP, "bug": HOLD_FIFTH}


@pytest.fixture(scope="module")
def cluster():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        env = {**os.environ, "SLURM_CONF": f"{folder}/slurm.conf"}
        daemons = subprocess.Popen(
            [Path(__file__).parent / "start-slurm.sh", folder, str(port)], stdin=subprocess.PIPE
        )

        def slurm(*command):
            return subprocess.run(command, env=env, capture_output=True, text=True).stdout

        try:
            wait_until(lambda: Path(folder, "slurmd.log").exists() and "idle" in slurm("sinfo"))
            slurm.conf = env["SLURM_CONF"]
            yield slurm
        finally:
            print(*(log.read_text() for log in Path(folder).glob("*.log")))
            daemons.communicate()


@pytest.fixture
def ps(ps, cluster):
    ps.env["SLURM_CONF"] = cluster.conf
    return ps


def test_an_array_is_submitted_waited_for_and_merged(ps, cluster):
    ps.run("--slurm", "3", "--accept", **SWEEP)
    assert len(ps.baseline_rows()) == 12
    options = [
        "--slurm",
        "2",
        "--sbatch=--partition=other",
        "--sbatch=--comment=it's $(mine)",
        "--filter",
        "n<6 or n='$(touch hacked)'",
    ]
    done = ps.run(*options, "--out", "100% done", code=1, micros="c.n == 4 and 150 or 100", **SWEEP)
    assert list(done.verdicts.values()).count("regressed") == 2
    assert len(done.results) == 10
    jobs = cluster("squeue", "--noheader", "--states=all", "--partition=other", "--format=%k %T")
    assert jobs.splitlines() == ["it's $(mine) COMPLETED"] * 2
    assert not (ps.folder / "hacked").exists()


def start_held(ps):
    ps.suite(**HELD)
    hold = ps.write("hold", "")
    process = ps.start("run", "suite.lua", "--no-baseline", "--slurm", "2", "--out", "night")
    wait_until(lambda: len(finished_steps(ps.folder / "night/shards/1")) >= 4)
    return process, hold, (ps.folder / "night/shards/job.id").read_text()


RESUME = ["run", "suite.lua", "--no-baseline", "--slurm", "2", "--out", "night", "--resume"]


def test_resume_finishes_a_lost_shard(ps, cluster):
    process, hold, job = start_held(ps)
    cluster("scancel", f"{job}_1")
    out, _ = process.communicate()
    assert process.returncode == 3
    assert "shard 1 is lost" in out
    hold.unlink()
    done = ps(*RESUME)
    assert "for shards 1 of 2" in done.err
    assert len(done.results) == 12


def test_ctrl_c_cancels_the_job(ps, cluster):
    process, hold, job = start_held(ps)
    process.send_signal(signal.SIGINT)
    assert "cancelled" in process.communicate()[1]
    wait_until(lambda: not cluster("squeue", "--noheader", "--jobs", job))
    hold.unlink()
    assert len(ps(*RESUME).results) == 12


def test_resume_waits_for_a_job_that_outlived_its_submitter(ps):
    process, hold, _ = start_held(ps)
    process.kill()
    process.communicate()
    again = ps.start(*RESUME)
    hold.unlink()
    assert "Submitted" not in again.communicate()[1]
    assert again.returncode == 0


def test_a_new_run_cancels_the_job_that_it_replaces(ps, cluster):
    process, _, job = start_held(ps)
    process.kill()
    process.communicate()
    done = ps(*RESUME[:-1], "--filter", "n=1")
    assert f"Cancelling Slurm job {job}" in done.err
    assert set(done.results) == {"n=1 u=1", "n=1 u=2"}


def test_the_users_settings_do_not_hide_the_job(ps):
    ps.env.update(SQUEUE_PARTITION="other", SQUEUE_STATES="all", SBATCH_WAIT="1")
    options = ["--sbatch=--begin=now+2", "--sbatch=--array=%1", "--sbatch=--job-name=mine"]
    done = ps.run("--no-baseline", "--slurm", "2", *options)
    assert "waits: BeginTime" in done.err
    assert len(done.results) == 2


def test_a_job_on_another_cluster_is_asked_for_there(ps):
    ps.script("bin/sbatch", "echo '777;far'")
    ps.script("bin/squeue", 'echo "$@" >asked; echo "CLUSTER: far"')
    ps.run("--slurm", "1", code=2, env={"PATH": f"{ps.folder}/bin:{os.environ['PATH']}"})
    assert {"far", "777"} <= set((ps.folder / "asked").read_text().split())


def test_mistakes_come_back(ps):
    assert "invalid partition" in ps.run("--slurm", "2", "--sbatch=--partition=none", code=2).err
    assert "--array=%4" in ps.run("--slurm", "2", "--sbatch=--array=1-2", code=2).err
    assert "did you mean 'axes'?" in ps.run("--slurm", "1", code=2, extra="axis = {},").err
