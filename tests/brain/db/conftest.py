"""Opens the stores in `released/`, which earlier releases wrote."""

import gzip
import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from brain.core import Brain
from brain.db import backup, schema
from brain.db.database import Database
from brain.search import Search

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("released/*/expected.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of one release's files."""
    return request.param


@pytest.fixture
def expected(release):
    return json.loads((release / "expected.json").read_bytes())


@pytest.fixture(params=["database", "backup"])
def upgraded(request, release, expected, db, clock, tmp_path):
    """A release's database once migrated, or its backup once restored, on the day it was made."""
    clock.ahead = datetime.fromisoformat(expected["written_at"]) - datetime.now(UTC)
    if request.param == "backup":
        backup.restore(db, release / "backup.gz")
    else:
        file = tmp_path / "released.db"
        file.write_bytes(gzip.decompress((release / "sayso.db.gz").read_bytes()))
        if db.is_sqlite:
            db = Database.at(file, clock)
            request.addfinalizer(db.close)
        else:
            _copy_to_postgres(file, db, release.name)
        db.migrate()
    return Brain(db, Search(db, tmp_path / "index", "none"))


def _copy_to_postgres(file, db, revision):
    """Make a PostgreSQL database what it would be if that release had written these rows to it."""
    source = Database.at(file)
    with closing(source), source.read() as old, db.alter() as tx:
        schema.recreate_at(tx.connection, revision)
        for table in schema.tables_at(revision).values():
            tx.execute(table.delete())
            tx.execute(table.insert(), old.execute(table.select()).mappings().all())
        for name, last_id in old.execute(sa.text("SELECT name, seq FROM sqlite_sequence")):
            sequence = sa.func.pg_get_serial_sequence(name, "id")
            tx.execute(sa.select(sa.func.setval(sequence, last_id)))
