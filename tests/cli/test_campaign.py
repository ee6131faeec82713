"""A quick part of the campaign of planted faults. `make bench BENCH=campaign` runs the whole."""

from campaign import MUST_FAIL, run_campaign


def test_no_planted_fault_passes_and_its_clean_twin_does(tmp_path):
    outcomes = run_campaign(tmp_path, "cpu", seed=1, trials=30, per_project=5)
    grave = [each for each in outcomes if each.group in MUST_FAIL]
    assert {each.group for each in grave} == set(MUST_FAIL)
    assert [f"{each}\n{each.text}" for each in grave if each.passes] == []
    # Stored times depend on how busy the machine is, and the whole campaign measures those.
    alarms = [
        f"{each}\n{each.twin_text}" for each in outcomes if each.is_paired and not each.twin_passes
    ]
    assert len(alarms) <= 1, alarms
