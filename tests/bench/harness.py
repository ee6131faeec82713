"""What the benchmarks share: running the program, and printing figures beside their targets."""

import csv
import json
import math
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PROGRAM = os.environ.get("PERFSWEEP", str(ROOT / "build/perfsweep"))


@dataclass
class Run:
    folder: Path
    exit_code: int
    wall_s: float
    verdict_s: float

    def table(self, name):
        with open(self.folder / f"{name}.csv", newline="") as file:
            return list(csv.DictReader(file))

    @property
    def manifest(self):
        return json.loads((self.folder / "manifest.json").read_text())

    @property
    def startup_s(self):
        return self.manifest["startup_s"]


def perfsweep(scratch, *arguments, out="run"):
    """Runs a command that writes a run, from the scratch folder."""
    # While a driver lets go of the last command's process, it keeps the next one waiting.
    time.sleep(0.5 if {"cuda", "hip"} & set(arguments) else 0)
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(
            [PROGRAM, *map(str, arguments), "--out", out],
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        )
        headline = process.stdout.readline()
        verdict_s = time.perf_counter() - start
        rest, _ = process.communicate()
        wall_s = time.perf_counter() - start
        errors.seek(0)
        complaint = errors.read()
    if process.returncode not in (0, 1, 3) or "perfsweep: " in complaint:
        raise RuntimeError(headline + rest + complaint)
    return Run(scratch / out, process.returncode, wall_s, verdict_s)


def trials(scratch, device, cases, *options, padding=0, work=None, out="run"):
    """Runs trials.lua on (entry, count) pairs. `work` maps a pair to its factor."""
    listed = " ".join(f"{e}:{n}:{(work or {}).get((e, n), 1):.6f}" for e, n in cases)
    settings = ["--set", f"cases={listed}", "--set", f"padding={padding}"]
    return perfsweep(
        scratch, "run", HERE / "trials.lua", "--device", device, *settings, *options, out=out
    )


def case_of(row):
    return row["entry"], int(row["count"])


def rms(errors):
    return math.sqrt(sum(error**2 for error in errors) / len(errors))


def figure(measure, value, target=None, met=None):
    verdict = "" if met is None else "  met" if met else "  MISSED"
    print(
        f"  {measure}: {value}" + (f"  (target: {target})" if target else "") + verdict, flush=True
    )


def timed(scratch, *arguments):
    """The wall time in seconds and the peak memory in MB of one command, whose output is dropped."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [PROGRAM, *map(str, arguments)],
        cwd=scratch,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1) or arguments[0] == "selftest", arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024
