"""Saving some time after a person asked for it, and taking back a reaction."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from brain.core import Brain
from brain.db.tables import notes
from brain.notes import capture, ledger, review, undo
from brain.notes.capture import Outcome
from brain.notes.queries import get_note, select_notes
from brain.notes.review import Decision
from policies.access import Actor
from policies.actions import Action
from policies.errors import NotFoundError, RefusedError
from policies.intake import Run
from policies.notes import Candidate, Note

TAKE_BACK_WITHIN = timedelta(minutes=10)


class TooLateError(RefusedError):
    """A reaction was removed long after it decided something, perhaps only to tidy up."""


def save(brain: Brain, run: Run, candidate: Candidate, asked_at: datetime) -> Outcome:
    """Save a candidate, or return the note that an earlier attempt made, even if undone since."""
    made = saved_since(brain, candidate.origin or "", run.actor, asked_at)
    return Outcome(made) if made else capture.save(brain, run, candidate)


def saved_since(brain: Brain, origin: str, saver: Actor, since: datetime) -> Note | None:
    """The first note that someone has made from an origin since some time."""
    same = notes.c.origin == origin, notes.c.owner_id == saver.id, notes.c.created_at >= since
    with brain.db.read() as tx:
        return next(iter(select_notes(tx, saver.clearance, *same)), None)


def take_back(
    brain: Brain,
    note_id: int,
    action: Action,
    actor: Actor,
    asked_at: datetime,
    seconders: Sequence[Actor] = (),
) -> Decision:
    """Undo the actor's own decision, if it is recent and is the last step in the note's life.

    `seconders` still show the same reaction. If one of them may decide, it stands on their word.
    """
    with brain.db.write() as tx:
        note = get_note(tx, note_id, actor.clearance)
        step = note.last_step
        theirs = step and (step.action, step.actor_id) == (action, actor.id) and step.at <= asked_at
        if not (step and theirs) or actor.id in {each.id for each in seconders}:
            return Decision(note, changed=False)
        if asked_at - step.at >= TAKE_BACK_WITHIN:
            raise TooLateError("Taking a reaction away changes nothing after ten minutes.")
        undo.take_back(tx, step, actor)
        for seconder in seconders:
            with suppress(NotFoundError, RefusedError):
                waiting = review.decidable(brain, tx, note_id, seconder)
                change = ledger.Change(tx, action, seconder)
                if action is Action.PROMOTE:
                    review.admit(change, waiting)
                else:
                    change.move(waiting, note.state, held_until=note.held_until)
                break
        return review.decided(brain, tx, note, actor)
