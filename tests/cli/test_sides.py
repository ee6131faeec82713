"""Any A against any B: --against-set, a process for each side, and libraries in baselines."""

import shutil
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from project import ROOT, read_table

BUSY = """
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}
static void twice(float *x, float *y, double micros) {
    double start = now();
    for (int i = 0; i < 64; i++)
        y[i] = 2 * x[i];
    while (now() - start < micros)
        continue;
}
"""
WRAPPER = """
#include <dlfcn.h>
#include <perfsweep/library.h>
void inner(float *x, float *y, int setting);
int perfsweep_create(PerfsweepCall *call) { return PERFSWEEP_OK; }
int perfsweep_enqueue(PerfsweepCall *call) {
    CALL(perfsweep_buffer(call, 0), perfsweep_buffer(call, 1), perfsweep_number(call, "setting"));
    return PERFSWEEP_OK;
}
void perfsweep_destroy(PerfsweepCall *call) {}
"""
LINKED = '{ "-DCALL=inner", "-L" .. lib, "-Wl,-rpath," .. lib, "-lmine" }'
SUITE = """local ps = require("perfsweep")
local lib = ps.folder .. "/" .. ps.param("lib", "new")
return ps.suite({{
  name = "demo",
  backend = {backend},
  shapes = {{ {{ n = {{ 1, 2 }} }} }},
  kernel = function() return {{ args = {{ ps.input("f32", 64), ps.output("f32", 64), {more} }} }} end,
  {extra}
}})
"""


def library(ps, folder, body, above="", name="libmine.so", flags=()):
    source = f"{BUSY}{above}\nvoid inner(float *x, float *y, int setting) {{ {body}; }}\n"
    path = ps.write(f"{folder}/mine.c", source)
    command = ["cc", "-O2", "-shared", "-fPIC", "-pthread", path, "-o", path.parent / name, *flags]
    subprocess.run(command, check=True)


def library_suite(ps, flags=LINKED, extra="", backend=None, more=""):
    ps.write("wrapper.c", WRAPPER)
    backend = backend or f'ps.backend.library({{ file = "wrapper.c", flags = {flags} }})'
    ps.write("suite.lua", SUITE.format(backend=backend, extra=extra, more=more))


def outcomes(done):
    return {(row["method"], row["verdict"]) for row in done.comparison.values()}


def blobs(ps):
    return sorted((ps.baseline() / "kernels").glob("*.blob"))


def against_old(ps, *options, code):
    return ps("run", "suite.lua", "--against-set", "lib=old", *options, code=code)


def test_two_installs_are_paired_and_named(ps):
    library_suite(ps)
    for folder, micros in ("old", 100), ("new", 110):
        version = f'const char *perfsweep_version(void) {{ return "Mine {micros}"; }}'
        library(ps, folder, f"twice(x, y, {micros})", version)
    done = against_old(ps, code=1)
    assert outcomes(done) == {("paired", "regressed")}
    headline = done.out.splitlines()[0]
    assert headline.endswith("New: Mine 110, with the default lib. Old: Mine 100, with lib=old.")
    (suite,) = done.manifest["suites"]
    assert (suite["software"], suite["base_software"]) == ("Mine 110", "Mine 100")
    assert headline in ps("report", done).out


def test_a_variable_may_not_give_both_sides_one_library(ps):
    library_suite(ps)
    library(ps, "old", "twice(x, y, 100)")
    library(ps, "new", "twice(x, y, 200)")
    ps.env["LD_LIBRARY_PATH"] = str(ps.folder / "old")
    assert "new/libmine.so, but LD_LIBRARY_PATH makes it load" in against_old(ps, code=3).err
    library_suite(ps, LINKED.replace('"-lmine"', '"-lmine", "-Wl,--disable-new-dtags"'))
    assert outcomes(against_old(ps, code=1)) == {("paired", "regressed")}


