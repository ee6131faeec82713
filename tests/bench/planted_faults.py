"""The whole campaign of tests/campaign/."""

import os
import sys

from harness import ROOT, figure

sys.path += [str(ROOT / "tests"), str(ROOT / "tests/campaign")]
from campaign import MUST_FAIL, run_campaign, tally  # noqa: E402


def campaign(scratch, device, seed):
    trials = int(os.environ.get("TRIALS", 1200 if device == "cpu" else 240))
    outcomes = run_campaign(scratch, device, seed, trials)
    print(f"{len(outcomes)} planted faults, each with a clean twin")
    for group, (passes, count) in tally(outcomes).items():
        target = ["none", passes == 0] if group in MUST_FAIL else []
        figure(f"passed, {group}", f"{passes} of {count}", *target)
    failures = [each for each in outcomes if not each.twin_passes]
    stored = sum(not each.is_paired for each in failures)
    figure(
        "twins that failed",
        f"{len(failures)} of {len(outcomes)}, {stored} of them by stored times",
        "at most 0.5%",
        len(failures) <= 0.005 * len(outcomes),
    )
    for each in outcomes:
        if each.passes and each.group in MUST_FAIL:
            print(f"    passed: {each}\n{each.text}")
    for each in failures:
        print(f"    its twin failed: {each}\n{each.twin_text}")
