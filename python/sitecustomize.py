"""Leads the editable installs of a checkout into the tree of one of its revisions.

perfsweep puts this on the old side's PYTHONPATH. Python runs it after the .pth files.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each path of the working tree is followed by the same in the revision's.
PATHS = os.environ.get("PERFSWEEP_EDITABLE", "").split("\n")
MOVED = dict(zip(PATHS[::2], PATHS[1::2]))


def moved(path: str) -> str:
    return MOVED.get(os.path.normpath(path), path)


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any((path + os.sep).startswith(folder + os.sep) for folder in folders)


class Guard:
    """Refuses what another kind of editable install still finds in the working tree."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        origin = spec and spec.origin or ""
        allowed = [sys.prefix, sys.base_prefix, *MOVED.values()]
        if is_within(origin, MOVED) and not is_within(origin, allowed):
            sys.exit(
                f"error: the old side imports {origin}, which is a file of the working tree. "
                "Make the suite's 'prepare' step install the package into a folder of its own tree"
            )
        return spec


sys.path[:] = map(moved, sys.path)
for name, finder in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for package, path in getattr(finder, "MAPPING", {}).items():
            finder.MAPPING[package] = moved(path)
        for paths in getattr(finder, "NAMESPACES", {}).values():
            paths[:] = map(moved, paths)
sys.meta_path.insert(0, Guard())

# The installation may have a module of this name too.
sys.path.remove(os.path.dirname(__file__))
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ModuleNotFoundError:
    sys.modules[__name__] = this
