"""A language model reads the best hits in time order, and picks the one that holds today.

It is given only what the reader may already see. What it writes is labelled, and never stored.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any

from brain.evidence import snapshots
from brain.llm.client import Task
from brain.recall.findings import Finder
from policies.compare.grounding import Claim, quotes, supported
from policies.derivation import least_trusted
from policies.evidence import Form, PassageKind
from policies.recall.captions import label
from policies.recall.hits import Answer, Hit, Outdated, Sentence, Summary, passage_number
from policies.text import one_line

if TYPE_CHECKING:
    from brain.core import Brain

HITS_READ = 30
MAX_DATA_TOKENS = 3_000
"""With the instructions and the reply's schema, a request then stays under 4,000."""

_MAX_PICKS = 3
_QUESTION_CHARACTERS = 500
_TEXT_CHARACTERS = (1_500, 900, 600, 400, 300, 200, 140, 100)
"""Texts are cut to the first of these lengths at which all fit. Failing that, fewer are sent."""
_TOKEN = re.compile(r"[A-Za-z]{1,6}|\d{1,3}|[^\w\s]{1,2}|\S", re.ASCII)
_WIDE = re.compile(r"[^\x00-\u07ff]")
_TOKENS_PER_FIELD = 3


@dataclass(frozen=True, slots=True)
class Pick(Claim):
    """One short sentence, the exact words that bear it out, and the `n` of their passage."""

    passage: int


@dataclass(frozen=True, slots=True)
class Picks:
    """The passages that answer, best first, and those that give a value since replaced."""

    answer: list[Pick]
    replaced: list[Pick]


_READ = Task(
    "Answer the question from a team's passages, which are listed oldest first. Facts change, often"
    " in other words or another language: a later passage may replace an earlier one or a page"
    " without naming its subject, so read them all. In `answer`, put first the one passage that"
    " states what holds today or, if the question is about the past, what held then. Add up to two"
    " more only if the answer needs them. A question, proposal, joke or one-off exception settles"
    " nothing. An approved note outranks other passages. A passage `for` one project says nothing"
    " about another, and the asked project's own fact outranks the firm's. If no passage states the"
    " very thing that is asked, or it depends on a project that is not given, leave `answer` empty:"
    " a related fact is no answer. In `replaced`, put up to two passages that give an earlier value"
    " of the same fact. For each, copy `quote` exactly from its `text`, and write one short"
    " `statement` in the question's language, such as 'The rate is €118, said Sam on 11 November.'"
    " or 'The handbook still says €105.' Use no name, number or date that its passage lacks, and"
    " open with 'The', 'We' or a word of the passage.",
    Picks,
)


def with_questions(finder: Finder, hits: Sequence[Hit]) -> tuple[Hit, ...]:
    """The hits, each with the message that it replies to. "Stripe, then" means nothing alone."""
    said = [hit for hit in hits if hit.kind is PassageKind.MESSAGE and hit.form is Form.CHAT]
    with finder.brain.db.read() as tx:
        numbers = {hit.id: passage_number(hit.id) or 0 for hit in said}
        asked = snapshots.replied_to(tx, numbers.values(), finder.clearance)
    return tuple(replace(hit, replies_to=asked.get(numbers.get(hit.id, 0), "")) for hit in hits)


def read(brain: Brain, local: Answer) -> Answer:
    """The answer as the model reads it. If the model fails or misquotes, it is `local` itself."""
    if brain.llm is None or not local.to_read:
        return local
    given, data = _request(local, brain.db.clock().date())
    reading = brain.llm.ask(_READ, data)
    if reading is None:
        return local
    if not reading.answer:
        return _without_answer(local)
    picks, replaced = (_quoted(each, given) for each in (reading.answer, reading.replaced))
    if not picks or picks[0][0] is not reading.answer[0]:
        return local
    first = picks[0][1]
    if first.outdated and not local.historic:
        return local
    return _with_answer(local, picks, replaced, given)


