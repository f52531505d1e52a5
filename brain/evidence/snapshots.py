"""Reading stored evidence: single passages, and the source around one."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import connections, passages, sources
from brain.notes.outdated import outdated_sentences
from brain.projects import directory
from brain.projects.directory import Directory
from policies.access import Clearance
from policies.errors import NotFoundError, SaysoError
from policies.evidence import Event, Form, PassageKind, Speaker, doubtful_words
from policies.labels import Intake, Labels, Provenance
from policies.recall import hits
from policies.recall.as_json import hit_json
from policies.recall.hits import Hit
from policies.text import counted, sentences

if TYPE_CHECKING:
    from brain.core import Brain

PAGE_CHARACTERS = 8_000
_HEADING_CHARACTERS = 200
"""The room on a page for a passage's author, date and id. It limits a page to 40 passages."""

_LIVE = (
    sa.select(
        passages,
        *sources.c["title", "form", "client", "version", "omitted", "complete", "opened_by"],
        sources.c.ref.label("source_ref"),
        sources.c.url.label("source_url"),
        sources.c.connection_id,
        sa.func.coalesce(sources.c.project, connections.c.project).label("project"),
        *connections.c["audience", "intake"],
    )
    .select_from(passages.join(sources).join(connections))
    .where(passages.c.live, sources.c.live, connections.c.connected)
)
_BY_ID = _LIVE.where(passages.c.id.in_(sa.bindparam("ids", expanding=True)))

Piece = tuple[int, int]
"""A passage's number and an offset in its text. A long passage runs over several pages."""


@dataclass(frozen=True, slots=True)
class Page:
    """A bounded stretch of one version of a source. Pages count from 1."""

    ref: str
    title: str
    url: str | None
    form: Form
    labels: Labels
    version: int
    number: int
    pages: int
    focus: str
    """The id of the passage that was asked for."""
    passages: tuple[Hit, ...]
    omitted: Mapping[str, int]
    complete: bool
    outdated_parts: Mapping[str, Sequence[str]]
    """By a passage's id, its outdated sentences, if it also has others that still hold."""

    @property
    def notices(self) -> list[str]:
        """How this differs from the original, in plain words."""
        notices = []
        if self.form is Form.TRANSCRIPT:
            notices.append("This is a reading of the transcript, not a copy of it.")
        if self.omitted:
            counts = (f"{what.replace('_', ' ')} ({n:,})" for what, n in self.omitted.items())
            notices.append(f"Left out: {', '.join(counts)}.")
        if not self.complete:
            notices.append("The reading stops short of the source's end.")
        return notices

    def as_json(self) -> dict[str, Any]:
        return {
            "ref": self.ref,
            "title": self.title,
            "url": self.url,
            "provenance": self.labels.provenance.value,
            "intake": self.labels.intake.value,
            "audience": str(self.labels.audience),
            "version": self.version,
            "page": self.number,
            "pages": self.pages,
            "focus": self.focus,
            "omitted": dict(self.omitted),
            "complete": self.complete,
            "notices": self.notices,
            "passages": [self._passage_json(passage) for passage in self.passages],
        }

    def _passage_json(self, passage: Hit) -> dict[str, Any]:
        parts = self.outdated_parts.get(passage.id)
        return hit_json(passage) | ({"outdated_parts": list(parts)} if parts else {})


def load(
    tx: Transaction, numbers: Collection[int], clearance: Clearance, known: Directory | None = None
) -> dict[int, Hit]:
    """Those of some passages that are live and that the clearance allows.

    Pass the reader's projects as `known` if they are loaded already.
    """
    rows = _rows(tx, numbers, clearance)
    if known is None:
        known = directory.load(tx, clearance) if any(row["about"] for row in rows) else Directory()
    return {row["id"]: _hit(row, known) for row in rows}


def replied_to(tx: Transaction, numbers: Collection[int], clearance: Clearance) -> dict[int, str]:
    """For each message, the question just before it or else the message that opened its thread."""
    found = {}
    texts = _LIVE.with_only_columns(passages.c.text).limit(1)
    for row in _rows(tx, numbers, clearance):
        own = texts.where(passages.c.source_id == row["source_id"]).order_by(passages.c.at.desc())
        before = row["at"] and tx.execute(own.where(passages.c.at < row["at"])).scalar()
        if before and "?" in before:
            found[row["id"]] = before
        elif row["opened_by"] not in (None, row["ref"]):
            here = sources.c.connection_id == row["connection_id"]
            opener = texts.where(passages.c.ref == row["opened_by"], here)
            found[row["id"]] = tx.execute(opener).scalar() or ""
    return found


