"""--against, --across, bisect and selftest."""

import pytest
from project import PROGRAM, snapshot


def test_against_uses_each_revisions_own_suite_and_touches_nothing(ps):
    ps.suite("perf/suite.lua", shapes="{ { n = { 64, 128, 32 } } }")
    ps.commit("first")
    ps.suite(
        "perf/suite.lua", shapes="{ { n = { 64, 128, 9 } } }", micros="c.n == 64 and 150 or 100"
    )
    repository = snapshot(ps.folder / ".git")
    done = ps("run", "perf/suite.lua", "--against", "main", code=1)
    assert done.verdicts == {
        "n=9": "added",
        "n=32": "removed",
        "n=64": "regressed",
        "n=128": "unchanged",
    }
    assert (done.comparison["n=64"]["method"], done.comparison["n=128"]["method"]) == (
        "paired",
        "identical",
    )
    assert done.manifest["suites"][0]["commit"] == ps.git("rev-parse", "HEAD") + "-dirty"
    assert snapshot(ps.folder / ".git") == repository
    assert not (ps.folder / "baselines").exists()


def test_against_gates_the_best_config(ps):
    parts = {"shapes": "{ { n = 64 } }", "micros": "c.u * 100"}
    ps.suite(configs="{ u = { 1, 3 } }", **parts)
    ps.commit("first")
    assert (
        ps.run("--against", "main", code=1, configs="{ u = { 2, 3 } }", **parts).problems["n=64"][
            "verdict"
        ]
        == "regressed"
    )


def test_fixing_a_wrong_kernel_is_no_regression(ps):
    ps.suite(bug="c.n == 64 and 'y[0] = 5' or ''", micros="c.n == 64 and 10 or 100")
    ps.commit("fast and wrong")
    assert ps.run("--against", "HEAD").verdicts == {"n=64": "added", "n=128": "unchanged"}


def test_against_with_an_added_axis(ps):
    ps.suite()
    ps.commit("first")
    done = ps.run(
        "--against",
        "main",
        "--filter",
        "n=64 layout=NN",
        extra='axes = { layout = { "NN", "NT" } }, was = { layout = "NN" },',
    )
    assert done.verdicts == {"layout=NN n=64": "unchanged"}


def test_the_toolchain_is_built_in_each_tree_and_once_for_a_commit(ps, tmp_path):
    log = tmp_path / "prepared"
    ps.script("make-tool", f'pwd >>"{log}"\nmkdir -p out\ncp speed out/speed.h\n')
    ps.write("speed", "enum { SPEED = 100 };")
    ps.suite(micros='"SPEED"', extra='prepare = { "./make-tool" },')
    ps.write("kernel.c", '#include "out/speed.h"\n' + (ps.folder / "kernel.c").read_text())
    ps.commit("first")
    ps.write("speed", "enum { SPEED = 150 };")
    for _ in range(2):
        assert set(ps("run", "suite.lua", "--against", "main", code=1).verdicts.values()) == {
            "regressed"
        }
    assert [line == str(ps.folder) for line in log.read_text().splitlines()] == [True, False, True]
    ps.script("make-tool", "echo no linker >&2; exit 1")
    assert "no linker" in ps("run", "suite.lua", "--against", "main", code=2).err


def commit_a_slower_branch(ps):
    ps.suite("perf/suite.lua")
    ps.commit("first")
    ps.git("tag", "-a", "-m", "one", "v1")
    ps.git("checkout", "-q", "-b", "feature")
    ps.suite("perf/suite.lua", micros=150)
    ps.write("feature.c", "")
    ps.commit("slower")


@pytest.mark.parametrize("linked", [False, True])
def test_against_in_a_git_hook_leaves_the_commit_alone(ps, tmp_path, linked):
    commit_a_slower_branch(ps)
    ps.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    ps.script(
        ".git/hooks/pre-commit",
        f'"{PROGRAM}" run perf/suite.lua --device cpu --against main --out out; echo $? >out/code',
    )
    if linked:
        ps.git("worktree", "add", "-q", "-b", "linked", tmp_path / "linked")
        ps.folder = tmp_path / "linked"
    ps.write("perf/plain.c", (ps.folder / "perf/plain.c").read_text() + "\n")
    ps.git("commit", "-q", "-a", "-m", "more")
    assert (ps.folder / "out/code").read_text() == "1\n"
    assert ps.git("show", "--name-only", "--format=") == "perf/plain.c"
    assert ps.git("branch", "--show-current") == ("linked" if linked else "feature")


