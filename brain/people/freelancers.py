"""Which guests work for the team, and which for a client. Slack does not say, so members do."""

from collections.abc import Iterable

from brain.db import kv
from brain.db.database import Database, Transaction


def mark(db: Database, person_ids: Iterable[str], *, freelancer: bool) -> None:
    with db.write() as tx:
        for person_id in person_ids:
            kv.put(tx, _key(person_id), freelancer)


def unmark(tx: Transaction, person_ids: Iterable[str]) -> None:
    for person_id in person_ids:
        kv.remove(tx, _key(person_id))


def is_marked(tx: Transaction, person_id: str) -> bool | None:
    """True for a freelancer and false for a client's contact, or None if nobody has said."""
    marked: bool | None = kv.get(tx, _key(person_id))
    return marked


def _key(person_id: str) -> str:
    return f"freelancer:{person_id}"
