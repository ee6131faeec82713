"""Poison, parts that stay unwritten, and outputs that have changed."""

import shutil

import pytest

OWN = """local ps = require("perfsweep")
return ps.suite({{ name = "own", backend = ps.backend.source({{ file = "own.c", entry = "kernel" }}),
  {reference} shapes = {{ {{ n = 1 }} }},
  kernel = function() return {{ args = {{ ps.output("{type}", {count}, {options}) }} }} end }})"""


def check(ps, body, reference=None, type="f32", count=1000, options="nil", code=None):
    """Checks a kernel whose body sets `y[i]`, and gives its row."""
    c_type = {"f32": "float", "f64": "double", "i32": "int", "u8": "unsigned char"}[type]
    loop = f"({c_type} *y) {{ for (int i = 0; i < {count}; i++) {{"
    ps.write(
        "own.c",
        f"#include <math.h>\nvoid kernel{loop} {body}; }} }}\nvoid plain{loop} {reference or ''}; }} }}",
    )
    key = 'reference = { file = "own.c", entry = "plain" },' if reference else ""
    ps.write("own.lua", OWN.format(reference=key, type=type, count=count, options=options))
    done = ps("run", "own.lua", "--check-only", code=code)
    return done.err if code == 2 else done.results["n=1"]


@pytest.mark.parametrize("type", ["f32", "i32", "u8"])
def test_poison_never_matches_and_its_value_may_be_a_result(ps, type):
    every, most = "y[i] = i", "if (i != 165) y[i] = i"  # 165 is the first poison of a byte
    assert check(ps, every, every, type)["status"] == check(ps, every, None, type)["status"] == "ok"
    assert "[165] is unwritten" in check(ps, most, every, type)["note"]
    assert "were not written, the first at [165]" in check(ps, most, None, type)["note"]
    assert check(ps, most, most, type)["note"].startswith("the reference")


def test_a_nan_of_the_reference_does_not_excuse_an_unwritten_element(ps):
    reference = "y[i] = i == 5 ? NAN : i"
    assert check(ps, reference, reference)["status"] == "ok"
    assert check(ps, "if (i != 5) y[i] = i", reference)["status"] == "wrong"


@pytest.mark.parametrize("value", ["NAN", "INFINITY"])
def test_an_output_with_no_finite_value(ps, value):
    assert "no finite value" in check(ps, f"y[i] = {value}")["note"]


@pytest.mark.parametrize("type", ["f32", "u8"])
@pytest.mark.parametrize(
    ("options", "written"),
    [
        ("unwritten = function() return 900, 999 end", "i < 900"),
        ("width = 40, unwritten = function() return 33, 39 end", "i % 40 < 33"),
        (
            "width = 25, unwritten = function(row) return row % 25 + 1, 24 end",
            "i % 25 <= i / 25 % 25",
        ),
        (
            "width = 50, unwritten = function(row) return 0, row - 1, row + 3, 49 end",
            "i % 50 >= i / 50 && i % 50 < i / 50 + 3",
        ),
    ],
)
def test_a_part_that_must_stay_unwritten(ps, options, written, type):
    def note(condition, reference=f"if ({written}) y[i] = 1"):
        return check(ps, f"if ({condition}) y[i] = 1", reference, type, options=f"{{ {options} }}")[
            "note"
        ]

    assert note(written) == note(written, None) == ""
    assert "declared unwritten, the first at [999]" in note(f"({written}) || i == 999")
    assert "[0] is unwritten" in note(f"({written}) && i > 0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("width = 10", "'unwritten'"),
        ("fill = 0, unwritten = function() end", "either"),
        ("width = 10, unwritten = function() return 5, 10 end", "row 0"),
        ("width = 10, unwritten = function() return 5 end", "row 0"),
    ],
)
def test_mistakes_in_declaring_it(ps, options, message):
    assert message in check(ps, "y[i] = 1", options=f"{{ {options} }}", code=2)


@pytest.mark.parametrize("huge", ["i == 3 ? 1e30", "i % 2 ? -1e30", "i % 50 == 3 ? 1e9 * i"])
@pytest.mark.parametrize("count", [8, 1000])
def test_huge_elements_do_not_blind_the_default_tolerance(ps, huge, count):
    reference = f"y[i] = {huge} : sinf(i)"
    assert check(ps, f"{reference} + 1e-6", reference, count=count)["status"] == "ok"
    assert check(ps, f"{reference} + (i == 4) * 0.01", reference, count=count)["status"] == "wrong"


