"""Storing sources: unchanged passages are reused, and an older reading never wins (rule 10)."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import passages, sources
from brain.evidence import placing
from brain.evidence.boundaries import Boundaries, keys_of, lineage_of
from brain.evidence.connections import StoredConnection
from brain.evidence.erased import ErasureFilter
from brain.evidence.labelling import reindex
from brain.evidence.placing import EMPTIED
from brain.evidence.search_text import clear_search_text
from brain.evidence.sightings import Sightings
from brain.jobs import kinds, maintenance, queue
from brain.notes import quote_status
from brain.projects import registry
from policies.connectors import FOLDER, SLACK, connector_of
from policies.evidence import TEXT_KEY, Event, Form, Passage, PassageKind, Source, Speaker
from policies.overlap import Boundary, Placement, Standing
from policies.reader import Aliases, Gone, Seen
from policies.refs import PATH_SERVICES, Ref
from policies.text import digest

Row = dict[str, Any]

_UNDATED = datetime.fromtimestamp(0, UTC)
_CONTENT = ("text", "kind", "ref", "url", "place", "author", "speaker", "event", "scan", "live")
_LABELS = ("title", "project", "client")
_DESCRIBED = (*_LABELS, "form", "url", "opened_by", "stamp", "complete")

_BY_REF = (
    sa.select(sources)
    .where(sources.c.ref == sa.bindparam("ref"))
    .order_by(sources.c.live.desc(), sources.c.id)
)
_HELD = sa.select(passages).where(passages.c.source_id == sa.bindparam("source"))
_HELD_BY_KEY = _HELD.where(passages.c.key.in_(sa.bindparam("keys", expanding=True)))
_FEW = 500
_REWRITE = passages.update().where(passages.c.id == sa.bindparam("row_id"))


@dataclass
class SourceWriter:
    """Writes one connection's sources within one transaction."""

    brain: Brain
    tx: Transaction
    owner: StoredConnection
    omitted: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._erased = ErasureFilter(self.tx)
        self._boundaries = Boundaries(self.tx)
        self._sightings = Sightings(self.tx, self._boundaries)
        self._label = cache(partial(registry.label, self.tx))

    def write(self, item: Source | Gone | Aliases | Seen) -> bool:
        """Say whether a source changed."""
        if isinstance(item, Aliases):
            self._boundaries.link(item.refs)
            return False
        if isinstance(item, Seen):
            for path in item.paths:
                self._sightings.see(keys_of(path))
            return False
        return self.put(item) if isinstance(item, Source) else self.remove(item)

    def put(self, source: Source) -> bool:
        """Store a prepared source, and say whether anything changed."""
        row = self._stored(source.ref)
        older = bool(row and source.whole and (source.as_of or _UNDATED) < (row.as_of or _UNDATED))
        lineage, placement = self._place(source, row, older)
        if not placement.readable:
            self.omitted["excluded_or_disconnected"] += 1
            return False
        given = placement.project
        names = [given] if given else [name for name in (source.client, source.project) if name]
        # What a person has since filed under another project is that project's.
        unfiled = lineage.split() if lineage and not names and not (row and row.live) else None
        if any(self._erased.holds_project(name) for name in names) or (
            unfiled and self._erased.went_with_project(source, self._sightings.names_of(unfiled))
        ):
            self.omitted["erased"] += 1
            return False
        if row and row.live and placement.synced and self._is_export(source):
            self.omitted["held_by_another_connection"] += 1
            return False
        if older:
            return False
        withheld = bool(lineage and self._sightings.withholds(lineage.split()))
        if withheld or (_predates(source, placement.since) and not (row and row.title)):
            # Its stamp is kept, so that the reader does not fetch it again.
            self.omitted["withheld" if withheld else "older_than_since"] += 1
            # A link holds only an id, and lets a person see what is withheld before including it.
            source = replace(source, title="", url=source.url if withheld else None, passages=[])
        project = given or self._label(names[0] if names else None)
        source = replace(source, project=row.project if row and row.pinned else project)
        read = len(source.passages)
        source = self._erased.apply(source, placement.holder.audience, new=not (row and row.live))
        if erased := read - len(source.passages):
            self.omitted["erased"] += erased
            if not source.passages and Ref.parse(source.ref).service in PATH_SERVICES:
                return self.remove(Gone(source.ref, source.as_of or self.tx.now))  # Its name too.
        if row is None:
            placed = {"connection_id": placement.holder.connection_id, "lineage": lineage}
            self._add(source, {**placed, "withheld": withheld})
        elif withheld != bool(row.withheld):
            self._update_source(row.id, {"withheld": withheld})
        return row is None or self._write(source, row)

    def remove(self, gone: Gone) -> bool:
        """Empty a source. Its row stays, so that an older reading cannot bring it back."""
        row = self._stored(gone.ref)
        if row is None or not row.live or gone.as_of < (row.as_of or _UNDATED):
            return False
        if row.lineage and not self._boundaries.covers(self.owner.id, row.lineage.split()):
            return False  # It left this connection, and another has already found it.
        if connector_of(row.ref) is FOLDER:
            placing.follow_move(self.brain, self.tx, row)
            self._erase_where_moved(row, gone.as_of)
        return self._write(Source(row.ref, "", Form(row.form), [], as_of=gone.as_of), row, False)

    def _erase_where_moved(self, gone: sa.Row[Any], listed_at: datetime) -> None:
        """Words that were erased from a file stay out if it was both edited and renamed.

        Until the old file is found gone, the new one might be another client's, from a template.
        """
        if not self._erased.erased_from(gone.ref):
            return
        new = sources.c.version == 1, sources.c.as_of >= listed_at
        for row in placing.lookalikes(self.tx, gone.id, *new):
            self._erased.follow(gone.ref, row.ref)
            self._write(self._erased.apply(self._source_of(row), row.audience, new=False), row)

    def _source_of(self, row: sa.Row[Any]) -> Source:
        held = self.tx.execute(_HELD.order_by(passages.c.position), {"source": row.id})
        live = [passage_of(each) for each in held if each.live]
        described = {name: getattr(row, name) for name in (*_DESCRIBED, "as_of")}
        described |= {"form": Form(row.form), "omitted": row.omitted or {}}
        return Source(row.ref, passages=live, **described)

    def _stored(self, ref: str) -> sa.Row[Any] | None:
        """A source's one row. A channel's sources are its own, as channels cannot overlap."""
        rows = self.tx.execute(_BY_REF, {"ref": ref}).all()
        if self._is_channel:
            return next((row for row in rows if row.connection_id == self.owner.id), None)
        return rows[0] if rows else None

    @property
    def _is_channel(self) -> bool:
        return self.owner.connection.connector == SLACK.name

    def _is_export(self, source: Source) -> bool:
        """Whether this is a reading of a copy, which may be older than it seems."""
        return not (self.owner.scheduled or source.stamp or self._is_channel)

    def _place(
        self, source: Source, row: sa.Row[Any] | None, older: bool
    ) -> tuple[str | None, Placement]:
        """Where a source lies and who holds it. What is stored of it moves there first."""
        connection = self.owner.connection
        if self._is_channel:
            holder = Boundary(Standing.OPEN, connection.audience, 0, self.owner.id)
            return None, Placement(holder, connection.project, connection.since)
        lineage = read = lineage_of(source)
        if self._is_export(source) and source.within:
            lineage = [*dict.fromkeys([*self._above(source.within[0]), *read])]
        if row and row.lineage and (older or self._is_export(source)):
            stored = row.lineage.split()
            lineage = stored if row.stamp else [*dict.fromkeys([*stored[:-1], *lineage])]
        elif source.within and not self._is_export(source) and connection.connector != FOLDER.name:
            self._sightings.see(lineage)  # A folder's reader surveys its files beforehand.
        if not self._boundaries.covers(self.owner.id, lineage):
            whole_tree = source.within and self._is_export(source) and read[0] in lineage
            self._boundaries.claim(self.owner.id, read[0] if whole_tree else lineage[-1])
        placement, text = self._boundaries.placement(lineage), " ".join(lineage)
        assert placement is not None
        if row and (row.lineage, row.connection_id) != (text, placement.holder.connection_id):
            self._update_source(row.id, {"lineage": text})
            placing.settle(self.brain, self.tx, sources.c.id == row.id)
        return text, placement

    def _above(self, ref: str) -> list[str]:
        """An export does not say what lies above its top pages, but a sync may have found out."""
        row = self._stored(ref)
        return row.lineage.split()[:-1] if row and row.lineage else []

    def _add(self, source: Source, placed: Row) -> None:
        fresh = {**_described(source, None, True), **placed, "ref": source.ref, "version": 1}
        source_id = self.tx.execute(sources.insert().returning(sources.c.id), fresh).scalar_one()
        self._write_passages(source_id, list(_changes(source, {})))

    def _write(self, source: Source, row: sa.Row[Any], live: bool = True) -> bool:
        described = _described(source, row, live)
        held = self._held(source, row.id)
        if relabelled := any(described[name] != getattr(row, name) for name in _LABELS):
            reindex(self.tx, passages.c.source_id == row.id)
        changes = list(_changes(source, held))
        self._write_passages(row.id, changes)
        self._reorder(source, held)
        changed = bool(changes) or relabelled or live != row.live
        described["version"] = row.version + changed
        if any(value != getattr(row, name) for name, value in described.items()):
            self._update_source(row.id, described)
        if any("row_id" in change for change in changes):
            clear_search_text(self.tx, sources.c.id == row.id)
            maintenance.scrub_soon(self.tx)
            # Edits are too frequent to look at every card for, and wait for the periodic check.
            if any("row_id" in change and not change["live"] for change in changes):
                queue.enqueue(self.tx, kinds.RECHECK_CARDS)
            rewritten = any(c["live"] and c["key"].startswith(TEXT_KEY) for c in changes)
            quote_status.recheck(self.brain, self.tx, row.id, rewritten)
        return changed

    def _held(self, source: Source, source_id: int) -> dict[str, sa.Row[Any]]:
        """The stored passages that a reading bears on. One message need not load its whole day."""
        keys = [*(passage.key for passage in source.passages), *source.deleted]
        query = _HELD if source.whole or len(keys) > _FEW else _HELD_BY_KEY
        return {row.key: row for row in self.tx.execute(query, {"source": source_id, "keys": keys})}

    def _write_passages(self, source_id: int, changes: list[Row]) -> None:
        if not changes:
            return
        for change, seq in zip(changes, self.tx.advance("seq", len(changes)), strict=True):
            change.update(seq=seq, source_id=source_id)
        if added := [change for change in changes if "row_id" not in change]:
            self.tx.execute(passages.insert(), added)
        if altered := [change for change in changes if "row_id" in change]:
            self.tx.execute(_REWRITE, altered)

    def _reorder(self, source: Source, held: dict[str, sa.Row[Any]]) -> None:
        moved = [
            {"row_id": held[passage.key].id, "position": position}
            for position, passage in _positioned(source)
            if passage.key in held and held[passage.key].position != position
        ]
        if moved:
            self.tx.execute(_REWRITE, moved)

    def _update_source(self, source_id: int, values: Row) -> None:
        self.tx.execute(sources.update().where(sources.c.id == source_id).values(values))


