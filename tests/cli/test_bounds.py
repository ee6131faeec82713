"""What a pass claims: its bound, slow launches, drift, and times that agree with their verdicts."""

import re
import shutil

import pytest

ONE = "{ { n = 64 } }"
TOOL = """local ps = require("perfsweep")
return ps.suite({{ name = "tool", shapes = {{ {{ n = 1 }} }}, {extra}
  backend = ps.backend.command({{ command = {{ "./bench" }}, repeats = {repeats},
    parse = function(text) return tonumber(text) end }}) }})"""


def some_launches(share, factor):
    return f"'if ((((unsigned long)(start * 1e3) * 0x9e3779b97f4a7c15) >> 40) % 100 < {100 * share}) machine *= {factor}'"


def tool(ps, *readings, extra="", repeats=5):
    """A tool that prints these times in turn, and then starts over."""
    ps.write("count", "0")
    ps.script(
        "bench",
        f"n=$(cat count); echo $((n + 1)) >count; set -- {' '.join(map(str, readings))}\n"
        'shift $((n % $#)); echo "$1"',
    )
    ps.write("tool.lua", TOOL.format(extra=extra, repeats=repeats))


def test_the_headline_states_each_bound(ps):
    ps.run("--accept")
    tool(ps, 1000)
    ps("run", "tool.lua", "--accept")
    assert ps.run().out.startswith("No kernel changed, in 2 comparisons.")
    ps.suite(micros=101)
    tool(ps, 1100)
    done = ps("run", "suite.lua", "tool.lua")
    pattern = r"No case is more than (.*)% slower, except 1 by stored times \(no more than 24%\), in 3 comp"
    highest = max(float(done.comparison[case]["change_high_pct"]) for case in ("n=64", "n=128"))
    assert highest <= float(re.match(pattern, done.out)[1]) < highest + 0.1
    assert done.out.splitlines()[0] in done.text("summary.md")


def test_a_case_at_the_timers_floor_is_bounded_in_time(ps):
    suite = """local ps = require("perfsweep")
        return ps.suite({ name = "t", backend = ps.backend.source({ file = "k.c", entry = "k" }), shapes = { { n = 1 } },
          kernel = function() return { args = { ps.output("f32", 1) } } end, cache = "warm" })"""
    ps.write("t.lua", suite)
    ps.write("k.c", "int salt = 1; void k(float *y) { *y = 1; }")
    ps("run", "t.lua", "--accept")
    ps.write("k.c", "int salt = 2; void k(float *y) { *y = 1; }")
    done = ps("run", "t.lua")
    assert done.comparison["n=1"]["at_timer_floor"] == "true"
    assert re.match(
        r"No case is (slower|more than [\d.]+ ns slower \(1 at the timer's floor\))", done.out
    )


@pytest.mark.parametrize(
    ("readings", "verdict", "code"),
    [
        ([1020], "unchanged", 0),
        ([1100], "inconclusive", 0),
        ([920], "inconclusive", 0),
        ([1300], "regressed", 1),
        ([900, 5000, 1000, 9000, 3000], "inconclusive", 3),
    ],
)
def test_stored_times(ps, readings, verdict, code):
    tool(ps, 1000)
    ps("run", "tool.lua", "--accept")
    tool(ps, *readings)
    assert ps("run", "tool.lua", code=code).verdicts == {"n=1": verdict}


def test_one_undecided_case_that_may_be_much_slower_does_not_pass(ps):
    shapes = "{ { n = ps.range(1, 8) } }"
    ps.run("--accept", shapes=shapes, micros=2000)
    # Too few rounds fit into the time limit to say how much slower it is.
    bug = "c.n == 8 and 'static int turn; machine *= turn++ % 2 ? 150 : 1' or ''"
    done = ps.run("--timeout", "2", code=None, shapes=shapes, micros=2000, bug=bug)
    assert done.code in (1, 3)
    if done.code == 3:
        assert done.comparison["n=8"]["too_uncertain"] == "true"
        assert "1 case is inconclusive, and may be much slower" in done.out
        assert "<error" in done.text("junit.xml").split('name="n=8"')[1].split("</testcase>")[0]
        assert "--reason" in ps("accept", done, code=2).err


@pytest.mark.parametrize(("share", "factor"), [(0.25, 1.8), (0.5, 10), (0.75, 1.25)])
def test_a_slowdown_of_some_launches(ps, share, factor):
    ps.run("--accept", shapes=ONE)
    row = ps.run(code=1, shapes=ONE, bug=some_launches(share, factor)).comparison["n=64"]
    assert float(row["change_pct"]) == pytest.approx(100 * share * (factor - 1), rel=0.45)


