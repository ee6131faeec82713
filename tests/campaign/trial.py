"""One project of the campaign, and each way in which a change of it reaches the gate."""

import shutil
import time
from pathlib import Path

from faults import Fault
from project import ROOT, Project

HERE = Path(__file__).resolve().parent
KNOBS = """#define SALT {salt}
#define FACTOR {factor}
#define SHARE {share}
#define WRONG {wrong}
#define DELAY {delay}
#define SHARES_THE_BUG {shares_the_bug:d}
"""
# Steps of the kernel's chain in a microsecond, roughly.
STEPS_PER_US = {"cpu": 500, "cuda": 450, "hip": 200}


class Bench:
    """A git checkout with a baseline, in which one edit after another is tried."""

    def __init__(self, folder, device, backend, has_reference, chance):
        folder.mkdir(parents=True)
        self.ps = Project(folder, folder.parent.parent / "cache", device)
        self.ps.env["PERFSWEEP_LOCK_DIR"] = str(folder.parent.parent)
        self.backend, self.has_reference, self.chance = backend, has_reference, chance
        self.steps = int(STEPS_PER_US[device] * 50 * 6 ** chance.random())
        self.hit = chance.choice([300, 1000])
        for name in "wrapper.c", "caller.c", "tool.c", "suite.lua":
            shutil.copy(HERE / name, folder)
        self.ps.git("init", "-q")
        self.ps.write(".git/info/exclude", "out*\nbaselines*\n*.so\ntool\nother\nsetting.lua.*\n")
        self.plant(Fault(builds=False))
        self.broken = self.ps.commit("does not build")
        self.plant(Fault(), variants=2)
        self.with_variants = self.ps.commit("two configs")
        self.plant(Fault())
        self.clean = self.ps.commit("clean")
        self.run("--accept", code=0)
        shutil.copytree(
            folder / "baselines",
            folder / "baselines-bare",
            ignore=shutil.ignore_patterns("kernels"),
        )

    def plant(self, fault, variants=1, across=False):
        by_data = fault.through == "data"
        knobs = KNOBS.format(**{**vars(fault), "factor": 1 if by_data else fault.factor})
        knobs += "" if fault.builds else "#error planted\n"
        source = (HERE / "planted.c").read_text()
        if fault.through == "source" and fault != Fault():
            source = source.replace('#include "knobs.h"', knobs)
        self.ps.write("planted.c", source)
        self.ps.write("knobs.h", knobs)
        self.ps.write("data.txt", f"{self.steps} {fault.factor if by_data else 1}\n")
        setting = {
            "backend": f'"{self.backend}"',
            "include": f'"{ROOT / "include"}"',
            "has_reference": str(self.has_reference).lower(),
            "hit": self.hit,
            "variants": "{ 1, 2 }" if variants == 2 else "1",
            "across": str(across).lower(),
        }
        members = ", ".join(f"{name} = {value}" for name, value in setting.items())
        self.ps.write("setting.lua", f"return {{ {members} }}\n")

    def run(self, *options, out="out", code=None, command="run"):
        return self.ps(command, "suite.lua", *options, "--out", out, code=code)

    def baseline(self, fault):
        self.plant(fault)
        return self.run()

    def stored(self, fault):
        self.plant(fault)
        return self.run("--baselines", "baselines-bare")

    def against(self, fault):
        self.plant(fault)
        return self.run("--against", self.clean if fault.old_side_builds else self.broken)

    def against_set(self, fault):
        """The old side is a second install, which is clean."""
        self.plant(Fault())
        shutil.rmtree(self.ps.folder / "other", ignore_errors=True)
        (self.ps.folder / "other").mkdir()
        for name in "planted.c", "knobs.h", "data.txt":
            shutil.copy(self.ps.folder / name, self.ps.folder / "other")
        self.plant(fault)
        return self.run("--against-set", "install=other")

    def across(self, fault):
        self.plant(fault, variants=2, across=True)
        return self.run("--across", "variant=1:2")

    def tune(self, fault):
        self.plant(fault, variants=2)
        revision = self.with_variants if fault.old_side_builds else self.broken
        return self.run("--against", revision, command="tune")

    def shards(self, fault):
        self.plant(fault)
        for shard in 1, 2:
            done = self.run("--shard", f"{shard}/2", out=f"out-{shard}")
            if done.code == 2:
                return done
        return self.ps("merge", "out-1", "out-2", "--out", "out", code=None)

    def resume(self, fault):
        """The fault is there from the start, or comes while the run is interrupted or finished."""
        is_early = fault == fault.twin() or self.chance.random() < 0.5
        self.plant(fault if is_early else fault.twin())
        shutil.rmtree(self.ps.folder / "out", ignore_errors=True)
        process = self.ps.start("run", "suite.lua", "--out", "out")
        journal, lines = self.ps.folder / "out/journal.jsonl", self.chance.choice([2, 3, 99])
        while process.poll() is None and count_lines(journal) < lines:
            time.sleep(0.001)
        process.kill()
        process.communicate()
        self.plant(fault)
        return self.run("--resume")


def count_lines(path):
    try:
        return path.read_text().count("\n")
    except FileNotFoundError:
        return 0
