"""Gathering what may answer a question. The index only suggests: SQL settles what may be shown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from brain.db.database import Transaction
from brain.evidence import snapshots
from brain.notes.outdated import Succession, successions
from brain.notes.queries import load_notes
from brain.projects.directory import Directory
from brain.search.closeness import closeness
from policies.access import Clearance
from policies.notes import ONCE_CANON, Citation, Note
from policies.recall.hits import Hit, excerpt
from policies.recall.query import Filters, Query
from policies.recall.timeframe import Timeframe

if TYPE_CHECKING:
    from brain.core import Brain
    from brain.search.query.rank import Match

MAX_HIT_CHARACTERS = 4_000

_MAX_REACH = 400
_ABOUT_AS_NEAR = 0.1
_ABOUT_AS_GOOD = 3.0
"""A note may stand for its evidence if its score, in log odds, is no further behind than this."""


@dataclass(frozen=True, slots=True)
class FoundHit:
    """A hit, and the match that led to it. A note may have been led to by its evidence."""

    hit: Hit
    match: Match


@dataclass(frozen=True, slots=True)
class Finder:
    """Finds for one reader, who knows of the projects in `known`."""

    brain: Brain
    clearance: Clearance
    known: Directory

    def find(self, timeframe: Timeframe, wanted: int, later: int = 0) -> list[FoundHit]:
        """The best `wanted`, and for each of the very best, `later` things said after it."""
        reach = wanted
        while True:
            matches = self.brain.search.matches(timeframe.query, self.clearance, reach, later)
            with self.brain.db.read() as tx:
                found = self._load(tx, matches, timeframe)
            if 3 * len(found) >= 2 * wanted or len(matches) < reach or reach > _MAX_REACH:
                return found
            reach *= 4

    def _load(self, tx: Transaction, matches: list[Match], timeframe: Timeframe) -> list[FoundHit]:
        keys = [match.key for match in matches]
        hits = snapshots.load(tx, [key for key in keys if key > 0], self.clearance, self.known)
        for note in load_notes(tx, [-key for key in keys if key < 0], self.clearance):
            if note.state in ONCE_CANON:
                hits[-note.id] = self._hit_of(note)
        found = {
            match.key: FoundHit(_explained(hit, match), match)
            for match in matches
            if (hit := hits.get(match.key)) and _quotes_all(hit, timeframe.query)
        }
        shown = {key: each.hit for key, each in found.items()}
        followed = successions(tx, shown, self.clearance, partial(self._nearest, timeframe))
        return _best_of_each(_with_notes(list(self._updated(found, followed, timeframe))))

    def _nearest(self, timeframe: Timeframe, said: Sequence[str]) -> Sequence[str]:
        """The sentences nearest in meaning to the question. A listing is about them all."""
        if timeframe.listing or not timeframe.query.text:
            return said
        close = closeness(self.brain.search.embedder, timeframe.query.text, said, ())
        return [each for each in said if close[each] >= max(close.values()) - _ABOUT_AS_NEAR]

    def _updated(
        self,
        found: Mapping[int, FoundHit],
        followed: Mapping[int, Succession],
        timeframe: Timeframe,
    ) -> Iterator[FoundHit]:
        """Mark what is outdated, and let it lead to the note in its place."""
        for key, finding in found.items():
            if (succession := followed.get(key)) is None:
                yield finding
                continue
            if succession.current:
                current = self._hit_of(succession.current)
                if -succession.current.id in found or _may_add(current, timeframe.query):
                    yield _led_to(current, finding.match, "in what it replaced")
            if succession.outdated and (timeframe.historic or not finding.hit.note):
                yield replace(finding, hit=replace(finding.hit, outdated=succession.outdated))

    def _hit_of(self, note: Note) -> Hit:
        return replace(Hit.of_note(note), projects=self.known.owners(note.about, note.project))


def _explained(hit: Hit, match: Match) -> Hit:
    text = hit.text if hit.note else excerpt(hit.text, match.terms, MAX_HIT_CHARACTERS)
    return replace(hit, text=text, matched=match.terms, why=match.why)


def _led_to(note: Hit, match: Match, how: str) -> FoundHit:
    return FoundHit(replace(note, why=f"{match.why} ({how})", matched=match.terms), match)


def _quotes_all(hit: Hit, query: Query) -> bool:
    return all(phrase.is_in(f"{hit.where} {hit.text}") for phrase in query.phrases)


def _may_add(note: Hit, query: Query) -> bool:
    """Whether a note that the search did not return is sure to pass the question's filters."""
    scope = query.filters.scope
    if query.filters != Filters(projects=query.filters.projects, scope=scope):
        return False
    own = scope is None or not set(note.projects).isdisjoint(scope.names)
    firms = scope is not None and not scope.exclusive and not note.projects
    return (own or firms) and _quotes_all(note, query)


def _with_notes(found: list[FoundHit]) -> Iterator[FoundHit]:
    """Put a note in the place of the evidence that it stands for."""
    notes = [each for each in found if each.hit.note]
    for finding in found:
        for note in () if finding.hit.note else notes:
            if any(_stands_for(note, cited, finding) for cited in note.hit.evidence):
                close = note.match.score >= finding.match.score
                finding = note if close else _led_to(note.hit, finding.match, "in its evidence")
                break
        yield finding


def _stands_for(note: FoundHit, cited: Citation, passage: FoundHit) -> bool:
    """Whether a note can replace a passage that it cites, without hiding the answer in it."""
    hit, match = passage.hit, passage.match
    same = cited.passage_id == match.key if cited.passage_id else cited.ref == hit.ref
    if not same or bool(hit.outdated) != bool(note.hit.outdated):
        return False
    return hit.text in cited.quote or note.match.score > match.score - _ABOUT_AS_GOOD


def _best_of_each(found: Iterable[FoundHit]) -> list[FoundHit]:
    best: dict[str, FoundHit] = {}
    for each in found:
        if each.hit.id not in best or each.match.score > best[each.hit.id].match.score:
            best[each.hit.id] = each
    return list(best.values())
