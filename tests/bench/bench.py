#!/usr/bin/env python3
"""Measures perfsweep against its targets. docs/performance.md holds the current figures."""

import argparse
import importlib
import os
import random
import subprocess
import tempfile
from pathlib import Path

from harness import PROGRAM

# Each benchmark's module, and whether it needs an NVIDIA GPU.
BENCHMARKS = {
    "accuracy": ("gpu_peers", True),
    "time_to_verdict": ("gpu_peers", True),
    "false_alarms": ("verdicts", False),
    "planted_slowdowns": ("verdicts", False),
    "through_a_library": ("verdicts", False),
    "campaign": ("planted_faults", False),
    "kernel_tuner_sweep": ("kernel_tuner_peer", True),
    "harness_cost": ("scale", False),
    "listing": ("scale", False),
    "every_command": ("commands", False),
    "start_up": ("reporting", False),
    "big_report": ("reporting", False),
    "long_history": ("reporting", False),
}


def default_device():
    listing = subprocess.run(
        [PROGRAM, "devices"], capture_output=True, text=True, check=True
    ).stdout
    return next((line for line in listing.splitlines() if "(auto)" in line), "cpu").split(":")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
    parser.add_argument("--device", default=default_device())
    parser.add_argument(
        "--seed", type=int, default=random.randrange(10**6), help="chooses the sizes"
    )
    options = parser.parse_args()
    print(f"Device {options.device}, seed {options.seed}")
    for name in options.names or BENCHMARKS:
        module, needs_nvidia = BENCHMARKS[name]
        print(f"\n== {name}", flush=True)
        if needs_nvidia and not Path("/dev/nvidiactl").exists():
            print("  skipped: it needs an NVIDIA GPU")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
            getattr(importlib.import_module(module), name)(
                Path(scratch), options.device, options.seed
            )


if __name__ == "__main__":
    main()
