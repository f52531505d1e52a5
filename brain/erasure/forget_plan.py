"""Finding the notes and passages that must be erased for a note's words to be gone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables
from brain.db.database import Transaction
from brain.evidence import snapshots
from brain.notes import quote_status
from brain.notes.queries import Link, linked_ids, load_notes, select_notes
from brain.notes.review import decidable
from policies.access import Actor, may_decide
from policies.errors import NotFoundError
from policies.notes import ONCE_CANON, Citation, Note
from policies.recall.hits import passage_number
from policies.text import DISTINCTIVE_CHARACTERS

_MAX_PHRASES = 20
_NOTE, _PASSAGE = tables.notes.c, tables.passages.c


@dataclass(frozen=True, slots=True)
class ForgetPlan:
    """What forgetting erases. Each of `quotes` is a whole passage or saved message."""

    notes: Sequence[Note]
    quotes: Sequence[Citation]
    phrases: Sequence[str]
    """The words to be forgotten, as the notes and their first quotes have them."""
    spared: Sequence[Note]
    """Notes that hold the same words and stay: another project's, or not the actor's to decide."""


def plan_forget(
    brain: Brain, tx: Transaction, which: Sequence[int | str], actor: Actor
) -> ForgetPlan:
    """The erasure of these notes and passages, within what the actor may read."""
    numbers = {n for each in which if isinstance(each, str) and (n := passage_number(each))}
    named = [each for each in which if isinstance(each, int) or passage_number(each) is None]
    if len(snapshots.load(tx, numbers, actor.clearance)) < len(numbers):
        raise NotFoundError("There is no such passage.")
    versions = _versions(tx, [decidable(brain, tx, each, actor) for each in named], actor)
    cited = [citation for note in versions for citation in note.citations if citation.quote]
    phrases = _phrases(versions)
    distinctive = [phrase for phrase in phrases if len(phrase) >= DISTINCTIVE_CHARACTERS]

    copies = sa.select(_PASSAGE.id).where(_contains_any(_PASSAGE.text, distinctive))
    numbers |= {c.passage_id for c in cited if c.passage_id} | set(tx.execute(copies).scalars())
    quotes = _whole_passages(tx, numbers, cited, actor)

    same = _NOTE.digest.in_([note.digest for note in versions]) | _contains_any(
        _NOTE.body, distinctive
    )
    others = select_notes(tx, actor.clearance, same, _NOTE.id.not_in([n.id for n in versions]))
    projects = {note.project for note in versions}
    spared = [
        note
        for note in others
        if note.state in ONCE_CANON
        and not (
            note.project in projects and may_decide(actor, note.labels.audience, brain.reviewers)
        )
    ]
    erased = [
        *versions,
        *(note for note in others if note not in spared),
        *_dependent_notes(tx, quotes, actor),
    ]
    return ForgetPlan(list({note.id: note for note in erased}.values()), quotes, phrases, spared)


def _versions(tx: Transaction, named: list[Note], actor: Actor) -> list[Note]:
    """Earlier and later versions of a note hold the same words."""
    found, reached = {note.id: note for note in named}, named
    while reached:
        linked = linked_ids(tx, [note.id for note in reached], Link.DERIVES) - found.keys()
        reached = load_notes(tx, sorted(linked), actor.clearance)
        found |= {note.id: note for note in reached}
    return list(found.values())


def _phrases(versions: Sequence[Note]) -> list[str]:
    said = [note.body for note in versions]
    said += [citation.quote for note in versions for citation in note.citations[:1]]
    said += [" ".join(text.split()) for text in said]  # A meeting's note has each on one line.
    return [text for text in dict.fromkeys(said) if text]


def _contains_any(text: sa.ColumnElement[str], phrases: Sequence[str]) -> sa.ColumnElement[bool]:
    # The start of a long text identifies it, and SQLite limits a pattern's length.
    openings = [phrase[:5_000] for phrase in phrases[:_MAX_PHRASES]]
    return sa.or_(sa.false(), *(text.contains(each, autoescape=True) for each in openings))


def _whole_passages(
    tx: Transaction, numbers: Collection[int], cited: Sequence[Citation], actor: Actor
) -> list[Citation]:
    """A passage goes whole, so that is what is shown, even if a note quoted one sentence."""
    by_number = {citation.passage_id: citation for citation in cited}
    stored = [
        replace(by_number[number], quote=hit.text)
        if number in by_number
        else Citation(number, hit.ref or "", hit.text, hit.labels, url=hit.url, author=hit.author)
        for number, hit in snapshots.load(tx, numbers, actor.clearance).items()
    ]
    held = {citation.passage_id for citation in stored}
    return stored + list({c.ref: c for c in cited if c.passage_id not in held}.values())


def _dependent_notes(tx: Transaction, quotes: Sequence[Citation], actor: Actor) -> list[Note]:
    """Unapproved notes that are withdrawn with these passages."""
    citations = tables.citations.c
    erased = citations.passage_id.in_([quote.passage_id for quote in quotes if quote.passage_id])
    rests = sa.exists().where(citations.note_id == _NOTE.id, erased, quote_status.RESTS_ON)
    return select_notes(tx, actor.clearance, rests, _NOTE.state.not_in(ONCE_CANON))
