"""Which connections are quiet, and so need not be synced in every round."""

from datetime import UTC, datetime

import sqlalchemy as sa

from brain.db import kv, tables
from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from policies.pacing import RUNS_TO_CHECK_ALL, Quiet

_PREFIX = "quiet:"


def record(tx: Transaction, connection_id: int) -> None:
    """After a sync, note how long the connection has been quiet."""
    ours = connections.c.id == connection_id
    checkpoint = tx.execute(sa.select(connections.c.checkpoint).where(ours)).scalar() or {}
    if not (runs := checkpoint.get(RUNS_TO_CHECK_ALL)):
        return
    key = f"{_PREFIX}{connection_id}"
    known = kv.get(tx, key)
    since = known["since"] if known else _last_said(tx, connection_id).timestamp()
    kv.put(tx, key, {"since": since, "runs": runs})


def clear(tx: Transaction, connection_id: int) -> None:
    """Something changed, so the next round syncs the connection."""
    kv.remove(tx, f"{_PREFIX}{connection_id}")


def load(tx: Transaction) -> dict[str, Quiet]:
    """The quiet connections, by the key of their sync job. One in trouble is not quiet."""
    troubled = sa.select(connections.c.id).where(connections.c.error.is_not(None))
    left_out = {f"{_PREFIX}{each}" for each in tx.execute(troubled).scalars()}
    query = sa.select(*tables.kv.c["key", "value"]).where(tables.kv.c.key.startswith(_PREFIX))
    return {
        key.removeprefix(_PREFIX): Quiet(datetime.fromtimestamp(known["since"], UTC), known["runs"])
        for key, known in tx.execute(query)
        if key not in left_out
    }


def _last_said(tx: Transaction, connection_id: int) -> datetime:
    latest = sa.select(sa.func.max(passages.c.at)).join_from(passages, sources)
    return tx.execute(latest.where(sources.c.connection_id == connection_id)).scalar() or tx.now
