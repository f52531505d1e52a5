"""Helpers for driving the real brain in tests."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from brain.db import tables
from brain.evidence import connections, ingest
from brain.notes import capture
from brain.notes.queries import select_notes
from policies.access import OPERATOR, THE_OPERATOR, Actor, Person
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.intake import Run
from policies.labels import TEAM
from policies.reader import Connection, Feed

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
ADA = Actor.of(Person("UADA", "Ada", member=True, channels=frozenset({"GLEADS"})))
BEN = Actor.of(Person("UBEN", "Ben", member=True))
GUEST = Actor.of(Person("UGUS", "Gus", member=False, channels=frozenset({"GLEADS"})))


@dataclass
class Clock:
    """Real time, plus however far a test has moved it on."""

    ahead: timedelta = field(default_factory=timedelta)

    def __call__(self):
        return datetime.now(UTC) + self.ahead

    def advance(self, **delta):
        self.ahead += timedelta(**delta)

    def advance_to(self, moment, zone=UTC):
        """Move on to the next such moment as "Monday 08:00"."""
        self.advance(seconds=60 - self().second)
        while f"{self().astimezone(zone):%A %H:%M}" != moment:
            self.advance(minutes=1)


@dataclass
class Listed:
    """A reader of ready-made readings. An exception among them is raised in its turn."""

    readings: list

    def read(self, checkpoint, known):
        for reading in self.readings:
            if isinstance(reading, BaseException):
                raise reading
            yield reading


def channel(channel_id="CGEN", audience=TEAM, project=None):
    return Connection("slack", channel_id, f"#{channel_id.lower()}", audience, project, channel_id)


def message(text, minute=0, *, channel_id="CGEN", author="Ada", speaker=Speaker.MEMBER, **more):
    at = MONDAY + timedelta(minutes=minute)
    ts = f"{at.timestamp():.6f}"
    ref = f"slack:{channel_id}:{ts}"
    author_id = f"U{author.upper()}"
    return Passage(
        text, PassageKind.MESSAGE, ts, ref, None, None, author, author_id, speaker, at, **more
    )


def day(*passages, channel_id="CGEN", name="2026-03-02", whole=False, **more):
    title = f"#{channel_id.lower()}"
    return Source(f"slack:{channel_id}:{name}", title, Form.CHAT, passages, whole=whole, **more)


def sync(brain, connection, reader):
    """Connect, if that is not done yet, and read as a scheduled run does."""
    with brain.db.read() as tx:
        stored = connections.find(tx, connection.connector, connection.target)
    stored = stored or connections.connect(brain, connection, THE_OPERATOR)
    return ingest.sync(brain, stored, Listed(reader) if isinstance(reader, list) else reader)


def load(brain, *feeds):
    return ingest.import_feeds(brain, "an import", feeds)


def load_sources(brain, connection, *sources):
    return load(brain, Feed(connection, Listed(list(sources))))


def remember(brain, text, actor=ADA, audience=TEAM, channel_id=None):
    run = Run.save(actor, audience, channel_id)
    return capture.save(brain, run, capture.in_own_words(brain, text)).note


def all_notes(brain):
    with brain.db.read() as tx:
        return select_notes(tx, OPERATOR)


def stored_passages(brain):
    """Every live passage in reading order, with its source's columns as `source_*`."""
    sources, passages = tables.sources, tables.passages
    labelled = [
        column.label(f"source_{column.name}") for column in sources.c if column.name != "id"
    ]
    query = sa.select(passages, *labelled).join(sources).where(passages.c.live)
    with brain.db.read() as tx:
        return tx.execute(query.order_by(sources.c.ref, *passages.c["position", "at", "key"])).all()


def texts(brain):
    """Each source's passage texts, by ref."""
    found = {}
    for row in stored_passages(brain):
        found.setdefault(row.source_ref, []).append(row.text)
    return found


def dump(brain):
    """The store without its ids and clocks, for comparing two runs."""
    kept = "source_ref source_title source_project key kind text place author speaker url".split()
    evidence = [tuple(getattr(row, name) for name in kept) for row in stored_passages(brain)]
    return evidence, sorted(
        (note.body, note.state, note.labels.intake) for note in all_notes(brain)
    )
