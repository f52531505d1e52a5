"""The people and channels that Sayso does not ask "Want me to remember that?"."""

from brain.db import kv
from brain.db.database import Database, Transaction


def set_muted(db: Database, person_or_channel: str, muted: bool) -> None:
    with db.write() as tx:
        kv.put(tx, _key(person_or_channel), muted)


def is_muted(tx: Transaction, person_or_channel: str) -> bool:
    return bool(kv.get(tx, _key(person_or_channel)))


def carry_over(tx: Transaction, old_id: str, new_id: str) -> None:
    """A muted channel stays muted when its id changes."""
    if is_muted(tx, old_id):
        kv.put(tx, _key(new_id), True)


def _key(person_or_channel: str) -> str:
    return f"mute:{person_or_channel}"
