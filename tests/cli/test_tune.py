"""tune, its tables, and --dry-run."""

import pytest
from project import ROOT, read_table

# Each problem is fastest where the tile equals n, and a quarter slower for each step away.
SLOPES = {
    "shapes": "{ { n = { 1, 2, 3, 7 } } }",
    "configs": "{ tile = ps.range(1, 7), pad = 'x' }",
    "micros": "100 + 25 * math.abs(c.tile - c.n)",
}


def tune(ps, *options, code=0, **parts):
    ps.suite(**{**SLOPES, **parts})
    return ps("tune", "suite.lua", *options, code=code)


def winners(done):
    return {row["n"]: row["tile"] for row in done.table("tuning").values()}


def test_it_finds_the_best_with_few_launches_and_times_it_again(ps):
    done = tune(ps)
    assert winners(done) == {"1": "1", "2": "2", "3": "3", "7": "7"}
    assert int(done.results["n=1 pad=x tile=7"]["samples"]) <= 2
    assert int(done.results["n=1 pad=x tile=1"]["samples"]) >= 8
    assert "n=1 pad=x tile=1,first,new," in done.text("samples.csv")
    assert "Tuned 4 problems, from 28 cases" in done.out
    assert "tune" in ps("accept", done, code=2).err


def test_more_configs_than_a_heat_holds(ps):
    parts = {
        "shapes": "{ { n = 64 } }",
        "configs": "{ tile = ps.range(1, 80) }",
        "micros": '"(n == 47 ? 100 : 130 + n)"',
        "reference": "",
    }
    ps.suite(**parts)
    ps.write(
        "suite.lua",
        (ps.folder / "suite.lua")
        .read_text()
        .replace("ps.i32(c.n)", "ps.i32(c.tile)")
        .replace("c.n)", "80)")
        .replace('ps.output("f32", 80)', 'ps.workspace("f32", 80)'),
    )
    assert winners(ps("tune", "suite.lua")) == {"64": "47"}


@pytest.mark.parametrize(
    ("share", "tiles"), [("93", ["1", "2", "3", "7"]), ("72", ["2", "7"]), ("10", None)]
)
def test_the_quick_list_is_the_smallest_that_keeps_the_share(ps, share, tiles):
    chosen = sorted(
        row["tile"] for row in read_table(tune(ps, "--share", share).folder / "quick.csv")
    )
    assert len(chosen) == len(tiles or [1])
    assert not tiles or chosen[:-1] == tiles[:-1]


def test_suites_read_the_tables(ps):
    done = tune(ps, "--out", "tuned")
    best = list(done.table("tuning"))
    for configs in (
        'ps.tuned("tuned/tuning.csv")',
        '{ tile = ps.tuned("tuned/tuning.csv"), pad = "x" }',
    ):
        ps.suite(**{**SLOPES, "configs": configs})
        assert ps("list", "suite.lua").out.splitlines() == best

    ps.suite(
        **{
            **SLOPES,
            "configs": '{ quick = ps.tuned("tuned/quick.csv"), full = { { tile = 5, pad = "y" } } }',
        }
    )
    assert len(ps("list", "suite.lua", "--level", "quick").out.splitlines()) == 16
    assert len(ps("list", "suite.lua").out.splitlines()) == 4

    ps.suite(shapes="{ { n = 9 } }", configs='{ tile = ps.tuned("tuned/tuning.csv") }')
    assert "no row for the problem n=9" in ps("list", "suite.lua", code=2).err
    ps.suite(
        shapes="{ { n = 9 } }", configs='{ tile = ps.tuned("tuned/tuning.csv", { default = 4 }) }'
    )
    assert ps("list", "suite.lua").out == "n=9 tile=4\n"


@pytest.mark.parametrize("bug", ["y[0] = 5", "if (calls > 1) abort()"])
def test_a_bad_config_cannot_win_and_does_not_end_the_race(ps, bug):
    done = tune(ps, "--filter", "n=1", code=3, bug=f"c.tile == 1 and '{bug}' or ''")
    assert winners(done) == {"1": "2"}
    assert list(done.statuses.values()).count("ok") == 6


def test_against_pairs_best_with_best(ps):
    ps.suite(**SLOPES)
    ps.commit("first")
    done = tune(
        ps, "--against", "main", code=1, configs="{ tile = ps.range(2, 7), pad = 'x' }", salt=1
    )
    rows = {
        problem: (row["verdict"], row["method"], row["base_config"], row["new_config"])
        for problem, row in done.problems.items()
    }
    assert rows["n=1"] == ("regressed", "paired", "pad=x tile=1", "pad=x tile=2")
    assert rows["n=7"] == ("unchanged", "paired", "pad=x tile=7", "pad=x tile=7")
    assert "pad=x tile=1 → pad=x tile=2" in done.text("summary.md")


LINE = "-t f16 -out_datatype f16 -transA false -transB true -g 1 -m 100 -n 70 -k 333"
GEMM = """local ps = require("perfsweep")
return ps.suite({ name = "g", op = ps.op.gemm, backend = ps.backend.source({ file = "k.c" }),
  shapes = { { m = 100, n = 70, k = 333, dtype = "f16", layout = "NT" } }, configs = { perfConfig = ps.tuned("db.tsv") } })"""


