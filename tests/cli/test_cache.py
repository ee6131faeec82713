"""The cache follows what the compiler really read."""

import pytest

SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "k", backend = {backend}, shapes = {{ {{ n = 1 }} }},
  kernel = function() return {{ args = {{ ps.output("f32", 1) }}, grid = 1, block = 1 }} end }})"""
KERNEL = "#include <perfsweep/portable.h>\n{}\nPS_KERNEL k(float *y) {{ *y = COST; }}\n"
TOOL = 'ps.backend.compile({ command = { "./tool", "{output}" }, entry = "k", toolchain = {} })'
FROM_VALUE = 'echo "void k(float *y) { *y = $value; }" | cc -shared -x c - -o "$1"; echo >>built'


def source(file="k.c", flags=""):
    return f'ps.backend.source({{ file = "{file}", entry = "k", flags = {{ {flags} }} }})'


def kernel_id(ps, *options, env=None):
    return ps("build", "s.lua", *options, env=env).results["n=1"]["kernel_id"]


def assert_follows(ps, header, *options, env=None):
    seen = []
    for cost in 1, 5, 1:
        ps.write(header, f"#define COST {cost}\n")
        seen.append(kernel_id(ps, *options, env=env))
    assert seen[0] == seen[2] != seen[1]


@pytest.mark.parametrize(
    ("header", "line", "flags"),
    [
        ("cost.h", '/* tuned */ #include "cost.h"', ""),
        ("cost.h", '#define NAME "cost.h"\n#include NAME', ""),
        ("cost.h", '#inc\\\nlude "cost.h"', ""),
        ("wp/cost.h", "#include <cost.h>", '"-Wp,-Iwp"'),
        ("rsp/cost.h", "#include <cost.h>", '"@flags.rsp"'),
        ("glued.h", "", '"-includeglued.h"'),
        ("vendor/cost.h", '#include "linked/../cost.h"', ""),
    ],
)
def test_any_way_to_a_header(ps, header, line, flags):
    ps.write("flags.rsp", "-Irsp")
    ps.write("vendor/inner/empty.h", "")
    (ps.folder / "linked").symlink_to("vendor/inner")
    ps.write("k.c", KERNEL.format(line))
    ps.write("s.lua", SUITE.format(backend=source(flags=flags)))
    assert_follows(ps, header)


@pytest.mark.parametrize(("kind", "arch"), [("hip", "gfx90a"), ("cuda", "sm_90")])
def test_a_run_time_compilers_headers(ps, devices, kind, arch, tmp_path):
    if "built without" in devices[kind]:
        pytest.skip(f"built without {kind}")
    ps.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    ps.write("k.hip", KERNEL.format('#define NAME "cost.h"\n#include NAME'))
    ps.write("s.lua", SUITE.format(backend=source("k.hip")))
    assert_follows(ps, "cost.h", "--arch", arch)
    # The key, and a list of files and the code for each of the two states.
    assert len(list((tmp_path / "cache/perfsweep/builds").glob("*/*"))) == 5


def test_a_header_that_appears_earlier_on_the_path_or_behind_a_moved_link(ps):
    ps.write("first/empty.h", "")
    ps.write("v1/cost.h", "#define COST 1")
    ps.write("v2/cost.h", "#define COST 2")
    (ps.folder / "sdk").symlink_to("v1")
    ps.write("k.c", KERNEL.format("#include <cost.h>"))
    ps.write(
        "s.lua", SUITE.format(backend=source(flags='"-Ifirst", "-isystem", ps.folder .. "/sdk"'))
    )
    seen = [kernel_id(ps)]
    (ps.folder / "sdk").unlink()
    (ps.folder / "sdk").symlink_to("v2")
    seen.append(kernel_id(ps))
    ps.write("first/cost.h", "#define COST 3")
    assert len({*seen, kernel_id(ps)}) == 3


@pytest.mark.parametrize("variable", ["CPATH", "CC"])
def test_a_folder_that_the_environment_names(ps, variable):
    ps.write("k.c", KERNEL.format("#include <cost.h>"))
    ps.write("s.lua", SUITE.format(backend=source()))
    prefix = "cc -I" if variable == "CC" else ""
    ps.write("b/cost.h", "#define COST 7")
    assert_follows(ps, "a/cost.h", env={variable: prefix + "a"})
    assert kernel_id(ps, env={variable: prefix + "a"}) != kernel_id(
        ps, env={variable: prefix + "b"}
    )


def test_a_static_library(ps):
    ps.write("k.c", KERNEL.format("float cost(void);\n#define COST cost()"))
    ps.script(
        "make-library",
        'echo "float cost(void) { return $(cat value); }" | cc -fPIC -c -x c - -o c.o; ar rcs libcost.a c.o',
    )
    ps.write(
        "s.lua",
        SUITE.format(backend=source(flags='"-L.", "-lcost"') + ', prepare = { "./make-library" }'),
    )
    ps.write("value", "1")
    first = kernel_id(ps)
    ps.write("value", "2")
    assert kernel_id(ps) != first


def test_any_file_or_variable_that_a_tool_reads(ps):
    ps.script("tool", f"value=$(cat deep/values/*)$DIGIT; {FROM_VALUE}")
    ps.write("s.lua", SUITE.format(backend=TOOL))
    ps.write("deep/values/a", "1")
    seen = [kernel_id(ps), kernel_id(ps, env={"GITHUB_RUN_ID": "7"})]
    assert (ps.folder / "built").read_text() == "\n"
    seen.append(kernel_id(ps, env={"DIGIT": "7"}))
    for name in "a", "b":
        ps.write(f"deep/values/{name}", "2")
        seen.append(kernel_id(ps))
    assert len(set(seen)) == 4


def test_a_tool_that_talks_to_a_server_is_not_cached(ps):
    talk = (
        "python3 -I -S -c \"import socket; socket.socket(socket.AF_UNIX).connect_ex('own.socket')\""
    )
    ps.script("tool", f"{talk}; value=1; {FROM_VALUE}")
    ps.write("s.lua", SUITE.format(backend=TOOL))
    assert kernel_id(ps) == kernel_id(ps)
    assert (ps.folder / "built").read_text() == "\n\n"


def test_a_tool_that_cannot_be_watched_still_builds(ps):
    ps.script("tool", f"grep -q 'NoNewPrivs:.1' /proc/self/status && exit 1; value=1; {FROM_VALUE}")
    ps.write("s.lua", SUITE.format(backend=TOOL))
    with open("/proc/self/status") as status:
        if "NoNewPrivs:\t1" in status.read():
            pytest.skip("no process here may gain rights")
    assert kernel_id(ps) == kernel_id(ps)
    assert (ps.folder / "built").read_text() == "\n\n"


def test_a_header_that_changes_during_the_build_is_not_cached(ps):
    ps.script(
        "tool", f"value=$(cat value); {FROM_VALUE}; [ -e done ] || {{ echo 2 >value; touch done; }}"
    )
    ps.write("s.lua", SUITE.format(backend=TOOL))
    ps.write("value", "1")
    assert kernel_id(ps) != kernel_id(ps)


def test_another_tree_shares_a_build_only_while_its_own_files_agree(ps):
    ids = []
    for tree, cost in ("one", 1), ("two", 1), ("three", 2):
        ps.write(f"{tree}/common/cost.h", f"#define COST {cost}")
        ps.write(f"{tree}/perf/k.c", KERNEL.format('#include "../common/cost.h"'))
        ps.write(f"{tree}/perf/s.lua", SUITE.format(backend=source()))
        ids.append(ps("build", f"{tree}/perf/s.lua").results["n=1"]["kernel_id"])
    assert ids[0] == ids[1] != ids[2]


def test_cpp_is_built_as_cpp_and_each_side_keeps_its_inline_variables(ps):
    ps.write("s.lua", SUITE.format(backend=source("k.cpp")))
    ps.write(
        "k.cpp",
        KERNEL.format("namespace my { inline volatile float cost = 1; }\n#define COST my::cost"),
    )
    ps("run", "s.lua", "--accept")
    ps.write("k.cpp", (ps.folder / "k.cpp").read_text().replace("cost = 1", "cost = 2"))
    assert ps("run", "s.lua", code=3).comparison["n=1"]["cause"] == "output"


def test_a_file_that_the_build_makes_when_there_is_none(ps):
    ps.script("tool", f"[ -f value ] || echo 1 >value; value=$(cat value); {FROM_VALUE}")
    ps.write("s.lua", SUITE.format(backend=TOOL))
    first = kernel_id(ps)
    ps.write("value", "5")
    assert kernel_id(ps) != first
