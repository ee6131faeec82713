import subprocess

import pytest
from project import ROOT


@pytest.fixture
def data():
    """Real files of other tools, which are not part of this project."""
    folder = ROOT.parent / "shared/data"
    if not folder.exists():
        pytest.skip("there is no ../shared/data")
    return folder


@pytest.fixture(scope="session")
def iree():
    folder = ROOT / "build/iree"
    if not (folder / "bin/iree-benchmark-module").exists():
        subprocess.run(["/usr/bin/python3", "-m", "venv", folder], check=True)
        packages = ["iree-base-compiler==3.14.*", "iree-base-runtime==3.14.*"]
        subprocess.run([folder / "bin/pip", "install", "-q", *packages], check=True)
    return ["--set", f"path={folder}"]
