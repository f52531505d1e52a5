from datetime import timedelta

import pytest

from brain.db import tables
from brain.notes import recent, review, revise, sharing
from brain.notes.expiry import expire_notes
from brain.notes.history import note_history
from brain.status import status
from policies.access import OPERATOR
from policies.errors import RefusedError
from policies.labels import TEAM, Audience
from policies.notes import Kind, State
from tests.scenes import DECISION, LEADS, captured, drawn, fresh, recalled_notes, rows
from tests.support import ADA, BEN, remember

TEN, ELEVEN = (f"The design review is at {hour} on Fridays." for hour in (10, 11))


def states(brain, *notes):
    return [fresh(brain, note).state for note in notes]


def test_undo_withdraws_a_save_and_a_second_undo_does_nothing(brain):
    note = remember(brain, DECISION)
    assert [review.undo(brain, note.slug, ADA).changed for _ in range(2)] == [True, False]
    assert states(brain, note) == [State.WITHDRAWN]


def test_undo_sends_an_automatic_promotion_to_a_person(brain):
    note = captured(brain, DECISION)[0].note
    assert review.undo(brain, note.slug, ADA).note.state is State.PENDING


@pytest.mark.parametrize("explicit", [False, True])
def test_replace_keeps_history_and_can_be_undone(brain, explicit):
    old = remember(brain, TEN, BEN)
    new = remember(brain, ELEVEN) if explicit else drawn(brain, ELEVEN).note

    review.replace(brain, old.slug, new.slug, ADA)
    assert recalled_notes(brain, "design review") == [new.slug]
    assert [note.slug for note in note_history(brain, new.slug, OPERATOR).earlier] == [old.slug]
    assert note_history(brain, old.slug, OPERATOR).later.slug == new.slug
    assert [note.slug for note in recent.changes(brain, OPERATOR).reversals] == [new.slug]

    review.undo(brain, new.slug, ADA)
    assert states(brain, old, new) == [State.CANON, new.state]
    assert fresh(brain, old).decided_by == "Ben"
    review.keep_both(brain, new.slug, ADA)
    assert states(brain, old, new) == [State.CANON, State.CANON]


def test_a_conflict_stays_open_until_a_person_settles_it(brain):
    remember(brain, TEN)
    new = drawn(brain, ELEVEN).note

    review.promote(brain, new.slug, ADA)
    assert [note.slug for note in recent.changes(brain, OPERATOR).conflicts] == [new.slug]

    review.keep_both(brain, new.slug, ADA)
    assert recent.changes(brain, OPERATOR).conflicts == []


def test_a_private_note_cannot_take_a_team_note_from_the_team(brain):
    old, new = remember(brain, TEN), remember(brain, ELEVEN, ADA, LEADS)
    with pytest.raises(RefusedError, match="fewer readers"):
        review.replace(brain, old.slug, new.slug, ADA)
    assert states(brain, old) == [State.CANON]


def test_an_edit_before_approval_still_waits_and_keeps_its_evidence(brain):
    old = drawn(brain, TEN).note

    new = revise.edit(brain, old.slug, BEN, text=ELEVEN).note

    assert states(brain, old, new) == [State.WITHDRAWN, State.PENDING]
    assert (new.author, new.citations[0].quote, new.conflicts_with) == ("Ben", TEN, ())


def test_undoing_an_edit_restores_the_old_words(brain):
    old = remember(brain, TEN)
    new = revise.edit(brain, old.slug, ADA, text=ELEVEN).note

    review.undo(brain, new.slug, ADA)

    assert recalled_notes(brain, "design review") == [old.slug]


def test_an_undo_does_not_reach_past_a_later_decision(brain):
    first = remember(brain, TEN)
    second = revise.edit(brain, first.slug, ADA, text=ELEVEN).note
    third = revise.edit(brain, second.slug, ADA, kind=Kind.DECISION).note

    with pytest.raises(RefusedError, match="Undo that first"):
        review.undo(brain, first.slug, ADA)
    assert recalled_notes(brain, "design review") == [third.slug]


