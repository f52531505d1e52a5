"""Clearing deleted rows out of the database's own files, without rewriting the whole of it."""

import subprocess
import sys
import time

import sqlalchemy as sa

from brain.db import page_gaps, tables
from brain.db.database import Database
from policies.errors import UnavailableError

_ATTEMPTS = 5
_WAIT_MILLISECONDS = 400
"""Well within the three seconds that a Slack listener has to commit and acknowledge."""


def scrub_database(db: Database) -> None:
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if db.is_sqlite:
            _scrub_sqlite(db, connection)
        else:
            # The schema keeps words out of the planner's statistics, so only dead rows remain.
            connection.exec_driver_sql(f"VACUUM {', '.join(tables.metadata.tables)}")


def _scrub_sqlite(db: Database, connection: sa.Connection) -> None:
    """`secure_delete` has zeroed the rows. Copies remain in the log and in the gaps of pages."""
    connection.detach()  # It is closed afterwards, so no other transaction inherits the timeout.
    connection.exec_driver_sql(f"PRAGMA busy_timeout={_WAIT_MILLISECONDS}")
    for _ in range(_ATTEMPTS):
        if _truncate_log(connection) and _zero_gaps(db) and _truncate_log(connection):
            return
    raise UnavailableError("A long read holds the database's log.")


def _truncate_log(connection: sa.Connection) -> bool:
    """Say whether it worked. While it waits for readers, it keeps every writer waiting too."""
    busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]
    if busy:
        time.sleep(_WAIT_MILLISECONDS / 1_000)  # Let those writers have their turn.
    return not busy


def _zero_gaps(db: Database) -> bool:
    command = [sys.executable, "-I", "-S", page_gaps.__file__, str(db.engine.url.database)]
    with db.turn_to_write():
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode not in (0, page_gaps.LOG_IN_USE):
        reason = finished.stderr.strip().rpartition("\n")[2]
        raise UnavailableError(reason or "Clearing the database's file was interrupted.")
    return finished.returncode == 0
