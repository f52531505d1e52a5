"""The detector's picks that a run had no room for. They wait until the review queue is short.

Only the ids of their passages are kept, each with its rank. The detector reads a passage again
when its turn comes, so an edit, a deletion or a mute in the meantime is respected.
"""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import sqlalchemy as sa

from brain.db import kv
from brain.db.database import Transaction
from brain.db.tables import notes
from brain.evidence.connections import StoredConnection
from policies.labels import Audience
from policies.notes import State

MAX_PROPOSALS = 25
"""The most that the detector adds to a queue at once, since its lesser picks are mostly wrong."""
REFILL_BELOW = 10
"""An audience gets more once fewer than this many of its notes wait."""

Ranks = Mapping[int, float]
"""By the id of a passage."""


def add(tx: Transaction, stored: StoredConnection, ranks: Ranks) -> None:
    if ranks:
        _store(tx, stored, {**_load(tx, stored), **ranks})


def remove(tx: Transaction, stored: StoredConnection, passage_ids: Collection[int]) -> None:
    ranks = _load(tx, stored)
    if not ranks.keys().isdisjoint(passage_ids):
        _store(tx, stored, {key: rank for key, rank in ranks.items() if key not in passage_ids})


def due(tx: Transaction, holders: Sequence[StoredConnection]) -> set[int]:
    """The best passages of these connections, as many as each audience's queue has room for."""
    waiting: dict[Audience, dict[int, float]] = defaultdict(dict)
    for stored in holders:
        waiting[stored.connection.audience].update(_load(tx, stored))
    return {
        key
        for audience, ranks in waiting.items()
        if ranks
        for key in heapq.nlargest(_room(tx, audience), ranks, key=ranks.__getitem__)
    }


def _room(tx: Transaction, audience: Audience) -> int:
    undecided = notes.c.state == State.PENDING, notes.c.held_until.is_(None)
    count = sa.select(sa.func.count()).where(notes.c.audience == audience, *undecided)
    queued: int = tx.execute(count).scalar_one()
    return MAX_PROPOSALS - queued if queued < REFILL_BELOW else 0


def _load(tx: Transaction, stored: StoredConnection) -> Ranks:
    return dict(kv.get(tx, _key(stored)) or ())


def _store(tx: Transaction, stored: StoredConnection, ranks: Ranks) -> None:
    kv.put(tx, _key(stored), [[key, round(rank, 3)] for key, rank in ranks.items()])


def _key(stored: StoredConnection) -> str:
    return f"overflow:{stored.id}"
