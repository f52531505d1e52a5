"""The people and channels that Sayso does not ask "Want me to remember that?".

A muted person's words make no cards for review either.
"""

import sqlalchemy as sa

from brain.db import kv, tables
from brain.db.database import Database, Transaction


def set_muted(db: Database, person_or_channel: str, muted: bool) -> None:
    with db.write() as tx:
        kv.put(tx, _key(person_or_channel), muted)


def is_muted(tx: Transaction, person_or_channel: str) -> bool:
    return bool(kv.get(tx, _key(person_or_channel)))


def muted(tx: Transaction) -> frozenset[str]:
    """The ids of all muted people and channels."""
    rows = tx.execute(sa.select(tables.kv).where(tables.kv.c.key.startswith(_key(""))))
    return frozenset(row.key.removeprefix(_key("")) for row in rows if row.value)


def carry_over(tx: Transaction, old_id: str, new_id: str) -> None:
    """A muted channel stays muted when its id changes."""
    if is_muted(tx, old_id):
        kv.put(tx, _key(new_id), True)


def _key(person_or_channel: str) -> str:
    return f"mute:{person_or_channel}"
