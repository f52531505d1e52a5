"""One decision about several notes. Each is a step of its own, so each can be undone alone."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from brain.core import Brain
from brain.notes import review
from brain.notes.review import Decider
from policies.access import Actor
from policies.errors import NotFoundError, RefusedError
from policies.notes import WAITING, Note


def still_open(brain: Brain, note_ids: Sequence[int], actor: Actor) -> list[Note]:
    """Those of the notes that wait, and that the actor may decide in bulk."""
    found = []
    for note_id in note_ids:
        with suppress(NotFoundError, RefusedError):
            found.append(review.note_to_decide(brain, note_id, actor))
    return [note for note in found if note.state in WAITING and not note.is_share_request]


def decide_all(
    brain: Brain, decider: Decider, note_ids: Sequence[int], actor: Actor, asked_at: datetime
) -> dict[int, int]:
    """Decide each note that still allows it. Returns the act that did so, by note."""
    acts = {}
    for note_id in note_ids:
        with suppress(NotFoundError, RefusedError):
            if review.note_to_decide(brain, note_id, actor).is_share_request:
                continue
            step = decider(brain, note_id, actor, asked_at=asked_at).note.last_step
            # An earlier attempt at this job may have made the decision already.
            if step and step.actor_id == actor.id and step.at >= asked_at:
                acts[note_id] = step.act
    return acts


def undo_all(brain: Brain, acts: Mapping[int, int], actor: Actor) -> int:
    """Undo what `decide_all` did, where nothing builds on it. Returns how many now stand undone."""
    undone = 0
    for note_id, act in acts.items():
        with suppress(NotFoundError, RefusedError):
            log = review.undo(brain, note_id, actor, act=act).note.log
            undone += any(line.undoes == act for line in log)
    return undone
