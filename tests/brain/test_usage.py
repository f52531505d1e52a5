from brain import usage
from brain.usage import Use


def test_totals_cover_thirty_days(make_brain, clock):
    brain = make_brain("none")
    for days in (0, 0, 20):
        clock.advance(days=days)
        usage.record(brain, Use.BRIEF)
    assert usage.totals(brain).counts == dict.fromkeys(Use, 0) | {Use.BRIEF: 3}

    clock.advance(days=10)
    assert usage.totals(brain).counts[Use.BRIEF] == 1
