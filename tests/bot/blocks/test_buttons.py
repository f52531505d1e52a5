"""Undo is offered only where the log holds something to take back."""

from bot.blocks import buttons
from brain.notes import review
from brain.notes.view import view_note
from policies.access import OPERATOR, THE_OPERATOR
from policies.notes import State
from tests.support import remember


def offers_undo(brain, note):
    view = view_note(brain, note.id, OPERATOR)
    return bool(list(buttons.undo(view.note, can_undo=view.can_undo)))


def test_a_restored_note_offers_no_undo_that_would_do_nothing(brain):
    note = remember(brain, "The Acme retainer is forty hours a month.")
    review.retire(brain, note.id, THE_OPERATOR)
    assert offers_undo(brain, note)
    assert review.undo(brain, note.id, THE_OPERATOR).note.state is State.CANON
    assert not offers_undo(brain, note)
    assert not review.undo(brain, note.id, THE_OPERATOR).changed
