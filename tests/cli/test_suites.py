"""What a suite can say, and what it is told when it is wrong."""

import pytest
from project import ROOT


def listed(ps, *options, **parts):
    ps.suite(**parts)
    return ps("list", "suite.lua", *options).out.splitlines()


def test_cases_are_the_product_with_names_sorted(ps):
    cases = listed(
        ps,
        shapes="{ { n = 2^10 }, { n = 1024 } }",
        configs='{ tile = { "", "a b" } }',
        extra="axes = { a = { 1.5, true } },",
    )
    assert cases == [
        'a=1.5 n=1024 tile=""',
        'a=1.5 n=1024 tile="a b"',
        'a=true n=1024 tile=""',
        'a=true n=1024 tile="a b"',
    ]


def test_ranges_powers_and_functions(ps):
    cases = listed(
        ps,
        shapes="{ { n = ps.pow2(2, 8) } }",
        configs="{ step = function(p) return ps.range(2, p.n, 4) end }",
    )
    assert cases == ["n=2 step=2", "n=4 step=2", "n=8 step=2", "n=8 step=6"]


@pytest.mark.parametrize(("level", "count"), [("quick", 1), ("full", 4), ("exhaustive", 6)])
def test_levels(ps, level, count):
    shapes = "{ quick = { { n = 1 } }, full = { { n = 1 }, { n = 2 } } }"
    assert (
        len(
            listed(
                ps,
                "--level",
                level,
                shapes=shapes,
                configs="{ u = { 1, 2, quick = 1, exhaustive = { 1, 2, 3 } } }",
            )
        )
        == count
    )


def test_skipped_cases_keep_their_reason(ps):
    skip = 'skip = function(c) if c.n > 100 then print("noise") return "too long" end end,'
    assert listed(ps, extra=skip) == ["n=64"]
    assert listed(ps, "--skipped", extra=skip) == ["n=128\ttoo long"]
    row = ps("run", "suite.lua", "--no-baseline").results["n=128"]
    assert (row["status"], row["note"], row["time_ns"]) == ("skipped", "too long", "")


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("n=64", "64a 64v"),
        ("n == 2^7 and u ~= 'a'", "128v"),
        ("n>64 or u=a", "64a 128a 128v"),
        ("not (n>=128 || u=a)", "64v"),
        ("u=v3:1,2,n=64", "64v"),
        ("u~v3:* n<100", "64v"),
        ("suite=other", ""),
    ],
)
def test_filter(ps, expression, wanted):
    cases = listed(ps, "--filter", expression, configs='{ u = { "a", "v3:1,2" } }')
    assert [case[2:].replace(" u=", "").replace("3:1,2", "") for case in cases] == wanted.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--filter", "tlie=1"], "did you mean 'tile'?"),
        (["--filter", "n >"], "expected a value"),
        (["--filter", "n % 2"], "expected one of"),
        (["--filter", "(n=1"], "expected ')'"),
        (["--level", "quik"], "did you mean 'quick'?"),
        (["--threshold", "1,5"], "give a positive number"),
        (["--treshold", "2"], "did you mean 'threshold'?"),
        (["--device", "gpu"], "use auto, cpu, hip, cuda"),
        (["--device", "cpu:3"], "1 device"),
        (["--set", "sizes=3"], "did you mean 'size'?"),
        (["--set", "size=big"], "is a number"),
        (["--accept", "--no-baseline"], "only one of"),
    ],
)
def test_bad_options(ps, options, message):
    done = ps.run(
        *options, code=2, shapes='{ { n = ps.param("size", 8) } }', configs="{ tile = 1 }"
    )
    assert message in done.err
    assert not done.folder.exists()


def test_parameters_and_modules_beside_the_suite(ps):
    ps.write("lib/sizes.lua", "return { 3, 5 }")
    shapes = '{ { n = require("lib.sizes"), m = ps.param("m", 1) * 2 } }'
    assert listed(ps, "--set", "m=21", shapes=shapes) == ["m=42 n=3", "m=42 n=5"]
    named = '{ { file = "a" .. ps.param("m", 1) } }'
    assert listed(ps, "--set", "m=1e3", shapes=named) == ["file=a1000"]


