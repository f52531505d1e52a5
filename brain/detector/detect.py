"""Finds what is worth remembering in conversations, and words it as notes."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import groupby, islice
from typing import TYPE_CHECKING

from brain.detector.features import CONTEXT, Remark
from brain.search.embedder import Embedder
from policies.evidence import Form, Passage, PassageKind, Speaker
from policies.language.note_text import (
    body_of,
    context_needed,
    end_date,
    kind_of,
    title_of,
    title_of_reply,
)
from policies.notes import Candidate, Citation, Kind
from policies.secrets import MASK
from policies.text import sentences

if TYPE_CHECKING:
    from brain.detector.classifier import Classifier

STRONG = 0.5
"""Training scales the score so that few negative examples from held-out teams reach this."""
WEAK = 0.25
BEST_OF_DOCUMENT = 5

_BATCH = 64
_LONGEST = 1_500
_PROSE = frozenset({PassageKind.MESSAGE, PassageKind.SECTION, PassageKind.ATTACHMENT})
_CREDENTIAL = re.compile(
    r"\b(?:pass(?:word|code|phrase)|pwd?|pin|(?:door|alarm|gate|safe) code|api key|token|creds)"
    r"(?: (?:for|to|on)(?: \S+){1,3})?(?: is(?: now)? |: ?| ?= ?)[^\s\d]*\d\S{2}",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Noticed:
    """Something worth remembering, worded as a note."""

    conversation: int
    passage: int
    quote: str
    """A substring of the passage: the whole message, or a sentence of a section."""
    context: tuple[int, ...]
    """Other passages of the conversation whose words the body brings along."""
    kind: Kind
    title: str
    body: str
    ends_on: date | None
    score: float

    @property
    def strong(self) -> bool:
        """Whether it is sure enough to prompt a person. Otherwise it only waits in the queue."""
        return self.score >= STRONG

    def candidate(
        self, said: Passage, citations: Sequence[Citation], project: str | None
    ) -> Candidate:
        """A candidate note, credited to the author of the passage in which it was `said`."""
        return Candidate(
            self.title,
            self.body,
            self.kind,
            project=project,
            author=said.author,
            author_id=said.author_id,
            ends_on=self.ends_on,
            citations=tuple(citations),
            origin=said.ref,
            score=self.score,
        )


@dataclass(frozen=True, slots=True)
class _Line:
    passage: int
    text: str
    said_on: date | None


@dataclass(frozen=True, slots=True)
class _LineInContext:
    conversation: int
    line: _Line
    earlier: Sequence[_Line]
    remark: Remark


class Detector:
    """The one detector behind live prompts, connector runs and previews."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def notice(self, conversations: Iterable[tuple[Form, Sequence[Passage]]]) -> Iterator[Noticed]:
        """What is worth remembering, in input order. A document yields only its few best.

        A conversation is one source's redacted passages. For a live message, give the few
        messages before it too, and keep what is noticed in the last.
        """
        runs = groupby(
            self._scored(conversations),
            lambda scored: (scored[0].conversation, scored[0].remark.form),
        )
        for (_, form), run in runs:
            found = (_as_noticed(placed, score) for placed, score in run)
            yield from _best(found) if form is Form.DOCUMENT else found

    def _scored(
        self, conversations: Iterable[tuple[Form, Sequence[Passage]]]
    ) -> Iterator[tuple[_LineInContext, float]]:
        lines = (
            placed
            for number, (form, passages) in enumerate(conversations)
            for placed in _in_context(number, form, passages)
        )
        while batch := list(islice(lines, _BATCH)):
            scores = _model().scores([placed.remark for placed in batch], self._embedder)
            yield from (pair for pair in zip(batch, scores, strict=True) if pair[1] >= WEAK)


@cache
def _model() -> "Classifier":
    # Imported here because it brings numpy, which is slow to import.
    from brain.detector.classifier import WEIGHTS, Classifier

    return Classifier.load(WEIGHTS)


def _lines(passages: Sequence[Passage]) -> Iterator[_Line]:
    """People's words, cut to the size of a note, without any that state a credential."""
    for index, passage in enumerate(passages):
        if passage.speaker is Speaker.MACHINE or passage.kind not in _PROSE:
            continue
        whole = passage.kind is PassageKind.MESSAGE and len(passage.text) <= _LONGEST
        for text in [passage.text.strip()] if whole else sentences(passage.text):
            if 0 < len(text) <= _LONGEST and MASK not in text and not _CREDENTIAL.search(text):
                yield _Line(index, text, passage.at.date() if passage.at else None)


def _in_context(
    conversation: int, form: Form, passages: Sequence[Passage]
) -> Iterator[_LineInContext]:
    lines = list(_lines(passages))
    for at, line in enumerate(lines):
        earlier, later = lines[max(at - CONTEXT, 0) : at], lines[at + 1 : at + 1 + CONTEXT]
        before, after = (tuple(each.text for each in side) for side in (earlier, later))
        yield _LineInContext(conversation, line, earlier, Remark(line.text, before, after, form))


def _as_noticed(placed: _LineInContext, score: float) -> Noticed:
    line = placed.line
    needed = context_needed(line.text, placed.remark.before)
    context = [] if needed is None else [placed.earlier[needed]]
    asked, said = (body_of([(e.text, e.said_on) for e in lines]) for lines in (context, [line]))
    return Noticed(
        conversation=placed.conversation,
        passage=line.passage,
        quote=line.text,
        context=tuple(each.passage for each in context if each.passage != line.passage),
        kind=kind_of(line.text),
        title=title_of_reply(asked, said) if asked else title_of(said),
        body=f"{asked}\n{said}" if asked else said,
        ends_on=end_date(line.text, line.said_on) if line.said_on else None,
        score=score,
    )


def _best(found: Iterable[Noticed]) -> list[Noticed]:
    different = {noticed.quote: noticed for noticed in found}
    best = heapq.nlargest(BEST_OF_DOCUMENT, different.values(), lambda noticed: noticed.score)
    return [noticed for noticed in different.values() if noticed in best]
