import os
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from brain.db import page_gaps
from brain.db.scrub import scrub_database
from brain.db.tables import runs
from policies.errors import UnavailableError


@pytest.mark.sqlite_only
def test_no_copy_of_a_deleted_row_stays_where_sqlite_once_moved_it_from(db):
    draw, path = random.Random(1), Path(db.engine.url.database)
    names = {n: f"secret{n:05}" + "x" * int(draw.expovariate(1 / 300)) for n in range(1, 6_000)}
    deleted = draw.sample(sorted(names), len(names) // 2)
    with db.write() as tx:
        tx.connection.exec_driver_sql("CREATE INDEX by_name ON runs (name)")
        tx.execute(
            runs.insert(), [{"id": n, "name": names[n]} for n in draw.sample([*names], 5_999)]
        )
        tx.execute(runs.delete().where(runs.c.id == sa.bindparam("n")), [{"n": n} for n in deleted])
        tx.connection.commit()
        tx.connection.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def traces():
        held = b"".join(file.read_bytes() for file in path.parent.iterdir())
        return {int(n) for n in re.findall(rb"secret(\d{5})", held)} & set(deleted)

    assert traces(), "secure_delete alone leaves some"
    scrub_database(db)

    assert not traces()
    with db.read() as tx:
        assert tx.connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        kept = dict(tx.execute(sa.select(runs.c.id, runs.c.name)).all())
    assert kept == {n: names[n] for n in names.keys() - deleted}


@pytest.mark.sqlite_only
def test_a_read_that_comes_up_short_costs_no_row(db, monkeypatch):
    names, pread = ["\r..\x01\x01\x0f." * 250] * 100, os.pread  # It reads as a page's header.
    with db.write() as tx:
        tx.execute(runs.insert(), [{"name": name} for name in names])
    monkeypatch.setattr(os, "pread", lambda file, size, at: pread(file, min(size, 9_001), at))

    assert page_gaps.zero_gaps(Path(db.engine.url.database))

    with db.read() as tx:
        assert tx.execute(sa.select(runs.c.name)).scalars().all() == names


@pytest.mark.sqlite_only
def test_a_long_read_puts_the_scrub_off_and_holds_up_nothing(db, monkeypatch):
    monkeypatch.setattr("brain.db.scrub._WAIT_MILLISECONDS", 1)
    with db.read() as reading:
        reading.counter("seq")
        with db.write() as tx:
            tx.advance("seq")
        with pytest.raises(UnavailableError, match="long read"):
            scrub_database(db)

    scrub_database(db)


@pytest.mark.sqlite_only
def test_the_process_that_zeroes_gaps_holds_the_write_lock_itself(db, monkeypatch):
    path, refusals = Path(db.engine.url.database), []

    def write_meanwhile(_file):
        other = sqlite3.connect(path, timeout=0)
        with closing(other), pytest.raises(sqlite3.OperationalError) as refusal:
            other.execute("BEGIN IMMEDIATE")
        refusals.append(refusal)

    monkeypatch.setattr(page_gaps, "_zero_pages", write_meanwhile)

    assert page_gaps.zero_gaps(path)
    assert [str(refusal.value) for refusal in refusals] == ["database is locked"]


@pytest.mark.sqlite_only
def test_other_connections_learn_that_the_gaps_were_zeroed(db):
    with closing(sqlite3.connect(db.engine.url.database)) as other:
        before = other.execute("PRAGMA data_version").fetchone()
        assert page_gaps.zero_gaps(Path(db.engine.url.database))
        assert other.execute("PRAGMA data_version").fetchone() != before


@pytest.mark.sqlite_only
def test_the_log_outlasts_a_scrub_even_if_this_process_has_lost_its_locks(db):
    path = Path(db.engine.url.database)
    with db.read() as first, db.read() as second:
        before = max(first.counter("seq"), second.counter("seq"))
    for file in path.parent.iterdir():
        file.read_bytes()

    scrub_database(db)

    assert Path(f"{path}-wal").exists()
    with db.write() as tx:
        assert tx.advance("seq")[0] == before + 1