def test_sides_that_differ_in_a_dependency_have_different_names(ps):
    library_suite(ps)
    for folder, micros in ("old", 100), ("new", 200):
        library(
            ps, folder, "", f"int micros = {micros};", name="libdeep.so", flags=["-Dinner=other"]
        )
        flags = [f"-L{ps.folder / folder}", "-ldeep", "-Wl,-rpath,$ORIGIN"]
        library(ps, folder, "twice(x, y, micros)", "extern int micros;", flags=flags)
    assert (ps.folder / "old/libmine.so").read_bytes() == (
        ps.folder / "new/libmine.so"
    ).read_bytes()
    (suite,) = against_old(ps, code=1).manifest["suites"]
    assert suite["software"].startswith("libmine.so (build ")
    assert suite["software"] != suite["base_software"]


def test_a_thread_keeps_its_own_choice_of_cores(ps):
    above = """#include <pthread.h>
    #include <sched.h>
    static void *rest(void *unused) { for (;;) pause(); }
    static pthread_t thread;
    static cpu_set_t chosen, found;"""
    body = """if (!thread) { pthread_create(&thread, 0, rest, 0); sched_getaffinity(0, sizeof chosen, &chosen); }
    pthread_getaffinity_np(thread, sizeof found, &found);
    if (!CPU_EQUAL(&chosen, &found)) abort();
    twice(x, y, %d)"""
    library_suite(ps)
    library(ps, "old", body % 100, above, flags=["-D_GNU_SOURCE"])
    library(ps, "new", body % 200, above, flags=["-D_GNU_SOURCE"])
    assert outcomes(against_old(ps, code=1)) == {("paired", "regressed")}


def test_two_installs_of_openblas_are_paired(ps):
    (installed,) = Path("/usr/lib").glob("*/libopenblas.so.0")
    (header,) = Path("/usr/include").glob("*/cblas.h")
    shutil.copytree(header.resolve().parent, ps.folder / "blas/include")
    copy = ps.write("blas/lib/libopenblas.so.0", "")
    # Bytes past the end make it another build, with the same code.
    copy.write_bytes(installed.read_bytes() + b"another build")
    (copy.parent / "libopenblas.so").symlink_to(copy)
    ps.write("shapes.csv", "m,n,k,dtype,layout\n64,64,64,f32,NN\n")
    suite = ROOT / "suites/toolchains/vendor_blas.lua"
    options = "--shapes", "shapes.csv", "--threshold", "50"
    done = ps("run", suite, *options, "--set", "path=blas", "--against-set", "path=/usr")
    assert outcomes(done) == {("paired", "unchanged")}
    assert done.out.splitlines()[0].count("OpenBLAS 0.") == 2


def test_two_compilers_are_named(ps):
    ps.suite()
    command = '{ ps.param("cc", "cc"), "-shared", "-fPIC", "kernel.c", "-o", "{output}" }'
    text = (ps.folder / "suite.lua").read_text()
    text = text.replace('source({ file = "kernel.c"', f"compile({{ command = {command}")
    ps.write("suite.lua", text)
    ps.script("slow-cc", '[ "$1" = --version ] && echo Slow 1.5 || cc "$@" -DMICROS=200\n')
    done = ps("run", "suite.lua", "--set", "cc=./slow-cc", "--against-set", "cc=cc", code=1)
    assert "New: Slow 1.5, with cc=./slow-cc. Old: cc (" in done.out


def test_parameters_combine_with_a_revision(ps):
    ps.suite(micros='100 * ps.param("factor", 1)')
    ps.commit("old")
    ps.suite(micros='200 * ps.param("factor", 1)')
    done = ps("run", "suite.lua", "--against", "HEAD", "--against-set", "factor=4")
    assert outcomes(done) == {("paired", "improved")}
    assert "with factor=4" in done.out


def test_a_parameter_that_no_suite_has(ps):
    done = ps.run("--against-set", "facter=2", code=2, micros='ps.param("factor", 100)')
    assert "--against-set facter=2" in done.err and "did you mean 'factor'" in done.err


@pytest.mark.parametrize("step", ["cc", "test -e new/libmine.so || cc"])
def test_two_prepare_steps_may_not_build_into_one_place(ps, step):
    library(ps, "new", "twice(x, y, MICROS)", flags=["-DMICROS=1"])
    build = f'"{step} -shared -fPIC new/mine.c -o new/libmine.so -DMICROS=" .. ps.param("us", 200)'
    library_suite(ps, extra=f'prepare = {{ "sh", "-c", {build} }},')
    done = ps("run", "suite.lua", "--against-set", "us=100", code=3)
    assert "so that each side has its own" in done.err


