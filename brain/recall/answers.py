"""Answering a question with canon notes and the evidence that a reader may see."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from brain.notes.filing import known_projects
from brain.recall import briefing, llm_answer, news
from brain.recall.findings import Finder
from brain.recall.judge import Weighed, shortlist
from brain.recall.outages import outage_notice
from brain.recall.scope import rivals, scoped
from brain.recall.signals import Measured, measure
from brain.recall.verdict import CONFIDENT_FROM, Verdict, verdict
from brain.recall.weights import fitted
from brain.redaction import redact
from policies.access import Clearance
from policies.errors import SaysoError
from policies.recall.cues import is_small_talk
from policies.recall.hits import Answer, Hit
from policies.recall.query import Query, check_length, parse
from policies.recall.timeframe import Timeframe, timeframe_of

if TYPE_CHECKING:
    from brain.core import Brain

MAX_HITS = 200
KEYWORDS_ONLY = "Searching by keywords only: the embedding model is off or could not be loaded."

JUDGED, LATER = 12, 4
"""How many matches are judged, and how many later texts for each of the very best."""

_LATER_FOR_A_MODEL = 10
_RIVALS_AMONG = 5


def recall(
    brain: Brain,
    question: str,
    clearance: Clearance,
    *,
    limit: int = 10,
    channel: str | None = None,
    name_of: Callable[[str], str] = str,
) -> Answer:
    """The hits for a question, best first, as local models judge them.

    They are the firm's, or of the projects that the question names, or else of `channel`'s.
    `name_of` turns a Slack id into a name.
    With a language model, pass the answer on to `llm_answer.read`.
    """
    if not 1 <= limit <= MAX_HITS:
        raise SaysoError(f"The limit must be between 1 and {MAX_HITS}.")
    check_length(question)
    question, today = redact(question), brain.db.clock().date()
    finder = Finder(brain, clearance, known_projects(brain, clearance))
    query = scoped(parse(question, today), finder.known, channel)
    if is_small_talk(question) and not query.phrases:
        return Answer(question, confident=False, hits=())
    if lead := briefing.lead_answer(question, query, name_of):
        return lead
    if tasks := briefing.task_answer(finder, question, query, limit):
        return replace(tasks, notice=_notice(finder, query))
    timeframe = timeframe_of(query, today)
    judged = _judged(finder, timeframe, JUDGED, LATER)
    if timeframe.literal and not any(each.relevant for each in judged.ranked):
        literal = _judged(finder, Timeframe(timeframe.literal), JUDGED, LATER)
        judged = literal if any(each.relevant for each in literal.ranked) else judged
    hits = judged.hits
    if limit > JUDGED:
        # The leading hits, and so the confidence, must not depend on how many were asked for.
        hits = _each_once(hits, _judged(finder, timeframe, limit, 0).hits)
    if changes := briefing.changed_notes(finder, timeframe):
        hits = _each_once(changes, hits)
    scope = query.filters.scope
    relevant = [hit for hit in hits[:_RIVALS_AMONG] if hit.relevant]
    competing = () if scope or not query.text or timeframe.listing else rivals(relevant)
    return Answer(
        query=question,
        confident=(bool(changes) or judged.confidence >= CONFIDENT_FROM)
        and not competing
        and _stands(hits[0], timeframe),
        hits=tuple(hits[:limit]),
        notice=_notice(finder, query),
        projects=scope.names if scope else (),
        rivals=competing,
        listing=timeframe.listing or not query.text,
        historic=timeframe.historic,
        heading=briefing.CHANGES_FIRST if changes else None,
        to_read=_to_read(finder, query, timeframe)
        if brain.llm and query.text and not changes
        else (),
    )


def _measured(finder: Finder, timeframe: Timeframe, wanted: int, later: int) -> list[Measured]:
    embedder, weights = finder.brain.search.answering_model, fitted()
    probes = weights.probes if embedder.model == weights.model and embedder.available else {}
    if timeframe.listing:
        return measure(news.find_news(finder, timeframe), timeframe.query, probes)
    return measure(finder.find(timeframe, wanted, later), timeframe.query, probes)


def _judged(finder: Finder, timeframe: Timeframe, wanted: int, later: int) -> Verdict:
    measured = _measured(finder, timeframe, wanted, later)
    embedder, weights = finder.brain.search.answering_model, fitted()
    if timeframe.listing:
        return news.judge_news(measured, timeframe)
    if not timeframe.query.text:
        return Verdict([Weighed(each, relevant=True) for each in measured], bool(measured))
    if not embedder.available:
        return verdict(measured, timeframe, weights.by_words, 0.0)
    judged = verdict(measured, timeframe, weights.by_meaning, embedder.baseline)
    if embedder.model == weights.model or not measured:
        return judged
    # Another model's cosines may mean something else, so the words alone must bear the answer out.
    check = verdict(measured, timeframe, weights.by_words, embedder.baseline)
    agreed = check.ranked[0].hit is judged.ranked[0].hit
    return replace(judged, confidence=min(judged.confidence, check.confidence) * agreed)


def _stands(first: Hit, timeframe: Timeframe) -> bool:
    """Whether a hit can be the whole answer, however well it fits the question."""
    scope = timeframe.query.filters.scope
    several = len(first.projects) > 1 or bool(scope and len(scope.projects) > 1)
    disputed = bool(first.note and first.note.conflicts_with and not first.outdated)
    return not (several or disputed or (first.outdated and not timeframe.historic))


def _to_read(finder: Finder, query: Query, timeframe: Timeframe) -> tuple[Hit, ...]:
    """A language model can tell more apart than the judge can, so it gets a wider choice."""
    count = llm_answer.HITS_READ
    hits = _shortlist(finder, timeframe, 2 * count, _LATER_FOR_A_MODEL)
    if timeframe.query.filters != query.filters:
        # People are loose about periods. The model sees each date, and can allow for that.
        whenever = _shortlist(finder, replace(timeframe, query=query), count, LATER)
        hits = _each_once(hits[: 2 * count // 3], whenever, hits)
    return llm_answer.with_questions(finder, hits[:count])


def _shortlist(finder: Finder, timeframe: Timeframe, wanted: int, later: int) -> list[Hit]:
    if timeframe.listing or not timeframe.query.text:
        return _judged(finder, timeframe, wanted, later).hits
    measured = _measured(finder, timeframe, wanted, later)
    embedder, weights = finder.brain.search.answering_model, fitted()
    if not embedder.available:
        return shortlist(measured, timeframe, weights.by_words, 0.0)
    return shortlist(measured, timeframe, weights.by_meaning, embedder.baseline)


def _each_once(*lists: Sequence[Hit]) -> list[Hit]:
    found: dict[str, Hit] = {}
    for hits in lists:
        for hit in hits:
            found.setdefault(hit.id, hit)
    return list(found.values())


def _notice(finder: Finder, query: Query) -> str | None:
    with finder.brain.db.read() as tx:
        outage = outage_notice(tx, finder.clearance, query.filters)
    keywords_only = None if finder.brain.search.by_meaning else KEYWORDS_ONLY
    return " ".join(filter(None, (outage, keywords_only))) or None