@pytest.mark.parametrize("thrift", ["--depth=1", "--filter=blob:none", "--sparse"])
def test_against_in_a_thrifty_clone(ps, tmp_path, thrift):
    commit_a_slower_branch(ps)
    ps.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    ps.git("config", "uploadpack.allowFilter", "true")
    ps.git("clone", "-q", thrift, ps.folder.as_uri(), tmp_path / "clone")
    ps.folder = tmp_path / "clone"
    if thrift == "--sparse":
        ps.git("sparse-checkout", "add", "perf")
    ps.git("fetch", "-q", "--depth=1", "--tags", "origin", "main")
    done = ps("run", "perf/suite.lua", "--against", "FETCH_HEAD", code=1)
    assert set(done.verdicts.values()) == {"regressed"}
    (tree,) = (tmp_path / "cache/perfsweep/trees").glob("*/tree")
    assert ps.git("-C", tree, "describe", "--dirty") == "v1"


def test_against_needs_a_revision(ps):
    assert (
        "git checkout"
        in ps.run(
            "--against", "main", code=2, env={"GIT_CEILING_DIRECTORIES": str(ps.folder.parent)}
        ).err
    )
    ps.commit("first")
    assert "is not a commit" in ps.run("--against", "mian", code=2).err


def test_across_a_config(ps):
    parts = {
        "configs": '{ u = { "", "v3:1,2", "other" } }',
        "micros": "c.u ~= '' and c.n == 64 and 150 or 100",
        "salt": "#c.u",
    }
    done = ps.run("--across", "u=:v3:1,2", code=1, **parts)
    assert done.verdicts == {"n=64 u=v3:1,2": "regressed", "n=128 u=v3:1,2": "unchanged"}
    assert set(done.column("comparison", "method").values()) == {"paired"}
    assert float(done.results['n=64 u=""']["time_ns"]) == float(
        done.comparison["n=64 u=v3:1,2"]["base_ns"]
    )
    assert len(done.results) == 4
    assert ps.run("--across", 'u=v3:1,2:""', **parts).verdicts['n=64 u=""'] == "improved"


@pytest.mark.parametrize(
    ("option", "message"),
    [("u=1:5", "'1', '2'"), ("uu=1:2", "did you mean 'u'"), ("u", "AXIS=A:B")],
)
def test_across_mistakes(ps, option, message):
    assert message in ps.run("--across", option, code=2, configs="{ u = { 1, 2 } }").err


def history(ps, steps):
    commits = []
    for number, step in enumerate(steps):
        ps.suite(salt=number, **step)
        commits.append(ps.commit(f"step {number}"))
    return commits


FAST, SLOW = {}, {"micros": "c.n == 64 and 150 or 100"}
NO_BUILD, NO_SUITE = {"bug": "'not C'"}, {"extra": "= ="}


def test_bisect_skips_commits_that_do_not_build(ps):
    commits = history(ps, [FAST, FAST, NO_SUITE, NO_BUILD, FAST, SLOW, NO_BUILD, SLOW, SLOW])
    out = ps("bisect", "suite.lua", "--good", commits[0]).out
    assert f"First bad commit: {commits[5]} step 5" in out
    assert "n=64 is " in out
    assert "skipped" in out
    assert ps.git("status", "--porcelain") == ""


def test_bisect_says_when_it_cannot_tell(ps):
    commits = history(ps, [FAST, NO_BUILD, SLOW])
    out = ps("bisect", "suite.lua", "--good", commits[0], code=3).out
    assert commits[1] in out.split("one of these")[1]
    assert commits[2] in out.split("one of these")[1]
    assert (
        "Nothing to find"
        in ps("bisect", "suite.lua", "--good", commits[0], "--filter", "n=128", code=3).out
    )
    assert (
        "earlier commit"
        in ps("bisect", "suite.lua", "--good", commits[2], "--bad", commits[0], code=2).err
    )


def test_bisect_finds_a_speed_up(ps):
    commits = history(ps, [SLOW, SLOW, NO_BUILD, SLOW, FAST, FAST])
    out = ps("bisect", "suite.lua", "--good", commits[0]).out
    assert "Following the speed-up of n=64." in out
    assert f"First faster commit: {commits[4]}" in out