def _predates(source: Source, since: date | None) -> bool:
    """Whether nothing in a source was written or edited on or after a day."""
    times = [at for passage in source.passages if (at := passage.edited_at or passage.at)]
    return bool(since and times and max(times).date() < since)


def _described(source: Source, row: sa.Row[Any] | None, live: bool) -> Row:
    """A source's own columns. A partial reading fills in only what is not yet known."""
    values: Row = {name: getattr(source, name) for name in _DESCRIBED}
    values |= {"omitted": dict(source.omitted) or None, "live": live}
    values["as_of"] = source.as_of if source.whole else None
    if row is not None and not source.whole:
        values |= {name: known for name in values if (known := getattr(row, name))}
    if row is not None and live:
        values["stamp"] = source.stamp or row.stamp
    return values


def _positioned(source: Source) -> Iterator[tuple[int, Passage]]:
    """Chat arrives in pieces, so it is ordered by time alone."""
    for position, passage in enumerate(source.passages):
        yield (0 if source.form is Form.CHAT else position), passage


def _changes(source: Source, held: dict[str, sa.Row[Any]]) -> Iterator[Row]:
    """The passage rows to write. Those that replace a stored row carry its `row_id`."""
    read = {str(p.key): _row(source, position, p) for position, p in _positioned(source)}
    deleted = dict(source.deleted)
    if source.whole:
        deleted |= dict.fromkeys(held.keys() - read.keys(), source.as_of or _UNDATED)
    for key, at in deleted.items():
        ref = held[key].ref if key in held else source.ref
        read[key] = _row(source, 0, Passage("", key=key, ref=ref)) | EMPTIED | {"as_of": at}
    for key, new in read.items():
        old = held.get(key)
        if old is None:
            yield new
        elif new["as_of"] >= old.as_of and _differs(new, old):
            yield new | {"row_id": old.id}


