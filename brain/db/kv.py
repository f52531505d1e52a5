"""Small shared facts, kept by key, that may expire."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from brain.db.database import Database, Transaction
from brain.db.tables import kv


def put(tx: Transaction, key: str, value: Any, lasting: timedelta | None = None) -> None:
    values = {"value": value, "expires_at": None if lasting is None else tx.now + lasting}
    insert = tx.upsert(kv).values(key=key, **values)
    tx.execute(insert.on_conflict_do_update(index_elements=["key"], set_=values))


def get(tx: Transaction, key: str) -> Any:
    current = sa.or_(kv.c.expires_at.is_(None), kv.c.expires_at > tx.now)
    return tx.execute(sa.select(kv.c.value).where(kv.c.key == key, current)).scalar()


def remove(tx: Transaction, key: str) -> None:
    tx.execute(kv.delete().where(kv.c.key == key))


@dataclass(frozen=True)
class SharedPacer:
    """Keeps a service's "wait" in the database, so that every worker obeys it."""

    db: Database

    def pause(self, key: str, seconds: float) -> None:
        with self.db.write() as tx:
            put(tx, f"pause:{key}", tx.now.timestamp() + seconds, timedelta(seconds=seconds))

    def remaining(self, key: str) -> float:
        with self.db.read() as tx:
            return max(0.0, float(get(tx, f"pause:{key}") or 0) - tx.now.timestamp())
