from dataclasses import replace

from brain.db import tables
from brain.erasure.forget import forget_notes
from brain.notes import review, revise
from brain.notes.accounts import logs_of
from policies.notes import State
from tests.scenes import DECISION, captured, fresh, rows
from tests.support import ADA, BEN, remember


def test_decisions_change_state_and_not_text(brain):
    note = captured(brain, DECISION, external=True)[0].note
    acts = (review.hold, review.reject, review.undo, review.promote, review.retire)

    after = [act(brain, note.slug, ADA).note for act in acts]

    assert [each.state for each in after] == ["pending", "rejected", "pending", "canon", "ended"]
    assert {each.markdown for each in after} == {note.markdown}


def test_a_correction_is_a_new_note_that_supersedes_the_old(brain):
    old = remember(brain, "Standup is at 10 in the kitchen.")

    new = revise.edit(brain, old.slug, BEN, text="Standup is at 11 in the kitchen.").note

    assert new.slug != old.slug
    assert f"supersedes:\n  - {old.slug}" in new.markdown
    assert (fresh(brain, old).state, fresh(brain, old).markdown) == (State.SUPERSEDED, old.markdown)


def test_the_log_says_who_decided_and_only_grows(brain):
    note = captured(brain, DECISION, external=True)[0].note
    review.promote(brain, note.slug, ADA)
    before = rows(brain, tables.log)

    review.undo(brain, note.slug, BEN)
    forget_notes(brain, [note.slug], replace(BEN, admin=True))

    assert rows(brain, tables.log)[: len(before)] == before
    with brain.db.read() as tx:
        steps = [(step.action, step.actor_id) for step in logs_of(tx, [note.id])[note.id]]
    assert steps == [
        ("propose", "sayso"),
        ("promote", "UADA"),
        ("undo", "UBEN"),
        ("forget", "UBEN"),
    ]


def test_the_log_holds_none_of_a_notes_words(brain):
    captured(brain, DECISION, DECISION)
    assert "invoices" not in repr([*map(tuple, rows(brain, tables.log))])
