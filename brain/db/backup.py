"""A backup of every table, in a file that either database can restore.

The file is gzipped lines of JSON: a header, and then for each table its columns, a line for
each row, and a seal that holds the rows' count and checksum.
"""

import gzip
import hashlib
import os
import secrets
import tempfile
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import sqlalchemy as sa

from brain.db import tables
from brain.db.database import REVISION, Database, Transaction
from policies.errors import RefusedError, SaysoError

MAX_ROW_BYTES = 128 << 20

_HEADER = {"format": "sayso-backup", "version": 1, "revision": REVISION}
_BATCH = 500
_DECODERS: dict[type, Callable[[str], object]] = {
    sa.LargeBinary: b64decode,
    sa.Date: date.fromisoformat,
}
_IN_USE = {"counters": sa.false(), "kv": sa.false(), "jobs": tables.jobs.c.payload.is_not(None)}
"""A service that was merely started leaves rows in these tables, and only some of them matter."""
_SQLITE_SEQUENCE = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


@dataclass(slots=True)
class _Seal:
    """The checksum ignores the rows' order, on which the two databases do not agree."""

    rows: int = 0
    checksum: str = "0"

    def over(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        total = 0
        for line in lines:
            self.rows += 1
            total += int.from_bytes(hashlib.sha256(line).digest())
            yield line
        self.checksum = f"{total % (1 << 256):064x}"

    @classmethod
    def of(cls, lines: Iterable[bytes]) -> "_Seal":
        seal = cls()
        for _ in seal.over(lines):
            pass
        return seal


def backup(db: Database, path: Path) -> dict[str, int]:
    """Write one consistent snapshot to a new file, and return the rows in each table."""
    if os.path.lexists(path):
        raise RefusedError(f"{path} already exists. Give the backup a new file's name.")
    if not path.parent.is_dir():
        raise SaysoError(f"There is no folder at {path.parent}. Make it first.")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".sayso-") as scratch:
        draft = Path(scratch, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file, db.read() as tx:
            with gzip.open(file, "wb", compresslevel=3) as packed:
                packed.writelines(_snapshot(tx))
            file.flush()
            os.fsync(file.fileno())
        counts = check(draft)
        draft.rename(path)
    return counts


def check(path: Path) -> dict[str, int]:
    """The rows in each table of a backup. Raises `SaysoError` unless all of it is intact."""
    return {str(table.name): sum(1 for _ in lines) for table, _, lines in _sections(path)}


def restore(db: Database, path: Path) -> dict[str, int]:
    """Fill an empty store from a backup, all or nothing, and return the rows in each table."""
    counts = check(path)
    with db.write() as tx:
        _clear(tx)
        for table, last_id, lines in _sections(path):
            seal = _Seal()
            rows = _decoded(table, seal.over(lines))
            while batch := list(islice(rows, _BATCH)):
                tx.execute(_plain(table).insert(), batch)
            if _Seal.of(_rows(tx, table)) != seal:
                raise SaysoError(f"The table {table.name} read back wrong. Nothing was restored.")
            _continue_ids(tx, table, last_id)
        # An index left by any other life of this store must not pass for this one's.
        tx.advance("epoch", 1 + secrets.randbits(40))
    return counts


def _snapshot(tx: Transaction) -> Iterator[bytes]:
    yield _line(_HEADER)
    for table in tables.metadata.sorted_tables:
        yield _line(
            {"table": table.name, "columns": table.c.keys(), "last_id": _last_id(tx, table)}
        )
        seal = _Seal()
        yield from seal.over(_rows(tx, table))
        yield _line(asdict(seal))


def _sections(path: Path) -> Iterator[tuple[sa.Table, int | None, Iterator[bytes]]]:
    """Each table, the last id that it gave out, and its rows, which must be read in turn."""
    lines = _lines(path)
    header = _record(path, next(lines, b""))
    if header.get("format") != _HEADER["format"]:
        raise _damaged(path)
    if header != _HEADER:
        raise SaysoError(f"Another version of Sayso wrote {path}. Restore it with that version.")
    for table in tables.metadata.sorted_tables:
        opening = _record(path, next(lines, b""))
        if (opening.get("table"), opening.get("columns")) != (table.name, table.c.keys()):
            raise _damaged(path)
        yield table, opening.get("last_id"), _sealed(path, lines)
    if next(lines, None) is not None:
        raise _damaged(path)


def _sealed(path: Path, lines: Iterator[bytes]) -> Iterator[bytes]:
    """A row is an array, so the first line that is not one is the seal."""
    closing, seal = b"", _Seal()

    def rows() -> Iterator[bytes]:
        nonlocal closing
        while (closing := next(lines, b"")).startswith(b"["):
            yield closing

    yield from seal.over(rows())
    if _record(path, closing) != asdict(seal):
        raise _damaged(path)


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) as file:
            while line := file.readline(MAX_ROW_BYTES):
                if not line.endswith(b"\n"):
                    raise _damaged(path)
                yield line
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise _damaged(path) from None


