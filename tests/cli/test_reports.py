"""The page, the Markdown, JUnit and the terminal."""

import os
import pty
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

NASTY = [
    "<script>alert(1)</script>",
    "=1+1",
    "a|b`touch hacked`$(touch hacked)",
    'it\'s "x"\n@all',
    "QZ0x",
]
NASTY_CONFIGS = "{ u = { " + ", ".join(f"[==[{text}]==]" for text in NASTY) + " } }"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def regressed(ps):
    parts = {"shapes": "{ { n = { 1, 2, 3, 4 } } }", "kernel": "flops = 1e5, bytes = 1e4,"}
    ps.run("--accept", **parts)
    return ps.run(
        code=1, micros="({ 150, 300, 100, 100 })[c.n]", bug="c.n == 4 and 'abort()' or ''", **parts
    )


def test_the_page_opens_on_the_verdict_and_the_worst_regression(regressed):
    html = regressed.text("report.html")
    text = "".join(Page(html[html.index("<body") :]).texts)
    assert (
        text.index("2 of 4 cases regressed")
        < text.index("n=2")
        < text.index("n=1")
        < text.index("crashed")
    )
    page = Page(html)
    assert page.tags.count("svg") >= 2
    assert not [link for link in page.links if "//" in link]
    ids = re.findall(r"""\bid=["']([^"']+)""", html)
    assert len(ids) == len(set(ids))


def test_reports_can_be_written_again_from_the_folder_alone(ps, regressed):
    names = ["report.html", "summary.md", "junit.xml"]
    before = [regressed.text(name) for name in names]
    shutil.rmtree(ps.folder / "baselines")
    for name in names:
        (regressed.folder / name).unlink()
    ps("report", regressed.folder.relative_to(ps.folder))
    assert [regressed.text(name) for name in names[1:]] == before[1:]
    assert Page(regressed.text(names[0])).texts == Page(before[0]).texts


def test_without_gnuplot_the_tables_still_come(ps, regressed):
    ps("report", regressed, env={"PATH": "/nowhere"})
    page = Page(regressed.text("report.html"))
    assert "svg" not in page.tags
    assert "table" in page.tags
    assert "gnuplot-nox" in "".join(page.texts)


def test_junit_follows_the_gate(ps, regressed):
    suite = ElementTree.fromstring(regressed.text("junit.xml")).find("testsuite")
    outcomes = {test.get("name"): [child.tag for child in test] for test in suite}
    assert outcomes == {
        "gate": ["failure"],
        "n=1": ["failure"],
        "n=2": ["failure"],
        "n=3": [],
        "n=4": ["error"],
    }
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("5", "3", "1")
    assert "<error" in ps.run("--baselines", "none", code=3).text("junit.xml")


def test_markdown_says_slower_in_words(regressed):
    assert re.search(
        r"\| `n=2` \| .* → .* \| \*\*\d+\.\d% slower\*\* \| .*% → .*% \|",
        regressed.text("summary.md"),
    )


def test_text_stays_text(ps):
    parts = {"shapes": "{ { n = 1 } }", "configs": NASTY_CONFIGS}
    ps.run("--accept", **parts)
    done = ps.run(
        code=1,
        micros=150,
        extra="known_failure = function(c) return c.u == '=1+1' and '<i>\\27[2J' end,",
        **parts,
    )
    assert set(done.verdicts.values()) == {"regressed"}
    assert sorted(row["u"] for row in done.results.values()) == sorted(
        "'=1+1" if text == "=1+1" else text for text in NASTY
    )
    page = Page(done.text("report.html"))
    assert "i" not in page.tags
    assert "<script>alert" not in done.text("report.html")
    for case in done.results:
        assert page.texts.count(case) >= 2  # in a table and in a plot
    assert {
        test.get("name") for test in ElementTree.fromstring(done.text("junit.xml")).iter("testcase")
    } > set(done.results)
    assert "\x1b" not in done.out
    assert not list(ps.folder.rglob("hacked"))


def test_an_empty_config_is_not_an_absent_one(ps):
    done = ps.run("--no-baseline", shapes="{ { n = 1, tag = '' }, { n = 2 } }")
    lines = done.text("results.csv").splitlines()
    assert lines[1].startswith('demo,"n=1 tag=""""",1,"",ok,')
    assert lines[2].startswith("demo,n=2,2,,ok,")


SLOW_SUITE = {"shapes": "{ { n = ps.range(1, 8) } }", "micros": 30000}


def test_progress_is_plain_lines_in_a_log(ps):
    done = ps.run("--no-baseline", **SLOW_SUITE)
    assert re.search(r"^Timing: \d of 8, about [\d.]+ s left$", done.err, re.MULTILINE)
    assert not re.search("[\r\x1b]", done.err + done.out)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_progress_is_one_line_on_a_terminal(ps, no_color):
    ps.suite(**SLOW_SUITE)
    ps.env.update(TERM="xterm", NO_COLOR=no_color)
    screen, terminal = pty.openpty()
    assert (
        ps.start("run", "suite.lua", "--no-baseline", stdout=terminal, stderr=terminal).wait() == 0
    )
    shown = os.read(screen, 1 << 16).decode()
    os.close(screen), os.close(terminal)
    assert "s left\x1b[K\r" in shown
    assert ("\x1b[1;32m" in shown) == (not no_color)
