from brain.notes import capture, recent, review
from brain.notes.expiry import expire_notes
from policies.access import OPERATOR
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate, Kind, State
from tests.scenes import DECISION, captured, fresh, recalled, recalled_notes
from tests.support import ADA, remember


def test_a_pending_note_is_in_no_recall_until_it_is_promoted(brain):
    note = captured(brain, DECISION, external=True, kind=Kind.DECISION)[0].note
    assert recalled(brain, "invoices") == ()
    assert recent.decisions(brain, OPERATOR, None) == []

    review.promote(brain, note.slug, ADA)

    assert recalled_notes(brain, "invoices") == [note.slug]


def test_silence_saves_nothing(brain, clock):
    asked = capture.save(brain, Run.prompt(TEAM, "CGEN"), Candidate("", DECISION)).note
    assert asked.state is State.UNCONFIRMED
    assert recalled(brain, "invoices") == ()

    clock.advance(days=2)
    expire_notes(brain)

    assert fresh(brain, asked).state is State.EXPIRED
    assert recalled(brain, "invoices") == ()


def test_a_canon_note_does_not_show_the_pending_one_that_disputes_it(brain):
    canon = remember(brain, "The design review is at 10 on Fridays.")
    rival = captured(brain, "The design review is at 11 on Fridays.", external=True)[0].note

    assert [note.slug for note in rival.conflicts_with] == [canon.slug]
    assert fresh(brain, canon).conflicts_with == ()
