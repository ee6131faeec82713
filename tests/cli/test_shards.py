"""--shard, merge, and several devices."""

import shutil

import pytest

SWEEP = {
    "shapes": "{ { n = ps.range(1, 9) } }",
    "configs": "{ u = { 1, 2 } }",
    "kernel": "flops = c.n == 9 and 1e12 or 1,",
}


def shards(ps, *options, count=3, **parts):
    return [
        ps.run("--shard", f"{i}/{count}", *options, code=None, **{**SWEEP, **parts})
        for i in range(1, count + 1)
    ]


def test_shards_split_by_cost_and_keep_problems_whole(ps):
    split = [
        sorted(row["n"] for row in shard.results.values()) for shard in shards(ps, "--check-only")
    ]
    assert split == [["9", "9"], list("11335577"), list("22446688")]


def test_merge_gives_the_whole_run_and_its_gate(ps):
    ps("merge", *shards(ps), "--accept")
    assert len(ps.baseline_rows()) == 18
    parts = shards(ps, shapes="{ { n = ps.range(2, 9) } }", micros="c.n == 4 and 150 or 100")
    assert "one shard" in ps("accept", parts[0], code=2).err
    done = ps("merge", *reversed(parts), code=1)
    assert {case for case, verdict in done.verdicts.items() if verdict != "unchanged"} == {
        f"n={n} u={u}" for n in (1, 4) for u in (1, 2)
    }
    assert len(done.problems) == 9
    assert done.text("samples.csv").count("suite,case") == 1
    for part in parts:
        shutil.rmtree(part.folder)
    ps("accept", done, "--prune", "--reason", "meant")
    assert len(ps.baseline_rows()) == 16


def test_a_lost_doubled_or_foreign_shard(ps):
    one, two, three = shards(ps, "--no-baseline")
    lost = ps("merge", one, three, code=3)
    assert "shard 2 is lost" in lost.out
    assert len(lost.results) == 10
    assert "not finished" in ps("accept", lost, code=2).err
    assert "both shard 2" in ps("merge", one, two, two, three, code=2).err
    assert "not a shard" in ps("merge", one, ps.run("--no-baseline"), code=2).err
    assert "would replace" in ps("merge", one, two, three, "--out", one, code=2).err
    for options, parts in (
        (["--shard", "3/4"], {}),
        (["--shard", "3/3"], {"salt": 1}),
        (["--shard", "3/3", "--cache", "warm"], {}),
    ):
        foreign = ps.run("--no-baseline", *options, **SWEEP, **parts)
        assert "different runs" in ps("merge", one, two, foreign, code=2).err


def test_shards_from_other_checkouts_merge(ps):
    runs = []
    for number, place in enumerate(("here", "there"), 1):
        ps.suite(f"{place}/suite.lua", **SWEEP)
        runs.append(ps("run", f"{place}/suite.lua", "--no-baseline", "--shard", f"{number}/2"))
    assert len(ps("merge", *runs).results) == 18


def test_an_empty_shard_passes(ps):
    ps.run("--accept")
    assert ps.run("--shard", "5/5").results == {}


def test_tuning_shards_merge_into_one_table(ps):
    ps.suite(micros="c.u * 100", **SWEEP)
    done = ps("merge", *(ps("tune", "suite.lua", "--shard", f"{i}/2") for i in (1, 2)))
    assert list(done.column("tuning", "u").values()) == ["1"] * 9


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "a/b"])
def test_bad_shards(ps, shard):
    assert "write I/N" in ps.run("--shard", shard, code=2).err


def test_each_listed_device_gets_a_worker_and_each_problem_one_of_them(ps):
    ps.run("--accept", **SWEEP)
    ps.suite(
        micros="c.n == 4 and 150 or 100",
        bug="""[[if (calls < 20) { FILE *file = fopen("who", "a"); fprintf(file, "%d %d\\n", n, getppid()); fclose(file); }]]""",
        **SWEEP,
    )
    ps.write(
        "kernel.c",
        "#include <unistd.h>\n" + (ps.folder / "kernel.c").read_text().replace("calls++;", ""),
    )
    done = ps("run", "suite.lua", "--device", "cpu:0,0", "--threshold", "30", code=1)
    assert {case for case, verdict in done.verdicts.items() if verdict == "regressed"} == {
        "n=4 u=1",
        "n=4 u=2",
    }
    workers = {
        tuple(line.split())
        for line in (ps.folder / "who").read_text().splitlines()
        if not line.startswith("4 ")
    }
    assert len(workers) == 8
    assert len({pid for _, pid in workers}) == 2
