"""Installed from each kind of package, it does its job outside the checkout."""

import subprocess

import pytest
from project import PLAIN_ENV, ROOT


def shell(script, folder):
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env={**PLAIN_ENV, "ROOT": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "install",
    [
        'make -C "$ROOT" deb; dpkg-deb -x "$ROOT"/build/perfsweep_*.deb .',
        'make -C "$ROOT" dist; tar xf "$ROOT"/build/perfsweep-*.tar.gz; make -C perfsweep-* -j2 CFLAGS=-O0 install PREFIX="$PWD/usr"; rm -r perfsweep-*',
    ],
    ids=["deb", "dist"],
)
def test_an_installed_copy(tmp_path, install):
    shell(install, tmp_path)
    output = shell(
        """export PATH=$PWD/usr/bin:$PATH XDG_CACHE_HOME=$PWD/cache LC_ALL=C
        perfsweep init
        perfsweep run suites/scale.lua --device cpu --accept
        perfsweep run suites/scale.lua --device cpu
        perfsweep run usr/share/perfsweep/suites/conv.lua --device cpu --check-only --level quick
        . usr/share/bash-completion/completions/perfsweep
        COMP_WORDS=(perfsweep run --aga) COMP_CWORD=2
        _perfsweep perfsweep
        echo "${COMPREPLY[@]}" """,
        tmp_path,
    )
    assert "No kernel changed" in output and output.endswith("\n--against --against-set\n")
    assert ".SS history" in (tmp_path / "usr/share/man/man1/perfsweep.1").read_text()
    assert all(
        (tmp_path / "usr" / name).exists()
        for name in ("include/perfsweep/library.h", "share/perfsweep/lua/perfsweep/init.lua")
    )
