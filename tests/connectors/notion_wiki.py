"""A Notion stand-in, a store, and a clock that both follow."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Database
from brain.search import Search
from connectors.notion import NotionApi, NotionReader
from connectors.retry import Retry
from policies.evidence import Source
from policies.labels import TEAM
from policies.reader import Connection
from sayso.sandbox.notion import NotionSandbox
from tests import support


class Killed(BaseException):
    """Like a signal, it gives nothing the chance to tidy up."""


class Store:
    """What is stored, by page id."""

    def __init__(self, folder):
        db = Database.at(folder / "sayso.db")
        db.migrate()
        self.brain = Brain(db, Search(db, folder / "index", "none"))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.brain.db.close()

    def sources(self):
        rows = self._rows(sa.select(tables.sources).where(tables.sources.c.live))
        return {row.ref.removeprefix("notion:"): row for row in rows}

    def titles(self):
        return {id: source.title for id, source in self.sources().items()}

    def passages(self, id):
        held = tables.passages.c
        query = sa.select(tables.passages).where(held.live, held.ref == f"notion:{id}")
        return self._rows(query.order_by(held.position))

    def text(self, id):
        return "\n".join(passage.text for passage in self.passages(id))

    def _rows(self, query):
        with self.brain.db.read() as tx:
            return tx.execute(query).all()


class Wiki(Store):
    """A store that is connected to one tree of the stand-in."""

    def __init__(self, notion, root, folder):
        super().__init__(folder)
        self.notion, self.root = notion, root
        self.reconnect()

    def reconnect(self):
        """A new client, which owes no wait."""
        self.api = NotionApi(self.notion.token, self.notion.url, Retry(sleep=lambda _: None))

    def wait(self, **time):
        self.notion.clock.now += timedelta(**time)

    def sync(self, after=timedelta(minutes=5), wrap=lambda reader: reader):
        self.notion.clock.now += after
        connection = Connection("notion", self.root, "Handbook", TEAM)
        reader = NotionReader(self.api, connection, self.notion.clock)
        return support.sync(self.brain, connection, wrap(reader))

    def requests_of_sync(self):
        before = self.notion.count()
        self.sync()
        return self.notion.count() - before

    def kill_after(self, sources):
        with pytest.raises(Killed):
            self.sync(timedelta(0), lambda reader: _Doomed(reader, sources))


class _Doomed:
    def __init__(self, reader, sources):
        self.reader, self.left = reader, sources

    def read(self, checkpoint, known):
        for reading in self.reader.read(checkpoint, known):
            self.left -= isinstance(reading, Source)
            if self.left < 0:
                raise Killed
            yield reading


class _Clock:
    now = datetime(2026, 9, 1, 9, tzinfo=UTC)

    def __call__(self):
        return self.now


@contextmanager
def opened(folder):
    with (
        NotionSandbox(_Clock()) as notion,
        Wiki(notion, notion.add_page("Handbook"), folder) as wiki,
    ):
        yield wiki
