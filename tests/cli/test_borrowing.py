"""A revision that lacks the suite borrows it, and is never built from the new code."""

import pytest
from project import KERNEL, snapshot

SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "demo", shapes = {shapes}, {extra}
  backend = {backend},
  kernel = function(c) return {{ args = {{ ps.input("f32", c.n), ps.output("f32", c.n), ps.i32(c.n) }} }} end }})"""
COMPILER = 'exec cc -O2 -shared -fPIC -DCOST={} "$@"\n'


def kernel(cost="COST", above=""):
    return f"{above}\n#define MICROS {cost}\n#define SALT 0\n#define BUG\n{KERNEL}"


def source(file='"kernel.c"', flags=""):
    return f'ps.backend.source({{ file = {file}, entry = "kernel", flags = {{ {flags} }} }})'


def compiled(*words):
    command = ", ".join(words)
    return (
        f'ps.backend.compile({{ command = {{ {command}, "-o", "{{output}}" }}, entry = "kernel" }})'
    )


def write_suite(ps, file="suite.lua", backend=None, shapes="{ { n = 64 } }", extra=""):
    ps.write(file, SUITE.format(backend=backend or source(), shapes=shapes, extra=extra))


def against(ps, *options, file="suite.lua", code=1, env=None):
    return ps("run", file, "--against", "main", *options, code=code, env=env)


def borrowed(done):
    return done.manifest["suites"][0]["borrowed"].split(", ")


def slower_header(ps, path="include/cost.h"):
    ps.write(path, "#define COST 100\n")
    ps.commit("first")
    ps.write(path, "#define COST 200\n")


@pytest.mark.parametrize("committed", [False, True])
def test_a_suite_brings_what_it_names_and_nothing_else(ps, committed):
    slower_header(ps)
    ps.write("perf/wrap.c", kernel(above='#include "inner/first.h"'))
    ps.write("perf/inner/first.h", "#include <second.h>\n")
    ps.write("perf/more/second.h", "#include <cost.h>\n")
    ps.write("perf/names.lua", 'return { stem = "wrap" }')
    ps.write("perf/shapes.csv", "n\n64\n")
    ps.write("perf/unrelated.c", "")
    backend = source('require("names").stem .. ".c"', f'"-Imore", "-I{ps.folder}/include"')
    write_suite(ps, "perf/suite.lua", backend, 'ps.shapes("shapes.csv")')
    if committed:
        ps.git("checkout", "-q", "-b", "feature")
        ps.commit("a suite")
    repository = snapshot(ps.folder / ".git")
    done = against(ps, file="perf/suite.lua")
    assert done.verdicts == {"n=64": "regressed"}
    names = ["inner/first.h", "more/second.h", "names.lua", "shapes.csv", "suite.lua", "wrap.c"]
    assert borrowed(done) == [f"perf/{name}" for name in names]
    assert snapshot(ps.folder / ".git") == repository


def test_a_case_of_borrowed_files_alone_is_added(ps):
    ps.write("k32.c", kernel(100))
    ps.commit("first")
    ps.write("k64.c", kernel(100))
    command = '{ "cc", "-shared", "-fPIC", "k" .. c.n .. ".c", "-o", "{output}" }'
    backend = (
        f'ps.backend.compile({{ entry = "kernel", command = function(c) return {command} end }})'
    )
    write_suite(ps, backend=backend, shapes="{ { n = { 32, 64 } } }")
    assert against(ps, code=0).verdicts == {"n=32": "unchanged", "n=64": "added"}
    assert "nothing was compared" in against(ps, "--filter", "n=64", code=3).out


@pytest.mark.parametrize("compiler", ["./kc", "out/kc"])
def test_a_borrowed_kernel_is_compared_if_the_compiler_is_the_revisions(ps, compiler):
    ps.script("kc", COMPILER.format(100))
    ps.commit("first")
    ps.script("kc", COMPILER.format(200))
    ps.write("kernel.c", kernel())
    prepare = 'prepare = { "install", "-D", "kc", "out/kc" },'
    write_suite(ps, backend=compiled(f'"{compiler}"', '"kernel.c"'), extra=prepare)
    assert borrowed(against(ps)) == ["kernel.c", "suite.lua"]


def test_a_borrowed_script_that_runs_the_revisions_tool_is_compared(ps):
    ps.script("tools/time", "echo 100")
    ps.commit("first")
    ps.script("tools/time", "echo 200")
    ps.script("bench", 'exec "$(dirname "$0")/tools/time"')
    ps.write(
        "suite.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "t", shapes = { { n = 1 } },
          backend = ps.backend.command({ command = { "./bench" }, parse = function(text) return tonumber(text) end }) })""",
    )
    assert float(against(ps).comparison["n=1"]["change_pct"]) == 100


