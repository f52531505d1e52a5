"""What time does to notes. Nothing here retires a note that a person gave no end date."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.jobs import kinds, queue
from brain.notes import ledger
from brain.notes.queries import select_notes
from policies.access import OPERATOR
from policies.actions import Action
from policies.notes import State

PROMPT_LAPSES_AFTER = timedelta(days=1)
PENDING_EXPIRES_AFTER = timedelta(days=30)
CHECKS_PER_PASS = 20
BY_TIME = (Action.LAPSE, Action.RELEASE, Action.EXPIRE, Action.END)


def expire_notes(brain: Brain) -> None:
    """Apply each time limit that has passed, and ask owners whether old notes are still true."""
    columns = tables.notes.c
    pending, canon = columns.state == State.PENDING, columns.state == State.CANON
    with brain.db.write() as tx:
        now, today = tx.now, tx.now.date()
        asked = columns.state == State.UNCONFIRMED
        changes = (
            (Action.LAPSE, State.EXPIRED, asked & _untouched_since(now - PROMPT_LAPSES_AFTER)),
            (Action.RELEASE, State.PENDING, pending & (columns.held_until <= now)),
            (
                Action.EXPIRE,
                State.EXPIRED,
                pending & _untouched_since(now - PENDING_EXPIRES_AFTER),
            ),
            (Action.END, State.ENDED, canon & (columns.ends_on < today)),
        )
        for action, state, due in changes:
            for note in select_notes(tx, OPERATOR, due):
                ledger.Change(tx, action).move(note, state)
        old = sa.select(columns.id).where(canon, columns.check_on <= today)
        for note_id in tx.execute(old.limit(CHECKS_PER_PASS)).scalars().all():
            # Its owner is asked once. Without an answer, the note stays canon and due a check.
            ledger.update(tx, [note_id], check_on=None)
            queue.enqueue(
                tx,
                kinds.TELL_OWNER,
                f"check:{note_id}:{today}",
                kinds.OwnerQuestion(note_id, "check"),
            )
        tx.execute(tables.kv.delete().where(tables.kv.c.expires_at <= now))


def _untouched_since(moment: datetime) -> sa.ColumnElement[bool]:
    """A note logged after something that is newer than the moment was stamped by a slow clock."""
    log, notes = tables.log.c, tables.notes.c
    first_newer = (
        sa.select(sa.func.min(log.id))
        .where(log.at >= moment, log.action.not_in(BY_TIME))
        .correlate(None)
    )
    logged_since = sa.exists().where(
        log.note_id == notes.id, log.id > first_newer.scalar_subquery(), log.at < moment
    )
    return (notes.touched_at < moment) & ~logged_since
