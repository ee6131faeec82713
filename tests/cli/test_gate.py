"""Verdicts and exit codes, against a stored baseline."""

import json
import re
import shutil

import pytest

SLOW_FIRST = "c.n == 64 and 150 or 100"
TWO_CONFIGS = {"shapes": "{ { n = 64 } }", "micros": "c.u * 100"}


def test_no_baseline_is_not_a_pass(ps):
    done = ps.run(code=3)
    assert "no baseline" in done.out
    assert done.out.splitlines()[-1] == "Report: runs/1/report.html"
    assert not (ps.folder / "baselines").exists()


def test_the_same_code_is_identical_however_the_source_looks(ps):
    ps.run("--accept")
    ps.write("kernel.c", "// A comment.\n\n" + (ps.folder / "kernel.c").read_text())
    for row in ps("run", "suite.lua").comparison.values():
        assert (row["verdict"], row["method"], row["change_pct"]) == ("unchanged", "identical", "0")


def test_a_slowdown_is_caught_confirmed_and_measured(ps):
    ps.run("--accept")
    done = ps.run(code=1, micros=SLOW_FIRST, salt=1)
    slow, same = done.comparison["n=64"], done.comparison["n=128"]
    assert (slow["verdict"], slow["method"], slow["cause"]) == ("regressed", "paired", "kernel")
    assert (
        float(slow["change_low_pct"]) < float(slow["change_pct"]) < float(slow["change_high_pct"])
    )
    assert float(slow["change_pct"]) == pytest.approx(50, abs=3)
    assert (same["verdict"], same["method"], same["cause"]) == ("unchanged", "paired", "")
    assert "demo,n=64,confirm,new," in done.text("samples.csv")
    assert "n=128,confirm" not in done.text("samples.csv")
    assert done.out.startswith("1 of 2 cases regressed")


def test_what_only_one_process_sees_does_not_count(ps):
    ps.run("--accept", shapes="{ { n = 64 } }")
    # Slow in the first worker alone.
    bug = """[[static int slow = -1; if (slow < 0) { FILE *file = fopen("first", "a+"); int first = 0; \
if (fscanf(file, "%d", &first) != 1) fprintf(file, "%d", first = getpid()); fclose(file); slow = first == getpid(); } machine += slow]]"""
    ps.suite(shapes="{ { n = 64 } }", bug=bug)
    ps.write("kernel.c", "#include <unistd.h>\n" + (ps.folder / "kernel.c").read_text())
    row = ps("run", "suite.lua").comparison["n=64"]
    assert row["verdict"] == "unchanged"
    assert "was not confirmed" in row["note"]


def test_a_gain_passes_and_asks_to_be_accepted(ps):
    ps.run("--accept")
    done = ps.run(micros=60)
    assert set(done.verdicts.values()) == {"improved"}
    assert "Accept the gain" in done.out
    assert "less than a day old" in done.out


def test_thresholds_of_the_case_and_of_the_command(ps):
    ps.run("--accept")
    parts = {"micros": 120, "extra": "threshold = function(c) return c.n == 64 and 50 or nil end,"}
    assert ps.run(code=1, **parts).verdicts == {"n=64": "unchanged", "n=128": "regressed"}
    assert set(ps.run("--threshold", "40%", **parts).verdicts.values()) == {"unchanged"}


def test_small_losses_show_in_the_geometric_mean(ps):
    shapes = "{ { n = ps.range(1, 12) } }"
    ps.run("--accept", shapes=shapes)
    done = ps.run("--threshold", "10", shapes=shapes, micros=104)
    assert "slower (+" in done.out
    assert "although no single case" in done.out


def test_a_change_that_sits_on_the_threshold_is_inconclusive_and_passes_with_its_bound(ps):
    # The two sides take 100 and 110 us, give or take a third.
    parts = {"shapes": "{ { n = ps.range(1, 8) } }", "bug": "'machine = 0.7 + rand() % 60 / 100.0'"}
    ps.run("--accept", **parts)
    done = ps.run("--budget", "0.01", "--threshold", "10", micros=109, **parts)
    assert "inconclusive" in done.verdicts.values()
    highest = max(map(float, done.column("comparison", "change_high_pct").values()))
    bound = float(re.match(r"No case is more than ([\d.]+)% slower", done.out)[1])
    assert 10 < highest <= bound < highest + 1 and bound <= 30


def test_a_changed_default_config_is_named(ps):
    ps.run("--accept", kernel='config = "v3:1",')
    done = ps.run(code=1, kernel='config = "v3:2",', micros=150)
    row = done.comparison["n=64"]
    assert (row["cause"], row["base_config"], row["new_config"]) == ("config", "v3:1", "v3:2")
    assert "v3:1 → v3:2" in done.out


def test_drift_is_reported_once_and_passes(ps):
    ps.run("--accept")
    done = ps.run(salt=1, env={"MACHINE": "2"})
    assert set(done.verdicts.values()) == {"unchanged"}
    assert done.out.count("drifted") == 1
    assert float(done.comparison["n=64"]["drift_pct"]) == pytest.approx(100, abs=15)


