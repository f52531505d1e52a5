"""Answering a question that names no subject, such as "what did we decide last week?"."""

from collections.abc import Sequence
from dataclasses import replace

from brain.recall.findings import Finder, FoundHit
from brain.recall.judge import Weighed
from brain.recall.signals import Measured
from brain.recall.verdict import Verdict
from policies.evidence import PassageKind, Speaker
from policies.notes import Kind
from policies.recall import cues
from policies.recall.query import words
from policies.recall.timeframe import Timeframe

_NEWEST, _FITTEST = 150, 40
_STATES_FROM = 0.1
_SURELY_STATES_FROM = 0.5
_SENTENCE_WORDS = 6


def find_news(finder: Finder, timeframe: Timeframe) -> list[FoundHit]:
    """The newest, and those most like the question. Asked of a project, only its own."""
    query = timeframe.query
    if scope := query.filters.scope:
        query = replace(query, filters=replace(query.filters, scope=replace(scope, exclusive=True)))
    newest = finder.find(replace(timeframe, query=replace(query, text="", terms=())), _NEWEST)
    fittest = finder.find(replace(timeframe, query=query), _FITTEST) if query.text else []
    return list({each.hit.id: each for each in (*newest, *fittest)}.values())


def judge_news(measured: Sequence[Measured], timeframe: Timeframe) -> Verdict:
    """Statements, newest first. Asked for decisions, those that say they are one come first."""
    wants_decisions = cues.DECISION.count(words(timeframe.query.text)) > 0
    worths = (_worth(each, wants_decisions) for each in measured)
    ranked = [
        Weighed(each, relevant=worth > 0, share=worth)
        for each, worth in zip(measured, worths, strict=True)
    ]
    ranked.sort(key=lambda each: (-each.share, -each.time))
    return Verdict(ranked, ranked[0].share if ranked else 0.0)


def _worth(measured: Measured, wants_decisions: bool) -> float:
    """1 for what was surely asked for, a quarter for other statements, and 0 for mere talk."""
    hit, signals = measured.finding.hit, measured.signals
    if hit.note:
        decided = hit.note.kind is Kind.DECISION or signals["decides"]
        return 1.0 if decided or not wants_decisions else 0.25
    unsettled = signals["tentative"] or hit.text.rstrip().endswith("?")
    if unsettled or hit.event or hit.speaker is Speaker.MACHINE:
        return 0.0
    worded = len(hit.text.split(maxsplit=_SENTENCE_WORDS)) >= _SENTENCE_WORDS
    states = signals.get("states", _STATES_FROM * worded)
    if hit.kind is not PassageKind.MESSAGE:
        return 0.25 * (states >= _STATES_FROM)
    if signals["decides"] and worded:
        return 1.0
    changes = signals["change_words"] and worded and states > -_STATES_FROM
    if not wants_decisions and (changes or states >= _SURELY_STATES_FROM):
        return 1.0
    return 0.25 * (states >= _STATES_FROM)
