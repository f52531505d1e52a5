"""Clearing deleted rows out of the database's own files, without rewriting the whole of it."""

import subprocess
import sys

import sqlalchemy as sa

from brain.db import page_gaps, tables
from brain.db.database import Database
from policies.errors import UnavailableError

_ATTEMPTS = 5
_BUSY = "A long read holds the database's log."


def scrub_database(db: Database) -> None:
    with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        (_scrub_sqlite if db.is_sqlite else _scrub_postgres)(db, connection)


def _scrub_sqlite(db: Database, connection: sa.Connection) -> None:
    """`secure_delete` has zeroed the rows. Copies remain in the log and in the gaps of pages."""
    for _ in range(_ATTEMPTS):
        _truncate_log(connection)
        with db.write() as tx:
            _, logged, copied = connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").one()
            if logged != copied or logged < 0:
                continue  # A writer came in between, and a checkpoint could still move its pages.
            _zero_gaps(str(db.engine.url.database))
            tx.advance("seq")  # A commit makes other connections drop the pages that they cached.
        _truncate_log(connection)
        return
    raise UnavailableError(_BUSY)


def _truncate_log(connection: sa.Connection) -> None:
    if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
        raise UnavailableError(_BUSY)


def _zero_gaps(path: str) -> None:
    command = [sys.executable, "-I", "-S", page_gaps.__file__, path]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise UnavailableError(finished.stderr.strip().rpartition("\n")[2])


def _scrub_postgres(db: Database, connection: sa.Connection) -> None:
    """Free the dead rows. The schema keeps words out of the planner's statistics."""
    connection.exec_driver_sql(f"VACUUM {', '.join(tables.metadata.tables)}")
