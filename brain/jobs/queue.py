"""Rule 10: work that is due is a row with a lease, written in the transaction that causes it."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, TypeVar, overload

import sqlalchemy as sa
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from brain.db.database import Database, Transaction
from brain.db.tables import jobs

LEASE = timedelta(seconds=15)
MAX_ATTEMPTS = 8

P = TypeVar("P")


class Lane(StrEnum):
    """Someone is waiting for live work, so it never queues behind bulk work."""

    LIVE = "live"
    BULK = "bulk"


class JobState(StrEnum):
    DUE = "due"
    RUNNING = "running"
    """Its `due_at` is the end of its lease, so a dead worker's job simply falls due again."""
    DONE = "done"
    PARKED = "parked"


OPEN = jobs.c.state.in_([JobState.DUE, JobState.RUNNING])


@dataclass(frozen=True, slots=True)
class Job:
    """A claimed job. Only the holder of its lease can end it."""

    id: int
    kind: str
    key: str
    payload: Any
    attempts: int
    lease: str


@dataclass(frozen=True)
class JobKind(Generic[P]):
    """A kind of job, with the type of its payload. One that carries none is a `JobKind[None]`.

    The name and the payload's field names are stored, so changing one strands queued jobs.
    """

    name: str
    lane: Lane
    payload_type: type[P] | None = None

    def payload_of(self, job: Job) -> P:
        return self._adapter.validate_python(job.payload)

    @cached_property
    def _adapter(self) -> TypeAdapter[P]:
        declared: Any = self.payload_type  # To pydantic, None is the type of an absent payload.
        return TypeAdapter(declared)


@overload
def enqueue(
    tx: Transaction, kind: JobKind[None], key: object = "", *, due_at: datetime | None = None
) -> int | None: ...


@overload
def enqueue(
    tx: Transaction, kind: JobKind[P], key: object, payload: P, *, once: bool = False
) -> int | None: ...


def enqueue(
    tx: Transaction,
    kind: JobKind[Any],
    key: object = "",
    payload: Any = None,
    *,
    once: bool = False,
    due_at: datetime | None = None,
) -> int | None:
    """Make a job due, and return its id. A payload must already be redacted.

    One kind and key is one job: asking again while it waits adds nothing, and while it runs
    adds one more pass. With `once`, a key seen before is ignored, as for a redelivered event.
    """
    due_at = due_at or tx.now
    stored = to_jsonable_python(payload)
    fresh = {"payload": stored, "state": JobState.DUE, "due_at": due_at, "attempts": 0}
    same = _named(kind, key)
    row = tx.execute(sa.select(jobs.c.id, jobs.c.state, jobs.c.due_at).where(same)).first()
    if row is None:
        values = {"kind": kind.name, "key": str(key), "lane": kind.lane, "again": False, **fresh}
        job_id: int = tx.execute(jobs.insert().returning(jobs.c.id), values).scalar_one()
    elif once:
        return None
    elif row.state == JobState.RUNNING:
        tx.execute(jobs.update().where(same).values(again=True))
        return int(row.id)
    elif row.state == JobState.DUE and row.due_at <= due_at:
        return int(row.id)
    else:
        job_id = row.id
        tx.execute(jobs.update().where(same).values(fresh))
    if due_at <= tx.now:
        tx.due_jobs.append(job_id)
    return job_id


def submit(db: Database, kind: JobKind[P], key: str, payload: P, *, once: bool = False) -> None:
    """Commit a job that comes with no other change, such as one for an event that just arrived."""
    with db.write() as tx:
        enqueue(tx, kind, key, payload, once=once)


def overdue(db: Database, kinds: Collection[str], limit: int = 200) -> list[int]:
    """The ids of jobs that are due or whose lease ran out, live ones first."""
    with db.read() as tx:
        return list(tx.execute(_overdue(tx, kinds, limit)).scalars())


def due_kind(db: Database, job_id: int) -> str | None:
    """The kind of a job that could be claimed now. Unlike a claim, it waits for no writer."""
    with db.read() as tx:
        query = sa.select(jobs.c.kind).where(jobs.c.id == job_id, OPEN, jobs.c.due_at <= tx.now)
        return tx.execute(query).scalar()


def any_open(db: Database, kinds: Collection[JobKind[Any]]) -> bool:
    """Whether a job of these kinds is running or waiting to."""
    with db.read() as tx:
        query = sa.select(jobs.c.id).where(OPEN, jobs.c.kind.in_([kind.name for kind in kinds]))
        return tx.execute(query.limit(1)).first() is not None