def test_it_writes_rocmlirs_tsv_and_reads_it_back(ps):
    done = ps(
        "tune",
        ROOT / "suites/gemm.lua",
        "--level",
        "quick",
        "--filter",
        "m=100 dtype=f16 layout=NT",
    )
    _, units, line, config, tflops = done.text("tuning.tsv").splitlines()[1].split("\t")
    assert (units, line, config[:3]) == ("1", LINE, "v3:")
    assert float(tflops) > 0
    ps.write("db.tsv", done.text("tuning.tsv"))
    ps.write("g.lua", GEMM)
    assert ps("list", "g.lua").out.endswith(f"perfConfig={config}\n")


@pytest.mark.parametrize(
    "rows",
    [
        f"gfx942\t{LINE}\tv3:1\n",
        f"# arch\tnumCUs\n## commit: abc\ngfx942:xnack-\t304\t{LINE}\tv3:0\t1.5\r\ngfx942\t304\t{LINE}\tv3:1\t2.5\r\n",
        f"arch\tnumCUs\tnumChiplets\ttestVector\tperfConfig\ngfx942\t304\t8\t{LINE} -transO false\tv3:1\t9\tfull\ngfx90a\t104\t1\t{LINE}\tv3:2\t9\n",
        "gfx942\t304\t-transB True -transA 0 -m 100 -k 333 -n 70 -g 1 -t f16\tv3:1\ngfx942\t304\tconvfp16 -F 1 -H 3\tv3:2\n",
        f"gfx942\t{LINE}\tv3:1\t2.5\n",
        f"# arch\tnumCUs\ttestVector\tperfConfig (full)\ngfx942\t304\t{LINE}\tv3:1\n",
        f'\ufeffTuned on Monday\r\rGFX942\t304\t\t{LINE}\t"v3:1"\rgfx90a\t104\t{LINE}\tv3:2\r',
        f"perfConfig\ttestVector\tarch\nv3:1\t{LINE.replace(' ', chr(0xA0))}\tgfx942\n",
    ],
)
def test_every_form_of_the_tsv(ps, rows):
    ps.write("db.tsv", rows)
    ps.write("g.lua", GEMM)
    assert ps("list", "g.lua", "--arch", "gfx942:sramecc+:xnack-").out.endswith("perfConfig=v3:1\n")
    assert "no row" in ps("list", "g.lua", "--arch", "gfx1100", code=2).err


def tuned_cases(ps, file, text, shapes, op="gemm", options="{}", whole=False, code=0):
    ps.write(file, text)
    table = f'ps.tuned("{file}", {options})'
    ps.write(
        "g.lua",
        f"""local ps = require("perfsweep")
        return ps.suite({{ name = "g", op = {f"ps.op.{op}" if op else "nil"}, shapes = {{ {{ {shapes} }} }},
          backend = ps.backend.source({{ file = "k.c" }}), kernel = print,
          configs = {table if whole else f"{{ tile = {table} }}"} }})""",
    )
    done = ps("list", "g.lua", "--arch", "gfx942", code=code)
    return (
        done.err if code else [line.split("tile=")[1].split()[0] for line in done.out.splitlines()]
    )


SHAPE = 'm = 2048, n = 2, k = 3, dtype = "f16", layout = "NT"'


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "Best configs\nExported by,Ann\n\nM,N,K,DType,Layout,tile\n2048,2,3,F16,nt,7\n",
        '"m","g","tile"\n"2048","","7"\n',
        "sep=;\nm;n;k;tile\n2048,0;2;3;7\n",
        "m,n,k,g,tile\n2048,2,3,,7\n2048,2,3,16,8\n",
        "m,g,beta,dtype,out_dtype,tile\n2048,1,,f16,f16,7\n2048,1,,f16,f32,8\n",
    ],
)
def test_a_row_of_the_csv_is_matched_by_what_it_means(ps, text, whole):
    assert tuned_cases(ps, "t.csv", text, SHAPE, whole=whole) == ["7"]


@pytest.mark.parametrize(
    ("file", "op", "text", "message"),
    [
        ("t.csv", "gemm", 'm,tile\n"2,048",7\n', "t.csv:2: m is '2,048'; write a plain number"),
        ("t.csv", None, "m,tile\n1,6\n2 048,7\n", "t.csv:3: m is '2 048'; write a plain number"),
        ("t.csv", "gemm", "m,tile\n2048,v3:1,2\n", "t.csv:2: the row has 3 cells"),
        ("t.csv", "gemm", "layout,tile\nNT.,7\n", "t.csv:2: layout is 'NT.'"),
        ("t.csv", "gemm", "", "t.csv:1: it has no header"),
        ("t.tsv", "gemm", "", "t.tsv:1: it has no rows"),
        ("t.tsv", "gemm", f"gfx942;304;{LINE};v3:1\n", "t.tsv:1: this is not a row"),
        ("t.tsv", "gemm", f"gfx942\t{LINE}\tv3:1\ngfx942\t304\n", "t.tsv:2: this is not a row"),
        ("t.tsv", "gemm", f"gfx942\t{LINE} oops\tv3:1\n", "t.tsv:1: 'oops' is not a flag"),
        ("t.tsv", "gemm", f"gfx942\t{LINE}\tv3:1\n".encode("utf-16"), "t.tsv:1: this is not UTF-8"),
    ],
)
def test_a_default_does_not_hide_a_bad_table(ps, file, op, text, message):
    assert message in tuned_cases(ps, file, text, SHAPE, op, "{ default = 1 }", code=2)


