"""Ingestion: redact what any reader yields, and commit each batch with its checkpoint."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.db.tombstones import TombstoneSet
from brain.evidence import boundaries, connections, coverage, health, placing, sightings, withheld
from brain.evidence.connections import StoredConnection
from brain.evidence.prepare import holds_mask, prepare, without_erased
from brain.evidence.propose import propose
from brain.evidence.writer import SourceWriter
from brain.jobs import kinds, queue, quiet
from brain.projects import attribution, directory
from brain.redaction import redact
from policies.access import OPERATOR
from policies.errors import AccessError, SaysoError, StoppedError, UnavailableError, reason_for
from policies.evidence import Source
from policies.reader import (
    Aliases,
    Checkpoint,
    Connection,
    Failed,
    Feed,
    Gone,
    Moved,
    Omitted,
    Progress,
    Reader,
    ReaderItem,
    Seen,
    Skipped,
    Survey,
)
from policies.text import counted

BATCH_PASSAGES = 500
"""Small, because Slack's events wait for their turn to write while a batch commits."""

_NOTICING = "Looking for what is worth remembering"
_log = logging.getLogger(__name__)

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
        with _surviving(brain, [stored], report):
            _Ingestion(brain, stored, report, resumes=False).run(feed.reader, watch)
        read.append(stored)
    with _surviving(brain, read, report):
        _propose(brain, name, read, report, watch)
    return report


def sync(
    brain: Brain,
    stored: StoredConnection,
    reader: Reader,
    watch: Watcher = unwatched,
    report: Report | None = None,
    max_calls: int | None = None,
) -> Report:
    """Read a connection from its checkpoint, and propose what is worth remembering in it.

    What a language model has not read after `max_calls` is left to a job.
    """
    report = report or Report()
    with _surviving(brain, [stored], report):
        with brain.db.write() as tx:
            placing.settle_upgraded(brain, tx)
        if _Ingestion(brain, stored, report, resumes=True).run(reader, watch):
            _propose(brain, stored.connection.name, [stored], report, watch, max_calls)
    return report


def store(brain: Brain, stored: StoredConnection, items: Sequence[ReaderItem]) -> bool:
    """Store items that arrived outside a sync, as events do. The next sync proposes from them."""
    ingestion = _Ingestion(brain, stored, Report(), resumes=False)
    for item in items:
        ingestion.take(item)
    ingestion.commit()
    return bool(ingestion.report.changed)


def _propose(
    brain: Brain,
    name: str,
    read: Sequence[StoredConnection],
    report: Report,
    watch: Watcher,
    max_calls: int | None = None,
) -> None:
    proposals = propose(brain, name, read, partial(watch, _NOTICING, None), max_calls)
    report.proposed += proposals.made
    for owner, reason in proposals.failed.items():
        error = f"A note could not be proposed. {reason}"
        with brain.db.write() as tx:
            report.failed.append(Failed(connections.get(tx, owner).connection.name, error))
            health.record_trouble(tx, owner, error)


@contextmanager
def _surviving(brain: Brain, read: Sequence[StoredConnection], report: Report) -> Iterator[None]:
    """Turn an error that nothing expected into these connections' failure, so that others go on."""
    try:
        yield
    except StoppedError:
        raise
    except Exception as error:
        _log.exception("A run failed.")
        reason = redact(reason_for(error))
        with brain.db.write() as tx:
            for stored in read:
                report.failed.append(Failed(stored.connection.name, reason))
                health.record_failure(tx, stored.id, reason, permanent=False)


