"""Which rows are a person's, a project's or a connection's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, connections, notes, passages, people, sources, tokens
from brain.db.tombstones import TombstoneKey
from brain.evidence import connections as connected
from policies.errors import NotFoundError, RefusedError
from policies.labels import Audience, Provenance
from policies.notes import Kind

Condition = sa.ColumnElement[bool]

_NAMED = (
    (people.c.id, people.c.name),
    (passages.c.author_id, passages.c.author),
    (notes.c.author_id, notes.c.author),
    (notes.c.owner_id, notes.c.owner),
    (notes.c.decided_by_id, notes.c.decided_by),
    (tokens.c.person_id, sa.null()),
    (sa.null(), citations.c.author),
)


class Subject(StrEnum):
    """What sort of thing is erased."""

    PERSON = "person"
    PROJECT = "project"
    CONNECTION = "connection"


@dataclass(frozen=True)
class EraseScope:
    """What an erasure starts from. The notes that rest on its passages go with them."""

    names: Sequence[str]
    ids: Sequence[str] = ()
    """The person's Slack ids, if the subject is a person."""
    tombstones: Sequence[TombstoneKey] = ()
    removed: Sequence[int] = ()
    """Connections to delete, with all their sources."""
    disconnected: Sequence[int] = ()
    sources: Condition = field(default_factory=sa.false)
    passages: Condition = field(default_factory=sa.false)
    quotes: Condition = field(default_factory=sa.false)
    """Quotes of saved messages, which may have no passage."""
    notes: Condition = field(default_factory=sa.false)


def scope_of(tx: Transaction, subject: Subject, which: str) -> EraseScope:
    """Raises `NotFoundError` if the store holds no such thing, so that a typo erases nothing."""
    find = {Subject.PERSON: _person, Subject.PROJECT: _project, Subject.CONNECTION: _connection}
    return find[subject](tx, which.strip())


def _connection(tx: Transaction, which: str) -> EraseScope:
    stored = connected.named(tx, which)
    return EraseScope([stored.connection.name], removed=[stored.id])


def _project(tx: Transaction, name: str) -> EraseScope:
    used = sa.union(*(sa.select(table.c.project) for table in (connections, sources, notes)))
    spellings = _spellings(tx.execute(used).scalars().all(), [name])
    if not spellings:
        raise NotFoundError(f"Sayso holds nothing of a project called {name}.")
    return EraseScope(
        spellings,
        tombstones=[("project", name)],
        disconnected=_connections(tx, connections.c.project.in_(spellings)),
        sources=sources.c.project.in_(spellings),
        notes=notes.c.project.in_(spellings),
    )


def _person(tx: Transaction, who: str) -> EraseScope:
    """Slack's id says who someone is. Other services give only a name, which may be shared."""
    known = tx.execute(sa.union(*(sa.select(*pair) for pair in _NAMED))).all()
    about = tx.execute(sa.select(notes.c.title).where(notes.c.kind == Kind.PERSON)).scalars()
    all_names = [*(name for _, name in known), *about]
    own = sa.union(sa.select(connections.c.audience), sa.select(notes.c.audience))
    all_ids = [
        *(key for key, _ in known),
        *(a.id for a in tx.execute(own).scalars() if _is_personal(a)),
    ]
    called = _spellings(all_names, [who])
    ids = _spellings(all_ids, [who]) or sorted({key for key, n in known if key and n in called})
    if len(ids) > 1:
        raise RefusedError(f"More than one person is called {who}. Use an id: {', '.join(ids)}.")
    if not ids and not called:
        raise NotFoundError(f"Sayso holds nothing of {who}. Give a Slack id or a full name.")
    theirs = _spellings(all_names, [*called, *(n for key, n in known if n and key in ids)])
    shared = _spellings(theirs, [n for key, n in known if n and key and key not in ids])
    names = [name for name in theirs if name not in shared]
    audiences = [Audience.person(key) for key in ids]
    return EraseScope(
        names,
        ids,
        tombstones=[("person", each) for each in (*ids, *names)],
        removed=_connections(tx, connections.c.audience.in_(audiences)),
        passages=sa.or_(passages.c.author_id.in_(ids), passages.c.author.in_(names)),
        quotes=citations.c.author.in_(names),
        notes=sa.or_(_own_notes(ids, names), notes.c.audience.in_(audiences)),
    )


def _own_notes(ids: Sequence[str], names: Sequence[str]) -> Condition:
    note = notes.c
    unsigned = sa.and_(note.author.is_(None), note.provenance == Provenance.ASSERTION)
    return sa.or_(
        note.author_id.in_(ids),
        note.author.in_(names),
        sa.and_(unsigned, note.owner_id.in_(ids)),
        sa.and_(note.kind == Kind.PERSON, note.title.in_(names)),
    )


def _is_personal(audience: Audience) -> bool:
    return audience.scope == "person"


def _connections(tx: Transaction, which: Condition) -> Sequence[int]:
    return tx.execute(sa.select(connections.c.id).where(which)).scalars().all()


def _spellings(used: Collection[str | None], wanted: Collection[str]) -> list[str]:
    """Compared here, because SQLite folds only the case of ASCII."""
    folded = {tuple(each.casefold().split()) for each in wanted}
    return sorted({each for each in used if each and tuple(each.casefold().split()) in folded})