@pytest.mark.parametrize(
    ("default", "whole", "message"),
    [
        ("{ 1, 2 }", False, "write default = { tile = ... }"),
        ("1", True, "write default = { tile = ..., pad = ... }"),
        ("{ tlie = 1 }", True, "did you mean 'tile'?"),
    ],
)
def test_a_default_must_be_one_of_the_tables_configs(ps, default, whole, message):
    options = f"{{ default = {default} }}"
    text = "m,tile,pad\n1,2,3\n"
    assert message in tuned_cases(ps, "t.csv", text, SHAPE, "gemm", options, whole, code=2)


def test_a_stray_tab_does_not_empty_a_config(ps):
    shape = 'm = 100, n = 70, k = 333, dtype = "f16", layout = "NT"'
    assert tuned_cases(ps, "t.tsv", f"gfx942\t{LINE}\t\tv3:1,2\n", shape) == ["v3:1,2"]
    assert tuned_cases(ps, "t.tsv", f"gfx942\t{LINE}\t\t2,5\n", shape) == ['""']


def test_a_config_may_be_an_ops_field_in_capitals(ps):
    tuned_cases(ps, "t.csv", "m,n,k,G,M,tile\n2048,2,3,4,5,7\n", SHAPE, whole=True)
    assert ps("list", "g.lua", "--arch", "gfx942").out.startswith("G=4 M=5 dtype=f16 k=3")


def test_two_tables_joined_lose_no_row(ps):
    text = "m,tile\n2048,7\nm,n,tile\n1,2,8\n"
    assert "t.csv:3" in tuned_cases(ps, "t.csv", text, SHAPE, options="{ default = 1 }", code=2)


def test_a_level_is_tuned_before_another_has_its_table(ps):
    ps.suite(
        configs='{ u = { full = ps.tuned("tuning.csv"), exhaustive = { 1, 2 } } }',
        micros="100 * c.u",
    )
    assert "there is no file" in ps("list", "suite.lua", code=2).err
    done = ps("tune", "suite.lua", "--level", "exhaustive")
    assert "The best config of each problem" in done.text("report.html")
    ps.write("tuning.csv", done.text("tuning.csv"))
    assert ps("list", "suite.lua").out == "n=64 u=1\nn=128 u=1\n"


def test_the_tsv_of_convolutions_has_other_spellings_and_types(ps):
    sizes = "-n 1 -c 2 -H 3 -W 3 -k 4 -y 1 -x 1 -p 0 -q 0 -u 1 -v 1 -l 1 -j 1 -m conv -g 1 -t 1"
    text = "".join(
        f"gfx942\t304\t{kind} -F 1 -f GNC01 -I NGC01 -O NGC01 {sizes}\t{kind}\n"
        for kind in ("conv", "convfp8_bf8")
    )
    shape = "n = 1, c = 2, h = 3, w = 3, k = 4, y = 1, x = 1"
    assert tuned_cases(ps, "t.tsv", text, shape, "conv") == ["conv"]


def test_the_tsv_has_only_the_problems_that_a_line_can_say(ps):
    ps.write(
        "g.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "g", op = ps.op.gemm, shapes = { { m = 1, n = 2, k = 3 } },
          backend = ps.backend.command({ command = { "true" }, parse = function() return 1000 end }),
          axes = { dtype = "tf32", beta = { 0, 1 } }, configs = { perfConfig = "a" } })""",
    )
    _, row = ps("tune", "g.lua").text("tuning.tsv").splitlines()
    assert "\t-t tf32 -out_datatype f32 -transA false " in row


def test_dry_run_counts_each_level_and_runs_nothing(ps):
    parts = {
        "shapes": "{ { n = { 1, 2, quick = 1, exhaustive = ps.range(1, 500) } } }",
        "extra": "skip = function(c) return c.n == 3 and 'no' end,",
    }
    done = ps.run(
        "--dry-run", bug="""'fclose(fopen("ran", "w"))'""", kernel="flops = 1e8,", **parts
    )
    rows = {line.split()[0]: line.split() for line in done.out.splitlines()}
    assert [rows[level][1:3] for level in ("quick", "full", "exhaustive")] == [
        ["1", "0"],
        ["2", "0"],
        ["499", "1"],
    ]
    assert float(rows["exhaustive"][-2]) > 10 * float(rows["quick"][-4]) > 0
    assert not done.folder.exists()
    assert not (ps.folder / "ran").exists()
