"""Passages and notes, read from SQL in the one shape that the index keeps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import log, notes, passages, sources
from policies.evidence import TOOL_KINDS, Form, PassageKind, Speaker
from policies.labels import Audience, Provenance
from policies.notes import WAITING, State
from policies.projects import About
from policies.text import digest, without_struck

AGENT, USER = "agent", "user"
"""What questions call the two sides of a transcript."""

_GIST_CHARACTERS = 1_000
_PROBLEM = re.compile(r"error|fail|exception|fatal|panic|denied|warn", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9a-f]*\d[0-9a-f]*")
_ADDRESS = re.compile(r"https?://(\S+)")
_ADDRESS_WORD = re.compile(r"\b(?!(?:www|com|org|html)\b)[A-Za-z]{3,}\b")
_DECORATION = re.compile(r"(?<!\w)(?:@(?:[A-Z]\w+ [A-Z])?\w+:?|:[a-z_+1-]+:)|`")
_TITLED = frozenset({Form.DOCUMENT, Form.TASK})


class DocumentType(IntEnum):
    """What a document is to search. Only those from `CANON` on may be recalled."""

    GONE = 0
    WAITING = 1
    CANON = 2
    FORMER = 3
    """A note that was replaced or retired. Recall follows it to the one that holds now."""
    SAID = 4
    WRITTEN = 5
    MACHINE = 6
    """A bot's notice, or what a coding agent's client injected."""
    TURN = 7
    """A message in a transcript. This and those after it are a coding agent's events."""
    REASONING = 8
    TOOL = 9


APPROVED = (DocumentType.CANON, DocumentType.FORMER)
MACHINE_MADE = (DocumentType.MACHINE, DocumentType.TOOL)
"""Texts that machines wrote, which must not crowd out what people said."""

_STATES = {
    **dict.fromkeys(WAITING, DocumentType.WAITING),
    State.CANON: DocumentType.CANON,
    State.SUPERSEDED: DocumentType.FORMER,
    State.ENDED: DocumentType.FORMER,
}
_EVENTS = {
    PassageKind.MESSAGE: DocumentType.TURN,
    PassageKind.ANALYSIS: DocumentType.REASONING,
    PassageKind.CLIENT_CONTEXT: DocumentType.MACHINE,
    **dict.fromkeys(TOOL_KINDS, DocumentType.TOOL),
}


@dataclass(slots=True)
class Document:
    """A passage or a note. `key` is a passage's id, or the negative of a note's id."""

    key: int
    seq: int
    sort: DocumentType
    text: str
    gist: str
    """The shortened text from which its vector is made."""
    at: datetime | None
    author: str | None
    author_id: str | None
    project: str | None
    connection: int = 0
    audience: Audience | None = None
    intake: str | None = None
    provenance: str = Provenance.EVIDENCE
    about: About = ()
    search_text: str = ""
    """A model's line that says what it refers to. It is matched, and never shown."""

    @property
    def digest(self) -> str:
        return digest(self.gist)


_PASSAGES = sa.select(
    *passages.c["id", "seq", "live", "kind", "text", "place", "speaker", "at"],
    *passages.c["author", "author_id", "about", "search_text"],
    *sources.c["connection_id", "title", "form", "project"],
).join_from(passages, sources)
_NOTES = sa.select(
    *notes.c["id", "seq", "state", "title", "body", "created_at", "said_at", "author", "author_id"],
    *notes.c["project", "audience", "intake", "provenance", "about"],
)
_DELETED_NOTES = sa.select(log.c.note_id, log.c.act).where(
    log.c.before.is_not(None), log.c.after.is_(None)
)


def changed(tx: Transaction, after: int, through: int) -> list[Document]:
    """The documents whose last change has a `seq` in a range."""
    span = after + 1, through
    deleted = tx.execute(_DELETED_NOTES.where(log.c.act.between(*span)))
    return [
        *_read(tx, passages.c.seq.between(*span), notes.c.seq.between(*span)),
        *(gone(-note_id, seq) for note_id, seq in deleted),
    ]


