"""False alarms and planted slowdowns, through whole runs against a stored baseline."""

import contextlib
import random
import statistics
import subprocess
import sys

from harness import case_of, figure, rms, trials

# Item counts. The largest of each outgrow every cache, where the kernel is bound by memory.
GPU_COUNTS = {
    "axpb": (2e4, 1.2e8),
    "stencil": (2e4, 8e7),
    "transpose": (2e4, 6e7),
    "horner": (2e4, 6e7),
    "matmul": (2e4, 1.2e7),
}
CPU_COUNTS = {
    "axpb": (4e3, 1.6e7),
    "stencil": (4e3, 1.2e7),
    "transpose": (4e3, 8e6),
    "horner": (2e2, 4e4),
    "matmul": (1e3, 2e5),
}


def draw_cases(device, each, seed):
    """Sizes spread evenly on a log scale, at places that the seed decides."""
    chance = random.Random(seed)
    counts = CPU_COUNTS if device == "cpu" else GPU_COUNTS
    return [
        (entry, int(low * (high / low) ** ((step + chance.random()) / each)))
        for entry, (low, high) in counts.items()
        for step in range(each)
    ]


@contextlib.contextmanager
def neighbour(device):
    """On a cpu, keeps another core and the shared cache busy."""
    busy = "a = bytearray(1 << 26)\nwhile True:\n    bytes(a)\n    sum(range(200000))"
    process = subprocess.Popen([sys.executable, "-c", busy]) if device == "cpu" else None
    try:
        yield
    finally:
        if process:
            process.kill()
            process.wait()


def work_for(scratch, device, cases, slowdown_pct, options):
    """The extra work that slows each case by that much, scaled down from a large, easily measured step."""
    probe = trials(scratch, device, cases, *options, padding=1, work=dict.fromkeys(cases, 1.2))
    changes = {case_of(row): float(row["change_pct"]) for row in probe.table("comparison")}
    return {
        case: 1 + 0.2 * slowdown_pct / change
        for case, change in changes.items()
        if change > slowdown_pct
    }


def print_case(row):
    change, low, high = (float(row[f"change{part}_pct"]) for part in ("", "_low", "_high"))
    print(
        f"    {row['verdict']}: {row['case']}, {change:+.2f}% ({low:+.2f} to {high:+.2f})"
        f" of {float(row['base_ns']):.0f} ns"
    )


def false_alarms(scratch, device, seed, options=()):
    on_cpu = device == "cpu"
    cases, runs = draw_cases(device, 6 if on_cpu else 40, seed), 50 if on_cpu else 20
    trials(scratch, device, cases, *options, "--accept")
    red, rows, seconds = 0, [], 0
    with neighbour(device):
        for padding in range(1, runs + 1):
            run = trials(scratch, device, cases, *options, padding=padding)
            red += run.exit_code != 0
            rows += run.table("comparison")
            seconds += run.wall_s
    assert all(row["method"] == "paired" for row in rows)
    doubtful = 100 * sum(row["verdict"] == "inconclusive" for row in rows) / len(rows)
    errors = [float(row["change_pct"]) for row in rows if float(row["base_ns"]) >= 20e3]
    print(f"{len(cases)} equivalent cases, {runs} runs, {seconds / runs:.1f} s a run")
    figure("runs that did not exit 0", red, "at most 1" if on_cpu else "none", red <= on_cpu)
    for row in rows:
        if row["verdict"] == "regressed" or row["too_uncertain"]:
            print_case(row)
    figure("cases called improved", sum(row["verdict"] == "improved" for row in rows))
    figure("inconclusive", f"{doubtful:.2f}%", "at most 5%", doubtful <= 5)
    figure(
        "RMS error, 20 us and more",
        f"{rms(errors):.3f}%",
        *([] if on_cpu else ["0.3%", rms(errors) <= 0.3]),
    )


def planted_slowdowns(scratch, device, seed, options=()):
    on_cpu = device == "cpu"
    planted, wanted, runs = (6, 95, 10) if on_cpu else (2, 99, 10)
    cases = draw_cases(device, 6 if on_cpu else 30, seed)
    first = trials(scratch, device, cases, *options, "--no-baseline")
    cases = [
        case_of(row) for row in first.table("results") if on_cpu or float(row["time_ns"]) >= 20e3
    ]
    trials(scratch, device, cases, *options, "--accept")
    work = work_for(scratch, device, cases, planted, options)
    rows, seconds = [], 0
    with neighbour(device):
        for padding in range(1, runs + 1):
            run = trials(scratch, device, cases, *options, padding=padding, work=work)
            rows += [row for row in run.table("comparison") if case_of(row) in work]
            seconds += run.wall_s
    caught = 100 * sum(row["verdict"] == "regressed" for row in rows) / len(rows)
    changes = [float(row["change_pct"]) for row in rows]
    per_case = seconds / runs / len(cases)
    print(f"{len(work)} cases with a planted {planted}% slowdown, {runs} runs")
    figure("caught", f"{caught:.1f}%", f"{wanted}%", caught >= wanted)
    figure(
        "reported change",
        f"median {statistics.median(changes):.2f}%, from {min(changes):.2f}% to {max(changes):.2f}%",
    )
    figure(
        "whole wall time a case",
        f"{per_case:.3f} s",
        *(["0.15 s", per_case <= 0.15] if on_cpu else []),
    )
    for row in rows:
        if row["verdict"] != "regressed":
            print_case(row)


def through_a_library(scratch, _device, seed):
    """The two above on the cpu, with the kernels in a shared library that is built anew each time."""
    for benchmark in false_alarms, planted_slowdowns:
        folder = scratch / benchmark.__name__
        folder.mkdir()
        benchmark(folder, "cpu", seed, ("--set", f"library={folder}"))
