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
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import sqlalchemy as sa

from brain.db import schema, tables
from brain.db.database import REVISION, Database, Transaction
from policies.errors import RefusedError, SaysoError

MAX_ROW_BYTES = 128 << 20

_FORMAT, _VERSION = "sayso-backup", 1
_BATCH = 500
_DECODERS: dict[type, Callable[[str], object]] = {
    sa.LargeBinary: b64decode,
    sa.Date: date.fromisoformat,
}
_IN_USE = {"counters": sa.false(), "kv": sa.false(), "jobs": tables.jobs.c.payload.is_not(None)}
"""Merely starting the service writes to these tables, so only these rows count as data."""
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


@dataclass(frozen=True, slots=True)
class _Section:
    """One table in a backup: its columns in the file's order, its last id, and a line per row."""

    table: sa.TableClause
    last_id: int | None
    lines: Iterator[bytes]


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
    sections = _sections(path, schema.tables_at(_revision(path)))
    return {str(section.table.name): sum(1 for _ in section.lines) for section in sections}


def restore(db: Database, path: Path) -> dict[str, int]:
    """Fill an empty store from a backup, all or nothing, and return the rows in each of its tables.

    An older backup is loaded into the schema that it was written from. The migrations since then
    run on it in the same transaction, just as they would have on the original database.
    """
    counts, revision = check(path), _revision(path)
    written_from = schema.tables_at(revision)
    with db.alter() as tx:
        _require_empty(tx)
        if revision != REVISION:
            schema.recreate_at(tx.connection, revision)
        for table in reversed(written_from.values()):
            tx.execute(table.delete())
        for section in _sections(path, written_from):
            _load(tx, section)
        schema.upgrade(tx.connection, REVISION)
        # A new epoch makes every process rebuild any index that it had of this store.
        tx.advance("epoch", 1 + secrets.randbits(40))
    return counts


def _load(tx: Transaction, section: _Section) -> None:
    table, seal = section.table, _Seal()
    rows = _decoded(table, seal.over(section.lines))
    while batch := list(islice(rows, _BATCH)):
        tx.execute(table.insert(), batch)
    if _Seal.of(_rows(tx, table)) != seal:
        raise SaysoError(f"The table {table.name} read back wrong. Nothing was restored.")
    _continue_ids(tx, table.name, section.last_id)


def _snapshot(tx: Transaction) -> Iterator[bytes]:
    yield _line({"format": _FORMAT, "version": _VERSION, "revision": REVISION})
    for table in tables.metadata.sorted_tables:
        yield _line(
            {"table": table.name, "columns": table.c.keys(), "last_id": _last_id(tx, table)}
        )
        seal = _Seal()
        yield from seal.over(_rows(tx, _as_stored(table, table.c.keys())))
        yield _line(asdict(seal))


def _revision(path: Path) -> str:
    """The migration that the backed-up database had reached."""
    header = _record(path, next(_lines(path), b""))
    version, revision = header.get("version"), header.get("revision")
    if header.get("format") != _FORMAT or not isinstance(version, int):
        raise _damaged(path)
    if version > _VERSION or (isinstance(revision, str) and not schema.is_known(revision)):
        raise SaysoError(f"A newer Sayso wrote {path}. Upgrade Sayso, then restore it.")
    if not isinstance(revision, str):
        raise _damaged(path)
    return revision


def _sections(path: Path, expected: Mapping[str, sa.Table]) -> Iterator[_Section]:
    """A section for each expected table. Read all of one's lines before asking for the next."""
    lines, remaining = islice(_lines(path), 1, None), dict(expected)
    while remaining:
        opening = _record(path, next(lines, b""))
        table, columns = remaining.pop(str(opening.get("table")), None), opening.get("columns")
        if table is None or not isinstance(columns, list):
            raise _damaged(path)
        if sorted(columns, key=str) != sorted(table.c.keys()):
            raise _damaged(path)
        yield _Section(_as_stored(table, columns), opening.get("last_id"), _sealed(path, lines))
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


def _as_stored(table: sa.Table, names: Iterable[str]) -> sa.TableClause:
    """These columns with their stored types, so that times and audiences are not converted."""
    types = {column.name: column.type for column in table.c}
    columns = (sa.column(n, getattr(types[n], "impl_instance", types[n])) for n in names)
    return sa.table(table.name, *columns)


def _rows(tx: Transaction, table: sa.TableClause) -> Iterator[bytes]:
    with tx.execute(table.select().execution_options(yield_per=_BATCH)) as rows:
        yield from (_line(tuple(row)) for row in rows)


def _decoded(table: sa.TableClause, lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    names = table.c.keys()
    decoders = {c.name: _DECODERS[type(c.type)] for c in table.c if type(c.type) in _DECODERS}
    for line in lines:
        row = dict(zip(names, orjson.loads(line), strict=True))
        yield row | {n: decode(row[n]) for n, decode in decoders.items() if row[n] is not None}


def _require_empty(tx: Transaction) -> None:
    for table in tables.metadata.sorted_tables:
        used = sa.select(sa.true()).select_from(table).where(_IN_USE.get(table.name, sa.true()))
        if tx.execute(used.limit(1)).first():
            raise RefusedError(
                "This store is not empty, so nothing was restored. "
                "Point SAYSO_HOME or DATABASE_URL at a new one."
            )


def _last_id(tx: Transaction, table: sa.Table) -> int | None:
    """Ids are never reused, so this may be past every row that is left."""
    if table.autoincrement_column is None:
        return None
    if tx.connection.dialect.name == "sqlite":
        query = sa.select(_SQLITE_SEQUENCE.c.seq).where(_SQLITE_SEQUENCE.c.name == table.name)
    else:
        query = sa.select(sa.func.pg_sequence_last_value(_sequence(table.name)))
    return tx.execute(query).scalar()


def _continue_ids(tx: Transaction, table: str, last_id: int | None) -> None:
    if not last_id:
        return
    if tx.connection.dialect.name == "sqlite":
        tx.execute(_SQLITE_SEQUENCE.delete().where(_SQLITE_SEQUENCE.c.name == table))
        tx.execute(_SQLITE_SEQUENCE.insert().values(name=table, seq=last_id))
    else:
        tx.execute(sa.select(sa.func.setval(_sequence(table), last_id)))


def _sequence(table: str) -> sa.Function[str]:
    return sa.func.pg_get_serial_sequence(table, "id")
