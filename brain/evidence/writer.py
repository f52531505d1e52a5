"""Storing sources: unchanged passages are reused, and an older reading never wins (rule 10)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.db.tombstones import TombstoneSet
from brain.evidence.connections import StoredConnection
from brain.evidence.labelling import reindex
from brain.notes import quote_status
from brain.projects import registry
from policies.evidence import TEXT_KEY, Event, Form, Passage, PassageKind, Source, Speaker
from policies.labels import TEAM
from policies.reader import Gone
from policies.text import digest

Row = dict[str, Any]

EMPTIED: Row = {
    **dict.fromkeys(("url", "place", "author", "author_id", "event", "scan", "tags")),
    "text": "",
    "digest": "",
    "live": False,
}
_UNDATED = datetime.fromtimestamp(0, UTC)
_CONTENT = ("text", "kind", "ref", "url", "place", "author", "speaker", "event", "scan", "live")
_LABELS = ("title", "project", "client")

_TWINS = (
    sa.select(sources, *connections.c["scheduled", "connected", "audience"])
    .join_from(sources, connections)
    .where(sources.c.ref == sa.bindparam("ref"))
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
    still_public: int = 0
    """How many sources of a private import the whole team still sees through a connection."""

    def __post_init__(self) -> None:
        self._tombstones = TombstoneSet.load(self.tx)
        self._label = cache(partial(registry.label, self.tx))

    def put(self, source: Source) -> bool:
        """Store a prepared source, and say whether anything changed."""
        row, twins = self._copies(source.ref)
        given = self.owner.connection.project
        names = [given] if given else [name for name in (source.client, source.project) if name]
        if any(self._tombstones.holds("project", name) for name in names):
            self.omitted["erased"] += 1
            return False
        if self._outranked(source, twins, held=bool(row)):
            self.omitted["held_by_another_connection"] += 1
            return self._empty(row, source.as_of or self.tx.now)
        row = row or self._adopt(twins)
        project = given or self._label(names[0] if names else None)
        source = replace(source, project=row.project if row and row.pinned else project)
        if row and source.whole and (source.as_of or _UNDATED) < (row.as_of or _UNDATED):
            return False
        kept = [p for p in source.passages if not self._tombstones.holds_passage(source, p)]
        if erased := len(source.passages) - len(kept):
            self.omitted["erased"] += erased
        if erased and not kept and source.form is not Form.CHAT:
            source = replace(source, title="", url=None)  # They may hold the erased words too.
        return self._write(replace(source, passages=kept), row)

    def remove(self, gone: Gone) -> bool:
        """Empty a source. Its row stays, so that an older reading cannot bring it back."""
        return self._empty(self._copies(gone.ref)[0], gone.as_of)

    def _copies(self, ref: str) -> tuple[sa.Row[Any] | None, list[sa.Row[Any]]]:
        """This connection's row for a source, and those of other connections that hold it."""
        rows = self.tx.execute(_TWINS, {"ref": ref}).all()
        ours = next((row for row in rows if row.connection_id == self.owner.id), None)
        return ours, [row for row in rows if row is not ours]

    def _empty(self, row: sa.Row[Any] | None, as_of: datetime) -> bool:
        if row is None or not row.live or as_of < (row.as_of or _UNDATED):
            return False
        return self._write(Source(row.ref, "", Form(row.form), [], as_of=as_of), row, False)

    def _outranked(self, source: Source, twins: Sequence[sa.Row[Any]], *, held: bool) -> bool:
        """Whether another connection's copy of the source wins over this one.

        A private connection wins over the whole team's. An import also loses to a live
        connection, and to a newer import.
        """
        ours, current = self.owner.connection.audience, [t for t in twins if t.live and t.connected]
        if ours == TEAM and any(twin.audience != TEAM for twin in current):
            return True
        if self.owner.scheduled or held:
            return False
        if ours != TEAM and any(twin.scheduled and twin.audience == TEAM for twin in current):
            self.still_public += 1
        age = source.as_of or _UNDATED
        return any(t.scheduled for t in current) or any((t.as_of or _UNDATED) > age for t in twins)

    def _adopt(self, twins: Sequence[sa.Row[Any]]) -> sa.Row[Any] | None:
        """Take over an import's copy, or the whole team's, so that it is not held twice."""
        ours = self.owner.connection.audience
        for twin in twins:
            if twin.audience == TEAM != ours or (not twin.scheduled and twin.audience == ours):
                self._update_source(twin.id, {"connection_id": self.owner.id})
                reindex(self.tx, passages.c.source_id == twin.id)
                cited = quote_status.citing(passages.c.source_id == twin.id)
                quote_status.narrow(self.brain, self.tx, cited, ours)
                return twin
        return None

    def _write(self, source: Source, row: sa.Row[Any] | None, live: bool = True) -> bool:
        described = _described(source, row, live)
        if row is None:
            fresh = {**described, "connection_id": self.owner.id, "ref": source.ref, "version": 1}
            source_id = self.tx.execute(
                sources.insert().returning(sources.c.id), fresh
            ).scalar_one()
            self._write_passages(source_id, list(_changes(source, {})))
            return True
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


def _described(source: Source, row: sa.Row[Any] | None, live: bool) -> Row:
    """A source's own columns. A partial reading fills in only what is not yet known."""
    values: Row = {
        name: getattr(source, name)
        for name in (*_LABELS, "form", "url", "opened_by", "stamp", "complete")
    }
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
