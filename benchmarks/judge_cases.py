"""Questions, their findings and which of those are right, for fitting and scoring the judge."""

import random
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from enum import IntEnum
from itertools import islice
from pathlib import Path

from benchmarks import recall_corpora
from benchmarks.changing_stores import changing_stores
from benchmarks.firms import FITTED_FIRMS, NOW, Firm, Record
from benchmarks.recall_corpora import Corpus
from brain.core import Brain
from brain.notes import capture
from brain.notes.filing import known_projects
from brain.recall.answers import JUDGED, LATER
from brain.recall.findings import Finder, FoundHit
from brain.recall.scope import scoped
from brain.search.index.catalog import unit
from brain.search.query.rank import Profiles
from policies.access import OPERATOR, THE_OPERATOR
from policies.evidence import Form
from policies.intake import Run
from policies.notes import Candidate
from policies.recall.hits import Hit
from policies.recall.query import parse
from policies.recall.timeframe import Timeframe, WantedVersion, timeframe_of

_BEGINNINGS = (5, 8, 8, 12, 12, 20, 20, 35, 35, 60)
"""How many messages a firm has in each of its small stores."""
_GROWN_BY = 3_000
_UNLISTED = 1 / 3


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
    """All but what the benchmarks keep back. The folder `stores` keeps the real chat."""
    core = recall_corpora.core(slack)
    for chat in (
        recall_corpora.labelled(slack, kept_back=False),
        recall_corpora.other(slack),
        core,
    ):
        yield from _of_corpus("chat", chat, stores, model)
    with tempfile.TemporaryDirectory() as folder:
        for path in FITTED_FIRMS:
            yield from firm_cases(Firm.read(path), core, Path(folder, path.stem), model)
        yield from _small_cases(Path(folder), model)


def firm_cases(firm: Firm, chat: Corpus, stores: Path, model: str) -> Iterator[Case]:
    """A firm as it is, in its first days, and amid much real chat."""
    yield from _of_firm(firm, stores / "whole", model)
    yield from beginnings(firm, stores / "beginnings", model)
    for case in _of_firm(firm.amid(islice(chat.messages(), _GROWN_BY)), stores / "grown", model):
        if case.group == "firm":
            yield replace(case, group="grown firm")


def some_unlisted(cases: Iterable[Case]) -> Iterator[Case]:
    """The cases, some of them as if their subject were not among those that search knows.

    One model wrote both our firms and that list. Other teams will ask about much that it lacks.
    """
    draw = random.Random(0)
    for case in cases:
        if case.group != "chat" and draw.random() < _UNLISTED:
            case = replace(case, findings=[_unlisted(each) for each in case.findings])
        yield case


def _unlisted(found: FoundHit) -> FoundHit:
    if (profiles := found.match.profiles) is None:
        return found
    others = profiles.question < profiles.question.max()
    profiles = Profiles(unit(profiles.question * others), unit(profiles.document * others))
    return replace(found, match=replace(found.match, profiles=profiles))


def _small_cases(stores: Path, model: str) -> Iterator[Case]:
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


def beginnings(firm: Firm, stores: Path, model: str) -> Iterator[Case]:
    """A firm's first days with Sayso: a few messages and notes, of two clients and its own."""
    draw = random.Random(0)
    former = {key for asked in firm.questions for key in _former(firm, asked)}
    for number, size in enumerate(_BEGINNINGS):
        clients = {None, *(client["name"] for client in draw.sample(firm.clients, 2))}
        theirs = [each for each in firm.messages if firm.owners[each["id"]] in clients]
        kept = {each["id"] for each in draw.sample(theirs, min(size, len(theirs)))}
        kept |= {each["thread"] for each in theirs if each["id"] in kept and each["thread"]}
        said = [each for each in theirs if each["id"] in kept]
        questions = [
            asked | {"answers": [key for key in asked["answers"] if key in kept]}
            for asked in firm.questions
            if firm.client_of(asked["asked_in"]) in clients
        ]
        answered = [asked for asked in questions if asked["answers"]]
        lacking = [
            asked for asked in questions if not asked["answers"] and kept.isdisjoint(asked["wrong"])
        ]
        lacking = draw.sample(lacking, min(len(lacking), len(answered) + 8))
        facts = {key for asked in answered for key in asked["answers"]} - former
        notes = [each for each in said if each["id"] in facts and draw.random() < number % 2 / 2]
        small = Firm(firm.clients, said, [], answered + lacking)
        for case in _of_firm(small, stores / str(number), model, notes, whole=firm):
            yield replace(case, group="beginning")


def _former(firm: Firm, asked: Record) -> list[str]:
    """What used to answer a question, as opposed to another client's answer."""
    owners = {firm.owners[key] for key in asked["answers"]}
    return [key for key in asked["wrong"] if firm.owners[key] in owners]


def _of_firm(
    firm: Firm, home: Path, model: str, notes: Sequence[Record] = (), whole: Firm | None = None
) -> Iterator[Case]:
    """`notes` are messages that someone saved too. `whole` is the firm that this is a part of."""
    brain, draw, whole = firm.ingest(home, model), random.Random(0), whole or firm
    for each in notes:
        day, client = (NOW - timedelta(each["days_ago"])).date(), firm.owners[each["id"]]
        saved = Candidate("", each["text"], project=client, created=day)
        capture.save(brain, Run.save(THE_OPERATOR), saved)
    noted = {each["text"]: each["id"] for each in notes}
    for asked in firm.questions:
        owners = {firm.owners[key] for key in asked["answers"]}
        truths: dict[str | None, Truth] = dict.fromkeys(_former(whole, asked), Truth.FORMER)
        truths.update(dict.fromkeys(asked["answers"], Truth.CURRENT))
        truth = _looked_up(truths, lambda hit: noted.get(hit.text) or firm.id_of(hit))
        channel = firm.channels.get(asked["asked_in"])
        yield from _case("firm", brain, asked["question"], channel, truth, bool(asked["answers"]))
        # People ask about the firm in a client's channel, and about a client without naming it.
        ambiguous = any(whole.owners[key] not in owners for key in asked["wrong"])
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