def _differs(new: Row, old: sa.Row[Any]) -> bool:
    if not new["live"]:
        return bool(old.live)
    restated = new["kind"] is PassageKind.STATUS and new["at"] != old.at
    return restated or any(new[name] != getattr(old, name) for name in _CONTENT)


def _row(source: Source, position: int, passage: Passage) -> Row:
    return {
        "key": passage.key,
        "ref": passage.ref or source.ref,
        "position": position,
        "kind": passage.kind,
        "text": passage.text,
        "digest": digest(passage.text),
        "url": passage.url,
        "place": passage.place,
        "author": passage.author,
        "author_id": passage.author_id,
        "speaker": passage.speaker,
        "at": passage.at,
        "event": passage.event and asdict(passage.event),
        "scan": passage.scan and [list(word) for word in passage.scan],
        "tags": None,
        "search_text": None,
        "as_of": source.as_of or passage.edited_at or passage.at or _UNDATED,
        "live": True,
    }


def passage_of(row: sa.Row[Any]) -> Passage:
    """A stored passage, as the type that readers and policies use."""
    return Passage(
        row.text,
        PassageKind(row.kind),
        row.key,
        row.ref,
        row.url,
        row.place,
        row.author,
        row.author_id,
        Speaker(row.speaker),
        row.at,
        event=row.event and Event(**row.event),
        scan=row.scan,
    )
