"""What one side's `prepare` step reads and writes does not make the two sides the same."""

import os
import venv

import pytest
from project import KERNEL

TOOL = """local ps = require("perfsweep")
local us = ps.param("us", 200)
return ps.suite({{ name = "tool", shapes = {{ {{ n = 1 }}, {{ n = 2 }} }},
  prepare = {{ "sh", "-c", {prepare} }},
  backend = ps.backend.command({{
    command = function(c) return {{ "sh", "-c", {command} }} end,
    parse = function(output) return 1000 * tonumber(output:match("%d+")) end }}) }})"""
AGAINST_SET = "run", "suite.lua", "--against-set", "us=100"


def tool_suite(ps, prepare, command):
    """Both are Lua expressions that give a line for the shell."""
    ps.write("suite.lua", TOOL.format(prepare=prepare, command=command))


@pytest.mark.parametrize("step", ["echo ", "test -e time || echo "])
def test_a_refused_run_cannot_be_resumed_or_merged_into_a_pass(ps, step):
    tool_suite(ps, f'"{step}" .. us .. " > time"', '"cat time"')
    for shard in "1", "2":
        for resume in [], ["--resume"]:
            done = ps(*AGAINST_SET, "--shard", f"{shard}/2", "--out", shard, *resume, code=3)
            assert "each side has its own" in done.err and "--resume" not in done.err
    ps("merge", "1", "2", "--out", "merged", code=3)


@pytest.mark.parametrize("step", ["cp %d time", "ln -sf %d time"])
def test_a_tool_may_not_read_what_the_other_step_overwrote(ps, step):
    for us in "100", "200":
        ps.write(us, us)
    tool_suite(ps, f'("{step}"):format(us)', '"cat time # " .. us')
    assert "my project/time, which the new side uses" in ps(*AGAINST_SET, code=3).err


def test_tools_may_not_load_one_library_that_both_steps_build(ps):
    ps.write("cost.c", "int cost(void) { return US; }")
    ps.write("main.c", '#include <stdio.h>\nint cost(void);\nint main() { printf("%d", cost()); }')
    ps.script(
        "build",
        "cc -shared -fPIC -DUS=$1 cost.c -o libcost.so\n"
        "cc main.c -L. -lcost '-Wl,-rpath,$ORIGIN' -o bench-$1",
    )
    tool_suite(ps, '"./build " .. us', '"./bench-" .. us')
    assert "libcost.so, which the new side uses" in ps(*AGAINST_SET, code=3).err


def test_both_steps_may_write_logs_objects_and_caches(ps):
    ps.script(
        "build",
        "mkdir -p __pycache__; date >> log; date > __pycache__/a; echo $1 > a.o; cp a.o time-$1",
    )
    tool_suite(ps, '"./build " .. us', '"date >> log; wc __pycache__/a log >&2; cat time-" .. us')
    ps(*AGAINST_SET, code=1)


AGAINST = "run", "suite.lua", "--against", "main"


def slower_since_main(ps):
    ps.write("cost", "100")
    ps.commit("first")
    ps.write("cost", "200")


@pytest.mark.parametrize(
    "step", ["cp cost {0}", "cp cost {0}.new; mv {0}.new {0}", 'ln -sf "$PWD/cost" {0}']
)
def test_an_install_outside_the_tree_is_refused_and_undone(ps, tmp_path, step):
    installed = tmp_path / "installed"
    tool_suite(ps, f"'{step.format(installed)}'", f'"cat {installed}"')
    slower_since_main(ps)
    for _ in range(2):
        done = ps(*AGAINST, code=3)
        assert f"{installed} held the old revision's build" in done.err
        assert "--resume" not in done.err and installed.read_text() == "200"


def test_an_install_is_refused_when_the_tree_was_prepared_earlier(ps, tmp_path):
    header = tmp_path / "cost.h"
    ps.suite(micros='"COST"', extra=f'prepare = {{ "cp", "cost.h", "{header}" }},')
    ps.write("kernel.c", f'#include "{header}"\n{KERNEL}')
    ps.write("cost.h", "#define COST 100")
    ps.commit("first")
    ps.write("cost.h", "#define COST 200")
    ps(*AGAINST, "--dry-run")
    assert f"wrote {header}, which both sides would use" in ps(*AGAINST, code=3).err


def test_an_install_that_the_new_step_does_not_undo_is_named(ps, tmp_path):
    installed = tmp_path / "installed"
    tool_suite(ps, f'"cp cost {installed}"', f'"cat {installed}"')
    slower_since_main(ps)
    tool_suite(ps, '"true"', f'"cat {installed}"')
    assert f"{installed} now holds the old revision's build" in ps(*AGAINST, code=3).err


def test_a_step_that_cannot_be_watched_still_runs_and_is_checked(ps, tmp_path):
    installed = tmp_path / "installed"
    ps.script(
        "build",
        'grep -q "TracerPid:.0" /proc/$$/status || { echo "not under ptrace"; exit 1; }\n'
        f"cp cost {installed}",
    )
    tool_suite(ps, '"./build"', f'"cat {installed}"')
    slower_since_main(ps)
    assert "which both sides would use" in ps(*AGAINST, code=3).err


def test_a_revisions_step_may_write_a_log_outside_its_tree(ps, tmp_path):
    tool_suite(ps, f'"date >> {tmp_path}/log; mkdir -p out; cp cost out"', '"cat out/cost"')
    slower_since_main(ps)
    for _ in range(2):
        ps(*AGAINST, code=1)


@pytest.mark.parametrize("way", ["link", "wrapper"])
def test_a_revisions_step_may_not_run_the_working_trees_generator(ps, tmp_path, way):
    tool_suite(ps, '"mkdir -p out; test -e out/cost || generate > out/cost"', '"cat out/cost"')
    generator = ps.script("generator", "echo 100")
    ps.commit("first")
    ps.script("generator", "echo 200")
    outside = ps.script(tmp_path / "bin/generate", f'exec "{generator}"')
    if way == "link":
        outside.unlink()
        outside.symlink_to(generator)
    env = {"PATH": f"{outside.parent}:{os.environ['PATH']}"}
    ps(*AGAINST, "--dry-run", env=env)
    for _ in range(2):
        done = ps(*AGAINST, code=3, env=env)
        assert "generator, which is a file of the working tree" in done.err
        assert "--resume" not in done.err
    outside.unlink()
    ps.script(outside, "exec ./generator")
    ps(*AGAINST, code=1, env=env)


def test_a_revisions_step_may_read_git_and_a_virtual_environment(ps):
    ps.script("build", f'git log -1 && cat "{ps.folder}/out/venv/pyvenv.cfg" && cp cost out.txt')
    tool_suite(ps, '"./build"', '"cat out.txt"')
    venv.create(ps.folder / "out/venv")
    slower_since_main(ps)
    ps(*AGAINST, code=1)
