"""Which connections are backed by events, and so need not be synced in every round."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from brain.db import kv, tables
from brain.db.database import Transaction
from brain.db.tables import connections, jobs, passages, sources
from brain.jobs.kinds import SYNC
from brain.jobs.queue import JobState
from policies import pacing

_PREFIX = "quiet:"


def record(tx: Transaction, connection_id: int) -> None:
    """After a sync, note how long the connection has been quiet and what its syncs cost."""
    ours = connections.c.id == connection_id
    checkpoint = tx.execute(sa.select(connections.c.checkpoint).where(ours)).scalar() or {}
    if not (runs := checkpoint.get(pacing.RUNS_TO_CHECK_ALL)):
        return
    key = f"{_PREFIX}{connection_id}"
    known = kv.get(tx, key)
    since = known["since"] if known else _last_said(tx, connection_id).timestamp()
    kv.put(tx, key, {"since": since, "runs": runs, "calls": checkpoint.get(pacing.CALLS_PER_RUN)})


def record_change(tx: Transaction, connection_id: int) -> None:
    """Something changed, so the connection has been quiet only since now."""
    key = f"{_PREFIX}{connection_id}"
    if known := kv.get(tx, key):
        kv.put(tx, key, known | {"since": tx.now.timestamp()})


def syncs_due(tx: Transaction, period: timedelta) -> dict[str, bool]:
    """Whether each paced sync is due, by its job's key. A connection in trouble is not paced."""
    recorded = sa.select(*tables.kv.c["key", "value"]).where(tables.kv.c.key.startswith(_PREFIX))
    known = {key.removeprefix(_PREFIX): value for key, value in tx.execute(recorded)}
    sound = sa.select(connections.c.id).where(
        connections.c.scheduled, connections.c.connected, connections.c.error.is_(None)
    )
    keys = known.keys() & set(map(str, tx.execute(sound).scalars()))
    syncs = sa.select(*jobs.c["key", "state", "due_at"]).where(
        jobs.c.kind == SYNC.name, jobs.c.state != JobState.PARKED
    )
    paced = [
        pacing.Paced(
            int(key),
            quiet_since=datetime.fromtimestamp(known[key]["since"], UTC),
            synced=ended if state == JobState.DONE else tx.now,
            runs=known[key]["runs"],
            calls=known[key].get("calls") or 1,
        )
        for key, state, ended in tx.execute(syncs)
        if key in keys
    ]
    due = pacing.due(paced, tx.now, period)
    return {str(each.id): each.id in due for each in paced}


def _last_said(tx: Transaction, connection_id: int) -> datetime:
    latest = sa.select(sa.func.max(passages.c.at)).join_from(passages, sources)
    return tx.execute(latest.where(sources.c.connection_id == connection_id)).scalar() or tx.now
