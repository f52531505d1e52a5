"""Ingestion: redact what any reader yields, and commit each batch with its checkpoint."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.evidence import connections
from brain.evidence.connections import StoredConnection
from brain.evidence.prepare import prepare
from brain.evidence.propose import propose
from brain.evidence.writer import SourceWriter
from brain.jobs import kinds, queue
from brain.projects import attribution, directory
from brain.redaction import redact
from policies.access import OPERATOR
from policies.errors import AccessError, SaysoError, UnavailableError
from policies.evidence import Source
from policies.reader import (
    Checkpoint,
    Connection,
    Failed,
    Feed,
    Gone,
    Omitted,
    Progress,
    Reader,
    ReaderItem,
    Skipped,
)
from policies.text import counted

BATCH_PASSAGES = 500
"""Small, because Slack's events wait for their turn to write while a batch commits."""

_NOTICING = "Looking for what is worth remembering"
_STILL_PUBLIC = (
    "A connection already shows some of this to the whole team, and an import cannot narrow that."
    " Use `sayso connect` with this audience instead."
)

Watcher = Callable[[str, Progress | None], None]
"""Told what is being done, before each step. It may wait, or raise to stop the run."""


@dataclass
class Report:
    """What a run read. `changed` counts sources that were added, altered or removed."""

    sources: int = 0
    passages: int = 0
    changed: int = 0
    proposed: int = 0
    omitted: Counter[str] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    failed: list[Failed] = field(default_factory=list)
    retry_after: float | None = None
    """Set when a service asked for a longer wait than the reader is willing to make."""

    def as_json(self) -> dict[str, Any]:
        counts = {
            name: getattr(self, name) for name in ("sources", "passages", "changed", "proposed")
        }
        return {
            **counts,
            "omitted": dict(+self.omitted),
            "skipped": [asdict(item) for item in self.skipped],
            "failed": [asdict(item) for item in self.failed],
        }


def unwatched(doing: str, progress: Progress | None) -> None:
    """For a run that nobody is watching."""


def import_feeds(
    brain: Brain, name: str, feeds: Iterable[Feed], watch: Watcher = unwatched
) -> Report:
    """Read exports or files once. Running it again, or after a crash, does no harm."""
    report, read = Report(), []
    for feed in feeds:
        with brain.db.write() as tx:
            stored = connections.register(brain, tx, feed.connection, feed.intake, scheduled=False)
        # An import must not move the checkpoint or health of a channel that is also connected.
        _Ingestion(brain, stored, report, resumes=False).run(feed.reader, watch)
        read.append(stored)
    report.proposed = propose(brain, name, read, partial(watch, _NOTICING, None))
    return report


def sync(
    brain: Brain,
    stored: StoredConnection,
    reader: Reader,
    watch: Watcher = unwatched,
    report: Report | None = None,
) -> Report:
    """Read a connection from its checkpoint, and propose what is worth remembering in it."""
    report = report or Report()
    if _Ingestion(brain, stored, report, resumes=True).run(reader, watch):
        report.proposed += propose(
            brain, stored.connection.name, [stored], partial(watch, _NOTICING, None)
        )
    return report


def store(brain: Brain, stored: StoredConnection, items: Sequence[ReaderItem]) -> bool:
    """Store items that arrived outside a sync, as events do. The next sync proposes from them."""
    ingestion = _Ingestion(brain, stored, Report(), resumes=False)
    for item in items:
        ingestion.take(item)
    ingestion.commit()
    return bool(ingestion.report.changed)


@dataclass
class _Ingestion:
    """One pass over one connection."""

    brain: Brain
    stored: StoredConnection
    report: Report
    resumes: bool
    batch: list[Source | Gone] = field(default_factory=list)
    size: int = 0

    def run(self, reader: Reader, watch: Watcher) -> bool:
        """Say whether it read to the end. A service's failure is recorded and not raised."""
        failed_before, doing = len(self.report.failed), f"Reading {self.stored.connection.name}"
        try:
            for item in reader.read(*self._position()):
                watch(doing, item if isinstance(item, Progress) else None)
                self.take(item)
                if not self.stored.connected:
                    return False
        except SaysoError as error:
            self.commit()
            self._failed(error)
            return False
        self.commit()
        if self.resumes or not self.stored.scheduled:
            with self.brain.db.write() as tx:
                trouble = _trouble(self.report.failed[failed_before:])
                connections.record_success(tx, self.stored.id, trouble)
        return True

    def take(self, item: ReaderItem) -> None:
        match item:
            case Source():
                self.batch.append(source := prepare(item))
                self.size += 1 + len(source.passages)
                self.report.sources += 1
                self.report.passages += len(source.passages)
                self.report.omitted.update(source.omitted)
            case Gone():
                self.batch.append(item)
                self.size += 1
            case Checkpoint():
                self.commit(item)
            case Connection(channel=str(channel)):
                with self.brain.db.write() as tx:
                    connections.follow_channel(self.brain, tx, channel, item.audience, item.name)
            case Failed():
                self.report.failed.append(Failed(redact(item.item), redact(item.reason)))
            case Skipped():
                self.report.skipped.append(Skipped(redact(item.item), redact(item.reason)))
            case Omitted():
                self.report.omitted[item.what] += item.count
        if self.size >= BATCH_PASSAGES:
            self.commit()

    def commit(self, checkpoint: Checkpoint | None = None) -> None:
        if not self.batch and checkpoint is None:
            return
        batch, self.batch, self.size = self.batch, [], 0
        with self.brain.db.write() as tx:
            self.stored = connections.get(tx, self.stored.id)
            if not self.stored.connected:
                return
            writer, before = SourceWriter(self.brain, tx, self.stored), tx.counter("seq")
            changed = sum(
                writer.put(item) if isinstance(item, Source) else writer.remove(item)
                for item in batch
            )
            if changed:
                attribution.attribute_changed(tx, directory.load(tx, OPERATOR), before)
                queue.enqueue(tx, kinds.EMBED)
            if checkpoint is not None and self.resumes:
                ours = tables.connections.update().where(tables.connections.c.id == self.stored.id)
                tx.execute(ours.values(checkpoint=dict(checkpoint.state)))
        self.report.changed += changed
        self.report.omitted.update(writer.omitted)
        overlap = Failed(self.stored.connection.name, _STILL_PUBLIC)
        if writer.still_public and overlap not in self.report.failed:
            self.report.failed.append(overlap)

    def _position(self) -> tuple[Mapping[str, Any], Mapping[str, str]]:
        stored = tables.connections.c
        with self.brain.db.read() as tx:
            ours = sa.select(stored.checkpoint).where(stored.id == self.stored.id)
            checkpoint = tx.execute(ours).scalar() if self.resumes else None
            return checkpoint or {}, connections.revisions(tx, self.stored.id)

    def _failed(self, error: SaysoError) -> None:
        if isinstance(error, UnavailableError) and error.retry_after:
            self.report.retry_after = error.retry_after
            return
        self.take(Failed(self.stored.connection.name, str(error)))
        with self.brain.db.write() as tx:
            reason = self.report.failed[-1].reason
            permanent = isinstance(error, AccessError)
            connections.record_failure(tx, self.stored.id, reason, permanent=permanent)


def _trouble(failed: Sequence[Failed]) -> str | None:
    if not failed:
        return None
    return f"{counted(len(failed), 'item')} unread, such as {failed[0].item}: {failed[0].reason}"
