"""Every command, at the usual size and ten times it: time and memory must grow no faster than the job."""

import json
import os
import random
import shutil
import subprocess
import time

from harness import HERE, PROGRAM, figure, timed

SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "{name}", backend = ps.backend.source({{ file = "kernels.c", entry = "axpb" }}),
  shapes = {{ {{ n = ps.range(1, {problems}) }} }}, axes = {{ dtype = "f32" }},
  configs = {{ tile = ps.range(1, {configs}), stages = {{ 1, 2 }} }},
  kernel = function(c)
    return {{ defines = {{ PADDING = {padding} }}, grid = c.tile, block = 64, flops = 2 * c.n, bytes = 8 * c.n,
      args = {{ ps.input("f32", c.n + {room}), ps.output("f32", c.n), ps.workspace("f32", 1 + {room}), ps.u64(c.n), ps.u64(c.n + {extra}) }} }}
  end }})"""
# The timing loop is not what is measured, so it gets the least work.
BRIEFLY = ["--budget", "0.0001", "--cache", "warm", "--threshold", "500"]
# Below these, a difference is the start of a process and not growth.
LEAST_S, LEAST_MB = 0.05, 10
MOST_GROWTH = 13


class Job:
    """A git checkout of suites, and what each command took in it."""

    def __init__(self, folder, device, suites, problems, configs):
        self.folder, self.device, self.costs = folder, device, {}
        self.suites = [f"suite{number}.lua" for number in range(suites)]
        self.problems, self.configs = problems, configs
        os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
        folder.mkdir()
        shutil.copy(HERE / "kernels.c", folder)
        self.git("init", "-q")

    def git(self, *arguments):
        who = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        subprocess.run(["git", *who, *arguments], cwd=self.folder, check=True)

    def write(self, padding, room=0, extra=0):
        for file in self.suites:
            text = SUITE.format(
                name=file[:-4],
                problems=self.problems,
                configs=self.configs,
                padding=padding,
                room=room,
                extra=extra,
            )
            (self.folder / file).write_text(text)

    def commit(self):
        self.git("add", "kernels.c", *self.suites)
        self.git("commit", "-q", "--allow-empty", "-m", "change")

    def time(self, title, *arguments):
        seconds, megabytes = timed(self.folder, *arguments)
        if "--out" in arguments and arguments[0] in ("run", "tune", "selftest"):
            out = self.folder / arguments[arguments.index("--out") + 1]
            seconds -= json.loads((out / "manifest.json").read_text())["timing_s"]
        self.costs[title] = seconds, megabytes

    def sweep(self, title, command, *options):
        self.time(title, command, *self.suites, "--device", self.device, *options)

    def interrupt(self, command, *options):
        """Kills a sweep once half of its cases are in the journal."""
        argv = [PROGRAM, command, *self.suites, "--device", self.device, *options]
        journal = self.folder / options[-1] / "journal.jsonl"
        half = len(self.suites) * self.problems * self.configs
        with subprocess.Popen(argv, cwd=self.folder, stderr=subprocess.DEVNULL) as process:
            while not journal.exists() or journal.read_bytes().count(b"\n") < half:
                time.sleep(half / 1e5)
            process.kill()


def time_commands(job):
    job.write(padding=0)
    job.commit()
    job.sweep("list", "list")
    job.sweep("build", "build", "--out", "built")
    job.sweep("run --dry-run", "run", "--dry-run")
    job.sweep("run --check-only", "run", "--check-only", "--out", "checked")
    job.sweep("run --accept", "run", *BRIEFLY, "--accept", "--out", "first")
    job.sweep("run, same code", "run", *BRIEFLY, "--out", "same")
    job.sweep("run --across", "run", *BRIEFLY, "--across", "stages=1:2", "--out", "across")
    job.sweep("tune", "tune", *BRIEFLY, "--out", "tuned")
    job.write(padding=3)
    job.sweep("run, new code", "run", *BRIEFLY, "--out", "new")
    job.sweep("run --against", "run", *BRIEFLY, "--against", "HEAD", "--out", "against")
    for shard in 1, 2:
        job.sweep("run --shard", "run", *BRIEFLY, "--shard", f"{shard}/2", "--out", f"part{shard}")
    job.interrupt("run", *BRIEFLY, "--out", "resumed")
    job.sweep("run --resume", "run", *BRIEFLY, "--resume", "--out", "resumed")
    job.time("merge", "merge", "part1", "part2", "--out", "merged")
    job.time("report", "report", "new")
    job.time("compare", "compare", "first", "new", "--threshold", "500", "--out", "compared")
    job.time("accept --environment", "accept", "new", "--environment")
    job.time("accept", "accept", "new")
    job.time("history add", "history", "add", "first", "same", "new", "against", "merged")
    job.time("history report", "history", "report")


def time_other_sizes(job, times):
    """What grows with something other than the cases."""
    job.time("init", "init")
    job.time("devices", "devices")
    job.time("selftest", "selftest", "--device", job.device, "--trials", 2 * times, "--out", "self")
    job.write(padding=f"1, VARIANT = c.n % {20 * times}")
    job.sweep("build, 20 kernels", "build", "--out", "built")
    job.sweep("the same, cached", "build", "--out", "built")
    for commit in range(16 * times):
        job.write(padding=0, room=20_000, extra=10_000 if commit < 11 * times else 20_000)
        job.commit()
    good = f"HEAD~{16 * times - 1}"
    job.sweep(
        "bisect, 16 commits",
        "bisect",
        "--good",
        good,
        "--filter",
        "n=200 tile=1 stages=1",
        "--threshold",
        20,
    )
    for number in range(20_000 * times):
        shelf = job.folder / f"cache/perfsweep/builds/{number % 256:02x}"
        shelf.mkdir(exist_ok=True)
        (shelf / str(number)).touch()
    job.write(padding=999)
    job.sweep("build, 20,000 in cache", "build", "--out", "built")


def show(title, small, large):
    print(f"{title}\n    {'':22} {'usual':>17} {'ten times':>17}")
    worst = 0, None
    for command, (seconds, megabytes) in small.items():
        more_s, more_mb = large[command]
        growth = max(more_s / max(seconds, LEAST_S), more_mb / max(megabytes, LEAST_MB))
        worst = max(worst, (growth, command))
        print(
            f"    {command:22} {seconds:7.2f} s {megabytes:4.0f} MB {more_s:7.2f} s {more_mb:4.0f} MB",
            flush=True,
        )
    figure(f"most growth, {worst[1]}", f"{worst[0]:.1f}x", "10x", worst[0] < MOST_GROWTH)


def every_command(scratch, device, seed):
    """Times leave out the timing loop itself."""
    few = random.Random(seed).randrange(4, 7)
    many = 1000 // few
    for title, usual, tenfold in (
        ("problems", (1, many, few), (1, 10 * many, few)),
        ("configs", (1, 2, 500), (1, 2, 5000)),
        ("suites", (10, few, 2), (100, few, 2)),
    ):
        costs = []
        for suites, problems, configs in usual, tenfold:
            job = Job(scratch / f"{suites}x{problems}x{configs}", device, suites, problems, configs)
            time_commands(job)
            costs.append(job.costs)
        show(f"{2 * usual[0] * usual[1] * usual[2]} cases, and ten times the {title}", *costs)
    costs = []
    for times in 1, 10:
        job = Job(scratch / f"other{times}", device, 1, 200, 1)
        time_other_sizes(job, times)
        costs.append(job.costs)
    show("Other sizes", *costs)
