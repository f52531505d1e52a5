"""A small agency in the Productive stand-in, read into a real store by the real runner."""

from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from brain.db import tables
from brain.evidence import connections, ingest
from connectors.productive import ProductiveApi, ProductiveReader, describe
from connectors.productive.reader import SWEEP_EVERY
from connectors.retry import Retry
from policies.labels import TEAM, Intake
from sayso.sandbox.productive import ProductiveSandbox

NO_WAITING = Retry(sleep=lambda seconds: None)


class Agency(ProductiveSandbox):
    """`before` may be set to a function that sees each request first, and may answer it."""

    def __init__(self):
        self.now = datetime(2026, 10, 31, 22, 30, tzinfo=UTC)
        super().__init__(lambda: self.now)
        self.before = lambda request: None
        self.site = self.add_project("Website", "Acme")
        self.ada = self.add_person("Ada Lind")
        self.task = self.add_task(self.site, "Launch", "<p>Go live.</p>", creator=self.ada)
        self.comment = self.add_comment(self.task, self.ada, "<p>Copy is ready.</p>")
        self.doc = self.add_doc(self.site, "Brief", "# Goals\nSell more.\n# Tone\nFriendly.")

    def handle(self, request):
        return self.before(request) or super().handle(request)

    def behave(self, **ways):
        self.behaviour = replace(self.behaviour, **ways)

    def api(self, retry=NO_WAITING):
        return ProductiveApi(self.token, self.org_id, self.api_url, retry)


@dataclass
class Link:
    """A connection from a store to the agency."""

    brain: object
    agency: Agency
    reader: ProductiveReader
    stored: connections.StoredConnection

    def sync(self, after=timedelta(minutes=10), watch=ingest.unwatched):
        self.agency.now += after
        self.agency.requests.clear()
        report = ingest.sync(self.brain, self.stored, self.reader, watch)
        assert not self.agency.writes
        return report

    def sweep(self):
        return self.sync(SWEEP_EVERY)

    def rows(self, thing=None):
        sources, passages = tables.sources.c, tables.passages.c
        query = (
            sa.select(tables.passages, *sources["title", "form", "project", "client", "omitted"])
            .add_columns(sources.url.label("link"))
            .join_from(tables.passages, tables.sources)
            .where(passages.live, *([sources.ref == thing.ref] if thing else []))
            .order_by(sources.ref, passages.position)
        )
        with self.brain.db.read() as tx:
            return tx.execute(query).all()

    def texts(self, thing=None):
        return [row.text for row in self.rows(thing)]

    def refs(self):
        return {row.ref for row in self.rows()}

    def holds(self, words):
        """Whether any cell of any table has these words."""
        with self.brain.db.read() as tx:
            held = [tx.execute(table.select()).all() for table in tables.metadata.sorted_tables]
        return any(words in str(cell) for rows in held for row in rows for cell in row)

    def checkpoint(self):
        with self.brain.db.read() as tx:
            return tx.execute(sa.select(tables.connections.c.checkpoint)).scalar_one()


@contextmanager
def linked(brain, agency, target=None, retry=NO_WAITING):
    with agency.api(retry) as api:
        connection = describe(api, target or agency.site.id, TEAM)
        with brain.db.write() as tx:
            stored = connections.register(brain, tx, connection, Intake.EXTERNAL, scheduled=True)
        yield Link(brain, agency, ProductiveReader(api, connection, lambda: agency.now), stored)


@pytest.fixture
def agency():
    with Agency() as agency:
        yield agency


@pytest.fixture
def link(brain, agency):
    """A connection to the agency's website project that has synced once."""
    with linked(brain, agency) as link:
        assert not link.sync().failed
        yield link