WRONG = {"bug": "c.n == 128 and 'y[0] = 5' or ''"}


@pytest.mark.parametrize(
    ("broken", "other", "words"),
    [
        (WRONG, NO_BUILD, "n=128 worked in HEAD~6, and was then broken (wrong"),
        ({"bug": "'abort()'"}, NO_SUITE, "broken (crashed"),
        (NO_BUILD, NO_SUITE, "broken (build-failed"),
        ({"extra": "prepare = { 'false' },"}, SLOW, "The suite worked in"),
    ],
)
def test_bisect_finds_the_commit_that_broke_a_case(ps, broken, other, words):
    commits = history(ps, [FAST, SLOW, FAST, other, FAST, broken, broken])
    out = ps("bisect", "suite.lua", "--good", "HEAD~6").out
    assert "Following the breakage of" in out and words in out
    assert f"First bad commit: {commits[5]}" in out


@pytest.mark.parametrize(
    ("earlier", "lasting"),
    [
        ({"bug": "'name1 = 0'"}, {"bug": "'name2 = 0'"}),
        (NO_SUITE, {"extra": "prepare = { 'false' },"}),
        ({"bug": "c.n == 128 and 'y[1] = 7' or ''"}, WRONG),
    ],
)
def test_bisect_does_not_blame_a_breakage_that_was_repaired(ps, earlier, lasting):
    commits = history(ps, [FAST, FAST, earlier, earlier, earlier, FAST, FAST, lasting, lasting])
    assert f"First bad commit: {commits[7]}" in ps("bisect", "suite.lua", "--good", commits[0]).out


def test_bisect_knows_an_error_that_has_moved_to_another_line(ps):
    moved = {"extra": "\n\n= ="}
    commits = history(ps, [FAST, NO_SUITE, moved, moved])
    assert f"First bad commit: {commits[1]}" in ps("bisect", "suite.lua", "--good", commits[0]).out


def test_bisect_finds_a_changed_output_with_no_reference(ps):
    same, changed = {"reference": ""}, {"reference": "", "bug": "'while (n--) y[n] = x[n]'"}
    commits = history(ps, [same, same, changed, changed])
    assert f"First bad commit: {commits[2]}" in ps("bisect", "suite.lua", "--good", commits[0]).out


def test_bisect_does_not_follow_a_case_that_never_worked(ps):
    commits = history(ps, [{**SLOW, **WRONG}, WRONG, WRONG])
    out = ps("bisect", "suite.lua", "--good", commits[0]).out
    assert f"First faster commit: {commits[1]}" in out
    done = ps("bisect", "suite.lua", "--good", commits[1], code=2)
    assert "cannot be compared" in done.err


def test_bisect_takes_a_slowdown_first_and_offers_the_rest(ps):
    shapes = {"shapes": "{ { n = { 32, 64, 128 } } }"}
    faster = {"micros": "c.n == 32 and 50 or 100"}
    both = {"micros": "({ [32] = 50, [64] = 150 })[c.n] or 100"}
    steps = [FAST, faster, {**faster, **WRONG}, {**both, **WRONG}]
    commits = history(ps, [{**shapes, **step} for step in steps])
    out = ps("bisect", "suite.lua", "--good", commits[0]).out
    assert f"First bad commit: {commits[3]}" in out
    assert "breakage too. To follow that, use --filter n=128" in out
    assert "speed-up too. To follow that, use --filter n=32" in out
    out = ps("bisect", "suite.lua", "--good", commits[0], "--filter", "n!=64").out
    assert f"First bad commit: {commits[2]}" in out


def test_bisect_does_not_blame_a_commit_that_left_the_code_alone(ps, tmp_path):
    mark = tmp_path / "hidden"
    slow = {"micros": "'cost'", "shapes": "{ { n = 64 } }"}
    slow["bug"] = f"""'int access(const char *, int); int cost = access("{mark}", 0) ? 150 : 100'"""
    commits = history(ps, [FAST, FAST])
    for step in "'touch'", "'rm', '-f'", "'rm', '-rf'":
        ps.suite(**slow, extra=f"prepare = {{ {step}, '{mark}' }},")
        commits.append(ps.commit("next"))
    out = ps("bisect", "suite.lua", "--good", commits[0]).out
    assert "after all" in out and f"First bad commit: {commits[2]}" in out