@pytest.mark.parametrize(
    ("parts", "line", "fix"),
    [
        ({"extra": "axis = {},"}, 15, "did you mean 'axes'?"),
        ({"extra": "skip = 3,"}, 15, "must be a function"),
        ({"extra": "skip = function() return true end,"}, 15, "return the reason"),
        ({"extra": "axes = { status = { 1 } },"}, 15, "fixed column"),
        ({"extra": "axes = { n = { 1 } },"}, 15, "is in both"),
        ({"extra": "was = { m = 1 },"}, 15, "unknown name 'm'"),
        ({"extra": "tolerance = { rtol = 1 },"}, 15, "unknown key 'rtol'"),
        ({"extra": "threshold = -1,"}, 15, "not negative"),
        ({"extra": "op = ps.op.gem,"}, 15, "did you mean 'gemm'?"),
        ({"extra": "skip = function() os.exit(0) end,"}, 15, "cannot end the program"),
        ({"extra": "x = = 1"}, 15, "syntax"),
        ({"configs": "{ u = {} }"}, 7, "has no values"),
        ({"configs": "{ u = { 1, nil, 3 } }"}, 7, "item 2"),
        ({"configs": "{ u = { 0/0 } }"}, 7, "finite number"),
        ({"configs": "{ u = { f16 } }"}, 7, "put it in quotes"),
        ({"configs": '{ u = { 1, prefx = "-D" } }'}, 7, "did you mean 'prefix'?"),
        ({"configs": "{ u = ps.range(1, 9, 0) }"}, 7, "change the step"),
        ({"configs": "{ u = ps.pow2(10, 20) }"}, 7, "takes values"),
        ({"configs": "{ u = function() end }"}, 7, "returned nothing"),
        (
            {"configs": "{ a = ps.range(1, 1e4), b = ps.range(1, 1e4), c = ps.range(1, 1e4) }"},
            6,
            "the limit is",
        ),
        ({"shapes": "{ n = 64 }"}, 6, "list of shapes"),
        ({"configs": '{ u = ps.param("u", { 1, 2 }) }'}, 7, "ps.param takes"),
        ({"shapes": "{}"}, 6, "at least one shape"),
        ({"name": "../up"}, 3, "becomes a folder"),
        ({"micros": "c.nn"}, 10, "did you mean 'n'?"),
        ({"size": "c.n / 3"}, 11, "whole number"),
        ({"size": "c.n == 128 and nil + 1 or 1"}, 11, "in the case n=128"),
        ({"kernel": "flop = 1,"}, 12, "did you mean 'flops'?"),
        ({"kernel": "launches = { { args = { 3 } } },"}, 11, "ps.i32(n)"),
        ({"reference": 'reference = { file = "gone.c", entry = "f" },'}, 5, "no file"),
    ],
)
def test_mistakes_name_the_line_and_the_fix(ps, parts, line, fix):
    done = ps.run(code=2, **parts)
    assert f"suite.lua:{line}: " in done.err
    assert fix in done.err
    assert not done.folder.exists()


def test_a_file_that_returns_no_suite(ps):
    ps.write("suite.lua", "local x = 1")
    assert "return ps.suite" in ps("list", "suite.lua", code=2).err
    assert "perfsweep init" in ps("list", "absent.lua", code=2).err


def test_a_misspelt_field_of_an_op_is_not_a_default(ps):
    parts = {
        "shapes": "{ { m = 1, n = 1, k = 1 } }",
        "extra": 'op = ps.op.gemm, axes = { dtpye = "f16" },',
    }
    assert "did you mean 'dtype'?" in ps.run(code=2, **parts).err


def test_files_as_windows_saves_them(ps):
    ps.suite()
    for name in "suite.lua", "kernel.c":
        ps.write(name, "\ufeff" + (ps.folder / name).read_text().replace("\n", "\r\n"))
    assert set(ps("run", "suite.lua", "--check-only").statuses.values()) == {"ok"}


def test_init_gives_a_suite_that_runs_and_overwrites_nothing(ps):
    ps("init")
    assert set(ps("run", "suites/scale.lua", "--accept").statuses.values()) == {"ok"}
    assert "there already" in ps("init", code=2).err


def evaluate(ps, expression, arch="gfx942"):
    ps.write(
        "ask.lua",
        f'local ps = require("perfsweep")\nreturn ps.suite({{ name = "a", backend = ps.backend.source({{ file = "x" }}),'
        f" kernel = print, shapes = {{ {{ v = tostring({expression} or nil) }} }} }})",
    )
    return ps("list", "ask.lua", "--arch", arch).out.strip().removeprefix("v=")


