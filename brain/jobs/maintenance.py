"""Looking after the job table: what recurs, what is stalled or parked, and what can go."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import orjson
import sqlalchemy as sa

from brain.db import kv
from brain.db.database import Database, Transaction
from brain.db.tables import connections, jobs
from brain.jobs import quiet
from brain.jobs.kinds import SCRUB, SYNC
from brain.jobs.queue import OPEN, JobKind, JobState, Lane, enqueue
from policies.text import DISTINCTIVE_CHARACTERS

KEPT_FOR = timedelta(days=7)
"""A finished row is what recognises a redelivered event, and Slack redelivers for a day."""
STALLED_AFTER = timedelta(minutes=1)
_SCRUB_WITHIN = timedelta(minutes=10)
_PRUNED_AT_ONCE = 5_000
_HEARTBEAT = "pulse"


@dataclass(frozen=True, slots=True)
class ParkedJob:
    """A job that kept failing, and waits for a person."""

    id: int
    kind: str
    error: str


def enqueue_periodic(db: Database, periods: Mapping[JobKind[Any], timedelta]) -> None:
    """Make each kind due that last ended a period ago; `SYNC` for each scheduled connection.

    A quiet connection waits for its turn. The rows decide, so any number of beats may call this
    at any rate.
    """
    with db.read() as tx:
        if not _lapsed(tx, periods):
            return
    with db.write() as tx:
        for kind, key in _lapsed(tx, periods):
            enqueue(tx, kind, key)


def record_heartbeat(db: Database) -> None:
    """Note that a tick went all the way from the beat, through the broker, to a worker."""
    with db.write() as tx:
        kv.put(tx, _HEARTBEAT, True, STALLED_AFTER)


def stall(tx: Transaction) -> str | None:
    """Why jobs are not being done, or None if they are."""
    if not kv.get(tx, _HEARTBEAT):
        return "No worker has had a tick from the beat in the last minute."
    late = sa.select(jobs.c.id).where(
        jobs.c.state == JobState.DUE,
        jobs.c.lane == Lane.LIVE,
        jobs.c.due_at < tx.now - STALLED_AFTER,
    )
    if tx.execute(late.limit(1)).first():
        return "Live work has waited for over a minute."
    return None


def parked(tx: Transaction) -> list[ParkedJob]:
    """The parked jobs, oldest first."""
    query = sa.select(*jobs.c["id", "kind", "error"]).where(jobs.c.state == JobState.PARKED)
    return [ParkedJob(*row) for row in tx.execute(query.order_by(jobs.c.id))]


def retry(db: Database, ids: Collection[int] = ()) -> list[ParkedJob]:
    """Give these parked jobs, or all of them, a fresh start. Returns those it found."""
    with db.write() as tx:
        found = [job for job in parked(tx) if not ids or job.id in ids]
        for job in found:
            fresh = jobs.update().values(state=JobState.DUE, due_at=tx.now, attempts=0)
            tx.execute(fresh.where(jobs.c.id == job.id))
            tx.due_jobs.append(job.id)
        return found


def prune(db: Database) -> int:
    """Delete some rows of jobs long finished, and return how many. Call again until that is 0."""
    # `enqueue_periodic` reads these rows to learn when each job last ran.
    recurring = sa.or_(jobs.c.key == "", jobs.c.kind == SYNC.name)
    with db.write() as tx:
        old = sa.select(jobs.c.id).where(
            jobs.c.state == JobState.DONE, jobs.c.due_at < tx.now - KEPT_FOR, ~recurring
        )
        return tx.execute(jobs.delete().where(jobs.c.id.in_(old.limit(_PRUNED_AT_ONCE)))).rowcount


def scrub_soon(tx: Transaction) -> None:
    """Have the files cleared of words that were edited or deleted upstream, many at a time."""
    enqueue(tx, SCRUB, due_at=tx.now + _SCRUB_WITHIN)


def scrub_waits(tx: Transaction) -> bool:
    undone = jobs.c.kind == SCRUB.name, jobs.c.state != JobState.DONE
    return tx.execute(sa.select(jobs.c.id).where(*undone)).first() is not None


def carrying(tx: Transaction, traces: Collection[bytes]) -> list[int]:
    """The unfinished or parked jobs whose JSON holds any of some traces."""
    held = tx.execute(sa.select(jobs.c.id, jobs.c.payload).where(jobs.c.payload.is_not(None)))
    payloads = {job_id: orjson.dumps(payload) for job_id, payload in held}
    return [job_id for job_id, json in payloads.items() if any(each in json for each in traces)]


def trace_of(text: str) -> bytes:
    """How a text would read inside a payload. A short one counts only if it is all."""
    quoted = orjson.dumps(text[:500])
    return quoted if len(text) < DISTINCTIVE_CHARACTERS else quoted[1:-1]


def drop(tx: Transaction, ids: Collection[int]) -> None:
    """End these jobs without running them, and keep nothing of what they carried."""
    dropped = jobs.update().values(payload=None, state=JobState.DONE, lease=None, error=None)
    tx.execute(dropped.where(jobs.c.id.in_(ids)))


def _lapsed(
    tx: Transaction, periods: Mapping[JobKind[Any], timedelta]
) -> list[tuple[JobKind[Any], str]]:
    scheduled = sa.select(connections.c.id).where(connections.c.scheduled, connections.c.connected)
    lapsed = []
    for kind, period in periods.items():
        keys = [str(key) for key in tx.execute(scheduled).scalars()] if kind == SYNC else [""]
        recent = sa.or_(OPEN, jobs.c.due_at > tx.now - period)
        query = sa.select(jobs.c.key).where(jobs.c.kind == kind.name, recent)
        current = set(tx.execute(query).scalars())
        paced = quiet.syncs_due(tx, period) if kind == SYNC else {}
        lapsed += [(kind, key) for key in keys if paced.get(key, key not in current)]
    return lapsed