@dataclass
class _Ingestion:
    """One pass over one connection."""

    brain: Brain
    stored: StoredConnection
    report: Report
    resumes: bool
    batch: list[Source | Gone | Aliases | Seen] = field(default_factory=list)
    size: int = 0
    saved: Mapping[str, Any] | None = None
    """The checkpoint as this run last saw it in the store."""

    def run(self, reader: Reader, watch: Watcher) -> bool:
        """Say whether it read to the end. A service's failure is recorded and not raised."""
        failed_before, doing = len(self.report.failed), f"Reading {self.stored.connection.name}"
        if not self.stored.connection.channel:
            with self.brain.db.write() as tx:
                withheld.reopen(tx, self.stored.id)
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
                held = [] if self.stored.connection.channel else withheld.listed(tx, self.stored.id)
                self.report.skipped += held
                trouble = _trouble(tx, self.stored, self.report.failed[failed_before:], len(held))
                health.record_success(tx, self.stored.id, trouble)
                quiet.record(tx, self.stored.id)
        return True

    def take(self, item: ReaderItem) -> None:
        match item:
            case Source():
                self._take_source(item)
            case Gone() | Aliases() | Seen():
                self.batch.append(item)
                self.size += 1
            case Checkpoint():
                self.commit(item)
            case Connection(channel=str(channel)):
                with self.brain.db.write() as tx:
                    connections.follow_channel(self.brain, tx, channel, item.audience, item.name)
            case Connection():
                with self.brain.db.write() as tx:
                    self.stored = connections.get(tx, self.stored.id)
                    present = replace(self.stored.connection, aliases=item.aliases)
                    boundaries.draw_aliases(tx, self.stored.id, present)
            case Moved():
                self.commit()
                with self.brain.db.write() as tx:
                    placing.relocate(self.brain, tx, item)
            case Survey():
                self.commit()
                sightings.record_survey(self.brain.db, item)
            case Failed():
                self.report.failed.append(Failed(redact(item.item), redact(item.reason)))
            case Skipped():
                self.report.skipped.append(Skipped(redact(item.item), redact(item.reason)))
            case Omitted():
                self.report.omitted[item.what] += item.count
        if self.size >= BATCH_PASSAGES:
            self.commit()

    def _prepare(self, read: Source) -> Source:
        source = prepare(read)
        if not holds_mask(source):
            return source
        with self.brain.db.read() as tx:
            erased = TombstoneSet.load(tx)
        return prepare(without_erased(read, erased)) if erased.fingerprints else source

    def commit(self, checkpoint: Checkpoint | None = None) -> None:
        if not self.batch and checkpoint is None:
            return
        batch, self.batch, self.size = self.batch, [], 0
        with self.brain.db.write() as tx:
            self.stored = connections.get(tx, self.stored.id)
            if not self.stored.connected:
                return
            writer, before = SourceWriter(self.brain, tx, self.stored), tx.counter("seq")
            changed = sum(map(writer.write, batch))
            if changed:
                attribution.attribute_changed(tx, directory.load(tx, OPERATOR), before)
                queue.enqueue(tx, kinds.EMBED)
                quiet.record_change(tx, self.stored.id)
            if checkpoint is not None and self.resumes:
                self._save(tx, checkpoint)
        self.report.changed += changed
        self.report.omitted.update(writer.omitted)

    def _take_source(self, read: Source) -> None:
        try:
            source = self._prepare(read)
        except Exception as error:
            _log.exception("A source could not be prepared.")
            self.take(Failed(read.ref, reason_for(error)))
            return
        self.batch.append(source)
        self.size += 1 + len(source.passages)
        self.report.sources += 1
        self.report.passages += len(source.passages)
        self.report.omitted.update(source.omitted)

    def _save(self, tx: Transaction, checkpoint: Checkpoint) -> None:
        """Store a checkpoint, unless the last was dropped meanwhile to have everything read."""
        if self.saved is None or self._checkpoint(tx) is not None:
            self.saved = dict(checkpoint.state)
            ours = tables.connections.update().where(tables.connections.c.id == self.stored.id)
            tx.execute(ours.values(checkpoint=self.saved))

    def _checkpoint(self, tx: Transaction) -> Mapping[str, Any] | None:
        stored = tables.connections.c
        return tx.execute(sa.select(stored.checkpoint).where(stored.id == self.stored.id)).scalar()

    def _position(self) -> tuple[Mapping[str, Any], Mapping[str, str]]:
        with self.brain.db.read() as tx:
            self.saved = self._checkpoint(tx) if self.resumes else None
            return self.saved or {}, coverage.known_sources(tx, self.stored)

    def _failed(self, error: SaysoError) -> None:
        if isinstance(error, UnavailableError) and error.retry_after:
            self.report.retry_after = error.retry_after
            return
        self.take(Failed(self.stored.connection.name, str(error)))
        with self.brain.db.write() as tx:
            reason = self.report.failed[-1].reason
            permanent = isinstance(error, AccessError)
            health.record_failure(tx, self.stored.id, reason, permanent=permanent)


def _trouble(
    tx: Transaction, stored: StoredConnection, failed: Sequence[Failed], held: int
) -> str | None:
    """What `status` says of the unread items. All who may read the connection see it."""
    if (project := stored.connection.project) and tombstones.exists(tx, ("project", project)):
        return "A project of that name was erased, so nothing is read for it. Use another name."
    unread = f"{counted(len(failed), 'item')} unread"
    if held:
        return (
            f"{f'{unread}, and ' if failed else ''}{counted(held, 'item')} withheld that may have "
            "come from a private or left-out place. `sayso sync` names them, and `sayso include` "
            "has them read. So does Manage in Home, for an admin who may see that place."
        )
    if not failed:
        return None
    if connections.has_private_neighbour(tx, stored):
        return f"{unread}. `sayso sync` names them."
    return f"{unread}, such as {failed[0].item}: {failed[0].reason}"