def edit_environment(ps, **changes):
    path = ps.baseline() / "manifest.json"
    manifest = json.loads(path.read_text())
    manifest["environments"][0].update(changes)
    path.write_text(json.dumps(manifest))


def test_drift_with_new_software_fails_until_the_times_are_renewed(ps):
    ps.run("--accept")
    edit_environment(ps, runtime="glibc 1.0")
    assert set(ps.run().verdicts.values()) == {"unchanged"}
    done = ps.run(code=1, env={"MACHINE": "2"})
    assert set(done.column("comparison", "cause").values()) == {"environment"}
    assert "glibc 1.0" in done.out

    before = ps.baseline_rows()["n=64"]
    ps("accept", done, "--environment")
    after = ps.baseline_rows()["n=64"]
    assert after["kernel_id"] == before["kernel_id"]
    assert float(after["time_ns"]) / float(before["time_ns"]) == pytest.approx(2, rel=0.1)
    assert "drifted" not in ps.run(env={"MACHINE": "2"}).out


def test_another_machine_of_the_model_has_no_drift(ps):
    ps.run("--accept")
    edit_environment(ps, runtime="glibc 1.0", unit="elsewhere")
    assert ps.run(env={"MACHINE": "2"}).comparison["n=64"]["drift_pct"] == ""


def test_without_a_reference_the_old_kernel_is_one(ps):
    ps.run("--accept", reference="")
    done = ps.run("--check-only", code=3, reference="", bug="c.n == 64 and 'y[1] = 9' or ''")
    assert done.statuses == {"n=64": "wrong", "n=128": "ok"}
    assert "old kernel's output" in done.results["n=64"]["note"]


@pytest.mark.parametrize(
    ("options", "parts", "why"),
    [
        (["--cache", "warm"], {}, "timing mode"),
        ([], {"extra": 'cache = "warm",'}, "timing mode"),
        (
            [],
            {"kernel": 'args = { ps.input("f32", 999), ps.output("f32", c.n), ps.i32(c.n) },'},
            "buffers",
        ),
    ],
)
def test_incomparable(ps, options, parts, why):
    ps.run("--accept")
    row = ps.run(*options, code=3, **parts).comparison["n=64"]
    assert row["verdict"] == "incomparable"
    assert why in row["note"]


@pytest.mark.parametrize("damage", ["removed", "pointer"])
def test_a_baseline_without_its_kernels_is_judged_by_stored_times(ps, damage):
    ps.run("--accept")
    for path in (ps.baseline() / "kernels").glob("*.bin"):
        path.write_text("version https://git-lfs.github.com/spec/v1\n")
    if damage == "removed":
        shutil.rmtree(ps.baseline() / "kernels")
    assert set(ps.run().column("comparison", "method").values()) == {"identical"}
    done = ps.run(code=1, micros="c.n == 64 and 200 or 107")
    assert done.verdicts == {"n=64": "regressed", "n=128": "inconclusive"}
    assert set(done.column("comparison", "method").values()) == {"stored"}
    assert "stored times" in done.out
    assert "stored times" in done.text("report.html")


@pytest.mark.parametrize("when", ["", "&& calls > 1"])
def test_an_old_kernel_that_fails_now_is_not_the_new_ones_fault(ps, when):
    ps.run("--accept", bug=f"""'if (getenv("OLD_FAILS") {when}) abort()'""")
    done = ps.run(env={"OLD_FAILS": "1"})
    assert set(done.statuses.values()) == {"ok"}
    assert set(done.column("comparison", "method").values()) == {"stored"}


def test_a_new_kernel_that_fails_only_in_timing_is_blamed(ps):
    ps.run("--accept")
    done = ps.run(code=3, bug="c.n == 64 and 'if (calls > 1) abort()' or ''")
    assert done.statuses == {"n=64": "crashed", "n=128": "ok"}


@pytest.mark.parametrize(
    ("change", "verdicts", "code"),
    [
        ({"bug": "c.n == 64 and 'y[0] = 5' or ''"}, {"n=64": "broken"}, 3),
        ({"size": "c.n == 64 and 1 << 42 or c.n"}, {"n=64": "broken"}, 3),
        ({"shapes": "{ { n = 128 } }"}, {"n=64": "missing"}, 3),
        ({"extra": "skip = function(c) return c.n == 64 and 'no' end,"}, {"n=64": "missing"}, 3),
        ({"shapes": "{ { n = { 64, 128, 9 } } }"}, {"n=64": "unchanged", "n=9": "added"}, 0),
        (
            {"shapes": "{ { n = { 64, 128, 9 } } }", "bug": "c.n == 9 and 'abort()' or ''"},
            {"n=64": "unchanged", "n=9": "broken"},
            3,
        ),
        (
            {"shapes": "{ { n = { 64, 128, 9 } } }", "size": "c.n == 9 and 1 << 42 or c.n"},
            {"n=64": "unchanged", "n=9": "added"},
            0,
        ),
    ],
)
def test_coverage_is_never_lost_silently(ps, change, verdicts, code):
    ps.run("--accept")
    assert ps.run(code=code, **change).verdicts == {"n=128": "unchanged", **verdicts}