def test_two_prepare_steps_that_build_apart(ps):
    for folder, micros in ("old", 100), ("new", 200):
        library(ps, folder, f"twice(x, y, {micros})")
    build = '"cc", "-shared", "-fPIC", lib .. "/mine.c", "-o", lib .. "/libmine.so"'
    library_suite(ps, extra=f"prepare = {{ {build} }},")
    assert outcomes(against_old(ps, code=1)) == {("paired", "regressed")}


def test_tune_races_each_side_with_its_own_library(ps):
    library_suite(ps, extra="configs = { setting = { 1, 2 } },")
    library(ps, "old", "twice(x, y, setting == 1 ? 100 : 300)")
    library(ps, "new", "twice(x, y, setting == 2 ? 100 : 300)")
    done = ps("tune", "suite.lua", "--against-set", "lib=old")
    assert {row["setting"] for row in read_table(done.folder / "tuning.csv")} == {"2"}


def test_configs_of_one_library_do_not_share_its_state(ps):
    library_suite(ps, extra="configs = { setting = { 1, 2 } },")
    library(ps, "new", "if (setting == 2) micros = 300; twice(x, y, micros)", "int micros = 100;")
    done = ps("run", "suite.lua", "--across", "setting=1:2", code=1)
    assert outcomes(done) == {("paired", "regressed")}


def test_a_library_that_perfsweep_itself_links(ps):
    library_suite(ps, LINKED.replace("-lmine", "-l:libz.so.1"))
    for folder, micros in ("old", 100), ("new", 200):
        library(ps, folder, f"twice(x, y, {micros})", name="libz.so.1")
    assert outcomes(against_old(ps, code=1)) == {("paired", "regressed")}


def test_a_function_with_the_name_of_one_of_perfsweeps(ps):
    ps.suite(bug='"crc32(y)"')
    own = "__attribute__((noinline, weak)) void crc32(float *y) { y[0] += 1; }\nconst int salt"
    ps.write("kernel.c", (ps.folder / "kernel.c").read_text().replace("const int salt", own))
    done = ps("run", "suite.lua", "--no-baseline", code=3)
    assert "1 of 64 elements differ" in done.results["n=64"]["note"]


def test_a_thread_of_one_side_never_runs_in_the_others_turn(ps):
    """The new side's thread ticks in a file. The old side aborts if it sees that."""
    ps.write("ticks", bytes(8))
    mapping = f"""#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
static volatile long *ticks;
static void *tick(void *none) {{ for (;;) ++*ticks; }}
__attribute__((constructor)) static void start(void) {{
    ticks = mmap(0, 8, 3, MAP_SHARED, open("{ps.folder}/ticks", O_RDWR), 0);
    pthread_t thread;
    if (TICKS) pthread_create(&thread, 0, tick, 0);
}}"""
    watch = "long before = *ticks; twice(x, y, 100); if (*ticks != before) abort()"
    library(ps, "old", watch, mapping, flags=["-DTICKS=0"])
    library(ps, "new", "twice(x, y, 100)", mapping, flags=["-DTICKS=1"])
    library_suite(ps)
    done = against_old(ps, "--threshold", "500", code=0)
    assert {method for method, _ in outcomes(done)} == {"paired"}
    assert (ps.folder / "ticks").read_bytes() != bytes(8)


def test_each_side_keeps_its_own_workspace(ps):
    library_suite(ps, more='ps.workspace("i32", 1)')
    keeps = "int *kept = perfsweep_buffer(call, 2); if (!call->state) *kept = mark(); "
    keeps += "call->state = kept; if (*kept != mark()) abort(); CALL("
    ps.write("wrapper.c", "int mark(void);" + WRAPPER.replace("CALL(", keeps))
    for folder, mark in ("old", 1), ("new", 2):
        library(ps, folder, "twice(x, y, 100)", f"int mark(void) {{ return {mark}; }}")
    assert {method for method, _ in outcomes(against_old(ps, code=0))} == {"paired"}


