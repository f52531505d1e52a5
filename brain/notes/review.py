"""Rule 8: a person decides. Deciding twice, or two at once, gives one result.

A click is carried out by a job, which may run late or twice (rule 10). So each decision takes
`asked_at`, and does nothing if the note has been edited or had a step undone since then.
"""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Protocol

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import Link, get_note, linked_ids, select_notes
from brain.notes.reassess import reassess
from brain.notes.undo import subject_of, take_back
from policies.access import OPERATOR, Actor, Clearance, clearance_of, may_decide
from policies.actions import Action
from policies.errors import RefusedError
from policies.labels import Intake
from policies.log import standing
from policies.notes import IN_PLAY, WAITING, Note, QuoteStatus, State

HOLD_FOR = timedelta(days=7)


class EvidenceChangedError(RefusedError):
    """What a note quotes was edited after it was proposed. Approving takes a second look."""


@dataclass(frozen=True, slots=True)
class Decision:
    """The note as it now stands. Not `changed` means that it was already decided."""

    note: Note
    changed: bool


class Decider(Protocol):
    """A decision about one note, such as `reject`."""

    def __call__(
        self, brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
    ) -> Decision: ...


def queue(tx: Transaction, clearance: Clearance, *, held: bool = True) -> list[Note]:
    """Pending notes, best first. Without `held`, those put off until later are left out."""
    columns = tables.notes.c
    shown = sa.true() if held else columns.held_until.is_(None)
    order = (columns.score.desc(), columns.id)
    return select_notes(tx, clearance, columns.state == State.PENDING, shown, order=order)


def promote(
    brain: Brain,
    which: int | str,
    actor: Actor,
    *,
    anyway: bool = False,
    asked_at: datetime | None = None,
) -> Decision:
    """Say yes. A conflict stays open until someone replaces one note or keeps both."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state not in WAITING or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        admit(ledger.Change(tx, Action.PROMOTE, actor), note, anyway=anyway)
        return decided(brain, tx, note, actor)


def keep_both(
    brain: Brain,
    which: int | str,
    actor: Actor,
    *,
    others: Collection[int] = (),
    anyway: bool = False,
    asked_at: datetime | None = None,
) -> Decision:
    """Say that a note is true beside these `others`, or beside all that it seems to contradict."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        rivals = [rival.id for rival in note.conflicts_with if not others or rival.id in others]
        is_open = note.state in WAITING or (note.state is State.CANON and rivals)
        if not is_open or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        action = Action.KEEP_BOTH if rivals else Action.PROMOTE
        admit(ledger.Change(tx, action, actor, was={"conflicts_with": rivals}), note, anyway=anyway)
        ledger.unlink(tx, note.id, Link.CONFLICTS, rivals)
        reassess(brain, tx, rivals)
        return decided(brain, tx, note, actor)


def replace(
    brain: Brain,
    old: int | str,
    new: int | str,
    actor: Actor,
    *,
    anyway: bool = False,
    asked_at: datetime | None = None,
) -> Decision:
    """Put one note in the place of one other, whether or not Sayso saw a conflict between them."""
    with brain.db.write() as tx:
        older, newer = (decidable(brain, tx, which, actor) for which in (old, new))
        done = older.state not in IN_PLAY and older.id in {n.id for n in newer.supersedes}
        if done or newer.state not in IN_PLAY or is_stale(tx, newer, asked_at):
            return Decision(newer, changed=False)
        if older.id == newer.id:
            raise RefusedError("Replacing takes two different notes.")
        if older.state not in IN_PLAY:
            raise RefusedError("The note to replace has changed since, so I replaced nothing.")
        widening = newer.graduates_to if newer.state in WAITING else None
        if not clearance_of(older.labels.audience).allows(widening or newer.labels.audience):
            raise RefusedError("The new note has fewer readers than the old one. Share it first.")
        change = ledger.Change(tx, Action.REPLACE, actor)
        admit(change, newer, anyway=anyway)
        if older.id not in {parent.id for parent in newer.supersedes}:
            ledger.link(tx, newer.id, Link.SUPERSEDES, [older])
            change.move(older, State.SUPERSEDED if older.state is State.CANON else State.WITHDRAWN)
        reassess(brain, tx, linked_ids(tx, [older.id], Link.CONFLICTS))
        return decided(brain, tx, newer, actor)


def only_rival(note: Note) -> Note | None:
    """The note that this one can be taken to correct, without anyone naming it."""
    match note.conflicts_with:
        case [rival] if note.state in WAITING or rival.id < note.id:
            return rival
    return None


