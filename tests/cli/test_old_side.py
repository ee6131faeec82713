"""Under --against, the old side is built from its own tree, and something is compared."""

import os
import venv

import pytest
from project import KERNEL

COMPILER = 'exec cc -O2 -shared -fPIC -DMICROS={} -DSALT=0 -DBUG= "$@"\n'
SUITE = """local ps = require("perfsweep")
return ps.suite({{ name = "built", shapes = {{ {{ n = 64 }} }}, {extra}
  backend = ps.backend.compile({{ command = {{ {compiler}, "kernel.c", "-o", "{{output}}" }}, entry = "kernel" }}),
  kernel = function(c) return {{ args = {{ ps.input("f32", c.n), ps.output("f32", c.n), ps.i32(c.n) }} }} end }})"""
PREPARE = 'prepare = { "install", "-D", "kc", "out/kc" },'


def slower_compiler(ps, compiler='"kc"', extra=""):
    """A project whose compiler has become worse since `main`, and is installed in out/."""
    ps.write("kernel.c", KERNEL)
    ps.write("suite.lua", SUITE.format(compiler=compiler, extra=extra))
    ps.script("kc", COMPILER.format(100))
    ps.commit("first")
    for path in "kc", "out/kc":
        ps.script(path, COMPILER.format(200))