def _record(path: Path, line: bytes) -> dict[str, Any]:
    try:
        record = orjson.loads(line)
    except orjson.JSONDecodeError:
        record = None
    if not isinstance(record, dict):
        raise _damaged(path)
    return record


def _damaged(path: Path) -> SaysoError:
    return SaysoError(f"{path} is damaged, cut short or not a Sayso backup. Use another copy.")


def _line(value: object) -> bytes:
    return orjson.dumps(value, default=lambda raw: b64encode(raw).decode()) + b"\n"


def _plain(table: sa.Table) -> sa.TableClause:
    """The table as it is stored, so that times and audiences pass through unconverted."""
    columns = (sa.column(c.name, getattr(c.type, "impl_instance", c.type)) for c in table.c)
    return sa.table(table.name, *columns)


def _rows(tx: Transaction, table: sa.Table) -> Iterator[bytes]:
    with tx.execute(_plain(table).select().execution_options(yield_per=_BATCH)) as rows:
        yield from (_line(tuple(row)) for row in rows)


def _decoded(table: sa.Table, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    names = table.c.keys()
    decoders = {c.name: _DECODERS[type(c.type)] for c in table.c if type(c.type) in _DECODERS}
    for line in lines:
        row = dict(zip(names, orjson.loads(line), strict=True))
        yield row | {n: decode(row[n]) for n, decode in decoders.items() if row[n] is not None}


def _clear(tx: Transaction) -> None:
    for table in reversed(tables.metadata.sorted_tables):
        used = sa.select(sa.true()).select_from(table).where(_IN_USE.get(table.name, sa.true()))
        if tx.execute(used.limit(1)).first():
            raise RefusedError(
                "This store is not empty, so nothing was restored. "
                "Point SAYSO_HOME or DATABASE_URL at a new one."
            )
        tx.execute(table.delete())


def _last_id(tx: Transaction, table: sa.Table) -> int | None:
    """Ids are never reused, so this may be past every row that is left."""
    if table.autoincrement_column is None:
        return None
    if tx.connection.dialect.name == "sqlite":
        query = sa.select(_SQLITE_SEQUENCE.c.seq).where(_SQLITE_SEQUENCE.c.name == table.name)
    else:
        query = sa.select(sa.func.pg_sequence_last_value(_sequence(table)))
    return tx.execute(query).scalar()


def _continue_ids(tx: Transaction, table: sa.Table, last_id: int | None) -> None:
    if not last_id:
        return
    if tx.connection.dialect.name == "sqlite":
        tx.execute(_SQLITE_SEQUENCE.delete().where(_SQLITE_SEQUENCE.c.name == table.name))
        tx.execute(_SQLITE_SEQUENCE.insert().values(name=table.name, seq=last_id))
    else:
        tx.execute(sa.select(sa.func.setval(_sequence(table), last_id)))


def _sequence(table: sa.Table) -> sa.Function[str]:
    return sa.func.pg_get_serial_sequence(table.name, "id")
