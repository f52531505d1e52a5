"""Recording how each run of a connection went, and when to say that one is failing."""

from dataclasses import dataclass

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import connections, log
from brain.evidence.connections import get, set_columns
from brain.jobs import kinds, queue
from policies.actions import Action
from policies.reader import Connection

FAILURES_BEFORE_ALERT = 3


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a connection cannot be read, and the id of whoever last authorised it."""

    connection: Connection
    error: str
    connected_by: str | None


def record_success(tx: Transaction, connection_id: int, error: str | None) -> None:
    """The connection was read to its end. `error` tells of items that were not."""
    set_columns(tx, connection_id, succeeded_at=tx.now, error=error, failures=0, alerted=False)


def record_trouble(tx: Transaction, connection_id: int, error: str) -> None:
    """Add to what the last run could not do."""
    earlier = get(tx, connection_id).error
    set_columns(tx, connection_id, error=f"{earlier} {error}" if earlier else error)


def record_failure(tx: Transaction, connection_id: int, error: str, *, permanent: bool) -> None:
    """Tell the reviewers once, when it is clear that the connection will not mend itself."""
    row = tx.execute(sa.select(connections).where(connections.c.id == connection_id)).one()
    alert = row.scheduled and (permanent or row.failures + 1 >= FAILURES_BEFORE_ALERT)
    set_columns(tx, row.id, error=error, failures=row.failures + 1, alerted=row.alerted or alert)
    if alert and not row.alerted:
        key = f"{row.id}:{tx.advance('seq')[0]}"
        queue.enqueue(tx, kinds.ALERT, key, kinds.Alert(row.id))


def current_failure(brain: Brain, connection_id: int) -> Failure | None:
    """What is wrong with a connection, or None if it has recovered."""
    authorised = log.c.action == Action.CONNECT, log.c.detail == str(connection_id)
    latest = sa.select(log.c.actor_id).where(*authorised).order_by(log.c.id.desc())
    with brain.db.read() as tx:
        stored, connected_by = get(tx, connection_id), tx.execute(latest).scalar()
    return Failure(stored.connection, stored.error, connected_by) if stored.error else None
