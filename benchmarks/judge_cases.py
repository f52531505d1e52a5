"""Questions, their findings and which of those are right, for fitting and scoring the judge."""

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from benchmarks import recall_corpora
from benchmarks.changing_stores import changing_stores
from benchmarks.firms import FERNHILL, Firm
from benchmarks.recall_corpora import Corpus
from brain.core import Brain
from brain.notes.filing import known_projects
from brain.recall.answers import JUDGED, LATER
from brain.recall.findings import Finder, FoundHit
from brain.recall.scope import scoped
from policies.access import OPERATOR
from policies.evidence import Form
from policies.recall.hits import Hit
from policies.recall.query import parse
from policies.recall.timeframe import Timeframe, WantedVersion, timeframe_of


class Truth(IntEnum):
    UNRELATED = 0
    FORMER = 1
    CURRENT = 2


@dataclass(frozen=True)
class Case:
    group: str
    answerable: bool
    timeframe: Timeframe
    findings: list[FoundHit]
    truth: Mapping[str, Truth]
    """By hit id."""


def fitted_cases(slack: Path, stores: Path, model: str) -> Iterator[Case]:
    """All but what the benchmarks keep back. The folder `stores` keeps what is embedded."""
    yield from _of_firm(Firm.read(FERNHILL), stores / "firm", model)
    chats = recall_corpora.labelled(slack, kept_back=False), recall_corpora.other(slack)
    for corpus in (*chats, recall_corpora.core(slack)):
        yield from _of_corpus("chat", corpus, stores, model)
    yield from _of_corpus("agency", recall_corpora.agency(), stores, model)
    for corpus in recall_corpora.small_stores(kept_back=False):
        yield from _of_corpus("small", corpus, stores, model)
    for number, store in enumerate(changing_stores(kept_back=False)):
        brain = store.ingest(stores / f"changing-{number}", model)
        for asked in store.questions:
            truths = {asked.former: Truth.FORMER, asked.current: Truth.CURRENT}
            truth = _looked_up(truths, lambda hit: hit.text)
            yield from _case("changing", brain, asked.question, None, truth, bool(asked.current))
        brain.db.close()


def _of_firm(firm: Firm, home: Path, model: str) -> Iterator[Case]:
    brain, draw = firm.ingest(home, model), random.Random(0)
    for asked in firm.questions:
        owners = {firm.owners[key] for key in asked["answers"]}
        truths = {key: Truth.FORMER for key in asked["wrong"] if firm.owners[key] in owners}
        truth = _looked_up(truths | dict.fromkeys(asked["answers"], Truth.CURRENT), firm.id_of)
        channel = firm.channels.get(asked["asked_in"])
        yield from _case("firm", brain, asked["question"], channel, truth, bool(asked["answers"]))
        # People ask about the firm in a client's channel, and about a client without naming it.
        ambiguous = any(firm.owners[key] not in owners for key in asked["wrong"])
        if owners == {None}:
            channel = firm.channels[draw.choice(firm.clients)["channels"][0]]
            yield from _case("firm elsewhere", brain, asked["question"], channel, truth, True)
        elif owners and firm.client_of(asked["asked_in"]) and not ambiguous:
            yield from _case("firm elsewhere", brain, asked["question"], None, truth, True)
    brain.db.close()


def _of_corpus(group: str, corpus: Corpus, stores: Path, model: str) -> Iterator[Case]:
    brain = corpus.ingest(stores / corpus.name, model)
    for asked in (*corpus.questions, *corpus.translated()[::2]):

        def truth(hit: Hit, asked: recall_corpora.Question = asked) -> Truth:
            return Truth.CURRENT if asked.answered_by(hit.ref, hit.text) else Truth.UNRELATED

        yield from _case(group, brain, asked.text, None, truth, bool(asked.answers))
    brain.db.close()


def _looked_up(
    truths: Mapping[str | None, Truth], key_of: Callable[[Hit], str | None]
) -> Callable[[Hit], Truth]:
    return lambda hit: truths.get(key_of(hit), Truth.UNRELATED)


def _case(
    group: str,
    brain: Brain,
    question: str,
    channel: str | None,
    truth: Callable[[Hit], Truth],
    answerable: bool,
) -> Iterator[Case]:
    """Nothing for a question about the past or the news, which rules decide and not weights."""
    finder, today = (
        Finder(brain, OPERATOR, known_projects(brain, OPERATOR)),
        brain.db.clock().date(),
    )
    timeframe = timeframe_of(scoped(parse(question, today), finder.known, channel), today)
    if timeframe.listing or timeframe.version is not WantedVersion.CURRENT:
        return
    if findings := finder.find(timeframe, JUDGED, LATER):
        truths = {each.hit.id: truth(each.hit) for each in findings}
        # A label names a whole page. The section that fits best is taken to be the one meant.
        pages = set()
        for each in sorted(findings, key=lambda each: -each.match.score):
            if each.hit.ref in pages:
                truths[each.hit.id] = Truth.UNRELATED
            elif each.hit.form is Form.DOCUMENT:
                pages.add(each.hit.ref)
        yield Case(group, answerable, timeframe, findings, truths)
