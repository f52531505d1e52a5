"""Finds what is worth remembering in conversations, and words it as notes."""

import heapq
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TYPE_CHECKING

from brain.detector.features import CONTEXT, Remark
from brain.search.embedder import Embedder
from policies.evidence import Form, Passage, PassageKind, Speaker
from policies.language.end_dates import end_date
from policies.language.note_text import body_of, kind_of, title_of, title_of_reply
from policies.language.replies import context_needed
from policies.notes import Candidate, Citation, Kind
from policies.secrets import MASK
from policies.text import sentences, without_struck

if TYPE_CHECKING:
    from brain.detector.classifier import Classifier

WORTH_A_CARD = 0.4
"""The least score for the review queue. For a prompt, see `Tuning`."""
BEST_OF_DOCUMENT = 5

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
    whole: bool


@dataclass(frozen=True, slots=True)
class _LineInContext:
    conversation: int
    line: _Line
    earlier: Sequence[_Line]
    remark: Remark


class Detector:
    """The one detector behind live prompts, connector runs and previews.

    It uses no words of the people whose ids are `muted`.
    """

    def __init__(
        self, embedder: Embedder, least_score: float = WORTH_A_CARD, muted: Collection[str] = ()
    ) -> None:
        self._embedder = embedder
        self._least_score = least_score
        self._muted = muted

    def notice(self, conversations: Iterable[tuple[Form, Sequence[Passage]]]) -> Iterator[Noticed]:
        """What is worth remembering, in input order. A document yields only its few best.

        A conversation is one source's redacted passages.
        """
        for number, (form, passages) in enumerate(conversations):
            found = self._noticed(_in_context(number, form, passages, self._muted))
            yield from _best(found) if form is Form.DOCUMENT else found

    def notice_last(self, messages: Sequence[Passage]) -> list[Noticed]:
        """What is worth remembering in a new message, given after the few that led to it."""
        lines = _in_context(0, Form.CHAT, messages, self._muted)
        return list(self._noticed(each for each in lines if each.line.passage == len(messages) - 1))

    def _noticed(self, lines: Iterable[_LineInContext]) -> Iterator[Noticed]:
        for placed in lines:
            if (score := classifier().score(placed.remark, self._embedder)) >= self._least_score:
                yield _as_noticed(placed, score)


@cache
def classifier() -> "Classifier":
    """The one that ships with Sayso."""
    # Imported here because it brings numpy, which is slow to import.
    from brain.detector.classifier import WEIGHTS, Classifier

    return Classifier.load(WEIGHTS)


def remarks(form: Form, passages: Sequence[Passage]) -> Iterator[tuple[Passage, Remark]]:
    """What the classifier is shown of a conversation, with the passage of each remark."""
    return ((passages[at.line.passage], at.remark) for at in _in_context(0, form, passages))


def _lines(passages: Sequence[Passage]) -> Iterator[_Line]:
    """People's words, cut to the size of a note, without any that state a credential."""
    for index, passage in enumerate(passages):
        if passage.speaker is Speaker.MACHINE or passage.kind not in _PROSE:
            continue
        whole = passage.kind is PassageKind.MESSAGE and len(passage.text) <= _LONGEST
        standing = without_struck(passage.text)
        for text in [passage.text.strip()] if whole else sentences(passage.text):
            words = without_struck(text).strip()
            stands = words and len(text) <= _LONGEST and words in standing
            if stands and MASK not in text and not _CREDENTIAL.search(text):
                yield _Line(index, text, passage.at.date() if passage.at else None, whole)


def _in_context(
    conversation: int, form: Form, passages: Sequence[Passage], muted: Collection[str] = ()
) -> Iterator[_LineInContext]:
    earlier: list[_Line] = []
    for line in _lines(passages):
        if passages[line.passage].author_id in muted:
            # What follows may answer this line, so it must not be paired with an older question.
            earlier = []
            continue
        before = tuple(each.text for each in earlier)
        remark = Remark(without_struck(line.text), before, form, line.whole)
        yield _LineInContext(conversation, line, earlier, remark)
        earlier = [*earlier, line][-CONTEXT:]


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