def test_a_unique_symbol_of_cpp_is_each_sides_own(ps):
    backend = 'ps.backend.source({ file = "work.cpp", entry = "work" })'
    library_suite(ps, backend=backend, more="ps.i32(0)")
    work = 'extern "C" void work(float *x, float *y, int i) { twice(x, y, MICROS[i]); }'
    for micros, options, code in (100, ["--accept"], 0), (500, [], 1):
        ps.write("work.cpp", f"{BUSY}inline int MICROS[] = {{{micros}, 1}};\n{work}\n")
        done = ps("run", "suite.lua", *options, code=code)
    assert outcomes(done) == {("paired", "regressed")}


WAYS_TO_LOAD = {
    "by a search path": {"flags": LINKED},
    "by a path that overrides the environment": {
        "flags": LINKED.replace('"-lmine"', '"-lmine", "-Wl,--disable-new-dtags"')
    },
    "by dlopen": {
        "flags": """{ '-DCALL=((void (*)(void *, void *, int))dlsym(dlopen("' .. lib
            .. '/libmine.so", RTLD_NOW), "inner"))' }"""
    },
    "ready": {"backend": 'ps.backend.library({ file = "new/libmine.so" })'},
}


@pytest.mark.parametrize("way", WAYS_TO_LOAD)
def test_a_baseline_keeps_a_library_once(ps, way):
    library_suite(ps, **WAYS_TO_LOAD[way])
    include = f"-I{Path(__file__).parents[2]}/include"
    whole = ["-DCALL=inner", include, ps.folder / "wrapper.c"] if way == "ready" else []
    library(ps, "new", "twice(x, y, 100)", flags=whole)
    ps("run", "suite.lua", "--accept")
    (first,) = blobs(ps)
    assert outcomes(ps("run", "suite.lua")) == {("identical", "unchanged")}

    library(ps, "new", "twice(x, y, 110)", flags=whole)
    done = ps("run", "suite.lua", code=1)
    assert outcomes(done) == {("paired", "regressed")}
    assert "The old side of demo has libmine.so (build " in done.out
    ps("accept", done, "--reason", "slower")
    (second,) = blobs(ps)
    assert second != first


def test_a_damaged_library_is_not_replayed(ps):
    library_suite(ps)
    library(ps, "new", "twice(x, y, 100)")
    ps("run", "suite.lua", "--accept")
    blobs(ps)[0].write_text("version https://git-lfs.github.com/spec/v1\n")
    library(ps, "new", "twice(x, y, 300)")
    done = ps("run", "suite.lua", code=1)
    assert outcomes(done) == {("stored", "regressed")}
    assert "Git LFS" in done.comparison["n=1"]["note"]


def test_a_changed_data_file_is_never_identical_and_never_kept(ps):
    library_suite(ps)
    reads = 'static int micros; if (!micros) fscanf(fopen("micros", "r"), "%d", &micros)'
    library(ps, "new", f"{reads}; twice(x, y, micros)", flags=["-w"])
    ps.write("micros", "100 secret")
    ps("run", "suite.lua", "--accept")
    assert not any(b"100 secret" in path.read_bytes() for path in blobs(ps))
    ps.write("micros", "300")
    done = ps("run", "suite.lua", code=1)
    assert outcomes(done) == {("stored", "regressed")}
    assert "micros, which has changed" in done.comparison["n=1"]["note"]


def test_the_old_revision_reads_its_own_data_file(ps):
    library_suite(
        ps,
        extra='prepare = { "cc", "-w", "-shared", "-fPIC", "new/mine.c", "-o", "new/libmine.so" },',
    )
    reads = 'static int micros; if (!micros) fscanf(fopen("micros", "r"), "%d", &micros)'
    library(ps, "new", f"{reads}; twice(x, y, micros)", flags=["-w"])
    (ps.folder / "new/libmine.so").unlink()
    ps.write("micros", "100")
    ps.commit("old")
    ps.write("micros", "110")
    assert outcomes(ps("run", "suite.lua", "--against", "HEAD", code=1)) == {
        ("paired", "regressed")
    }


