import gzip

import pytest
import sqlalchemy as sa

from brain.core import Brain
from brain.db import backup, kv, tables
from brain.db.database import Database
from brain.erasure.forget import forget_notes
from brain.jobs import kinds, maintenance, queue
from brain.notes import revise
from brain.people import tokens
from brain.search import Search
from policies.access import OPERATOR
from policies.errors import SaysoError
from tests.support import ADA, all_notes, channel, day, load_sources, message, remember


@pytest.fixture
def brain(make_brain):
    brain = make_brain("none")
    load_sources(brain, channel(), day(message("We decided to host the café site in Zürich.")))
    note = remember(brain, "The freeze lasts until 2099-01-01.\r\nIt covers 日本語 too.")
    revise.edit(brain, note.id, ADA, project="Acme")
    forget_notes(brain, [remember(brain, "The last note is forgotten.").id], ADA)
    tokens.issue(brain.db, "UADA")
    with brain.db.write() as tx:
        kv.put(tx, "odd", {"b": [1.5, None], "a": "\n"})
        tx.execute(tables.vectors.insert(), {"model": "m", "digest": "d", "vector": b"\0\n\xff"})
    return brain


@pytest.fixture
def file(brain, tmp_path):
    backup.backup(brain.db, tmp_path / "team.sayso")
    return tmp_path / "team.sayso"


def rows(db):
    with db.read() as tx:
        return {
            table.name: sorted(repr(row) for row in tx.execute(table.select()) if row[0] != "epoch")
            for table in tables.metadata.sorted_tables
        }


def test_a_restore_holds_every_row_and_reuses_no_id(brain, file, make_brain):
    fresh = make_brain("none")
    maintenance.record_heartbeat(fresh.db)
    assert backup.restore(fresh.db, file)["notes"] == len(all_notes(brain))
    assert rows(fresh.db) == rows(brain.db)
    text = "Invoices go out on the first."
    assert remember(fresh, text).id == remember(brain, text).id


@pytest.mark.sqlite_only
def test_a_team_moves_to_postgres_and_back(brain, file, make_brain, postgres, tmp_path):
    server, back = Database(postgres.url(postgres.create())), make_brain("none")
    server.migrate()
    backup.restore(server, file)
    assert rows(server) == rows(brain.db)
    backup.backup(server, tmp_path / "back")
    backup.restore(back.db, tmp_path / "back")
    assert rows(back.db) == rows(brain.db)
    moved = Brain(server, Search(server, tmp_path / "index", "none"))
    keys = {remember(each, "Invoices go out on the first.").id for each in (brain, moved, back)}
    server.close()
    assert len(keys) == 1


def test_an_index_from_before_a_restore_is_rebuilt(file, make_brain, tmp_path):
    for text in ("Parking is behind the bakery.", "Invoices go out on the first."):
        db = make_brain("none").db
        backup.restore(db, file)
        saved = remember(Brain(db, Search(db, tmp_path / text, "none")), text)
        beside_old_index = Search(db, tmp_path / "index", "none")
        assert saved.id in beside_old_index.nearest_notes(text, OPERATOR, None, 5)


def test_a_backup_is_one_snapshot_while_others_write(brain, tmp_path):
    before, written = [len(rows(brain.db)[name]) for name in ("notes", "log")], []

    @sa.event.listens_for(brain.db.engine, "before_cursor_execute")
    def write_meanwhile(connection, cursor, statement, *_):
        if "FROM notes" in statement and not written:
            written.append(True)
            remember(brain, "This is saved in the middle of the backup.")

    counts = backup.backup(brain.db, tmp_path / "file")
    assert written and [counts[name] for name in ("notes", "log")] == before


def test_only_the_owner_reads_it_and_it_replaces_no_file(brain, file):
    assert file.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SaysoError, match="already exists"):
        backup.backup(brain.db, file)
    assert list(file.parent.iterdir()) == [file]


def repacked(change):
    return lambda data: gzip.compress(change(gzip.decompress(data)))


DAMAGE = {
    "empty": lambda data: b"",
    "other": lambda data: b"SQLite format 3\0",
    "cut": lambda data: data[:-5],
    "flipped": lambda data: data[:400] + bytes([data[400] ^ 1]) + data[401:],
    "edited": repacked(lambda text: text.replace(b"freeze", b"breeze")),
    "last line lost": repacked(lambda text: b"".join(text.splitlines(keepends=True)[:-1])),
    "added to": repacked(lambda text: text + b"[]\n"),
    "no revision": repacked(lambda text: text.replace(b'"revision"', b'"other"', 1)),
    "other column": repacked(lambda text: text.replace(b'"markdown"', b'"other"', 1)),
    "other table": repacked(lambda text: text.replace(b'"table":"log"', b'"table":"runs"', 1)),
}


@pytest.mark.sqlite_only
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_restores_nothing(file, db, damage):
    before = rows(db)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    with pytest.raises(SaysoError, match="damaged"):
        backup.restore(db, file)
    assert rows(db) == before


@pytest.mark.sqlite_only
@pytest.mark.parametrize("field", [b'"version":', b'"revision":"'])
def test_a_backup_from_a_newer_release_is_refused(file, db, field):
    newer = repacked(lambda text: text.replace(field, field + b"9", 1))
    file.write_bytes(newer(file.read_bytes()))
    with pytest.raises(SaysoError, match=r"newer Sayso.*Upgrade"):
        backup.restore(db, file)


def test_a_store_in_use_is_left_as_it_is(file, db):
    with db.write() as tx:
        queue.enqueue(tx, kinds.ALERT, "waiting", {"connection": 1})
        kv.put(tx, "kept", True)
    before = rows(db)
    with pytest.raises(SaysoError, match="not empty"):
        backup.restore(db, file)
    assert rows(db) == before
