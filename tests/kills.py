"""Kills perfsweep at random moments, and checks that nothing is lost, doubled or left running."""

import json
import random
import time
from collections import Counter
from pathlib import Path

from project import read_table

CASES = 40
SWEEP = {"shapes": "{ { n = ps.range(1, 20) } }", "configs": "{ u = { 1, 2 } }"}
# The fifth problem waits for as long as the file `hold` is there.
HOLD_FIFTH = """'for (FILE *file; n == 5 && (file = fopen("hold", "r"));) fclose(file)'"""


def processes_of(ps):
    """Those that have the project's environment."""
    mark, found = f"PERFSWEEP_LOCK_DIR={ps.env['PERFSWEEP_LOCK_DIR']}\0".encode(), []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environ.parent.name] * (mark in environ.read_bytes())
        except OSError:
            continue
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def finished_steps(folder):
    path = folder / "journal.jsonl"
    lines = path.read_text().split("\n")[1:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def killed(ps, chance, longest_s, *arguments):
    process = ps.start(*arguments)
    time.sleep(chance.uniform(0, longest_s))
    was_running = process.poll() is None
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_of(ps))
    return was_running


def kill_runs(ps, kills, seed):
    chance = random.Random(seed)
    ps.run("--accept", micros="c.u * 100", **SWEEP)
    start = time.monotonic()
    ps.run(code=1, micros="c.u * (c.n % 4 == 0 and 150 or 100)", salt=1, **SWEEP)
    whole_s, night = time.monotonic() - start, 0
    while kills > 0:
        night += 1
        command, kept = ["run", "suite.lua", "--resume", "--out", f"night{night}"], []
        for _ in range(chance.randint(1, 8)):
            kills -= killed(ps, chance, whole_s / 3, *command)
            steps = finished_steps(ps.folder / f"night{night}")
            assert not steps or steps[: len(kept)] == kept
            kept = steps or kept
        done = ps(*command, code=1)
        assert len(read_table(done.folder / "results.csv")) == CASES
        assert Counter(done.verdicts.values()) == {
            "regressed": CASES // 4,
            "unchanged": CASES * 3 // 4,
        }
        for step in kept:
            # A suspect's time is that of both its timings.
            if step["stage"] == "case" and step["comparison"]["verdict"] == "unchanged":
                time_ns = float(done.results[step["case"]]["time_ns"])
                assert abs(time_ns / step["result"]["time_ns"] - 1) < 1e-7
        samples = Counter(
            (row["case"], row["stage"], row["side"])
            for row in read_table(done.folder / "samples.csv")
        )
        assert set(samples.values()) == {1}
        assert sum(stage == "first" for _, stage, _ in samples) == 2 * CASES


def kill_accepts(ps, kills, seed):
    chance = random.Random(seed)
    runs = [ps.run("--no-baseline", salt=f"{salt} + c.n % 5", **SWEEP) for salt in (10, 20)]
    kernels = [run.column("results", "kernel_id") for run in runs]
    start = time.monotonic()
    ps("accept", runs[0])
    whole_s, current = time.monotonic() - start, 0
    while kills > 0:
        kills -= killed(ps, chance, whole_s, "accept", runs[1 - current], "--reason", "again")
        current = kernels.index(
            {case: row["kernel_id"] for case, row in ps.baseline_rows().items()}
        )
        for kernel in set(kernels[current].values()):
            code = json.loads((ps.baseline() / f"kernels/{kernel}.json").read_text())["code"]
            assert (ps.baseline() / f"kernels/{code}.bin").stat().st_size
        assert set(
            ps("compare", ps.baseline(), runs[current], "--out", "seen")
            .column("comparison", "method")
            .values()
        ) == {"identical"}
