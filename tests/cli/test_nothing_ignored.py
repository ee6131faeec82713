"""No option, path or repeated flag is ignored in silence."""

import pytest
from project import ROOT


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--across u=1:2 --across v=1:2", "--across is given twice"),
        ("--level quick --level full", "--level is given twice"),
        ("--threshold 1 --threshold 50", "--threshold is given twice"),
        ("--set a=1 --set b=1 --set a=2", "--set a is given twice"),
        ("--check-only --threshold 5", "--threshold does nothing with --check-only"),
        ("--against main --baselines kept", "--baselines does nothing with --against"),
        ("--reason why", "needs --accept"),
        ("--sbatch=--gpus=1", "needs --slurm"),
    ],
)
def test_options_that_would_do_nothing(ps, options, message):
    assert message in ps.run(*options.split(), code=2).err


def test_what_may_be_repeated_and_what_is_only_mentioned(ps):
    options = "--no-baseline --level full --level full --filter n>1 --filter n<100 --db new.db"
    done = ps.run(*options.split())
    assert list(done.results) == ["n=64"] and "no history new.db" in done.err
    assert "does not use --level" in ps.run("--dry-run", "--level", "quick").err
    assert "no suite has a parameter 'size'" in ps("list", "suite.lua", "--set", "size=1").err
    assert "needs --accept" in ps("merge", done, "--baselines", "kept", code=2).err


@pytest.mark.parametrize("flags", ['"-Itypo"', '"-Ltypo"', '"-isystem", ps.folder .. "/typo"'])
def test_a_search_folder_that_is_not_there(ps, flags):
    assert "typo, which does not exist" in ps.run(code=2, kernel=f"flags = {{ {flags} }},").err


def test_a_library_that_is_not_where_its_path_says(ps):
    command = [
        "run",
        ROOT / "suites/toolchains/vendor_blas.lua",
        "--check-only",
        "--level",
        "quick",
    ]
    assert "typo has no cblas.h" in ps(*command, "--set", "path=typo", code=2).err
    ps.write("half/include/cblas.h", "")
    assert (
        "no libopenblas.so"
        in ps(*command, code=2, env={"OPENBLAS_PATH": str(ps.folder / "half")}).err
    )
    ps(*command, "--set", "path=/usr")
    assert "not a folder" in ps(*command, code=2, env={"PERFSWEEP_MODULES": "typo"}).err


def test_resuming_a_finished_run_repeats_its_verdict_only_while_it_holds(ps):
    ps.run("--accept", "--out", "out")
    resume = ["--accept", "--resume", "--out", "out"]
    assert "nothing has changed since" in ps.run(*resume).err
    assert "has changed since" in ps.run(*resume, code=2, micros=300).err
    assert "has changed since" in ps.run(*resume, "--filter", "n=64", code=2).err
    ps.suite()
    ps.write("kernel.c", (ps.folder / "kernel.c").read_text().replace("2 * x", "3 * x"))
    ps("run", "suite.lua", *resume, code=2)


def test_shards_that_read_different_headers_are_not_merged(ps):
    ps.suite(micros='"COST"')
    ps.write("kernel.c", '#include "cost.h"\n' + (ps.folder / "kernel.c").read_text())
    shards = []
    for shard in 1, 2:
        ps.write("cost.h", f"#define COST {100 * shard}")
        shards.append(ps("run", "suite.lua", "--no-baseline", "--shard", f"{shard}/2"))
    assert "cost.h" in ps("merge", *shards, code=2).err


def test_whole_configs_by_level_can_be_tuned_before_their_table_exists(ps):
    configs = '{ full = ps.tuned("tuning.csv"), exhaustive = { u = { 1, 2 } } }'
    ps.suite(configs=configs, micros="100 * c.u")
    assert "there is no file" in ps("run", "suite.lua", code=2).err
    ps.write("tuning.csv", ps("tune", "suite.lua", "--level", "exhaustive").text("tuning.csv"))
    assert list(ps("run", "suite.lua", "--no-baseline").results) == ["n=64 u=1", "n=128 u=1"]