def read(
    brain: Brain,
    passage_id: int | str,
    clearance: Clearance,
    *,
    page: int | None = None,
    version: int | None = None,
) -> Page:
    """The page that holds a passage, or another `page` of its source.

    Give the `version` of an earlier page to be refused, rather than misled, if it has changed.
    """
    number = hits.passage_number(f"p{passage_id}" if isinstance(passage_id, int) else passage_id)
    with brain.db.read() as tx:
        found = _rows(tx, [number] if number else [], clearance)
        if not found:
            raise NotFoundError("There is no such passage. Take its id from a recall.")
        focus = found[0]
        if version not in (None, focus["version"]):
            raise SaysoError("The source has changed since that page. Read it again from the hit.")
        pages = _pages(tx, focus)
        if page is None:
            page = next(at for at, pieces in enumerate(pages, 1) if (number, 0) in pieces)
        if not 1 <= page <= len(pages):
            raise SaysoError(f"The source has {counted(len(pages), 'page')}, counted from 1.")
        whole = load(tx, [row_id for row_id, _ in pages[page - 1]], clearance)
        shown = {
            row_id: replace(whole[row_id], text=whole[row_id].text[start : start + PAGE_CHARACTERS])
            for row_id, start in pages[page - 1]
        }
        stale = outdated_sentences(tx, shown, clearance)
    for row_id, marks in stale.items():
        shown[row_id] = replace(shown[row_id], outdated=next(iter(marks.values())))
    return Page(
        ref=focus["source_ref"],
        title=focus["title"],
        url=focus["source_url"],
        form=Form(focus["form"]),
        labels=_labels(focus),
        version=focus["version"],
        number=page,
        pages=len(pages),
        focus=hits.passage_id(focus["id"]),
        passages=tuple(shown.values()),
        omitted=focus["omitted"] or {},
        complete=focus["complete"],
        outdated_parts={
            shown[row_id].id: list(marks)
            for row_id, marks in stale.items()
            if len(marks) < len(set(sentences(shown[row_id].text)))
        },
    )


def _pages(tx: Transaction, focus: sa.RowMapping) -> list[list[Piece]]:
    """Lay out a source, under the message that opened it, from the lengths of its passages."""
    lengths = _LIVE.with_only_columns(passages.c.id, sa.func.length(passages.c.text))
    own = lengths.where(passages.c.source_id == focus["source_id"])
    rows = [*tx.execute(own.order_by(passages.c.position, passages.c.at, passages.c.id))]
    if focus["opened_by"]:
        opener = lengths.where(
            passages.c.ref == focus["opened_by"],
            passages.c.source_id != focus["source_id"],
            sources.c.connection_id == focus["connection_id"],
        )
        rows[:0] = tx.execute(opener.limit(1))
    pages: list[list[Piece]] = []
    room = 0
    for row_id, length in rows:
        for start in range(0, max(length, 1), PAGE_CHARACTERS):
            size = min(length - start, PAGE_CHARACTERS) + _HEADING_CHARACTERS
            if size > room:
                pages.append([])
                room = PAGE_CHARACTERS
            pages[-1].append((row_id, start))
            room -= size
    return pages


def _rows(tx: Transaction, numbers: Collection[int], clearance: Clearance) -> list[sa.RowMapping]:
    rows = tx.execute(_BY_ID, {"ids": list(numbers)}).mappings().all()
    return [row for row in rows if clearance.allows(row["audience"])]


def _labels(row: sa.RowMapping) -> Labels:
    return Labels(Intake(row["intake"]), Provenance.EVIDENCE, row["audience"])


def _hit(row: sa.RowMapping, known: Directory) -> Hit:
    scan = row["scan"] or ()
    return Hit(
        id=hits.passage_id(row["id"]),
        text=row["text"],
        labels=_labels(row),
        author=row["author"],
        date=row["at"],
        ref=row["ref"],
        url=row["url"] or row["source_url"],
        where=", ".join(dict.fromkeys(part for part in (row["title"], row["place"]) if part)),
        projects=known.owners(row["about"], row["project"]),
        client=row["client"],
        form=Form(row["form"]),
        kind=PassageKind(row["kind"]),
        speaker=Speaker(row["speaker"]),
        event=Event(**row["event"]) if row["event"] else None,
        ocr_confidence=round(fmean(sure for _, sure in scan), 3) if scan else None,
        doubtful=doubtful_words(scan),
    )
