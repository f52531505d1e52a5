"""How often something happened each day. A tally holds a number, and nothing of who or what."""

from datetime import date, timedelta

import sqlalchemy as sa

from brain.db import kv, tables
from brain.db.database import Transaction

DAYS_KEPT = 30


def add_one(tx: Transaction, name: str) -> None:
    key = _key(name, tx.now.date())
    kv.put(tx, key, (kv.get(tx, key) or 0) + 1, timedelta(DAYS_KEPT))


def total(tx: Transaction, name: str, days: int = DAYS_KEPT) -> int:
    """The sum over so many days in UTC, of which today is the last."""
    keys = [_key(name, tx.now.date() - timedelta(back)) for back in range(days)]
    return sum(tx.execute(sa.select(tables.kv.c.value).where(tables.kv.c.key.in_(keys))).scalars())


def _key(name: str, day: date) -> str:
    return f"tally:{name}:{day}"