def test_slow_launches_count_in_stored_times_and_in_tune(ps):
    ps.run("--accept", shapes=ONE)
    shutil.rmtree(ps.baseline() / "kernels")
    ps.run(code=1, shapes=ONE, bug=some_launches(0.4, 10))
    bug = f"c.u == 1 and {some_launches(0.4, 10)} or ''"
    ps.suite(shapes=ONE, configs="{ u = { 1, 2, 5 } }", micros="50 + 50 * c.u", bug=bug)
    assert list(ps("tune", "suite.lua").table("tuning")) == ["n=64 u=2"]


def test_slow_launches_that_both_sides_have_are_no_change(ps):
    ps.run("--accept", shapes=ONE, bug=some_launches(0.3, 3))
    ps.run(shapes=ONE, bug=some_launches(0.3, 3), salt=1)


@pytest.mark.parametrize(
    ("machine", "reading", "verdict", "code"),
    [
        (2, 2000, "inconclusive", 0),
        (2, 4000, "regressed", 1),
        (0.5, 500, "inconclusive", 0),
        (0.5, 1000, "inconclusive", 3),
    ],
)
def test_a_stored_case_is_neither_blamed_nor_credited_for_drift(
    ps, machine, reading, verdict, code
):
    ps.suite(micros=400)
    tool(ps, 1000)
    ps("run", "suite.lua", "tool.lua", "--accept")
    tool(ps, reading)
    done = ps("run", "suite.lua", "tool.lua", code=code, env={"MACHINE": str(machine)})
    row = done.comparison["n=1"]
    assert row["verdict"] == verdict and "corrected for a drift" in row["note"]
    assert float(row["change_pct"]) == pytest.approx(100 * (reading / 1000 / machine - 1), abs=8)
    assert "demo,n=64,alone,base," in done.text("samples.csv")


def test_drift_that_the_new_kernel_causes_excuses_nothing(ps):
    ps.suite()
    tool(ps, 1000)
    ps("run", "suite.lua", "tool.lua", "--accept")
    # It calls nothing that would give it a process of its own.
    ps.suite(bug="""c.n == 64 and '*getenv("MACHINE") += machine < 3' or ''""", salt=1)
    tool(ps, 3000)
    done = ps("run", "suite.lua", "tool.lua", code=1, env={"MACHINE": "1"})
    assert done.verdicts == {"n=64": "regressed", "n=128": "unchanged", "n=1": "regressed"}
    assert "timed apart" in done.comparison["n=64"]["note"]


@pytest.mark.parametrize(("first", "second", "kept"), [(1500, 2000, 1750), (2000, 1000, 1000)])
def test_the_percentage_the_times_and_the_stored_time_agree(ps, first, second, kept):
    tool(ps, 1000)
    ps("run", "tool.lua", "--accept")
    tool(ps, *[first] * 6, *[second] * 5)
    done = ps("run", "tool.lua", code=None)
    row = done.comparison["n=1"]
    assert (float(row["new_ns"]), float(row["change_pct"])) == (kept, kept / 10 - 100)
    ps("accept", done, "--reason", "test")
    assert float(ps.baseline_rows("tool")["n=1"]["time_ns"]) == kept


def test_each_percentage_is_the_ratio_of_its_times(ps):
    parts = {"configs": "{ u = { 1, 2 } }", "bug": "'machine = 0.7 + rand() % 60 / 100.0'"}
    first = ps.run("--accept", **parts)
    done = ps.run("--budget", "0.02", code=None, micros="c.u == 1 and 160 or 104", **parts)
    for run in (
        done,
        ps("compare", first, done, code=None),
        ps("compare", first, ps.run("--no-baseline", **parts), code=None),
    ):
        for row in [*run.comparison.values(), *run.problems.values()]:
            ratio = float(row["new_ns"]) / float(row["base_ns"])
            assert float(row["change_pct"]) == pytest.approx(100 * ratio - 100, abs=1e-3)
    assert done.column("results", "time_ns") == done.column("comparison", "new_ns")


def test_tune_against_an_unchanged_tree_keeps_its_winners(ps):
    ps.suite(shapes="{ { n = ps.range(1, 12) } }", configs="{ u = ps.range(1, 6) }", salt="c.u")
    ps.commit("first")
    done = ps("tune", "suite.lua", "--against", "main")
    assert done.out.startswith("No kernel changed")
    assert done.column("problems", "base_config") == done.column("problems", "new_config")


def test_slow_launches_of_the_old_kernel_count_too(ps):
    ps.run("--accept", shapes=ONE, bug=some_launches(0.3, 10))
    done = ps.run(shapes=ONE, micros=125)
    assert done.verdicts == {"n=64": "improved"}
    assert float(done.results["n=64"]["time_ns"]) < float(done.comparison["n=64"]["base_ns"])


def test_a_tool_that_is_slow_in_some_processes(ps):
    tool(ps, 1000)
    ps("run", "tool.lua", "--accept")
    tool(ps, *[1000] * 9, *[10000] * 3, repeats="nil")
    assert ps("run", "tool.lua", code=None).code in (1, 3)
