"""Neither what is read nor what is written depends on the locale."""

import subprocess

import pytest

SUITE = """local ps = require("perfsweep")
return ps.suite({ name = "tool", shapes = { { size = { 0.5, 1500 }, I = "größe" } },
  backend = ps.backend.command({
    command = function(c) return { "/usr/bin/printf", "%.2f us", c.size + 1 } end,
    parse = function(output) return 1000 * tonumber(output:match("([%d.]+) us")) end }) })"""


@pytest.mark.parametrize("locale", ["de_DE.UTF-8", "tr_TR.ISO-8859-9", "absent.UTF-8"])
def test_files_are_the_same(ps, tmp_path, locale):
    if not locale.startswith("absent"):
        source, charset = locale.split(".")
        subprocess.run(["localedef", "-i", source, "-f", charset, tmp_path / locale], check=True)
    foreign = {"LOCPATH": str(tmp_path), "LC_ALL": locale, "LANGUAGE": "de", "GNUTERM": "absent"}
    ps.write("süß/suite.lua", SUITE)
    command = ["run", "süß/suite.lua", "--no-baseline", "--filter", 'I="größe"']
    plain, other = ps(*command, env={"LC_ALL": "C"}), ps(*command, env=foreign)
    assert set(other.column("results", "time_ns").values()) == {"1500", "1501000"}
    for name in "results.csv", "junit.xml", "summary.md":
        assert other.text(name) == plain.text(name)
    assert "<svg" in other.text("report.html") and "größe" in other.text("report.html")
    assert "süß/nicht.lua" in ps("run", "süß/nicht.lua", env=foreign, code=2).err
