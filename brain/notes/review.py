"""Rule 8: a person decides. Deciding twice, or two at once, gives one result."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.notes import ledger
from brain.notes.queries import Link, get_note, linked_ids, select_notes
from brain.notes.reassess import reassess
from brain.notes.undo import undo_last
from policies.access import OPERATOR, Actor, Clearance, clearance_of, may_decide
from policies.actions import Action
from policies.errors import RefusedError
from policies.labels import Intake
from policies.notes import IN_PLAY, WAITING, Note, QuoteStatus, State

HOLD_FOR = timedelta(days=7)


class EvidenceChangedError(RefusedError):
    """What a note quotes was edited after it was proposed. Approving takes a second look."""


@dataclass(frozen=True, slots=True)
class Decision:
    """The note as it now stands. Not `changed` means that it was already decided."""

    note: Note
    changed: bool


def queue(tx: Transaction, clearance: Clearance, *, held: bool = True) -> list[Note]:
    """Pending notes, best first. Without `held`, those put off until later are left out."""
    columns = tables.notes.c
    shown = sa.true() if held else columns.held_until.is_(None)
    order = (columns.score.desc(), columns.id)
    return select_notes(tx, clearance, columns.state == State.PENDING, shown, order=order)


def promote(
    brain: Brain, which: int | str, actor: Actor, *, replacing: bool = False, anyway: bool = False
) -> Decision:
    """Say yes. With `replacing`, the notes it conflicts with give way, even if it is canon.

    Otherwise they stay, and the conflict is open until someone replaces or keeps both.
    """
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        rivals = get_note(tx, note.id, clearance_of(note.labels.audience)).conflicts_with
        if note.state not in WAITING and not (note.state is State.CANON and replacing and rivals):
            return Decision(note, changed=False)
        change = ledger.Change(tx, Action.REPLACE if replacing else Action.PROMOTE, actor)
        admit(change, note, anyway=anyway)
        for rival in rivals if replacing else ():
            _supersede(brain, change, note, rival)
        return _decided(brain, tx, note, actor)


def keep_both(brain: Brain, which: int | str, actor: Actor, *, anyway: bool = False) -> Decision:
    """Say that a note and those it seems to conflict with are all true."""
    promoted = promote(brain, which, actor, anyway=anyway)
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state is not State.CANON or not note.conflicts_with:
            return promoted
        ledger.Change(tx, Action.KEEP_BOTH, actor).keep(note)
        ledger.unlink(tx, note.id, Link.CONFLICTS, [rival.id for rival in note.conflicts_with])
        return _decided(brain, tx, note, actor)


def replace(
    brain: Brain, old: int | str, new: int | str, actor: Actor, *, anyway: bool = False
) -> Decision:
    """Put one note in another's place, whether or not Sayso saw a conflict between them."""
    with brain.db.write() as tx:
        older, newer = (decidable(brain, tx, which, actor) for which in (old, new))
        if older.state is State.SUPERSEDED and older.id in {n.id for n in newer.supersedes}:
            return Decision(newer, changed=False)
        if older.id == newer.id or {older.state, newer.state} - IN_PLAY:
            raise RefusedError("Replacing takes two different notes that are current or waiting.")
        change = ledger.Change(tx, Action.REPLACE, actor)
        admit(change, newer, anyway=anyway)
        _supersede(brain, change, newer, older)
        return _decided(brain, tx, newer, actor)


def reject(brain: Brain, which: int | str, actor: Actor) -> Decision:
    """Say no. It stays no through every resync."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state not in WAITING:
            return Decision(note, changed=False)
        ledger.Change(tx, Action.REJECT, actor).move(note, State.REJECTED)
        return _decided(brain, tx, note, actor)


def hold(brain: Brain, which: int | str, actor: Actor) -> Decision:
    """Say "not now". The note comes back to the queue after `HOLD_FOR`."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state not in WAITING or note.held_until:
            return Decision(note, changed=False)
        ledger.Change(tx, Action.HOLD, actor).move(
            note, State.PENDING, held_until=tx.now + HOLD_FOR
        )
        return _decided(brain, tx, note, actor)


def confirm(brain: Brain, which: int | str, actor: Actor) -> Decision:
    """Say that an old note is still true."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        check_on = (tx.now + ledger.CHECK_AFTER).date()
        if note.state is not State.CANON or note.check_on == check_on:
            return Decision(note, changed=False)
        ledger.Change(tx, Action.CONFIRM, actor).keep(note, check_on=check_on)
        return _decided(brain, tx, note, actor)


def retire(brain: Brain, which: int | str, actor: Actor) -> Decision:
    """Say that a note is no longer true. It stays in the history."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if note.state is not State.CANON:
            return Decision(note, changed=False)
        ledger.Change(tx, Action.RETIRE, actor).move(note, State.ENDED)
        return _decided(brain, tx, note, actor)


def undo(brain: Brain, which: int | str, actor: Actor) -> Decision:
    """Take back the last decision about a note, with all that it did to other notes."""
    with brain.db.write() as tx:
        note = decidable(brain, tx, which, actor)
        if not undo_last(tx, note, actor):
            return Decision(note, changed=False)
        return _decided(brain, tx, note, actor)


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


def admit(change: ledger.Change, note: Note, *, anyway: bool = False) -> None:
    """Move a note to canon, if it is not there, in place of those it was made to supersede."""
    if note.state is State.CANON:
        change.keep(note)
        return
    if note.quote_status is QuoteStatus.EDITED and not anyway:
        raise EvidenceChangedError("What this note quotes has been edited since. Look again.")
    actor, parents = change.actor, get_note(change.tx, note.id, OPERATOR).supersedes
    states = {parent.state for parent in parents}
    if states & {State.SUPERSEDED, State.ENDED} or (
        note.graduates_to and State.CANON not in states
    ):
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


def _supersede(brain: Brain, change: ledger.Change, newer: Note, older: Note) -> None:
    decidable(brain, change.tx, older.id, change.actor)
    if not clearance_of(older.labels.audience).allows(newer.labels.audience):
        raise RefusedError("The new note has fewer readers than the old one. Share it first.")
    ledger.link(change.tx, newer.id, Link.SUPERSEDES, [older])
    change.move(older, State.SUPERSEDED if older.state is State.CANON else State.WITHDRAWN)


def _decided(brain: Brain, tx: Transaction, note: Note, actor: Actor) -> Decision:
    reassess(brain, tx, [note.id, *linked_ids(tx, [note.id], Link.CONFLICTS)])
    return Decision(get_note(tx, note.id, actor.clearance), changed=True)