@pytest.mark.parametrize("way", ["not added", "committed", "rewritten later"])
def test_a_renamed_kernel_is_compared_with_its_old_self(ps, way):
    ps.write("old/work.c", kernel(100, '#include "common.h"'))
    ps.write("old/common.h", "// Shared by the kernels.\n")
    ps.commit("first")
    ps.git("checkout", "-q", "-b", "feature")
    (ps.folder / "old").rename(ps.folder / "src")
    (ps.folder / "src/work.c").rename(ps.folder / "src/kernel.c")
    if way != "not added":
        ps.commit("move")
    filler = "// More words.\n" * 200 if way == "rewritten later" else ""
    ps.write("src/kernel.c", kernel(200, '#include "common.h"') + filler)
    write_suite(ps, backend=source('"src/kernel.c"'))
    repository = snapshot(ps.folder / ".git")
    done = against(ps)
    assert borrowed(done) == ["suite.lua"]
    assert "old/work.c stands for src/kernel.c" in done.err
    assert snapshot(ps.folder / ".git") == repository


@pytest.mark.parametrize("old_file", ["goes", "stays"])
def test_a_kernel_that_was_rewritten_as_it_moved_is_added(ps, old_file):
    ps.write("common.h", "")
    ps.write("work.c", kernel(100, '#include "common.h"'))
    ps.commit("first")
    ps.write("work.c", "void other(void) {}")
    if old_file == "goes":
        (ps.folder / "work.c").unlink()
    ps.write("kernel.c", kernel(200, '#include "common.h"') + "// More words.\n" * 200)
    write_suite(ps)
    assert against(ps, code=3).verdicts == {"n=64": "added"}


def cost_function(cost, before=""):
    return f"{before}int cost(void) {{ return {cost}; }}\n"


CALLER = kernel("cost()", "int cost(void);")
CC = '"cc", "-shared", "-fPIC"'


@pytest.mark.parametrize("way", ["rewritten", "beside", "overrides", "overrides in prepare"])
def test_a_new_file_of_the_product_does_not_pass_as_compared(ps, way):
    is_linked = way.startswith("overrides")
    old, new = ("src/plain.c", "src/avx.c") if is_linked else ("src/work.h", "src/kernels.h")
    ps.write("src/types.h", "")
    ps.write(old, cost_function(100, "__attribute__((weak)) " if is_linked else "static inline "))
    good = ps.commit("first")
    above = '#include "types.h"\n' + "// More words.\n" * 50
    ps.write(new, above + cost_function(200, "" if is_linked else "static inline "))
    if way == "rewritten":
        (ps.folder / old).unlink()
    ps.commit("slower")
    ps.write("perf/kernel.c", CALLER if is_linked else kernel("cost()", f'#include "../{new}"'))
    sources = f'"../{old}", "../{new}"'
    if way == "overrides in prepare":
        prepare = f'prepare = {{ "cc", "-fPIC", "-r", {sources}, "-o", "all.o" }},'
        write_suite(ps, "perf/suite.lua", compiled(CC, '"kernel.c", "all.o"'), extra=prepare)
    else:
        write_suite(ps, "perf/suite.lua", is_linked and compiled(CC, '"kernel.c"', sources))
    done = ps("run", "perf/suite.lua", "--against", good, code=3)
    assert done.verdicts == {"n=64": "added"}
    assert new in done.comparison["n=64"]["note"] and old in done.out
    assert new in ps("bisect", "perf/suite.lua", "--good", good, code=2).err


def test_a_header_that_the_revision_had_deleted_is_not_its_code(ps):
    ps.write("src/types.h", "")
    ps.write("src/cost.h", "#define COST 100\n")
    ps.commit("first")
    (ps.folder / "src/cost.h").unlink()
    ps.commit("deleted")
    ps.write("src/cost.h", '#include "types.h"\n#define COST 200\n')
    ps.write("perf/kernel.c", kernel(above='#include "../src/cost.h"'))
    write_suite(ps, "perf/suite.lua")
    assert "src/cost.h was deleted" in against(ps, file="perf/suite.lua", code=3).out