def test_a_merge_with_a_waiting_note_retires_nothing_until_it_is_approved(brain):
    canon, waiting = remember(brain, TEN), drawn(brain, DECISION).note

    merged = revise.merge(brain, [canon.slug, waiting.slug], ADA).note
    assert states(brain, canon, waiting, merged) == ["canon", "withdrawn", "pending"]

    review.promote(brain, merged.slug, ADA)
    assert states(brain, canon, merged) == ["superseded", "canon"]


def test_a_person_shares_their_own_note_in_one_step(brain):
    mine = remember(brain, DECISION, BEN, Audience.person(BEN.id))
    shared = sharing.graduate(brain, mine.slug, BEN).note
    assert (shared.state, shared.labels.audience) == (State.CANON, TEAM)


def test_a_hold_comes_back_and_an_untouched_note_expires(brain, clock):
    def waiting():
        expire_notes(brain)
        with brain.db.read() as tx:
            return len(review.queue(tx, OPERATOR, held=False))

    note = review.hold(brain, drawn(brain, DECISION).note.slug, ADA).note
    assert waiting() == 0
    clock.advance(days=8)
    assert waiting() == 1
    clock.advance(days=31)
    assert waiting() == 0
    assert states(brain, note) == [State.EXPIRED]
    assert [row.text for row in rows(brain, tables.passages)] == [DECISION]


def test_a_note_stops_being_current_after_its_end_date(brain, clock):
    note = remember(brain, f"The office is closed until {(clock() + timedelta(days=3)).date()}.")
    clock.advance(days=3)
    assert recalled_notes(brain, "office closed") == [note.slug]

    clock.advance(days=1)
    assert recalled_notes(brain, "office closed") == []
    expire_notes(brain)
    assert states(brain, note) == [State.ENDED]


def test_an_old_note_returns_to_its_owner_once_and_stays_canon(brain, clock):
    note = remember(brain, DECISION)
    for _ in range(2):
        clock.advance(days=181)
        expire_notes(brain)

    asked = [job.payload for job in rows(brain, tables.jobs) if job.kind == "tell_owner"]
    assert asked == [{"note": note.id, "about": "check"}]
    assert review.confirm(brain, note.slug, ADA).note.check_on > clock().date()


def test_the_acceptance_rate_counts_answers_and_not_saves(brain):
    remember(brain, "I work Tuesdays from home.")
    yes, no = captured(brain, DECISION, TEN, external=True)
    review.promote(brain, yes.note.slug, ADA)
    review.reject(brain, no.note.slug, ADA)
    assert status(brain, OPERATOR).acceptance_rate == 0.5


def test_edits_are_undone_one_after_another(brain):
    first = remember(brain, TEN)
    second = revise.edit(brain, first.slug, ADA, text=ELEVEN).note
    third = revise.edit(brain, second.slug, ADA, kind=Kind.DECISION).note

    assert all(review.undo(brain, note.slug, ADA).changed for note in (third, second))
    assert recalled_notes(brain, "design review") == [first.slug]


def test_a_graduation_is_refused_once_its_original_was_corrected(brain):
    private = remember(brain, TEN, ADA, LEADS, "GLEADS")
    offered = sharing.graduate(brain, private.slug, ADA).note
    revise.edit(brain, private.slug, ADA, text=ELEVEN)

    with pytest.raises(RefusedError, match="changed since"):
        review.promote(brain, offered.slug, ADA)


def test_a_revision_keeps_the_fields_that_it_does_not_change(brain):
    note = captured(brain, TEN, fields={"source": "acme/api", "ticket": "WEB-1"})[0].note
    revised = revise.edit(brain, note.slug, ADA, kind=Kind.DECISION).note
    assert "source: acme/api\n" in revised.markdown
    assert "ticket: WEB-1\n" in revised.markdown
    assert "status: proposed\n" in revised.markdown


def test_a_click_is_not_stale_for_a_note_made_while_the_clock_ran_ahead(brain, clock):
    clock.advance(days=2)
    note = drawn(brain, TEN).note
    clock.advance(days=-2)
    assert review.promote(brain, note.id, ADA, asked_at=clock()).changed


def test_a_decision_asked_for_before_an_undo_is_not_made_again(brain, clock):
    note, asked_at = drawn(brain, TEN).note, clock()
    review.promote(brain, note.id, ADA, asked_at=asked_at)
    review.undo(brain, note.id, BEN)
    assert not review.promote(brain, note.id, ADA, asked_at=asked_at).changed
