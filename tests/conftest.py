import subprocess

import pytest
from project import PROGRAM, ROOT, Project


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def devices():
    """The lines of `perfsweep devices`, by kind."""
    listing = subprocess.run(
        [PROGRAM, "devices"], capture_output=True, text=True, check=True
    ).stdout
    return {line.split()[0].split(":")[0]: line for line in listing.splitlines()}


@pytest.fixture
def hiprtc():
    if not (ROOT / "build/modules/hiprtc.so").exists():
        pytest.skip("there is no HIP")


@pytest.fixture
def ps(tmp_path, cache):
    folder = tmp_path / "my project"
    folder.mkdir()
    return Project(folder, cache)


def pytest_terminal_summary(terminalreporter):
    counts = {
        kind: len(terminalreporter.stats.get(kind, []))
        for kind in ("passed", "failed", "error", "skipped")
    }
    terminalreporter.write_line(
        f"{counts['passed']} passed, {counts['failed'] + counts['error']} failed, {counts['skipped']} skipped"
    )
