"""Whether the service is doing its job."""

from collections.abc import Callable

from sqlalchemy.exc import SQLAlchemyError

from brain.db.database import Database
from brain.jobs import maintenance


def troubles(db: Database, connected: Callable[[], bool], *, workers: bool) -> list[str]:
    """What is wrong, in words that are safe to publish. With `workers`, stalled jobs count."""
    found = [] if connected() else ["The socket to Slack is closed."]
    try:
        with db.read() as tx:
            stall = maintenance.stall(tx)
    except SQLAlchemyError:
        return [*found, "The database does not answer."]
    return [*found, stall] if stall and workers else found
