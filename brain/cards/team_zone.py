"""The time zone that most of the team is in, which is looked up once a day."""

from collections.abc import Callable
from datetime import timedelta

from brain.db import kv
from brain.db.database import Database

_KEY = "directory:time-zone"
_KEPT_FOR = timedelta(days=1)


def remembered(db: Database, look_up: Callable[[], str]) -> str:
    """The zone's name, which is empty if nobody's is known."""
    with db.read() as tx:
        name: str | None = kv.get(tx, _KEY)
    if name is None:
        name = look_up()
        with db.write() as tx:
            kv.put(tx, _KEY, name, _KEPT_FOR)
    return name
