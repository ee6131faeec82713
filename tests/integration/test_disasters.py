"""Two hundred kills, and a full disk."""

import os
import subprocess

import pytest
from kills import SWEEP, kill_accepts, kill_runs
from project import PROGRAM


def test_killing_runs(ps):
    kill_runs(ps, 200, seed=2)


def test_killing_accepts(ps):
    kill_accepts(ps, 200, seed=2)


@pytest.fixture
def disk(ps):
    """Sets the size of a small file system at `disk`."""
    folder = ps.folder / "disk"
    folder.mkdir()
    if os.geteuid() != 0:
        pytest.skip("mounting a small file system needs root")
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], check=True)
    yield lambda kib: subprocess.run(["mount", "-o", f"remount,size={kib}k", folder], check=True)
    subprocess.run(["umount", folder], check=True)


def test_a_full_disk_stops_the_run_and_blames_no_case(ps, disk, tmp_path):
    ps.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    ps.suite(salt="c.n", **SWEEP)
    command, stops = ["run", "suite.lua", "--no-baseline", "--resume", "--out", "disk/night"], 0
    for kib in range(8, 2000, 28):
        disk(kib)
        done = ps(*command, code=None)
        if done.code == 0:
            break
        assert done.code in (2, 3)
        assert "No space left" in done.err
        stops += 1
    assert stops > 5
    assert list(done.statuses.values()) == ["ok"] * 40


def test_a_full_disk_leaves_the_baseline_whole(ps, disk):
    ps.run("--accept", "--baselines", "disk", **SWEEP)
    faster = ps.run("--no-baseline", salt="c.n", micros=50, **SWEEP)
    used = sum(
        -(-path.stat().st_size // 4096) * 4
        for path in (ps.folder / "disk").rglob("*")
        if path.is_file()
    )
    disk(used + 100)
    assert "No space left" in ps("accept", faster, "--baselines", "disk", code=2).err
    assert set(
        ps.run("--baselines", "disk", salt=99, **SWEEP).column("comparison", "method").values()
    ) == {"paired"}


def test_a_gpu_that_does_not_work_is_not_replaced_by_the_cpu(ps, devices):
    if (
        os.geteuid() != 0
        or "hipGetDeviceCount" not in devices["hip"]
        or "(auto)" not in devices["cpu"]
    ):
        pytest.skip("this needs root, the HIP binding and no GPU")
    ps.suite()
    ps.write("bus/0000:03:00.0/vendor", "0x1002\n")
    ps.write("bus/0000:03:00.0/class", "0x120000\n")

    def with_the_card(*arguments):
        script = 'mount --bind bus /sys/bus/pci/devices && exec "$@"'
        argv = ["unshare", "--mount", "sh", "-c", script, "sh", PROGRAM, *arguments]
        return subprocess.run(argv, cwd=ps.folder, env=ps.env, capture_output=True, text=True)

    refused = with_the_card("run", "suite.lua", "--accept")
    assert refused.returncode == 2 and "has a GPU, but hip fails" in refused.stderr
    assert not (ps.folder / "baselines").exists()
    assert "(auto)" not in with_the_card("devices").stdout
    assert with_the_card("run", "suite.lua", "--accept", "--device", "cpu").returncode == 0