def test_a_committed_wrapper_is_compared_wherever_it_lies(ps):
    helper = "int helper(void) { return 0; }\n"
    ps.write("src/cost.c", cost_function(100))
    ps.write("src/other_benchmark.c", helper + kernel(100))
    good = ps.commit("first")
    ps.write("src/cost.c", cost_function(200))
    ps.write("src/wrap.c", helper + CALLER)
    write_suite(ps, "perf/suite.lua", compiled(CC, '"../src/wrap.c", "../src/cost.c"'))
    ps.commit("a benchmark")
    ps("run", "perf/suite.lua", "--against", good, code=1)


@pytest.mark.parametrize("link", ["file", "folder"])
def test_a_new_link_leads_to_the_revisions_file(ps, link):
    ps.write("src/kernel.c", kernel(100))
    ps.commit("first")
    ps.write("src/kernel.c", kernel(200))
    if link == "file":
        (ps.folder / "kernel.c").symlink_to("src/kernel.c")
    else:
        (ps.folder / "linked").symlink_to(ps.folder / "src")
    write_suite(ps, backend=source('"kernel.c"' if link == "file" else '"linked/kernel.c"'))
    against(ps)


@pytest.mark.parametrize("output", ["ignored", "binary"])
def test_a_build_output_is_not_borrowed(ps, output):
    ps.commit("first")
    if output == "ignored":
        ps.write("out/cost.h", "#define COST 100\n")
    else:
        ps.write("cost.h", b"#define COST 100 /* \0 */\n")
    ps.write("kernel.c", kernel(above=f'#include "{"out/" * (output == "ignored")}cost.h"'))
    write_suite(ps)
    assert "the old revision lacks" in against(ps, code=3).err


@pytest.mark.parametrize("made_by", ["prepare", "hand"])
def test_each_side_makes_its_own_output_that_git_does_not_ignore(ps, made_by):
    slower_header(ps, "cost.in")
    ps.write("kernel.c", kernel(above='#include "cost.h"'))
    if made_by == "hand":
        ps.write("Makefile", "cost.h: cost.in\n\tcp cost.in cost.h\n")
        ps.write("cost.h", "#define COST 200\n")
    step = '"make"' if made_by == "hand" else '"sh", "-c", "test -e cost.h || cp cost.in cost.h"'
    write_suite(ps, extra=f"prepare = {{ {step} }},")
    for _ in range(2):
        assert "cost.h" not in borrowed(against(ps))


def test_what_prepare_makes_of_borrowed_files_alone_is_added(ps):
    ps.write("other.c", "")
    ps.commit("first")
    ps.write("template", kernel(100))
    write_suite(ps, extra='prepare = { "cp", "template", "kernel.c" },')
    for _ in range(2):
        assert against(ps, code=3).verdicts == {"n=64": "added"}


def test_borrowed_files_follow_edits(ps, tmp_path):
    log = tmp_path / "log"
    slower_header(ps, "cost.h")
    ps.write("kernel.c", kernel("(COST + EXTRA)", '#include "cost.h"\n#include "out/extra.h"'))
    ps.script("generate", f'echo >>"{log}"; mkdir -p out; cp extra out/extra.h')
    for extra, shapes, code, preparations in (0, 64, 1, 2), (0, 32, 1, 3), (20000, 32, 0, 5):
        ps.write("extra", f"#define EXTRA {extra}\n")
        write_suite(ps, shapes=f"{{ {{ n = {shapes} }} }}", extra='prepare = { "./generate" },')
        done = against(ps, "--threshold", "30", code=code)
        assert done.verdicts == {f"n={shapes}": "regressed" if code else "unchanged"}
        assert len(log.read_text()) == preparations


def test_a_borrowed_file_does_not_linger(ps):
    ps.write(
        "kernel.c", kernel(above='#if __has_include("late.h")\n#error\n#endif\n#define COST 9')
    )
    write_suite(ps, "own.lua")
    ps.commit("first")
    ps.write("late.h", "")
    ps.write("wrap.c", kernel(100, '#include "late.h"'))
    write_suite(ps, backend=source('"wrap.c"'))
    assert "late.h" in borrowed(against(ps, code=3))
    (ps.folder / "late.h").unlink()
    write_suite(ps)
    for file in "suite.lua", "own.lua":
        assert against(ps, file=file, code=0).verdicts == {"n=64": "unchanged"}