def reject(
    brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
) -> Decision:
    """Say no. It stays no through every resync."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state not in WAITING or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        ledger.Change(tx, Action.REJECT, actor).move(note, State.REJECTED)
        return decided(brain, tx, note, actor)


def hold(
    brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
) -> Decision:
    """Say "not now". The note comes back to the queue after `HOLD_FOR`."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state not in WAITING or note.held_until or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        change = ledger.Change(tx, Action.HOLD, actor)
        change.move(note, State.PENDING, held_until=tx.now + HOLD_FOR)
        return decided(brain, tx, note, actor)


def confirm(
    brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
) -> Decision:
    """Say that an old note is still true."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        step, today = note.last_step, tx.now.date()
        done = step and step.action is Action.CONFIRM and step.at.date() == today
        if note.state is not State.CANON or done or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        ledger.Change(tx, Action.CONFIRM, actor).keep(note, check_on=today + ledger.CHECK_AFTER)
        return decided(brain, tx, note, actor)


def retire(
    brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
) -> Decision:
    """Say that a note is no longer true. It stays in the history."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state is not State.CANON or is_stale(tx, note, asked_at):
            return Decision(note, changed=False)
        ledger.Change(tx, Action.RETIRE, actor).move(note, State.ENDED)
        return decided(brain, tx, note, actor)


def undo(
    brain: Brain,
    which: int | str,
    actor: Actor,
    *,
    act: int | None = None,
    asked_at: datetime | None = None,
) -> Decision:
    """Take back the step numbered `act`, or else the last, with all that it did to other notes."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        steps = [line for line in standing(note.log) if act in (None, line.act)]
        if not steps or not steps[-1].can_undo or (act is None and is_stale(tx, note, asked_at)):
            return Decision(note, changed=False)
        if steps[-1].actor_id != actor.id:
            decidable(brain, tx, subject_of(tx, steps[-1]), actor)
        take_back(tx, steps[-1], actor)
        return decided(brain, tx, note, actor)


def note_to_decide(brain: Brain, which: int | str, actor: Actor) -> Note:
    """A note for the actor to look at before deciding or editing it, if they may do so."""
    with brain.db.read() as tx:
        return decidable(brain, tx, which, actor)


def decidable(brain: Brain, tx: Transaction, which: int | str, actor: Actor) -> Note:
    """The note, if the actor may decide it. People may always decide their own words."""
    note = get_note(tx, which, actor.clearance)
    own = note.labels.intake is Intake.INTERNAL and actor.id in (note.owner_id, note.author_id)
    if not (own or may_decide(actor, note.labels.audience, brain.reviewers)):
        raise RefusedError("Only the team's reviewers can decide this note.")
    return note


def is_stale(tx: Transaction, note: Note, asked_at: datetime | None) -> bool:
    """Whether a request was made before the note's last undo, or before this version of it.

    A line from the future was written while the clock was wrong, and proves nothing.
    """
    unseen = (line for line in note.log if line.action is Action.UNDO or line.before is None)
    return asked_at is not None and any(asked_at < line.at <= tx.now for line in unseen)


def admit(change: ledger.Change, note: Note, *, anyway: bool = False) -> None:
    """Move a note to canon, if it is not there, in place of those it was made to supersede."""
    if note.state is State.CANON:
        change.keep(note)
        return
    if note.quote_status is QuoteStatus.EDITED and not anyway:
        raise EvidenceChangedError("What this note quotes has been edited since. Look again.")
    actor, parents = change.actor, get_note(change.tx, note.id, OPERATOR).supersedes
    outdated = any(parent.state in (State.SUPERSEDED, State.ENDED) for parent in parents)
    originals = [p for p in parents if (p.state, p.labels) == (State.CANON, note.labels)]
    if outdated or (note.graduates_to and not originals):
        raise RefusedError("The note that this was made from has changed since. Reject this one.")
    columns: dict[str, object] = {"owner": note.owner or actor.name}
    columns["owner_id"] = note.owner_id or actor.id
    if note.graduates_to:
        if note.labels.audience not in actor.clearance.audiences:
            raise RefusedError("Only someone in the note's own audience can share it further.")
        columns |= {"audience": note.graduates_to, "channels": []}
    change.move(note, State.CANON, **columns)
    for older in parents:
        if older.state is State.CANON:
            change.move(older, State.SUPERSEDED)


def decided(brain: Brain, tx: Transaction, note: Note, actor: Actor) -> Decision:
    """Finish a change: the curator looks again at the note and at those that disagree with it."""
    reassess(brain, tx, [note.id, *linked_ids(tx, [note.id], Link.CONFLICTS)])
    return Decision(get_note(tx, note.id, actor.clearance), changed=True)