def test_a_regression_wins_over_a_broken_case(ps):
    ps.run("--accept")
    done = ps.run(code=1, micros=SLOW_FIRST, bug="c.n == 128 and 'abort()' or ''")
    assert "regressed" in done.out.splitlines()[0]
    assert "broken" in done.out.splitlines()[0]


def test_what_the_scope_leaves_out_is_not_missing(ps):
    parts = {
        "shapes": "{ { n = { 64, 128, quick = 64 } } }",
        "configs": "{ u = { 1, 2, quick = 2 } }",
        "micros": "c.u * 100",
    }
    ps.run("--accept", **parts)
    assert ps.run("--level", "quick", **parts).verdicts == {"n=64 u=2": "unchanged"}
    assert ps.run("--filter", "n=128 u=2", **parts).verdicts == {"n=128 u=2": "unchanged"}
    assert "nothing was compared" in ps.run("--filter", "n=5", code=3, **parts).out


def test_only_added_cases_is_not_a_pass(ps):
    ps.run("--accept")
    ps.run("--filter", "n=9", code=3, shapes="{ { n = { 64, 128, 9 } } }")


def test_known_failures_block_nothing_and_are_noticed_when_fixed(ps):
    known = "known_failure = function(c) return c.n == 64 and 'bug 12' end,"
    ps.run("--accept")
    done = ps.run("--accept", extra=known, bug="c.n == 64 and 'y[0] = 5' or ''")
    assert (done.statuses["n=64"], done.results["n=64"]["known_failure"]) == ("wrong", "bug 12")
    assert "known failure" in done.out
    assert ps.baseline_rows()["n=64"]["status"] == "ok"
    assert "now passes" in ps.run(extra=known).text("report.html")


def test_a_loss_cannot_pass_as_one_config_removed_and_another_added(ps):
    ps.run("--accept", configs="{ u = { 1, 3 } }", **TWO_CONFIGS)
    done = ps.run(code=1, configs="{ u = { 2, 3 } }", **TWO_CONFIGS)
    assert done.verdicts == {"n=64 u=1": "removed", "n=64 u=2": "added", "n=64 u=3": "unchanged"}
    best = done.problems["n=64"]
    assert [best[name] for name in ("verdict", "method", "cause", "base_config", "new_config")] == [
        "regressed",
        "paired",
        "config",
        "u=1",
        "u=2",
    ]
    assert "--reason" in ps("accept", done, "--prune", code=2).err
    ps("accept", done, "--prune", "--reason", "u=1 was unsound")
    ps.run(configs="{ u = { 2, 3 } }", **TWO_CONFIGS)


@pytest.mark.parametrize(
    ("configs", "verdict"),
    [
        ("{ 1 }", "unchanged"),
        ("{ 1, 3, 4 }", "unchanged"),
        ("{ 1.001, 3 }", "unchanged"),
        ("{ 0.5, 1, 3 }", "improved"),
    ],
)
def test_configs_may_come_and_go_while_the_best_holds(ps, configs, verdict):
    ps.run("--accept", configs="{ u = { 1, 3 } }", **TWO_CONFIGS)
    assert (
        ps.run(configs=f"{{ u = {configs} }}", **TWO_CONFIGS).problems["n=64"]["verdict"] == verdict
    )


def test_a_quick_run_is_not_held_to_a_config_that_only_full_had(ps):
    ps.run("--accept", configs="{ u = { 1, 3, quick = 3 } }", **TWO_CONFIGS)
    done = ps.run("--level", "quick", configs="{ u = { 1.001, 3, quick = 3 } }", **TWO_CONFIGS)
    assert done.problems["n=64"]["verdict"] == "unchanged"


def test_an_added_axis_keeps_the_baseline(ps):
    ps.run("--accept")
    axis = 'axes = { layout = { "NN", "NT" } },'
    assert "missing" in ps.run(code=3, extra=axis).verdicts.values()
    done = ps.run("--accept", extra=axis + 'was = { layout = "NN" },')
    assert (done.verdicts["layout=NN n=64"], done.verdicts["layout=NT n=64"]) == (
        "unchanged",
        "added",
    )
    assert set(ps.run(extra=axis).verdicts.values()) == {"unchanged"}


def test_several_suites_in_one_run(ps):
    ps.suite("a.lua", name="a", shapes="{ { n = 1 } }")
    ps.suite("b.lua", name="b", shapes="{ { n = 2 } }", extra='cache = "warm",')
    ps("run", "a.lua", "--accept")
    assert "b has no baseline" in ps("run", "a.lua", "b.lua", code=3).out
    ps("run", "a.lua", "b.lua", "--accept")
    assert ps("run", "a.lua", "b.lua").verdicts == {"n=1": "unchanged", "n=2": "unchanged"}
    assert "both named" in ps("run", "a.lua", "a.lua", code=2).err