def on_path(*folders):
    return {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


@pytest.mark.parametrize("way", ["PATH", "a link on PATH", "getenv", "popen", "an absolute --set"])
def test_each_side_finds_its_own_compiler(ps, tmp_path, way):
    compiler = {
        "getenv": 'os.getenv("TOOLS") .. "/kc"',
        "popen": """io.popen('echo "$TOOLS"'):read("l") .. "/kc" """,
        "an absolute --set": 'ps.path_param("tools") .. "/kc"',
    }
    slower_compiler(ps, compiler.get(way, '"kc"'), PREPARE)
    tools = ps.folder / "out"
    (tmp_path / "link").symlink_to(tools)
    env = {"PATH": on_path(tools), "a link on PATH": on_path(tmp_path / "link")}
    options = ["--set", f"tools={tools}"] if "--set" in way else []
    done = ps(
        "run",
        "suite.lua",
        "--against",
        "main",
        *options,
        code=1,
        env=env.get(way, {"TOOLS": str(tools)}),
    )
    assert float(done.comparison["n=64"]["change_pct"]) == pytest.approx(100, abs=10)


def test_a_compiler_that_the_old_side_lacks_is_not_replaced(ps, tmp_path):
    slower_compiler(ps)
    done = ps("run", "suite.lua", "--against", "main", code=3, env=on_path(ps.folder / "out"))
    assert "out, which PATH names" in done.err
    elsewhere = ps.script(tmp_path / "bin/kc", COMPILER.format(300)).parent
    done = ps(
        "run", "suite.lua", "--against", "main", code=3, env=on_path(ps.folder / "out", elsewhere)
    )
    assert "in place of" in done.err and "'prepare'" in done.err


@pytest.mark.parametrize("way", ["link", "script"])
def test_a_way_into_the_working_tree_that_no_variable_shows(ps, tmp_path, way):
    slower_compiler(ps)
    outside = ps.script(tmp_path / "bin/kc", f'exec "{ps.folder}/out/kc" "$@"')
    if way == "link":
        outside.unlink()
        outside.symlink_to(ps.folder / "out/kc")
    done = ps("run", "suite.lua", "--against", "main", code=3, env=on_path(outside.parent))
    assert "out/kc, which is a file of the working tree" in done.err


@pytest.mark.parametrize("variable", ["CPATH", "CC"])
def test_each_side_finds_its_own_headers(ps, variable):
    ps.suite(micros='"COST"')
    ps.write("kernel.c", "#include <cost.h>\n" + KERNEL)
    ps.write("include/cost.h", "#define COST 100")
    ps.commit("first")
    ps.write("include/cost.h", "#define COST 200")
    value = f"cc '-I{ps.folder}/include'" if variable == "CC" else f"{ps.folder}/include"
    ps("run", "suite.lua", "--against", "main", code=1, env={variable: value})


def test_each_side_loads_its_own_library(ps):
    ps.write("wait.c", "#include <unistd.h>\nvoid wait_a_while(void) { usleep(1000); }")
    extra = 'prepare = { "cc", "-shared", "-fPIC", "wait.c", "-o", "libwait.so" },'
    ps.suite(
        extra=extra,
        bug="'void wait_a_while(void); wait_a_while()'",
        kernel='flags = { "-L.", "-lwait" },',
    )
    ps.commit("first")
    ps.write("wait.c", "#include <unistd.h>\nvoid wait_a_while(void) { usleep(5000); }")
    ps("run", "suite.lua", "--against", "main", code=1, env={"LD_LIBRARY_PATH": str(ps.folder)})


def test_a_tool_of_the_working_tree_is_refused(ps):
    ps.write(
        "t.lua",
        f"""local ps = require("perfsweep")
        return ps.suite({{ name = "t", shapes = {{ {{ n = 1 }} }},
          backend = ps.backend.command({{ command = {{ "sh", "{ps.folder}/bench" }}, parse = function() return 1 end }}) }})""",
    )
    ps.write("bench", "")
    ps.commit("first")
    assert "a file of the working tree" in ps("run", "t.lua", "--against", "main", code=2).err


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history"])
def test_a_virtual_environment_and_the_cache_may_be_in_the_checkout(ps, marker):
    slower_compiler(ps)
    ps.write(f"out/venv/{marker}", "")
    ps.script("out/venv/bin/kc", COMPILER.format(100))
    env = {**on_path(ps.folder / "out/venv/bin"), "XDG_CACHE_HOME": str(ps.folder / "out/cache")}
    assert ps("run", "suite.lua", "--against", "main", env=env).out.startswith("No kernel changed")


@pytest.mark.parametrize("command", ["run", "tune"])
@pytest.mark.parametrize(
    "old", [{"bug": "'not C'"}, {"extra": "skip = function() return 'not yet' end,"}]
)
def test_a_suite_that_both_sides_have_must_compare_something(ps, old, command):
    ps.suite("other.lua", name="other")
    ps.suite(**old)
    ps.commit("first")
    ps.suite(micros=500)
    ps.suite("new.lua", name="new")
    done = ps(command, "other.lua", "new.lua", "suite.lua", "--against", "main", code=3)
    assert "nothing of demo was compared" in done.out
    ps(
        command,
        "other.lua",
        "new.lua",
        "suite.lua",
        "--against",
        "main",
        "--filter",
        "not suite=demo",
    )


ADVICE = "Commit it, make it in the suite's 'prepare' step, or keep it outside the checkout"


@pytest.mark.parametrize("way", ["CPATH", "CC", "#include"])
def test_cases_that_need_an_ignored_folder_do_not_pass_as_added(ps, way):
    ps.suite(micros="c.n")
    header = '"out/sdk.h"' if way == "#include" else "<sdk.h>"
    ps.write("kernel.c", f"#if MICROS > 100\n#include {header}\n#endif\n{KERNEL}")
    ps.write("out/sdk.h", "")
    ps.commit("first")
    env = {"CPATH": {"CPATH": f"{ps.folder}/out"}, "CC": {"CC": f"cc '-I{ps.folder}/out' -O1"}}
    done = ps("run", "suite.lua", "--against", "main", code=3, env=env.get(way))
    assert (f"/out, which {way} names" if way in env else "/out/sdk.h. ") in done.err
    assert "may be" in done.err and ADVICE in done.err


def test_a_flag_that_names_an_ignored_folder(ps):
    ps.suite(kernel='flags = { "-Iout" },')
    ps.write("out/sdk.h", "")
    ps.commit("first")
    assert ADVICE in ps("run", "suite.lua", "--against", "main", code=2).err


def test_an_ignored_folder_on_the_path_alone_is_harmless(ps):
    ps.suite()
    ps.write("out/tool", "")
    ps.commit("first")
    ps("run", "suite.lua", "--against", "main", env=on_path(ps.folder / "out"))


TOOL = """local ps = require("perfsweep")
return ps.suite({{ name = "t", shapes = {{ {{ n = 1 }} }}, {extra}
  backend = ps.backend.command({{ command = {{ "sh", "-c", "{command}" }}, parse = function(text) return tonumber(text) end }}) }})"""
# As setuptools writes it, in short.
FINDER = """import importlib.util, sys
MAPPING = {{"cost": {path!r}}}
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name in MAPPING:
            return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
"""
IMPORT = "python -c 'import cost'"


def slower_package(ps, command=IMPORT, extra=""):
    """A project whose package has become worse. Gives its site-packages and its variables."""
    ps.write("t.lua", TOOL.format(command=command, extra=extra))
    ps.write("src/cost/__init__.py", "print(100)")
    ps.commit("first")
    ps.write("src/cost/__init__.py", "print(200.0)")
    home = ps.folder / "out/venv"
    venv.create(home, symlinks=True)
    (site,) = home.glob("lib/python*/site-packages")
    return site, {**on_path(home / "bin"), "VIRTUAL_ENV": str(home)}


def install_finder(ps, site, name):
    ps.write(site / "cost.pth", f"import {name}")
    ps.write(site / f"{name}.py", FINDER.format(path=str(ps.folder / "src/cost")))


@pytest.mark.parametrize("user", ["tool", "prepare"])
@pytest.mark.parametrize("install", ["path", "finder"])
def test_each_side_imports_its_own_editable_package(ps, install, user):
    prepare = f'prepare = {{ "sh", "-c", "{IMPORT} > time" }},'
    site, env = slower_package(ps, *(("cat time", prepare) if user == "prepare" else ()))
    if install == "path":
        ps.write(site / "__editable__.cost.pth", f"{ps.folder}/src\n")
    else:
        install_finder(ps, site, "__editable___cost_finder")
    done = ps("run", "t.lua", "--against", "main", code=1, env=env)
    assert float(done.comparison["n=1"]["change_pct"]) == 100


def test_an_editable_install_that_cannot_be_led_is_refused(ps):
    site, env = slower_package(ps)
    install_finder(ps, site, "_cost_editable")
    done = ps("run", "t.lua", "--against", "main", code=3, env=env)
    assert "a file of the working tree" in done.out


def test_a_prepare_step_that_installs_for_both_sides_is_refused(ps):
    install = 'cp -r src/cost "$VIRTUAL_ENV"/lib/python*/site-packages'
    _, env = slower_package(ps, extra=f"prepare = {{ 'sh', '-c', '{install}' }},")
    for _ in range(2):
        done = ps("run", "t.lua", "--against", "main", code=2, env=env)
        assert "now holds the old revision's package" in done.err


def test_the_old_side_is_prepared_afresh_when_the_variables_change(ps):
    prepare = 'prepare = { "sh", "-c", "test -e time || echo $COST > time" },'
    ps.write("t.lua", TOOL.format(command="cat time", extra=prepare))
    ps.commit("first")
    for cost, job, preparations in ("200", "1", 2), ("100", "2", 2), ("100", "3", 1):
        (ps.folder / "time").unlink(missing_ok=True)
        done = ps("run", "t.lua", "--against", "main", env={"COST": cost, "CI_JOB_ID": job})
        assert float(done.comparison["n=1"]["change_pct"]) == 0
        assert done.err.count("Preparing in") == preparations


@pytest.mark.parametrize(
    "reading",
    [
        'io.open("cfg/cost.lua"):read("a"):match("%d+")',
        'io.lines("cfg/cost.lua")():match("%d+")',
        'io.popen("cat cfg/cost.lua"):read("a"):match("%d+")',
        'dofile("cfg/cost.lua")',
        'loadfile("FOLDER/cfg/cost.lua")()',
        '(require("cfg.cost"))',
    ],
)
def test_each_side_reads_its_own_files(ps, reading):
    command = f'echo " .. {reading.replace("FOLDER", str(ps.folder))} .. "'
    ps.write("perf/t.lua", TOOL.format(command=command, extra=""))
    ps.write("cfg/cost.lua", "return 100")
    ps.commit("first")
    ps.write("cfg/cost.lua", "return 200")
    done = ps("run", "perf/t.lua", "--against", "main", code=1)
    assert float(done.comparison["n=1"]["change_pct"]) == 100


def test_a_suite_that_moved_is_followed_by_its_name(ps):
    ps.write("t.lua", TOOL.format(command="echo 100", extra=""))
    ps.write("module.lua", 'require("perfsweep")')
    ps.commit("first")
    for gone in "t.lua", "module.lua":
        (ps.folder / gone).unlink()
    moved = TOOL.format(command="echo 200", extra="").replace(" ", "\t ")
    ps.write("perf/moved.lua", moved)
    ps.write("perf/new.lua", moved.replace('"t"', '"new"'))
    ps("run", "perf/moved.lua", "--against", "main", code=1)
    assert "nothing was compared" in ps("run", "perf/new.lua", "--against", "main", code=3).out
    culprit = ps.commit("move")
    assert culprit in ps("bisect", "perf/moved.lua", "--good", "HEAD~").out


def test_a_tool_that_the_old_side_lacks_ends_the_run(ps):
    ps.write("t.lua", TOOL.format(command="ignored-bench", extra=""))
    ps.script("out/ignored-bench", "echo 100")
    ps.commit("first")
    done = ps("run", "t.lua", "--against", "main", code=3, env=on_path(ps.folder / "out"))
    assert "/out, which PATH names" in done.err and ADVICE in done.err