def test_a_row_with_no_kernel_gets_one_from_a_passing_run(ps):
    library_suite(ps)
    starts_a_program = 'static int once; if (!once++) (void)!system("true")'
    library(ps, "new", f"{starts_a_program}; twice(x, y, 100)")
    ps("run", "suite.lua", "--accept")
    assert not any(row["kernel_id"] for row in ps.baseline_rows().values())
    library(ps, "new", "twice(x, y, 100)")
    assert outcomes(ps("run", "suite.lua", "--accept")) == {("stored", "unchanged")}
    assert outcomes(ps("run", "suite.lua")) == {("identical", "unchanged")}


def test_a_crash_in_a_sides_process_costs_one_case(ps):
    library_suite(ps, extra="configs = { setting = { 1, 2 } },")
    library(ps, "new", 'if (setting == 1) { puts("last words"); abort(); } twice(x, y, 100)')
    done = ps("run", "suite.lua", "--no-baseline", code=3)
    assert sorted(done.statuses.values()) == ["crashed", "crashed", "ok", "ok"]
    crashed = done.results["n=1 setting=1"]
    assert "signal 6" in crashed["note"] and "last words" in done.text(crashed["log_file"])


def test_no_sides_process_outlives_a_killed_run(ps):
    library_suite(ps)
    notes = 'FILE *file = fopen("pids", "a"); fprintf(file, "%d\\n", getpid()); fclose(file)'
    library(ps, "old", f"{notes}; twice(x, y, 100)")
    library(ps, "new", f"{notes}; pause()")
    process = ps.start("run", "suite.lua", "--against-set", "lib=old")
    pids = set()
    while len(pids) < 2 and process.poll() is None:
        time.sleep(0.01)
        pids = (
            set((ps.folder / "pids").read_text().split()) if (ps.folder / "pids").exists() else pids
        )
    process.kill()
    process.communicate()

    def is_alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    for _ in range(3000):
        if not any(map(is_alive, pids)):
            break
        time.sleep(0.01)
    assert len(pids) == 2 and not any(map(is_alive, pids))


def tool_suite(ps, script):
    ps.script("tool", script)
    command = 'command = { "./tool", ps.param("side", "new") }'
    backend = (
        f"ps.backend.command({{ {command}, parse = function(text) return tonumber(text) end }})"
    )
    ps.write(
        "suite.lua",
        f'local ps = require("perfsweep")\nreturn ps.suite({{ name = "demo", backend = {backend}, shapes = {{ {{ n = 1 }} }} }})\n',
    )


def rounds_of(done, stage="first"):
    rows = read_table(done.folder / "samples.csv")
    return max(len(row["times_ns"].split()) for row in rows if row["stage"] == stage)


def test_a_tool_is_held_to_the_budget(ps):
    # Its times are far too scattered to decide.
    tool_suite(ps, "echo $((1000 + $(od -An -N1 -tu1 /dev/urandom)))\n")
    options = "run", "suite.lua", "--against-set", "side=old", "--threshold", "0.1", "--budget"
    assert rounds_of(ps(*options, "0.0001", code=None)) == 8
    assert rounds_of(ps(*options, "0.3", code=None)) > 8


def test_a_slow_tool_shows_progress_and_lets_others_in(ps):
    tool_suite(ps, "echo $1 >>turns; sleep 0.2; echo 1000\n")
    slow = ps.start("run", "suite.lua", "--against-set", "side=old", "--budget", "60")
    while not (ps.folder / "turns").exists() or len((ps.folder / "turns").read_text()) < 20:
        time.sleep(0.01)
    ps("run", "suite.lua", "--check-only", "--no-baseline", "--set", "side=other")
    _, said = slow.communicate()
    turns = (ps.folder / "turns").read_text().split()
    assert turns[-1] != "other" and "Timing: 0 of 1, about " in said


def test_history_takes_no_pair_of_installs_for_a_change(ps):
    done = ps.run("--against-set", "us=100", code=1, micros='ps.param("us", 200)')
    assert done.manifest["versus"] == "parameters"
    ps("history", "add", done)
    points = sqlite3.connect(ps.folder / "perf-history.db").execute("select * from points")
    assert [point[4:6] for point in points] == [(None, None)] * 2
