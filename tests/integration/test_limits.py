"""Input past a limit gets a clear refusal, under a memory cap, and nothing is lost."""

import resource

import pytest
from project import snapshot


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (
            {
                "micros": "(function() while true do pcall(function() while true do end end) end end)()"
            },
            "endless loop",
        ),
        (
            {
                "shapes": "(function() local all = {} while true do all[#all + 1] = ('x'):rep(1 << 20) .. #all end end)()"
            },
            "limit of 2 GiB",
        ),
        (
            {"shapes": "{ { n = ps.range(1, 1e4), a = ps.range(1, 1e4), b = ps.range(1, 1e4) } }"},
            "the limit is",
        ),
        ({"shapes": "coroutine.wrap(function() while true do end end)()"}, "endless loop"),
        ({"shapes": "{ { n = ps.range(1, 9, 0) } }"}, "change the step"),
        ({"configs": "(function() local a = {} a.b = a return a end)()"}, "nest more than"),
    ],
)
def test_a_suite_past_a_limit(ps, parts, cause):
    ps.run("--accept")
    before = snapshot(ps.folder / "baselines")
    ps.suite(**parts)
    process = ps.start(
        "run",
        "suite.lua",
        "--accept",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    _, complaint = process.communicate(timeout=120)
    assert process.returncode == 2 and cause in complaint and "suite.lua" in complaint, complaint
    assert snapshot(ps.folder / "baselines") == before