def in_range(tx: Transaction, keys: range) -> list[Document]:
    """The documents that still exist among consecutive keys."""
    first, last = keys[0], keys[-1]
    return _read(tx, passages.c.id.between(first, last), notes.c.id.between(-last, -first))


def by_key(tx: Transaction, keys: Sequence[int]) -> list[Document]:
    """The documents that still exist among `keys`."""
    return _read(tx, passages.c.id.in_(keys), notes.c.id.in_([-key for key in keys]))


def _read(
    tx: Transaction, which_passages: sa.ColumnElement[bool], which_notes: sa.ColumnElement[bool]
) -> list[Document]:
    return [
        *map(_passage, tx.execute(_PASSAGES.where(which_passages))),
        *map(_note, tx.execute(_NOTES.where(which_notes))),
    ]


def _passage(row: Any) -> Document:
    key, seq, live, kind, text, place, speaker, at, author, author_id, *rest = row
    about, line, connection, title, form, project = rest
    sort = _sort(form, kind, speaker) if live else DocumentType.GONE
    if form == Form.TRANSCRIPT and not author_id:
        author_id = AGENT if speaker == Speaker.MACHINE else USER
    if form != Form.TRANSCRIPT:
        text = without_struck(text)
    if form in _TITLED:
        # A section or a comment seldom repeats the name of what it is about.
        text = "\n".join(part for part in (title, place, text) if part)
    gist = reduced(text) if kind in TOOL_KINDS else plain(text)
    gist = f"{line}\n{gist}" if line else gist
    return Document(
        key,
        seq,
        sort,
        text,
        gist,
        at,
        author,
        author_id,
        project,
        connection,
        about=about,
        search_text=line or "",
    )


def _sort(form: Form, kind: PassageKind, speaker: Speaker | None) -> DocumentType:
    if form == Form.TRANSCRIPT:
        return _EVENTS.get(kind, DocumentType.WRITTEN)
    if speaker == Speaker.MACHINE:
        return DocumentType.MACHINE
    return DocumentType.SAID if kind == PassageKind.MESSAGE else DocumentType.WRITTEN


def _note(row: Any) -> Document:
    text = _statement(row.title, row.body)
    return Document(
        key=-row.id,
        seq=row.seq,
        sort=_STATES.get(row.state, DocumentType.GONE),
        text=text,
        gist=text,
        at=row.said_at or row.created_at,
        author=row.author,
        author_id=row.author_id,
        project=row.project,
        audience=row.audience,
        intake=row.intake,
        provenance=row.provenance,
        about=row.about,
    )


def gone(key: int, seq: int) -> Document:
    """What takes the place of a document whose row was deleted."""
    return Document(key, seq, DocumentType.GONE, "", "", None, None, None, None)


def _statement(title: str, body: str) -> str:
    return body if body.startswith(title.removesuffix("…")) else f"{title}\n{body}"


def plain(text: str) -> str:
    """A text without mentions, emoji or most of each address, which cost tokens and mean little."""
    bare = _ADDRESS.sub(lambda found: " ".join(_ADDRESS_WORD.findall(found[1]))[:80], text)
    return " ".join(_DECORATION.sub("", bare).split()) or text


def reduced(text: str) -> str:
    """Shorten a long tool event to its start, one line for each kind of problem, and its end."""
    if len(text) <= _GIST_CHARACTERS:
        return text
    fifth = _GIST_CHARACTERS // 5
    middle = text[2 * fifth : -fifth].splitlines()
    problems = {
        _NUMBER.sub("", line[:fifth]): line[:fifth] for line in middle if _PROBLEM.search(line)
    }
    return "\n".join((text[: 2 * fifth], "\n".join(problems.values())[: 2 * fifth], text[-fifth:]))
