"""The review channel that was chosen in Slack, for a team whose settings name none."""

from brain.core import Brain
from brain.db import kv
from brain.db.database import Database, Transaction
from brain.jobs import kinds, queue

_KEY = "review channel"


def chosen(db: Database) -> str | None:
    with db.read() as tx:
        channel: str | None = kv.get(tx, _KEY)
    return channel


def choose(brain: Brain, channel: str, person_id: str) -> None:
    """Have reviews go to a channel from now on, and have Sayso say so there."""
    with brain.db.write() as tx:
        kv.put(tx, _KEY, channel)
        queue.enqueue(tx, kinds.INVITED, f"review:{channel}", kinds.Invitation(channel, person_id))


def carry_over(tx: Transaction, old_id: str, new_id: str) -> None:
    """Follow a channel whose id changed."""
    if kv.get(tx, _KEY) == old_id:
        kv.put(tx, _KEY, new_id)