def open_keys(tx: Transaction, kind: JobKind[Any]) -> set[str]:
    """The keys of the jobs of a kind that are running or waiting to."""
    return set(tx.execute(sa.select(jobs.c.key).where(OPEN, jobs.c.kind == kind.name)).scalars())


def claim(db: Database, job_id: int, kinds: Collection[str]) -> Job | None:
    """Lease a job, unless it is done, not yet due, someone else's, or not of these kinds."""
    with db.write() as tx:
        return _lease(tx, jobs.c.id == job_id, jobs.c.kind.in_(kinds))


def claim_next(db: Database, kinds: Collection[str]) -> Job | None:
    """Lease the first overdue job. It is chosen under the lock, or idle threads would all race."""
    if not overdue(db, kinds, limit=1):
        return None
    with db.write() as tx:
        return _lease(tx, jobs.c.id == _overdue(tx, kinds, 1).correlate(None).scalar_subquery())


def seize(db: Database, kind: JobKind[Any], key: object) -> Job | None:
    """Lease a job now, whether or not it was due, unless someone is running it."""
    same = _named(kind, key)
    with db.write() as tx:
        held = sa.and_(same, jobs.c.state == JobState.RUNNING, jobs.c.due_at > tx.now)
        if tx.execute(sa.select(jobs.c.id).where(held)).first():
            return None
        enqueue(tx, kind, key)
        tx.due_jobs.clear()
        return _lease(tx, same)


def renew(db: Database, held: Collection[Job]) -> list[Job]:
    """Extend leases, and return the jobs whose lease was lost."""
    with db.write() as tx:
        ours = sa.and_(OPEN, jobs.c.lease.in_([job.lease for job in held]))
        renewal = jobs.update().where(ours).values(due_at=tx.now + LEASE).returning(jobs.c.lease)
        kept = set(tx.execute(renewal).scalars())
    return [job for job in held if job.lease not in kept]


def finish(db: Database, job: Job) -> None:
    """Mark it done and drop its payload, or make it due if it was asked for again meanwhile."""
    with db.write() as tx:
        if _release(tx, job, jobs.c.again, state=JobState.DUE, due_at=tx.now, attempts=0):
            tx.due_jobs.append(job.id)
        else:
            _release(tx, job, state=JobState.DONE, due_at=tx.now, payload=None, error=None)


def postpone(db: Database, job: Job, seconds: float) -> None:
    """Give a job back without counting the attempt: a rate limit or a shutdown is no failure."""
    with db.write() as tx:
        due_at = tx.now + timedelta(seconds=seconds)
        _release(tx, job, state=JobState.DUE, due_at=due_at, attempts=job.attempts - 1)


def fail(db: Database, job: Job, error: str) -> None:
    """Try again later, each time after a longer wait, and in the end park it for a person."""
    with db.write() as tx:
        state = JobState.PARKED if job.attempts >= MAX_ATTEMPTS else JobState.DUE
        due_at = tx.now + timedelta(seconds=3 ** (min(job.attempts, MAX_ATTEMPTS) - 1))
        _release(tx, job, state=state, due_at=due_at, error=error)


def _named(kind: JobKind[Any], key: object) -> sa.ColumnElement[bool]:
    return sa.and_(jobs.c.kind == kind.name, jobs.c.key == str(key))


def _overdue(tx: Transaction, kinds: Collection[str], limit: int) -> sa.Select[int]:
    query = sa.select(jobs.c.id).where(OPEN, jobs.c.due_at <= tx.now, jobs.c.kind.in_(kinds))
    return query.order_by(jobs.c.lane != Lane.LIVE, jobs.c.due_at).limit(limit)


def _lease(tx: Transaction, *conditions: sa.ColumnElement[bool]) -> Job | None:
    update = jobs.update().where(OPEN, jobs.c.due_at <= tx.now, *conditions)
    update = update.values(
        state=JobState.RUNNING,
        due_at=tx.now + LEASE,
        lease=secrets.token_hex(8),
        attempts=jobs.c.attempts + 1,
        again=False,
    )
    row = tx.execute(update.returning(*jobs.c[*Job.__slots__])).first()
    return Job(*row) if row else None


def _release(tx: Transaction, job: Job, *conditions: sa.ColumnElement[bool], **values: Any) -> bool:
    update = jobs.update().where(jobs.c.id == job.id, jobs.c.lease == job.lease, *conditions)
    return bool(tx.execute(update.values(lease=None, **values)).rowcount)
