"""What the page says about why a case changed."""

import html
import re
import shlex
import shutil

import pytest

CONFIGS = '{ perfConfig = { "v3:64,64,4,32,32,4,1,1,2,1,1", "v3:64,64,4,32,32,4,1,2,2,1,1", "v3:32,64,4,32,32,4,1,2,2,1,1" } }'


def test_the_page_says_where_and_why(ps):
    ps.run("--accept", configs=CONFIGS)
    done = ps.run(
        code=1,
        configs=CONFIGS,
        micros='c.perfConfig:find("1,2,2") and 150 or 100',
        bug='c.perfConfig:find("1,2,2") and "calls += rand()" or ""',
    )
    assert "All 4 regressed cases of demo have scheduleVersion=2." in done.out
    page = done.text("report.html")
    assert re.search(r"<ins>\+ call\w* &lt;rand@plt&gt;", page)
    for part in (
        "the change by each value",
        "a mark for each sample",
        "<td>mPerBlock</td>",
        "problem&apos;s best",
    ):
        assert part in page
    command = shlex.split(html.unescape(re.search('class="command">(.*?)</pre>', page)[1]))
    assert list(ps(*command[1:], code=1).verdicts.values()) == ["regressed"]


@pytest.mark.usefixtures("hiprtc")
def test_a_new_spill_shows_with_no_gpu(ps):
    ps.write(
        "k.hip",
        """extern "C" __global__ void k(float *x, int n) {
        float own[SIZE];
        for (int i = 0; i < SIZE; i++) own[i] = x[i + threadIdx.x];
        x[threadIdx.x] = own[n % SIZE] * FACTOR; }""",
    )
    ps.write(
        "s.lua",
        """local ps = require("perfsweep")
        return ps.suite({ name = "s", backend = ps.backend.source({ file = "k.hip", entry = "k" }), shapes = { { n = 1 } },
          kernel = function() return { defines = { SIZE = ps.param("size", 2), FACTOR = ps.param("factor", 3) }, grid = 1, block = 256,
            args = { ps.inout("f32", 999), ps.i32(1) } } end })""",
    )
    small, other, large = (
        ps("build", "s.lua", "--arch", "gfx90a", "--set", each)
        for each in ("size=2", "factor=5", "size=500")
    )
    assert "No new spills" in ps("compare", small, small).out
    assert "code of 1 case differs" in ps("compare", small, other).out
    done = ps("compare", small, large, code=1)
    assert "spills 0 → " in done.out and "<td>Occupancy</td>" in done.text("report.html")
    assert ("buffer_store" in done.text("report.html")) == bool(shutil.which("llvm-objdump"))
    assert ps("compare", large, small).verdicts == {"n=1": "improved"}


def test_the_split_page_has_nothing_inline(ps):
    ps.run("--accept")
    done = ps.run("--split", code=1, micros=150)
    page = done.text("report.html")
    assert not re.search("<style|style=|<svg|<script>", page)
    files = re.findall('(?:src|href)="(report-files/[^"]*)"', page)
    assert len(files) > 3 and all((done.folder / name).exists() for name in files)
