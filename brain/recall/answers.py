"""Answering a question with canon notes and the evidence that a reader may see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from brain.db.database import Transaction
from brain.evidence import snapshots
from brain.notes.filing import known_projects
from brain.notes.queries import load_notes
from brain.projects.directory import Directory
from brain.recall.scope import rivals, scoped
from brain.redaction import redact
from policies.access import Clearance
from policies.errors import SaysoError
from policies.notes import Citation, State
from policies.recall.hits import Answer, Hit, excerpt
from policies.recall.query import Query, check_length, parse

if TYPE_CHECKING:
    from brain.core import Brain
    from brain.search.query.rank import Match

MAX_HITS = 200
MAX_HIT_CHARACTERS = 4_000
KEYWORDS_ONLY = "Searching by keywords only: the embedding model is off or could not be loaded."

_JUDGED = 5
"""Only this many leading hits count towards confidence, since few people read further."""
_SPARE = 5
"""Extra matches to fetch, since some are replaced by a note or turn out to be hidden."""


def recall(
    brain: Brain,
    question: str,
    clearance: Clearance,
    *,
    limit: int = 10,
    channel: str | None = None,
) -> Answer:
    """The best hits for a question. Notes that answer it lead; no hit repeats their evidence.

    They are the firm's, or of the projects that the question names, or else of `channel`'s.
    """
    if not 1 <= limit <= MAX_HITS:
        raise SaysoError(f"The limit must be between 1 and {MAX_HITS}.")
    check_length(question)
    question = redact(question)
    known = known_projects(brain, clearance)
    query = scoped(parse(question, brain.db.clock().date()), known, channel)
    reach = limit + _SPARE
    while True:
        matches = brain.search.matches(query, clearance, reach)
        with brain.db.read() as tx:
            found = list(_without_repeats(_fetch(tx, matches, query, clearance, known)))
        if len(found) >= limit or len(matches) < reach or reach > 2 * MAX_HITS:
            break
        reach *= 4
    scope = query.filters.scope
    relevant = [hit for match, hit in found[:_JUDGED] if match.relevant]
    competing = () if scope or not query.text else rivals(relevant)
    return Answer(
        query=question,
        confident=any(match.relevant for match, _ in found[:limit][:_JUDGED]) and not competing,
        projects=scope.names if scope else (),
        rivals=competing,
        hits=tuple(_explained(match, hit) for match, hit in found[:limit]),
        notice=None if brain.search.by_meaning else KEYWORDS_ONLY,
    )


def _fetch(
    tx: Transaction, matches: Sequence[Match], query: Query, clearance: Clearance, known: Directory
) -> list[tuple[Match, Hit]]:
    """The index only suggests. What is current and who may read it is settled here, from SQL."""
    hits = snapshots.load(tx, [match.key for match in matches if match.key > 0], clearance, known)
    if note_ids := [-match.key for match in matches if match.key < 0]:
        for note in load_notes(tx, note_ids, clearance):
            if note.state is State.CANON and not note.is_over(tx.now.date()):
                hits[-note.id] = replace(
                    Hit.of_note(note), projects=known.owners(note.about, note.project)
                )
    return [
        (match, hit)
        for match in matches
        if (hit := hits.get(match.key))
        and all(phrase.is_in(f"{hit.where} {hit.text}") for phrase in query.phrases)
    ]


def _without_repeats(found: Sequence[tuple[Match, Hit]]) -> Iterator[tuple[Match, Hit]]:
    """Put a note in the place of the evidence that it stands for, and show each hit once."""
    found_notes = [(match, hit) for match, hit in found if hit.note]
    shown = set()
    for match, hit in found:
        for note_match, note_hit in () if hit.note else found_notes:
            if any(_stands_for(note_match, cited, match, hit) for cited in note_hit.evidence):
                by_evidence = replace(match, why=f"{match.why} (in its evidence)")
                match, hit = note_match if note_match.relevant else by_evidence, note_hit
                break
        if hit.id not in shown:
            shown.add(hit.id)
            yield match, hit


def _stands_for(note_match: Match, cited: Citation, match: Match, passage: Hit) -> bool:
    """Whether a note can replace a passage that it cites, without hiding the answer in it."""
    same = cited.passage_id == match.key if cited.passage_id else cited.ref == passage.ref
    return same and (note_match.relevant or passage.text in cited.quote)


def _explained(match: Match, hit: Hit) -> Hit:
    return replace(
        hit,
        text=hit.text if hit.note else excerpt(hit.text, match.terms, MAX_HIT_CHARACTERS),
        matched=match.terms,
        why=match.why,
        relevant=match.relevant,
    )