def plant_in_both(ps, statement, **parts):
    ps.suite(bug=f"'{statement}'", **parts)
    plain = ps.folder / "plain.c"
    plain.write_text(plain.read_text().replace("; }", f"; {statement}; }}"))


@pytest.mark.parametrize("keeps_kernels", [True, False])
@pytest.mark.parametrize("reference", [{}, {"reference": ""}])
def test_a_changed_output_shows_its_times_and_needs_a_reason(ps, reference, keeps_kernels):
    ps.run("--accept", **reference)
    if not keeps_kernels:
        shutil.rmtree(ps.baseline() / "kernels")
    plant_in_both(ps, "y[11] += 0.5f", micros=50, **reference)
    done = ps("run", "suite.lua", "--accept", code=3)
    row = done.comparison["n=64"]
    assert (row["verdict"], row["cause"], done.statuses["n=64"]) == ("incomparable", "output", "ok")
    assert float(row["new_ns"]) < float(row["base_ns"])
    assert "the output of 2 cases changed" in done.out and "faster" in done.out
    assert "<error" in done.text("junit.xml")
    assert ps("compare", "baselines", done, code=3).comparison["n=64"]["cause"] == "output"
    for run in done, ps("run", "suite.lua", "--no-baseline"):
        assert "--reason" in ps("accept", run, code=2).err
    ps("accept", done, "--reason", "the bias was wanted")
    ps("run", "suite.lua")


def test_an_output_may_move_by_twice_the_tolerance(ps):
    tolerance = "tolerance = { rel = 0, abs = 0.1 },"
    ps.run("--accept", extra=tolerance)
    for bare in False, True:
        for shift, code in (0.19, 0), (0.22, 3):
            plant_in_both(ps, f"for (int j = 0; j < 64; j++) y[j] += {shift}f", extra=tolerance)
            ps("run", "suite.lua", "--threshold", "50", "--filter", "n=64", code=code)
        if not bare:
            shutil.rmtree(ps.baseline() / "kernels")


def test_a_new_config_must_give_its_problems_output(ps):
    parts = {"reference": "", "shapes": "{ { n = 64 } }", "bug": "c.u == 3 and 'y[9] = 7' or ''"}
    ps.run("--accept", configs="{ u = 1 }", **parts)
    done = ps.run(code=3, configs="{ u = { 2, 3 } }", **parts)
    assert done.verdicts == {"n=64 u=1": "removed", "n=64 u=2": "added", "n=64 u=3": "incomparable"}
    assert "--reason" in ps("accept", done, code=2).err


@pytest.mark.parametrize(("wrong", "winners"), [(1, []), (3, ["n=64 u=2"])])
def test_tune_with_no_reference_never_picks_an_odd_one_out(ps, wrong, winners):
    ps.suite(
        reference="",
        shapes="{ { n = 64 } }",
        configs="{ u = { 1, 2, 3 } }",
        micros=f"c.u == {wrong} and 10 or c.u == 2 and 100 or 200",
        bug=f"c.u == {wrong} and 'y[9] = 7' or ''",
    )
    assert list(ps("tune", "suite.lua", code=3).table("tuning")) == winners


@pytest.mark.parametrize("masks", ["-1e4f", "(i % 2 ? -1e9f : -2e9f)", "(i % 2 ? -1e4f : -1e30f)"])
def test_masks_do_not_widen_the_tolerance(ps, masks):
    reference = f"y[i] = i % 3 ? {masks} : i % 17"
    assert check(ps, reference, reference)["status"] == "ok"
    assert check(ps, f"{reference} + 0.01f", reference)["status"] == "wrong"


def test_one_nan_shows_without_the_old_kernel(ps):
    parts = {"shapes": "{ { n = 100000 } }", "reference": "", "extra": "tolerance = 0.1"}
    ps.run("--accept", **parts)
    shutil.rmtree(ps.baseline() / "kernels")
    assert "number of NaNs" in ps.run(code=3, bug="'y[77] = 0.0f / 0'", **parts).out


def test_a_renamed_config_is_held_to_the_old_one(ps):
    parts = {"shapes": "{ { n = 100000 } }", "reference": "", "extra": "tolerance = 0.1"}
    ps.run("--accept", configs="{ u = 1 }", **parts)
    done = ps.run(code=3, configs="{ u = 2 }", bug="'y[77] += 1'", **parts)
    assert done.comparison["n=100000 u=2"]["cause"] == "output"
    done = ps.run("--no-baseline", configs="{ u = 2 }", bug="'y[77] += 1e9'", **parts)
    assert "say why with --reason" in ps("accept", done, code=2).err