@pytest.mark.parametrize(
    ("arch", "expression", "answer"),
    [
        ("gfx90a:xnack-", 'ps.hardware.longest_k({ type = "f16", m = 16, n = 16 })', "16"),
        ("gfx950", 'ps.hardware.longest_k({ type = "f16", m = 16, n = 16 })', "32"),
        ("gfx950", 'ps.hardware.longest_k({ type = "f16", m = 32, n = 32, k = 16 })', "16"),
        ("gfx908", 'ps.hardware.longest_k({ type = "bf16", m = 16, n = 16 })', "8"),
        ("gfx90a", 'ps.hardware.longest_k({ type = "fp8", m = 64, n = 64 })', "nil"),
        ("gfx942", '#ps.hardware.matrix_instructions({ type = "tf32" })', "2"),
        ("gfx950", '#ps.hardware.matrix_instructions({ type = "tf32" })', "0"),
        ("gfx1100", 'ps.hardware.has("wmma") and ps.device.wave_size', "32"),
        ("gfx942", 'ps.hardware.has("wmma")', "nil"),
        ("gfx906", "ps.device.wave_size", "64"),
        ("sm_86", 'ps.hardware.has("mma") and ps.device.shared_bytes', "101376"),
        ("gfx942", 'ps.perfconfig.decode("v3:64,128,4,16,16,8,1,2,2,1,1").kPerBlock', "32"),
        ("gfx942", 'ps.perfconfig.decode("v3:64,128,4,16,16,8,1,2,2,1,1").scheduleVersion', "2"),
        ("gfx942", 'ps.perfconfig.decode("v2:256,64,128,16,4,8,3").splitKFactor', "3"),
        ("gfx942", 'ps.perfconfig.decode("attn:v1:32,64,32,4,32,32,4,1").mPerBlockG1', "64"),
        ("gfx942", 'ps.perfconfig.decode("v9:1,2,3")', "nil"),
        ("gfx942", 'ps.perfconfig.decode("")', "nil"),
        ("gfx942", "ps.perfconfig.decode(64)", "nil"),
        ("gfx942", 'ps.perfconfig.upgrade("256,64,128,16,4,8")', "v3:256,64,128,16,4,8,1,1,2"),
    ],
)
def test_hardware_and_perfconfigs(ps, arch, expression, answer):
    assert evaluate(ps, expression, arch) == answer


@pytest.mark.parametrize(
    ("name", "arch", "units", "dtype", "tflops", "gbytes_per_s"),
    [
        ("AMD Instinct MI300X", "gfx942:sramecc+:xnack-", 304, "f16", 1307.4, 5300),
        ("AMD Instinct MI300X", "gfx942", 38, "f16", 1307.4 / 8, 0),
        ("AMD Instinct MI250X/MI250", "gfx90a", 110, "f16", 383.0 / 2, 1600),
        ("Radeon RX 7900 XTX", "gfx1100", 48, "f16", 123, 960),
        ("NVIDIA H100 80GB HBM3", "sm_90", 132, "f16", 989.4, 3350),
        ("NVIDIA H100 80GB HBM3", "sm_90", 132, "f32", 66.9, 3350),
        ("NVIDIA GeForce RTX 4090", "sm_89", 128, "f16", 165.2, 1008),
        ("NVIDIA GeForce RTX 3090", "sm_86", 82, "f16", 0, 0),
    ],
)
def test_peaks_match_the_published_ones(ps, name, arch, units, dtype, tflops, gbytes_per_s):
    device = f'{{ gpu = true, name = "{name}", chip = "{arch.split(":")[0]}", compute_units = {units}, cache_bytes = 1 }}'
    traits = f'require("perfsweep.device.device_facts").traits({device})'
    assert float(evaluate(ps, f"({traits}.flops.{dtype} or 0) / 1e12")) == pytest.approx(
        tflops, rel=2e-3
    )
    assert float(evaluate(ps, f"({traits}.bytes_per_s or 0) / 1e9")) == gbytes_per_s


@pytest.mark.parametrize(
    ("kernel", "percent"),
    [
        ('"sm_90a", 128, 0, 256', "25"),
        ('"sm_90", 32, 227 << 10, 1024', "50"),
        ('"sm_89", 16, 0, 32', "50"),
        ('"sm_86", 16, 49 << 10, 384', "50"),
        ('"gfx908", 128, 0, 256', "20"),
        ('"gfx942:xnack-", 64, 32 << 10, 256', "25"),
        ('"gfx950", 64, 40 << 10, 256', "50"),
        ('"gfx1100", 64, 0, 256', "nil"),
    ],
)
def test_occupancy(ps, kernel, percent):
    answer = evaluate(ps, f'require("perfsweep.device.occupancy").of({kernel}).percent')
    assert answer.removesuffix(".0") == percent


@pytest.mark.parametrize("suite", ["gemm", "stream"])
def test_bundled_suites_are_right_on_the_cpu(ps, suite):
    scope = (
        ["--filter", "m=100 or g=16 and dtype=f32 layout=TT"]
        if suite == "gemm"
        else ["--filter", "n<2e6"]
    )
    done = ps("run", ROOT / f"suites/{suite}.lua", "--check-only", *scope)
    assert set(done.statuses.values()) == {"ok"}
    assert set(done.column("results", "time_ns").values()) == {""}


@pytest.mark.parametrize(
    ("prepare", "advice"),
    [
        ('"make -C .."', '{ "make", "-C", ".." }'),
        ('{ "make -C .." }', '{ "make", "-C", ".." }'),
        ('{ { "true" }, { "make -C .." } }', '{ "make", "-C", ".." }'),
        ('{ "cd .. && make" }', '{ "sh", "-c", "cd .. && make" }'),
    ],
)
def test_a_prepare_command_in_one_string_is_shown_as_words(ps, prepare, advice):
    assert advice in ps.run(code=2, extra=f"prepare = {prepare},").err


def test_a_prepare_program_may_have_a_space_in_its_path(ps):
    ps.script("my tools/build", "true")
    ps.suite(extra='prepare = { "my tools/build" },')
    ps("build", "suite.lua")
