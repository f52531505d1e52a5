"""Kinds of job for tests, and a look at their rows."""

import sqlalchemy as sa

from brain.db import tables
from brain.jobs import queue
from brain.jobs.queue import JobKind, Lane

REPLY = JobKind("reply", Lane.LIVE)
CHORE = JobKind("chore", Lane.BULK)


def add(db, kind, key="", payload=None, **options):
    with db.write() as tx:
        return queue.enqueue(tx, kind, key, payload, **options)


def rows(db, kind=None):
    query = sa.select(tables.jobs).order_by(tables.jobs.c.id)
    with db.read() as tx:
        return [row for row in tx.execute(query) if kind is None or row.kind == kind.name]


def states(db, kind=None):
    return [row.state for row in rows(db, kind)]