def test_bisect_looks_inside_a_merged_branch(ps):
    (good,) = history(ps, [FAST])
    ps.git("checkout", "-q", "-b", "topic")
    guilty = history(ps, [FAST, SLOW, SLOW])[1]
    ps.git("checkout", "-q", "main")
    ps.commit("elsewhere")
    ps.git("merge", "-q", "--no-ff", "topic", "-m", "merge")
    assert f"First bad commit: {guilty}" in ps("bisect", "suite.lua", "--good", good).out


def merge_an_early_branch(ps, fork, branch, merged):
    """Gives --good, which is FAST and came after the fork, and the commits of the branch."""
    history(ps, [fork])
    ps.git("checkout", "-q", "-b", "topic")
    commits = history(ps, branch)
    ps.git("checkout", "-q", "main")
    (good,) = history(ps, [FAST])
    ps.git("merge", "-q", "--no-commit", "-s", "ours", "topic")
    ps.suite(**merged)
    ps.commit("the merge")
    return good, commits


@pytest.mark.parametrize("fault", [SLOW, NO_BUILD])
def test_bisect_does_not_blame_a_branch_for_lacking_what_good_has(ps, fault):
    good, _ = merge_an_early_branch(ps, fault, [fault] * 4, FAST)
    (guilty,) = history(ps, [fault])
    assert f"First bad commit: {guilty}" in ps("bisect", "suite.lua", "--good", good).out


@pytest.mark.parametrize("guilty", ["branch", "merge"])
def test_bisect_holds_an_early_branch_against_its_fork(ps, guilty):
    slower = {"micros": "c.n == 64 and 300 or 100"}
    last = slower if guilty == "branch" else SLOW
    good, commits = merge_an_early_branch(ps, SLOW, [SLOW, slower, slower, last], slower)
    named = commits[1] if guilty == "branch" else ps.git("rev-parse", "--short", "HEAD")
    out = ps("bisect", "suite.lua", "--good", good, "--filter", "n=64", "--threshold", "20").out
    assert f"First bad commit: {named}" in out


def test_bisect_cannot_judge_a_branch_that_forked_broken(ps):
    good, _ = merge_an_early_branch(ps, NO_BUILD, [NO_BUILD], NO_BUILD)
    assert "which is broken too" in ps("bisect", "suite.lua", "--good", good, code=3).out


def test_selftest(ps):
    out = ps("selftest", "--threshold", "30", "--trials", "1").out
    assert "False alarms: 0 in 12 trials" in out
    assert "Smallest slowdown caught" in out


def test_a_suite_whose_cases_all_changed_names_does_not_pass_beside_another(ps):
    ps.suite("other.lua", name="other")
    ps.suite()
    ps.commit("first")
    ps.suite(micros=150, extra="axes = { batch = { 1, 2 } },")
    done = ps("run", "other.lua", "suite.lua", "--against", "main", code=3)
    assert "nothing of demo was compared" in done.out and "was = { batch = VALUE }" in done.out


def test_against_follows_a_renamed_suite(ps):
    ps.suite("perf/old name.lua")
    ps.commit("first")
    ps.git("mv", "perf/old name.lua", "perf/größe.lua")
    ps.suite("perf/größe.lua", micros=150)
    assert set(ps("run", "perf/größe.lua", "--against", "main", code=1).verdicts.values()) == {
        "regressed"
    }


def test_a_relative_path_leads_into_each_sides_own_tree(ps):
    ps.write(
        "perf/suite.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "t", shapes = { { n = 1 } },
          backend = ps.backend.command({ command = { ps.path_param("tool") }, parse = function(text) return tonumber(text) end }) })""",
    )
    ps.script("tools/bench", "echo 100")
    ps.commit("first")
    ps.script("tools/bench", "echo 200")
    done = ps("run", "perf/suite.lua", "--set", "tool=tools/bench", "--against", "main", code=1)
    assert float(done.comparison["n=1"]["change_pct"]) == 100


def test_bisect_follows_a_case_to_before_its_axis(ps):
    commits = []
    for micros, extra in (
        (100, ""),
        (100, ""),
        (150, ""),
        (150, ""),
        (150, "axes = { batch = { 1, 2 } }, was = { batch = 1 },"),
    ):
        ps.suite(micros=micros, extra=extra)
        commits.append(ps.commit("next"))
    assert (
        f"First bad commit: {commits[2]}"
        in ps("bisect", "suite.lua", "--good", commits[0], "--filter", "batch=1").out
    )
