"""How things stand, counted only over what the asker may read."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import notes, readable_notes
from brain.evidence import connections, coverage
from brain.evidence.connections import StoredConnection
from brain.evidence.llm_reading import cost
from brain.jobs import kinds, maintenance, queue
from policies.access import SAYSO, Clearance
from policies.notes import ONCE_CANON, State

ACCEPTANCE_PERIOD = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Health:
    """A connection and what it holds."""

    stored: StoredConnection
    sources: int
    passages: int
    syncing: bool

    @property
    def mode(self) -> str:
        if not self.stored.connected:
            return "disconnected"
        return "connected" if self.stored.scheduled else "imported"


@dataclass(frozen=True, slots=True)
class Status:
    """`accepted` and `rejected` count people's answers to Sayso over `ACCEPTANCE_PERIOD`."""

    connections: list[Health]
    canon: int
    pending: int
    held: int
    """How many of the pending are on hold."""
    accepted: int
    rejected: int
    parked: list[maintenance.ParkedJob]
    """For the operator only: a job's kind and error may hint at what others cannot read."""
    unread: cost.ReadingCost | None = None
    """What the language model has yet to read, if there is one."""

    @property
    def acceptance_rate(self) -> float | None:
        answered = self.accepted + self.rejected
        return self.accepted / answered if answered else None


def status(brain: Brain, clearance: Clearance) -> Status:
    unread = cost.backlog(brain, clearance)
    with brain.db.read() as tx:
        stored = _by_state(tx, clearance)
        held = _by_state(tx, clearance, notes.c.held_until.is_not(None))
        answered = _by_state(
            tx,
            clearance,
            notes.c.decided_at > tx.now - ACCEPTANCE_PERIOD,
            notes.c.decided_at > notes.c.created_at,  # A save answers no question.
            notes.c.decided_by_id != SAYSO.id,
        )
        return Status(
            _health(tx, connections.visible(tx, clearance)),
            canon=stored.get(State.CANON, 0),
            pending=stored.get(State.PENDING, 0),
            held=held.get(State.PENDING, 0),
            accepted=sum(answered.get(state, 0) for state in ONCE_CANON),
            rejected=answered.get(State.REJECTED, 0),
            parked=maintenance.parked(tx) if clearance.unlimited else [],
            unread=unread,
        )


def health_of(brain: Brain, connection_id: int, clearance: Clearance) -> Health:
    with brain.db.read() as tx:
        return _health(tx, [connections.get(tx, connection_id, clearance)])[0]


def _health(tx: Transaction, stored: Iterable[StoredConnection]) -> list[Health]:
    sizes, syncing = coverage.sizes(tx), queue.open_keys(tx, kinds.SYNC)
    return [
        Health(it, *sizes.get(it.id, (0, 0)), syncing=it.scheduled and str(it.id) in syncing)
        for it in stored
    ]


def _by_state(
    tx: Transaction, clearance: Clearance, *conditions: sa.ColumnElement[bool]
) -> dict[str, int]:
    query = sa.select(notes.c.state, sa.func.count()).where(readable_notes(clearance), *conditions)
    return {row[0]: row[1] for row in tx.execute(query.group_by(notes.c.state))}
