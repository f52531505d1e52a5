"""Recovering when the clock is found to be behind what the store has recorded.

A clock that ran fast cannot be told from time passing until it is put right. So what time alone
did is undone then, and whatever is really due happens again by itself.
"""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from brain.db.database import Database, Transaction
from brain.db.tables import connections, jobs, kv, log, notes, passages, sources
from brain.evidence import placing
from brain.jobs.queue import JobState
from brain.notes import ledger
from brain.notes.expiry import BY_TIME
from brain.notes.queries import load_notes
from brain.notes.review import HOLD_FOR
from policies.access import OPERATOR
from policies.actions import Action
from policies.notes import State

SKEW = timedelta(minutes=10)
"""The machines that share a database may disagree by this much."""
LONGEST_WAIT = timedelta(days=1)
"""No job is put off for longer than this."""

_log = logging.getLogger(__name__)


def recover(db: Database) -> None:
    """Put right what was stamped in the future. If nothing was, this only reads."""
    with db.read() as tx:
        if not (_ran_ahead(tx) or _premature(tx)):
            return
    _log.warning("The clock is behind times that Sayso recorded, so it is putting those right.")
    with db.write() as tx:
        for line in _premature(tx):
            _take_back(tx, line)
        if _ran_ahead(tx):
            _resume(tx)


def _ran_ahead(tx: Transaction) -> bool:
    ran = jobs.c.state.in_([JobState.DONE, JobState.RUNNING]), jobs.c.due_at > tx.now + SKEW
    waits = jobs.c.state == JobState.DUE, jobs.c.due_at > tx.now + LONGEST_WAIT
    read = connections.c.succeeded_at > tx.now + SKEW
    signs = sa.exists().where(*ran), sa.exists().where(*waits), sa.exists().where(read)
    return bool(tx.execute(sa.select(sa.or_(*signs))).scalar())


def _premature(tx: Transaction) -> Sequence[sa.Row[Any]]:
    """What time did to notes at a moment still to come, if nothing has happened since."""
    later = log.alias()
    last = ~sa.exists().where(later.c.note_id == log.c.note_id, later.c.id > log.c.id)
    not_over = sa.or_(log.c.action != Action.END, notes.c.ends_on >= tx.now.date())
    lines = sa.select(log).join(notes, notes.c.id == log.c.note_id)
    ahead = log.c.at > tx.now + SKEW, log.c.action.in_(BY_TIME)
    return tx.execute(lines.where(*ahead, last, not_over)).all()


def _take_back(tx: Transaction, line: sa.Row[Any]) -> None:
    """The note regains its age, so that it still expires when its time has really come."""
    [note] = load_notes(tx, [line.note_id], OPERATOR)
    earlier = sa.select(log).where(log.c.note_id == note.id, log.c.at < line.at)
    before = tx.execute(earlier.order_by(log.c.id.desc())).first()
    # An undo's detail holds the act and the id of the note that it was about. With 0 for that id,
    # a person's earlier decision about this note can still be undone.
    change = ledger.Change(tx, Action.UNDO, detail=f"{line.act} 0")
    if line.before == State.CANON:
        change.put_back(note, State.CANON, {})
        return
    touched = before.at if before else tx.now
    held_until = touched + HOLD_FOR if before and before.action == Action.HOLD else None
    change.move(note, State(line.before), touched_at=touched, held_until=held_until)


def _resume(tx: Transaction) -> None:
    """Make jobs due, and have every reader check again what it thinks it has already passed."""
    now, ahead = tx.now, tx.now + SKEW
    # A recurring job falls due a period after it last ended.
    done = jobs.update().where(jobs.c.state == JobState.DONE, jobs.c.due_at > ahead)
    tx.execute(done.values(due_at=now - LONGEST_WAIT))
    tx.execute(jobs.update().where(jobs.c.due_at > ahead).values(due_at=now))
    tx.execute(kv.delete().where(kv.c.key.startswith("pause:"), kv.c.expires_at > ahead))
    # A reading from the future would outrank every edit until then.
    for column in (connections.c.succeeded_at, sources.c.as_of, passages.c.as_of):
        tx.execute(column.table.update().where(column > ahead).values({column: now}))
    placing.rewind(tx, sa.true())