def test_runs_at_once_borrow_different_files(ps):
    slower_header(ps, "cost.h")
    for name in "ab":
        ps.write(f"{name}.c", kernel(above='#include "cost.h"'))
    write_suite(ps, backend=source('ps.param("name") .. ".c"'))
    runs = [ps.start("run", "suite.lua", "--against", "main", "--set", f"name={n}") for n in "aba"]
    for run in runs:
        output = run.communicate(timeout=300)
        assert run.returncode == 1, output


def test_bisect_with_a_suite_that_no_commit_has(ps):
    commits = []
    for number, cost in enumerate([100, 100, 100, 200, 200]):
        ps.script("kc", f"# {number}\n" + COMPILER.format(cost))
        commits.append(ps.commit("next"))
    ps.write("perf/kernel.c", kernel())
    backend = compiled('"out/kc"', '"kernel.c"').replace("entry", 'toolchain = { "out/kc" }, entry')
    prepare = 'prepare = { "install", "-D", "../kc", "out/kc" },'
    write_suite(ps, "perf/suite.lua", backend, extra=prepare)
    assert f"commit: {commits[3]}" in ps("bisect", "perf/suite.lua", "--good", commits[0]).out
    assert not (ps.folder / "perf/out").exists()


def test_bisect_skips_a_commit_that_has_none_of_the_code(ps):
    ps.write("include/cost.h", "#define COST 100\n")
    good = ps.commit("first")
    (ps.folder / "include/cost.h").unlink()
    ps.commit("deleted")
    ps.write("include/cost.h", "#define COST 200\n")
    ps.commit("back and slower")
    ps.write("perf/kernel.c", kernel(above='#include "../include/cost.h"'))
    write_suite(ps, "perf/suite.lua")
    out = ps("bisect", "perf/suite.lua", "--good", good, code=3).out
    assert "deleted: skipped: the borrowed include/cost.h was deleted" in out
    assert "back and slower" in out.split("one of these")[1]


def test_a_repository_of_suites_inside_the_checkout(ps):
    slower_header(ps)
    ps.write("perf/kernel.c", kernel(above='#include "../include/cost.h"'))
    write_suite(ps, "perf/suite.lua")
    ps.git("init", "-q", "perf")
    against(ps, "--repository", ".", file="perf/suite.lua")


@pytest.fixture
def outside(ps, tmp_path):
    """A compiler that has become worse, and the empty folder beside it, where perfsweep starts."""
    ps.script("kc", COMPILER.format(100))
    ps.write("include/cost.h", "#define COST 100\n")
    ps.commit("first")
    ps.script("kc", COMPILER.format(200))
    ps.write("include/cost.h", "#define COST 200\n")
    checkout, ps.folder = ps.folder, tmp_path / "the suites"
    ps.write("kernel.c", kernel())
    ps.env["GIT_CEILING_DIRECTORIES"] = str(tmp_path)
    return checkout


@pytest.mark.parametrize("way", ["absolute", "relative", "parameter", "variable", "PATH", "link"])
def test_every_path_of_an_outside_suite_leads_into_the_revision(ps, outside, way):
    compiler = {
        "absolute": f'"{outside}/kc"',
        "relative": f'"../{outside.name}/kc"',
        "parameter": 'ps.path_param("tools") .. "/kc"',
        "variable": 'os.getenv("TOOLS") .. "/kc"',
        "PATH": '"kc"',
        "link": '"project/kc"',
    }
    (ps.folder / "project").symlink_to(outside)
    write_suite(ps, backend=compiled(compiler[way], '"kernel.c"'))
    options = ["--set", f"tools={outside}"] if way == "parameter" else ["--repository", outside]
    against(ps, *options, env={"TOOLS": str(outside), "PATH": f"{outside}:{ps.env['PATH']}"})


