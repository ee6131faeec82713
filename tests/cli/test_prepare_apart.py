"""What one side's `prepare` step reads and writes does not make the two sides the same."""

import pytest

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
