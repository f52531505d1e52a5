"""Opening the database, and its transactions."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
import sqlalchemy as sa

from brain.db import tables
from policies.errors import SaysoError

REVISION = "0015"
"""The newest migration. Knowing it here spares every command the import of Alembic."""

Clock = Callable[[], datetime]

in_background = ContextVar("in_background", default=False)
"""Set in a worker's threads, which queue for the write lock one at a time.

A Slack listener, which has three seconds to acknowledge, then waits behind at most one of them.
"""


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass
class Transaction:
    """An open transaction, the time it began, and the jobs to announce once it commits."""

    connection: sa.Connection
    now: datetime
    due_jobs: list[int] = field(default_factory=list)

    def execute(
        self, statement: sa.Executable, values: Any = None
    ) -> sa.CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def upsert(self, table: sa.Table) -> Any:
        """An INSERT with `on_conflict_*`, which both databases spell alike."""
        if self.connection.dialect.name == "sqlite":
            from sqlalchemy.dialects import sqlite

            return sqlite.insert(table)
        from sqlalchemy.dialects import postgresql

        return postgresql.insert(table)

    def counter(self, name: str) -> int:
        query = sa.select(tables.counters.c.value).where(tables.counters.c.name == name)
        return int(self.execute(query).scalar_one())

    def advance(self, name: str, by: int = 1) -> range:
        """Take the next `by` numbers of a counter."""
        counters = tables.counters
        update = counters.update().where(counters.c.name == name)
        update = update.values(value=counters.c.value + by).returning(counters.c.value)
        last = self.execute(update).scalar_one()
        return range(last - by + 1, last + 1)


class Database:
    """SQLite or PostgreSQL behind one interface."""

    def __init__(self, url: str, clock: Clock = utc_now, connections: int = 8) -> None:
        self.clock = clock
        self.wake: Callable[[int], None] = lambda job_id: None
        """Told of each job that a transaction made due, after the commit."""
        self.engine = _engine(url, connections)
        # Closing at exit moves SQLite's log into the database's own file.
        weakref.finalize(self, self.engine.dispose)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._background_lock = threading.Lock()
        # SQLite makes waiting writers poll, which starves them behind a backfill.
        self._write_lock: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    @classmethod
    def at(cls, path: Path, clock: Clock = utc_now) -> "Database":
        """A SQLite database that only its owner can read."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)
        return cls(sa.URL.create("sqlite", database=str(path)).render_as_string(), clock)

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view, which never waits for a writer."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield Transaction(connection, self.clock())

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Writers take turns on both databases, so what one reads stays true until it commits.

        That settles simultaneous clicks and keeps `seq` in commit order. Do slow work first.
        """
        with self.turn_to_write(), self.engine.begin() as connection:
            transaction = self._begin_write(connection)
            yield transaction
        for job_id in transaction.due_jobs:
            self.wake(job_id)

    @contextmanager
    def turn_to_write(self) -> Iterator[None]:
        """Wait for this process's other writers, and keep them waiting. It takes no SQL lock."""
        with self._background_lock if in_background.get() else nullcontext(), self._write_lock:
            yield

    @contextmanager
    def alter(self) -> Iterator[Transaction]:
        """A write that may change the schema.

        SQLite alters a table by copying it and dropping the original, which would cascade to the
        rows that refer to it. So its foreign keys are off here, and are checked before the commit.
        """
        with self._write_lock, self.engine.begin() as connection:
            connection.detach()  # It is closed afterwards, so no other transaction inherits this.
            if self.is_sqlite:
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            yield self._begin_write(connection)
            if self.is_sqlite:
                _check_foreign_keys(connection)

    def migrate(self) -> None:
        """Bring the schema up to date. Several processes may call this at once."""
        if (revision := self._revision()) == REVISION:
            return
        from brain.db import schema

        if revision and not schema.is_known(revision):
            raise SaysoError("A newer Sayso wrote this database. Upgrade Sayso.")
        with self.alter() as tx:
            schema.upgrade(tx.connection, REVISION)

    def _begin_write(self, connection: sa.Connection) -> Transaction:
        connection.exec_driver_sql(
            "BEGIN IMMEDIATE" if self.is_sqlite else "SELECT pg_advisory_xact_lock(53450)"
        )
        return Transaction(connection, self.clock())

    def _revision(self) -> str | None:
        with self.engine.connect() as connection:
            if not sa.inspect(connection).has_table("alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def close(self) -> None:
        self.engine.dispose()


def _engine(address: str, connections: int) -> sa.Engine:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        raise SaysoError("DATABASE_URL must be like postgres://USER:PASSWORD@HOST/NAME.") from None
    options: dict[str, Any] = {
        "json_serializer": lambda value: orjson.dumps(value).decode(),
        "json_deserializer": orjson.loads,
        "hide_parameters": True,  # They hold people's words, and errors are logged.
    }
    if url.get_backend_name() == "sqlite":
        engine = sa.create_engine(url, connect_args={"timeout": 60}, max_overflow=30, **options)
        sa.event.listen(engine, "connect", _prepare_sqlite)
        return engine
    if url.get_backend_name() not in {"postgres", "postgresql"}:
        raise SaysoError("DATABASE_URL must start with postgres://. Unset it to use SQLite.")
    try:
        url = url.set(drivername="postgresql+psycopg")
        return sa.create_engine(
            url,
            pool_size=connections,
            max_overflow=0,
            pool_pre_ping=True,
            connect_args={"connect_timeout": 5},
            **options,
        )
    except ImportError as error:
        raise SaysoError("PostgreSQL needs Sayso's `postgres` extra. Install it.") from error


def _check_foreign_keys(connection: sa.Connection) -> None:
    if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise SaysoError(
            f"A row of {orphan.table} refers to a missing row of {orphan.parent}. "
            "The database was left as it was."
        )


def _prepare_sqlite(connection: Any, _record: Any) -> None:
    connection.isolation_level = None  # The driver must not begin transactions by itself.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