@pytest.mark.parametrize("folder", ["ABSOLUTE", "../my project"])
def test_an_outside_suites_flags_find_the_checkout_and_what_lies_beside_it(ps, outside, folder):
    ps.write("../sdk/include/sdk.h", "")
    ps.write("kernel.c", kernel(above="#include <cost.h>\n#include <sdk.h>"))
    flags = f'"-I{folder.replace("ABSOLUTE", str(outside))}/include", "-I../sdk/include"'
    write_suite(ps, backend=source(flags=flags))
    against(ps)


@pytest.mark.parametrize("place", ["built", "SUITES/built", "CHECKOUT/out", "../built"])
def test_an_outside_suites_prepare_builds_apart_from_the_new_side(ps, outside, place):
    place = place.replace("SUITES", str(ps.folder)).replace("CHECKOUT", str(outside))
    prepare = f'prepare = {{ "install", "-D", "{outside}/kc", "{place}/kc" }},'
    write_suite(ps, backend=compiled(f'"{place}/kc"', '"kernel.c"'), extra=prepare)
    for _ in range(2):
        against(ps, "--repository", outside)
        assert "COST=200" in (ps.folder / place / "kc").read_text()


def test_a_prepare_step_that_builds_for_both_sides_is_refused(ps, outside, tmp_path):
    prepare = f'prepare = {{ "install", "-D", "{outside}/kc", "{tmp_path}/built/kc" }},'
    write_suite(ps, backend=compiled(f'"{tmp_path}/built/kc"', '"kernel.c"'), extra=prepare)
    assert "which both sides would use" in against(ps, "--repository", outside, code=2).err
    assert "COST=200" in (tmp_path / "built/kc").read_text()


@pytest.mark.parametrize("start", ["ABSOLUTE", "$HOME/my project"])
def test_a_script_with_a_fixed_path_into_the_checkout_is_refused(ps, outside, start):
    ps.script("build", f'install -D "{start.replace("ABSOLUTE", str(outside))}/kc" built/kc')
    write_suite(ps, backend=compiled('"built/kc"', '"kernel.c"'), extra='prepare = { "./build" },')
    done = against(ps, "--repository", outside, code=2, env={"HOME": str(outside.parent)})
    assert "cannot be led into the revision" in done.err


def test_a_binary_beside_an_outside_suite_does_not_serve_both_sides(ps, outside):
    ps.write("built/cost.h", b"#define COST 100 /* \0 */\n")
    ps.write("kernel.c", kernel(above='#include "built/cost.h"'))
    write_suite(ps)
    assert "lacks" in against(ps, "--repository", outside, code=3).err
    ps.write("kernel.c", kernel(above=f'#include "{ps.folder}/built/cost.h"'))
    assert "of the working tree" in against(ps, "--repository", outside, code=3).err


def test_which_repository_is_meant(ps, outside):
    write_suite(ps, backend=compiled('"kc"', '"kernel.c"'))
    env = {"PATH": f"{outside}:{ps.env['PATH']}"}
    assert "--repository DIR" in against(ps, code=2, env=env).err
    assert "must be a git checkout" in against(ps, "--repository", ".", code=2, env=env).err
    suites, ps.folder = ps.folder, outside
    against(ps, file=suites / "suite.lua", env=env)


def test_a_suite_in_another_repository(ps, outside):
    backend = compiled(f'"{outside}/kc"', '"kernel.c"')
    write_suite(ps, backend=backend.replace("entry", f'toolchain = {{ "{outside}/kc" }}, entry'))
    ps.commit("a suite")
    assert f"add --repository '{outside}'" in against(ps, code=0).err
    assert "--repository" not in against(ps, "--repository", outside).err
    ps.git("-C", outside, "commit", "-q", "-a", "-m", "the culprit")
    ps.git("-C", outside, "commit", "-q", "--allow-empty", "-m", "later")
    out = ps("bisect", "suite.lua", "--good", "HEAD~2", "--repository", outside).out
    assert "the culprit" in out.split("First bad commit")[1]


def test_a_relative_path_to_another_repository_is_not_said_to_be_shared(ps, outside):
    for path, code in (f"../{outside.name}", 2), (outside, 0):
        prepare = f'prepare = {{ "cp", "{path}/include/cost.h", "." }},'
        ps.write("kernel.c", kernel(above='#include "cost.h"'))
        write_suite(ps, extra=prepare)
        ps.commit("a suite")
        err = against(ps, code=code).err
        assert ("name it by an absolute path" in err) == (code == 2)
        assert ("so both sides use" in err) == (code == 0)