def _request(local: Answer, today: date) -> tuple[list[Hit], dict[str, Any]]:
    """The hits that fit in a request, oldest first, and the request's data."""
    question = one_line(local.query, _QUESTION_CHARACTERS)
    room = MAX_DATA_TOKENS - _tokens(" ".join([question, *local.projects]))
    hits = list(local.to_read)
    for limit in _TEXT_CHARACTERS:
        sizes = [_size(_described(hit, limit)) for hit in hits]
        if sum(sizes) <= room:
            break
    while sum(sizes) > room:
        del hits[-1], sizes[-1]
    hits.sort(key=lambda hit: hit.date.timestamp() if hit.date else 0)
    return hits, {
        "today": f"{today:%A %Y-%m-%d}",
        "question": question,
        **({"project": " and ".join(local.projects)} if local.projects else {}),
        "passages": [{"n": n, **_described(hit, limit)} for n, hit in enumerate(hits, 1)],
    }


def _described(hit: Hit, limit: int) -> dict[str, str]:
    spoken = hit.kind is PassageKind.MESSAGE and not hit.event
    fields = {
        "date": f"{hit.date:%Y-%m-%d}" if hit.date else "",
        "is": "an approved note" if hit.note else label(hit) if hit.event else "",
        "by": one_line(label(hit).removeprefix("said by ") if spoken else hit.author or "", 60),
        "in": one_line(hit.where, 60),
        "for": one_line(hit.project or "", 60),
        "outdated_since": f"{hit.outdated.since:%Y-%m-%d}" if hit.outdated else "",
        "replies_to": one_line(hit.replies_to, min(limit, 160)),
        "text": " ".join(hit.excerpt(limit).split()),
    }
    return {name: value for name, value in fields.items() if value}


def _size(described: dict[str, str]) -> int:
    return _tokens(" ".join(described.values())) + _TOKENS_PER_FIELD * (len(described) + 1)


def _tokens(text: str) -> int:
    """An estimate that errs high. Each provider counts in its own way."""
    return len(_TOKEN.findall(text)) + len(_WIDE.findall(text))


def _quoted(picks: Sequence[Pick], given: Sequence[Hit]) -> list[tuple[Pick, Hit]]:
    """The picks whose quotes are in the passages that they name."""
    return [
        (pick, given[pick.passage - 1])
        for pick in picks[:_MAX_PICKS]
        if 1 <= pick.passage <= len(given)
        and quotes(pick.quote.strip("…"), given[pick.passage - 1].text)
    ]


def _without_answer(local: Answer) -> Answer:
    """A model cannot hide an approved note that fits, nor the choice between projects."""
    hits = (
        replace(hit, relevant=hit.relevant and bool(hit.note or local.rivals)) for hit in local.hits
    )
    return replace(local, confident=False, hits=tuple(hits), read_by_model=True)


def _with_answer(
    local: Answer,
    picks: Sequence[tuple[Pick, Hit]],
    replaced: Sequence[tuple[Pick, Hit]],
    given: Sequence[Hit],
) -> Answer:
    first = picks[0][1]
    # Only a person retires a note. One that the model thinks replaced stays first, and in doubt.
    standing = [hit for _, hit in replaced if hit.note and not hit.outdated and not first.note]
    chosen = {hit.id: hit for hit in (*standing, *(hit for _, hit in picks))}
    for _, hit in replaced:
        outdated = hit.outdated
        if first.date and not (outdated or hit.note or local.historic):
            outdated = Outdated(first.date, first.id, by_model=True)
        chosen.setdefault(hit.id, replace(hit, outdated=outdated))
    hits = [
        *(replace(hit, relevant=True) for hit in chosen.values()),
        *(replace(hit, relevant=False) for hit in local.hits if hit.id not in chosen),
    ][: max(len(local.hits), 1)]
    sentences = tuple(_supported([*picks, *replaced], hits, local))
    intake = least_trusted(hit.labels.intake for hit in given)
    return replace(
        local,
        confident=not standing,
        hits=tuple(hits),
        rivals=(),
        read_by_model=True,
        summary=Summary(sentences, intake) if sentences else None,
    )


def _supported(
    picks: Sequence[tuple[Pick, Hit]], shown: Sequence[Hit], local: Answer
) -> Iterator[Sentence]:
    """Without its first sentence, a summary might give only the old value. Then there is none."""
    numbers = {hit.id: number for number, hit in enumerate(shown, 1)}
    for at, (pick, hit) in enumerate(picks):
        known = [label(hit), hit.where, hit.replies_to, *hit.projects, *local.projects]
        known += [f"{hit.date:%Y-%m-%d}"] if hit.date else []
        if hit.id in numbers and supported(pick, hit.text, known):
            yield Sentence(" ".join(pick.statement.split()), pick.quote, hit.id, numbers[hit.id])
        elif at == 0:
            return
