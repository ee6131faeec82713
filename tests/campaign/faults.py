"""The faults that the campaign plants. To plant another, add it to `draw_fault`."""

from dataclasses import dataclass, replace

# The classes of fault. None of the first three may pass.
WRONG, BROKEN, LARGE_LOSS = "wrong result", "broken", "large loss"
WRONGS = {
    "wrong at once": "ALL",
    "wrong in one element": "ONE_ELEMENT",
    "one element unwritten": "UNWRITTEN",
    "works only once": "ONLY_FIRST",
    "wrong later": "LATER",
    "works every other time": "EVERY_OTHER",
    "spoils its input later": "SPOILS_INPUT",
    "overruns later": "OVERRUNS",
}
# The launch itself takes a little time, which the planted work does not lengthen.
OVERHEAD = 1.05


@dataclass(frozen=True)
class Fault:
    name: str = "clean"
    group: str = "twin"
    through: str = "source"  # or header, or data
    factor: float = 1  # by which a launch that is hit takes longer
    share: float = 1  # of the launches that are hit
    wrong: str = "RIGHT"
    delay: int = 0  # launches before a later fault shows
    shares_the_bug: bool = False  # the reference
    builds: bool = True
    old_side_builds: bool = True
    salt: int = 0

    def twin(self):
        """The same kind of edit, which changes the code and nothing else."""
        return Fault(through=self.through, salt=self.salt)


def loss(thresholds, share, threshold):
    """A loss of that many thresholds in all."""
    group = LARGE_LOSS if thresholds >= 5 and share >= 0.25 else None
    name = f"{thresholds:g} thresholds, from {share:.0%} of the launches"
    factor = 1 + OVERHEAD * thresholds * threshold / share
    return Fault(name, group or name, factor=factor, share=share)


def draw_fault(chance, threshold, can_be_checked, has_revisions):
    kind = chance.choices(["wrong", "broken", "large", "small"], [4 * can_be_checked, 1, 5, 2])[0]
    if kind == "wrong" and chance.random() < 0.1:
        name = "wrong in a random quarter of the launches"
        fault = Fault(name, name, wrong="SOMETIMES")
    elif kind == "wrong":
        name, wrong = chance.choice(list(WRONGS.items()))
        delay, shared = chance.choice([1, 2, 5, 20]), chance.random() < 0.3
        fault = Fault(name, WRONG, wrong=wrong, delay=delay, shares_the_bug=shared)
    elif kind == "broken":
        options = [
            Fault("does not build", BROKEN, builds=False),
            Fault("crashes", BROKEN, wrong="CRASHES", delay=chance.choice([0, 1, 5])),
            Fault(
                "slower, and the old side does not build", BROKEN, factor=2, old_side_builds=False
            ),
        ]
        fault = chance.choice(options if has_revisions else options[:2])
    elif kind == "large":
        sizes = [(5, 1), (5, 1), (5, 0.25), (5, 0.25), (5, 0.5), (5, 0.75), (10, 1), (10, 0.25)]
        sizes += [(4.5 / threshold, 0.5), (1 / threshold, 1), (30 / threshold, 1)]
        fault = loss(*chance.choice(sizes), threshold)
    else:
        sizes = [(2, 1), (3, 1), (2, 0.25), (5, 0.1), (5, 0.03), (20, 0.03)]
        fault = loss(*chance.choice(sizes), threshold)
    by_data = fault.factor > 1 and fault.share == 1
    through = chance.choice(["source", "header", "data"] if by_data else ["source", "header"])
    return replace(fault, through=through, salt=chance.randint(1, 12))
