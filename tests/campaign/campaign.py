"""Plants faults across backends and modes, each with a clean twin, and counts what passes."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from faults import BROKEN, LARGE_LOSS, WRONG, Fault, draw_fault
from trial import Bench

MODES = [
    "baseline",
    "baseline",
    "stored",
    "against",
    "against_set",
    "across",
    "resume",
    "shards",
    "tune",
]
BACKENDS = {
    "cpu": ["source"] * 4 + ["compile"] * 2 + ["library"] * 2 + ["linked", "openmp", "command"],
    "cuda": ["source"] * 5 + ["compile"],
    "hip": ["source"],
}
TRIALS_PER_PROJECT = 12
MUST_FAIL = (WRONG, BROKEN, LARGE_LOSS)


@dataclass
class Outcome:
    fault: Fault
    backend: str
    mode: str
    passes: bool
    twin_passes: bool
    text: str
    twin_text: str

    @property
    def is_paired(self):
        """Whether the old kernel could run beside the new."""
        if self.backend == "command":
            return self.mode in ("against", "against_set", "across", "tune")
        return self.mode != "stored"

    @property
    def group(self):
        is_loss = self.fault.group != BROKEN and self.fault.factor > 1
        if self.is_paired or not is_loss:
            return self.fault.group
        percent = 100 * (self.fault.factor - 1) * self.fault.share
        size = "100% or more" if percent >= 100 else "25 to 100%" if percent >= 25 else "under 25%"
        return f"by stored times, a loss of {size}"

    def __str__(self):
        return f"{self.backend}, {self.mode}: {self.fault}"


def try_project(folder, device, seed, trials):
    chance = random.Random(seed)
    backend = chance.choice(BACKENDS[device])
    has_reference = backend != "command" and chance.random() < 0.6
    bench = Bench(folder / "project", device, backend, has_reference, chance)
    outcomes = []
    for _ in range(trials):
        mode = chance.choice(MODES)
        threshold = 0.03 if device == "cpu" else 0.01
        fault = draw_fault(chance, threshold, backend != "command", mode in ("against", "tune"))
        # Choices within a mode depend on the clock, and must not change the later trials.
        bench.chance = random.Random(chance.random())
        twin, done = (getattr(bench, mode)(each) for each in (fault.twin(), fault))
        assert {twin.code, done.code} <= {0, 1, 2, 3}, twin.err + done.err
        texts = done.out + done.err, twin.out + twin.err
        outcomes.append(Outcome(fault, backend, mode, done.code == 0, twin.code == 0, *texts))
    return outcomes


def run_campaign(scratch, device, seed, trials, per_project=TRIALS_PER_PROJECT):
    # On a GPU, several projects build at once and take turns on the card.
    with ThreadPoolExecutor(1 if device == "cpu" else 6) as pool:
        projects = pool.map(
            lambda number: try_project(
                scratch / str(number), device, f"{seed} {number}", per_project
            ),
            range(-(-trials // per_project)),
        )
        return [outcome for outcomes in projects for outcome in outcomes]


def tally(outcomes):
    """For each group of faults: how many passed, and how many there were."""
    counts = Counter(each.group for each in outcomes)
    passes = Counter(each.group for each in outcomes if each.passes)
    order = sorted(counts, key=lambda group: (group not in MUST_FAIL, group))
    return {group: (passes[group], counts[group]) for group in order}
