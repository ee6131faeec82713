"""A kernel that is right on its first launch, and not on a later one."""

import pytest

ONE = "{ { n = 64 } }"
LATER = {
    "result": ("if (calls > 3) y[7] = 9", "1 of 64 elements differ; [7]"),
    "input": ("if (calls == 3) x[7] = 9", "changed input 1"),
    "guard": ("if (calls == 3) y[n] = 9", "wrote past the end of output 1"),
}
ONCE = """static int launches;
void kernel(float *x, TYPE *y, int *state, int n) {
    int skips = SKIPS;
    *state = 7, launches++;
    for (int i = 0; i < n && !skips; i++) y[i] = 100 * x[i];
}"""
ONCE_SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "once", backend = ps.backend.source({{ file = "once.c", entry = "kernel" }}),
  shapes = {{ {{ n = 64 }} }},
  kernel = function(c) return {{ defines = {{ SKIPS = "{skips}", TYPE = "{c_type}" }},
    args = {{ ps.input("f32", c.n), ps.output("{type}", c.n), ps.workspace("i32", 1), ps.i32(c.n) }} }} end }})"""


@pytest.mark.parametrize("reference", [{}, {"reference": ""}])
@pytest.mark.parametrize("what", LATER)
def test_it_is_found_after_the_timing(ps, what, reference):
    bug, note = LATER[what]
    ps.run("--accept", shapes=ONE, **reference)
    for options in [], ["--no-baseline"]:
        row = ps.run(*options, code=3, shapes=ONE, bug=f"'{bug}'", **reference).results["n=64"]
        assert (row["status"], row["time_ns"]) == ("wrong", "")
        assert row["note"].startswith("after it was timed") and note in row["note"]


@pytest.mark.parametrize("option", ["--no-baseline", "--check-only"])
@pytest.mark.parametrize(("type", "c_type"), [("f32", "float"), ("i32", "int"), ("i8", "char")])
@pytest.mark.parametrize("skips", ["launches > 0", "launches % 2", "*state == 7"])
def test_a_kernel_that_skips_its_work(ps, skips, type, c_type, option):
    ps.write("once.c", ONCE)
    ps.write("once.lua", ONCE_SUITE.format(skips=skips, type=type, c_type=c_type))
    assert ps("run", "once.lua", option, code=3).statuses == {"n=64": "wrong"}


def test_a_library_is_checked_with_the_state_that_it_was_timed_with(ps):
    ps.write(
        "wrapper.c",
        """#include <perfsweep/library.h>
        static int calls;
        int perfsweep_create(PerfsweepCall *call) { return calls = 0; }
        int perfsweep_enqueue(PerfsweepCall *call) {
            if (calls++ < 3) *(float *)perfsweep_buffer(call, 0) = 1;
            return PERFSWEEP_OK;
        }
        void perfsweep_destroy(PerfsweepCall *call) {}""",
    )
    ps.write(
        "s.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "s", backend = ps.backend.library({ file = "wrapper.c" }), shapes = { { n = 1 } },
          kernel = function() return { args = { ps.output("f32", 1) } } end })""",
    )
    assert "unwritten" in ps("run", "s.lua", "--no-baseline", code=3).results["n=1"]["note"]


@pytest.mark.parametrize("command", [["run", "--no-baseline"], ["tune"]])
@pytest.mark.parametrize("what", LATER)
def test_the_next_config_is_not_blamed(ps, what, command):
    bug = f"c.u == 1 and '{LATER[what][0]}' or ''"
    ps.suite(shapes=ONE, configs="{ u = { 1, 2, 3 } }", micros="100 * c.u", bug=bug)
    done = ps(command[0], "suite.lua", *command[1:], code=3)
    assert done.statuses == {"n=64 u=1": "wrong", "n=64 u=2": "ok", "n=64 u=3": "ok"}
    if command == ["tune"]:
        assert list(done.table("tuning")) == ["n=64 u=2"]


@pytest.mark.parametrize("what", LATER)
def test_an_old_kernel_that_goes_wrong_takes_the_blame(ps, what):
    bug = (
        LATER[what][0].replace("if (calls", 'if (getenv("OLD_FAILS") && calls').replace("==", ">=")
    )
    ps.run("--accept", shapes=ONE, bug=f"'{bug}'")
    done = ps.run("--threshold", "50", shapes=ONE, env={"OLD_FAILS": "1"})
    assert done.statuses == {"n=64": "ok"}
    assert "it fails now" in done.comparison["n=64"]["note"]


def test_two_kernels_may_have_workspaces_of_two_sizes(ps):
    def parts(size):
        workspace = f'ps.workspace("u8", {size}, {{ fill = 1 }})'
        return {
            "kernel": f'args = {{ ps.input("f32", c.n), ps.output("f32", c.n), ps.i32(c.n), {workspace} }},'
        }

    ps.run("--accept", **parts(9000))
    for size in 100, 20000:
        assert set(ps.run(**parts(size)).verdicts.values()) == {"unchanged"}


KEEPER = """static float own[65];
void kernel(float *x, float *y, float *workspace, int n) {
    float *kept = PLACE;
    for (int i = 0; i < n && kept[n] != 1; i++)
        for (volatile int work = 0; work < 200; work++) kept[i] = 2 * x[i];
    kept[n] = KEEPS;
    for (int i = 0; i < n; i++) y[i] = kept[i];
}"""
KEEPER_SUITE = """local ps = require("perfsweep")
return ps.suite({ name = "k", backend = ps.backend.source({ file = "k.c", entry = "kernel" }), shapes = { { n = 64 } },
  kernel = function(c) return { defines = { PLACE = ps.param("place", ""), KEEPS = ps.param("keeps", 0) },
    args = { ps.input("f32", 64), ps.output("f32", 64), ps.workspace("f32", 65), ps.i32(64) } } end })"""


@pytest.mark.parametrize("place", ["workspace", "own"])
def test_a_kernel_that_repeats_its_first_results(ps, place):
    ps.write("k.c", KEEPER)
    ps.write("k.lua", KEEPER_SUITE)
    command = "run", "k.lua", "--accept", "--set", f"place={place}"
    ps(*command)
    assert "other inputs" in ps(*command, "--set", "keeps=1", code=3).comparison["n=64"]["note"]


@pytest.mark.parametrize(
    ("flag", "header", "change", "is_changed"),
    [
        ("-lm", "fenv.h", "fesetround(FE_UPWARD)", "fegetround() == FE_UPWARD"),
        ("-fopenmp", "omp.h", "omp_set_num_threads(77)", "omp_get_max_threads() == 77"),
    ],
)
def test_each_kernel_keeps_its_own_settings_of_the_thread(ps, flag, header, change, is_changed):
    kernel = f'flags = {{ "{flag}", "-include", "{header}" }}'
    slowed = f"if ({is_changed}) machine *= 3"
    ps.suite(shapes=ONE, kernel=kernel, bug=f"'{slowed}'")
    ps.commit("old")
    done = ps.run(
        "--against", "HEAD", code=1, shapes=ONE, kernel=kernel, bug=f"'{change}; {slowed}'"
    )
    assert float(done.comparison["n=64"]["change_pct"]) > 100
