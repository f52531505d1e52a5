"""A place inside another, in each service whose connections can overlap."""

import re

import sqlalchemy as sa

from brain.db import tables
from brain.db.database import utc_now
from brain.evidence import connections, coverage, ingest
from connectors.files import FolderReader, folder_feed
from connectors.notion import NotionApi, NotionReader
from connectors.productive import ProductiveApi, ProductiveReader
from policies.access import THE_OPERATOR
from policies.reader import Connection


class Folders:
    """Each service has the same small interface, so that one test covers all three."""

    def __init__(self, root):
        self.outer, self.inner = root / "Drive", root / "Drive" / "HR"
        self.inner.mkdir(parents=True)
        (self.outer / "blank.md").touch()
        (self.inner / "blank.md").touch()

    def connection(self, place, audience, project=None):
        return folder_feed(place, audience, project).connection

    def reader(self, connection):
        return FolderReader(connection)

    def write(self, item, text):
        """As most editors save: the name stays, and the inode does not."""
        (item.parent / ".saving").write_text(text)
        (item.parent / ".saving").replace(item)

    def ref(self, item):
        return f"file:{item}"

    def add(self, place, text):
        path = place / f"{text.split()[0]}.md"
        path.write_text(text)
        return path

    def move(self, item, place):
        return item.rename(place / item.name)

    def add_place(self, place, name):
        (place / name).mkdir()
        (place / name / "blank.md").touch()
        return place / name


class Notion:
    def __init__(self, sandbox):
        self.sandbox, self.api = sandbox, NotionApi(sandbox.token, sandbox.url)
        self.outer = sandbox.add_page("Handbook")
        self.inner = sandbox.add_page("HR", parent=sandbox.add_page("People", parent=self.outer))

    def connection(self, place, audience, project=None):
        return Connection("notion", place, "Pages", audience, project)

    def reader(self, connection):
        return NotionReader(self.api, connection, self.sandbox.clock)

    def write(self, item, text):
        self.sandbox.edit(item, text)

    def ref(self, item):
        return f"notion:{item}"

    def add(self, place, text):
        return self.sandbox.add_page("Page", text, parent=place)

    def move(self, item, place):
        self.sandbox.move(item, place)
        return item

    def add_place(self, place, name):
        return self.sandbox.add_page(name, parent=place)


class Productive:
    def __init__(self, sandbox, clock=utc_now):
        self.sandbox, self.clock = sandbox, clock
        self.api = ProductiveApi(sandbox.token, sandbox.org_id, sandbox.env["PRODUCTIVE_API_URL"])
        self.outer, self.inner = sandbox.add_project("Studio"), sandbox.add_project("HR")

    def connection(self, place, audience, project=None):
        target = "all" if place is self.outer else str(place.id)
        return Connection("productive", target, "Tasks", audience, project)

    def reader(self, connection):
        return ProductiveReader(self.api, connection, self.clock)

    def write(self, item, text):
        html = re.sub(r"^# (.*)", r"<h1>\1</h1>", text, flags=re.M)
        self.sandbox.edit(item, description=html)

    def ref(self, item):
        return item.ref

    def add(self, place, text):
        return self.sandbox.add_task(place, "Task", description=text)

    def move(self, item, place):
        self.sandbox.edit(item, project=place)
        return item


class Team:
    def __init__(self, brain, service):
        self.brain, self.service = brain, service

    def connect(self, place, audience, project=None):
        connection = self.service.connection(place, audience, project)
        return connections.connect(self.brain, connection, THE_OPERATOR).id

    def sync(self, *ids):
        for each in ids:
            with self.brain.db.read() as tx:
                stored = connections.get(tx, each)
                reader = self.service.reader(coverage.for_reader(tx, stored))
            report = ingest.sync(self.brain, stored, reader)
            assert report.failed == []
        return report

    def shown(self, word, column=tables.connections.c.audience):
        """The audience, or another column, of each visible passage that holds a word."""
        joined = tables.passages.join(tables.sources).join(tables.connections)
        found = tables.passages.c.text.contains(word), tables.connections.c.connected
        with self.brain.db.read() as tx:
            return tx.execute(sa.select(column).select_from(joined).where(*found)).scalars().all()
