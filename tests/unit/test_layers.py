"""Dependencies between the folders of runner/ run one way, in the order of the architecture page."""

import re

from project import ROOT


def test_a_folder_includes_only_those_before_it():
    rows = re.findall(r"^\| (`\w+`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    order = re.findall(r"`(\w+)`", " ".join(rows))
    assert set(order) == {path.name for path in (ROOT / "runner").iterdir() if path.is_dir()}
    for file in (ROOT / "runner").glob("*/*.[ch]"):
        for used in re.findall(r'^#include "(\w+)/', file.read_text(), re.M):
            assert order.index(used) <= order.index(file.parent.name), (file, used)


def test_only_the_suite_folder_knows_lua():
    users = {
        file.parent.name
        for file in ROOT.glob("runner/*/*.[ch]")
        if re.search(r"<l(ua|auxlib)", file.read_text())
    }
    assert users == {"suite"}
