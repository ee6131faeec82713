import datetime
import random
import sqlite3

import pytest
from project import read_table, snapshot

HOSTILE = "=1+1 <script>alert(1)</script> `touch x` $(touch x) | \"q\" 'r'\nnext"


def write_series(ps, series, name="h.csv", nights=None):
    lines = ["case,date,commit,time_ns"]
    for case, times in series.items():
        for night in nights or range(len(times)):
            day = datetime.date(2026, 1, 1) + datetime.timedelta(night)
            lines.append('"{}",{},c{},{}'.format(case.replace('"', '""'), day, night, times[night]))
    return ps.write(name, "\n".join(lines))


def changes(ps, *options):
    ps("history", "report", "--out", "site", *options)
    return read_table(ps.folder / "site/changes.csv")


def test_steps_and_creep_are_changes_and_spikes_are_not(ps):
    chance = random.Random(1)
    shapes = {
        "step": lambda night: 1.05 if night >= 100 else 1,
        "creep": lambda night: 1 + night / 2500,
        "spikes": lambda night: 2 if night in (0, 50, 120, 121, 199) else 1,
    }
    series = {
        name: [1000 * shape(night) * chance.gauss(1, 0.01) for night in range(200)]
        for name, shape in shapes.items()
    }
    ps("history", "add", write_series(ps, series))
    found = {row["case"]: row for row in changes(ps)}
    assert {case: row["kind"] for case, row in found.items()} == {"step": "step", "creep": "creep"}
    assert (found["step"]["previous_commit"], found["step"]["commit"]) == ("c99", "c100")
    assert [float(found[case]["change_pct"]) for case in ("step", "creep")] == pytest.approx(
        [5, 8], abs=1
    )
    assert "c99..c100" in (ps.folder / "site/index.html").read_text()


def test_series_with_no_change_are_seldom_flagged(ps):
    chance = random.Random(2)
    noises = {
        "normal": lambda: chance.gauss(0, 0.03),
        "skewed": lambda: chance.expovariate(40),
        "spiky": lambda: chance.gauss(0, 0.01) + (chance.random() < 0.03) * chance.random(),
        "coarse": lambda: round(chance.gauss(0, 0.5)) / 50,
    }
    series = {
        f"{kind}-{length}-{copy}": [1000 * (1 + noise()) for _ in range(length)]
        for kind, noise in noises.items()
        for length in (12, 40, 365)
        for copy in range(50)
    }
    ps("history", "add", write_series(ps, series))
    assert len({row["case"] for row in changes(ps)}) <= len(series) // 100


def test_adding_is_idempotent_atomic_and_in_any_order(ps):
    series = {"a": [100] * 6 + [120] * 6}
    early, late = (
        write_series(ps, series, "early.csv", range(7)),
        write_series(ps, series, "late.csv", range(5, 12)),
    )
    ps("history", "add", late, early, late)
    changes(ps)
    site = snapshot(ps.folder / "site")
    assert "Added 0 runs" in ps("history", "add", write_series(ps, series)).out
    ps(
        "history",
        "add",
        write_series(ps, {"b": [1] * 3}),
        ps.write("bad.csv", "case,time_ns\na,x"),
        code=2,
    )
    ps("history", "add", early, late, "--db", "other.db")
    for options in ([], ["--db", "other.db"]):
        assert len(changes(ps, *options)) == 1
        assert snapshot(ps.folder / "site") == site


def test_files_of_others_are_left_alone(ps):
    with sqlite3.connect(ps.folder / "mine.db") as db:
        db.execute("CREATE TABLE mine (x)")
    file = write_series(ps, {"a": [1]})
    ps("history", "add", file)
    ps.write("www/index.html", "mine")
    before = snapshot(ps.folder)
    assert "not a history" in ps("history", "add", file, "--db", "mine.db", code=2).err
    assert "not a database" in ps("history", "add", file, "--db", file, code=2).err
    assert "did not write" in ps("history", "report", "--out", "www", code=2).err
    assert "no history" in ps("history", "report", "--db", "none.db", code=2).err
    assert snapshot(ps.folder) == before
    ps("history", "add", "absent.csv", "--db", "new.db", code=2)
    assert "no history" in ps("history", "report", "--db", "new.db", code=2).err


def test_text_stays_text(ps):
    ps("history", "add", write_series(ps, {HOSTILE: [100] * 5 + [150] * 5}))
    assert [row["case"] for row in changes(ps)] in (
        [f"'{HOSTILE}"],
        ['case="' + HOSTILE.replace('"', '\\"').replace("\n", "\\n") + '"'],
    )
    assert not any(
        b"<script>alert" in page
        for path, page in snapshot(ps.folder / "site").items()
        if path.suffix == ".html"
    )
    assert not list(ps.folder.rglob("x"))


def test_paired_nights_lose_their_drift_and_show_what_was_accepted(ps):
    def night(number, micros, code, *options):
        done = ps.run(
            *options,
            "--db",
            "perf-history.db",
            code=code,
            micros=micros,
            shapes="{ { n = 64 } }",
            env={"MACHINE": str(1 + number // 2)},
        )
        manifest = done.folder / "manifest.json"
        manifest.write_text(
            manifest.read_text().replace(
                done.manifest["created"], f"2020-01-{number + 1:02}T03:00:00Z"
            )
        )
        ps("history", "add", done)
        return done

    night(0, 100, 0, "--accept")
    for number in (1, 2, 3):
        night(number, 100, 0)
    assert "<small>new</small>" in night(4, 130, 1).text("report.html")
    second = night(5, 130, 1)
    assert "known since 2020-01-05" in second.text("report.html")
    ps("accept", second, "--reason", "more precise")
    for number in (6, 7):
        night(number, 130, 0)
    (change,) = changes(ps)
    assert (change["date"][:10], change["accepted_reason"]) == ("2020-01-05", "more precise")
    assert float(change["change_pct"]) == pytest.approx(30, abs=4)


def test_only_finished_timed_runs_count(ps):
    run = ps.run("--accept")
    others = [
        ps("build", "suite.lua"),
        ps("tune", "suite.lua"),
        ps("compare", run, run),
        ps.write("bisected/x", "").parent,
    ]
    assert "nothing to add" in ps("history", "add", *others, code=2).err
    done = ps("history", "add", *others, run)
    assert done.err.count("Left out") == 4
    assert "Added 1 run " in done.out


def test_runs_of_one_second_keep_their_order(ps):
    rows = "".join(
        f"a,2027-01-01T03:00:00Z,c{night},{100 if night < 6 else 200}\n" for night in range(12)
    )
    ps("history", "add", ps.write("fast.csv", "case,date,commit,time_ns\n" + rows))
    ps("history", "report")
    (change,) = read_table(ps.folder / "perf-history/changes.csv")
    assert (change["previous_commit"], change["commit"]) == ("c5", "c6")
    (page,) = (ps.folder / "perf-history/cases").glob("[0-9a-f]*.html")
    assert "03:00:00" in page.read_text()
