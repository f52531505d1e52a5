"""Which rows are a person's, a project's or a connection's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import (
    among,
    citations,
    connections,
    notes,
    passages,
    people,
    questions,
    sources,
    tokens,
)
from brain.db.tombstones import NAMES_PROJECT, TombstoneKey, document_key, section_key
from brain.erasure.evidence_plan import Condition, EvidencePlan, PlannedPassage
from brain.erasure.scrub import has_path
from brain.evidence import connections as connected
from brain.evidence.boundaries import Boundaries
from brain.evidence.sightings import Sightings
from brain.projects import attribution, belongings, directory, registry
from policies.access import OPERATOR
from policies.erasure.erased_text import is_section, unwrapped_sentences
from policies.erasure.messages import as_forwarded, mask_forwards
from policies.erasure.phrases import MASK, words_in
from policies.errors import NotFoundError, RefusedError
from policies.labels import Audience, Provenance
from policies.notes import Kind
from policies.projects import Project

_NAMED = (
    (people.c.id, people.c.name),
    (passages.c.author_id, passages.c.author),
    (notes.c.author_id, notes.c.author),
    (notes.c.owner_id, notes.c.owner),
    (notes.c.decided_by_id, notes.c.decided_by),
    (tokens.c.person_id, sa.null()),
    (questions.c.asker_id, sa.null()),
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

    evidence: EvidencePlan
    """The subject's words in sources that stay."""
    names: Sequence[str] = ()
    ids: Sequence[str] = ()
    """The person's Slack ids, if the subject is a person."""
    is_person: bool = False
    project: Project | None = None
    tombstones: Sequence[TombstoneKey] = ()
    removed: Sequence[int] = ()
    """Connections to delete, with all their sources."""
    disconnected: Sequence[int] = ()
    sources: Condition = field(default_factory=sa.false)
    quotes: Condition = field(default_factory=sa.false)
    """Quotes of saved messages, which may have no passage."""
    notes: Condition = field(default_factory=sa.false)


def scope_of(tx: Transaction, subject: Subject, which: str) -> EraseScope:
    """Raises `NotFoundError` if the store holds no such thing, so that a typo erases nothing."""
    find = {Subject.PERSON: _person, Subject.PROJECT: _project, Subject.CONNECTION: _connection}
    return find[subject](tx, which.strip())


def _connection(tx: Transaction, which: str) -> EraseScope:
    stored = connected.named(tx, which)
    return EraseScope(EvidencePlan(tx, OPERATOR), [stored.connection.name], removed=[stored.id])


def _project(tx: Transaction, name: str) -> EraseScope:
    if not (project := registry.lookup(tx, name)):
        raise NotFoundError(f"Sayso holds nothing of a project called {name}.")
    # A title is searched for a name word by word, so without its punctuation.
    names = [name, *project.names, *(" ".join(words_in(each)) for each in project.names)]
    return EraseScope(
        _project_elsewhere(tx, project),
        project.names,
        project=project,
        tombstones=[*(("project", each) for each in names), *_own_documents(tx, project)],
        disconnected=_connections(tx, belongings.connections(project)),
        sources=belongings.sources(project),
        quotes=citations.c.channel.in_(project.channels),
        notes=belongings.notes(project),
    )


def _own_documents(tx: Transaction, project: Project) -> Iterator[TombstoneKey]:
    """Its files and pages, which lose their label when they are moved, as into an archive."""
    own = belongings.sources(project), sources.c.lineage.is_not(None), sources.c.live
    seen = Sightings(tx, Boundaries(tx))
    for lineage in tx.execute(sa.select(sources.c.lineage).where(*own)).scalars().all():
        yield from (("place", name) for name in seen.names_of(lineage.split()))
    sections = sa.select(*passages.c["source_id", "key"]).join(sources).where(passages.c.live)
    files: defaultdict[int, set[str]] = defaultdict(set)
    for source_id, key in tx.execute(sections.where(*own, has_path(sources.c.ref))):
        files[source_id].add(key)
    # A copy of something that stays, such as the firm's terms, must not take the original along.
    others = sections.where(sources.c.project.is_distinct_from(project.name))
    repeated = among(passages.c.key, set[str]().union(*files.values()))
    staying = {row.key for row in tx.execute(others.where(repeated))}
    yield from (document_key(keys) for keys in files.values() if not keys <= staying)


def _project_elsewhere(tx: Transaction, project: Project) -> EvidencePlan:
    """In shared sources, the passages that are the project's alone, and its sentences in others."""
    evidence, known = EvidencePlan(tx, OPERATOR), directory.load(tx, OPERATOR)
    shared = sources.c.project.is_distinct_from(project.name)
    own = evidence.load(shared, belongings.passages_elsewhere(project))
    affected = among(passages.c.id, attribution.affected_by(tx, known, [project.id]))
    mixed = evidence.load(shared, affected, passages.c.about.is_distinct_from((project.id,)))

    def names_it(text: str) -> bool:
        return set(known.matcher.subjects(text)) == {project.id}

    sections = [each for each in own if is_section(each.row.key)]
    for row in (each.row for each in sections):
        # Another client's document may have the same words, so only its name can identify them.
        named = names_it(f"{row.place or ''}\n{row.text}")
        titles = [""] if named else [row.title, *([NAMES_PROJECT] if names_it(row.title) else [])]
        evidence.keys += [section_key(title, row.place, row.text) for title in titles]
    evidence.erase_words({p.left: [p] for p in evidence.unrepeated(sections)}, follow=False)
    evidence.erase_passages(own)
    said: dict[str, list[PlannedPassage]] = defaultdict(list)
    for passage in mixed:
        for sentence in filter(names_it, unwrapped_sentences(passage.left)):
            said[sentence].append(passage)
    evidence.erase_words(said)
    return evidence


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
        _said_by(tx, ids, names),
        names,
        ids,
        is_person=True,
        tombstones=[("person", each) for each in (*ids, *names)],
        removed=_connections(tx, connections.c.audience.in_(audiences)),
        quotes=citations.c.author.in_(names) | _forwards(citations.c.quote, names),
        notes=sa.or_(_own_notes(ids, names), notes.c.audience.in_(audiences)),
    )


def _said_by(tx: Transaction, ids: Sequence[str], names: Sequence[str]) -> EvidencePlan:
    """Their passages, the files that they shared, and their words in other people's forwards."""
    evidence = EvidencePlan(tx, OPERATOR)
    own = evidence.load(passages.c.author_id.in_(ids) | passages.c.author.in_(names))
    forwards = evidence.load(_forwards(passages.c.text, names))
    for passage in forwards:
        passage.left = mask_forwards(passage.left, names.__contains__)
    for passage in own:
        passage.left = MASK
    evidence.erase_attachments([*own, *forwards])
    return evidence


def _forwards(text: sa.ColumnElement[str], names: Sequence[str]) -> Condition:
    found = (text.contains(as_forwarded(name, ""), autoescape=True) for name in names)
    return sa.or_(sa.false(), *found)


def _own_notes(ids: Sequence[str], names: Sequence[str]) -> Condition:
    note = notes.c
    nameless = note.author.is_(None), note.author_id.is_(None)
    unsigned = sa.and_(*nameless, note.provenance == Provenance.ASSERTION)
    return sa.or_(
        note.author_id.in_(ids),
        note.author.in_(names),
        note.claimed_by.in_(names),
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
