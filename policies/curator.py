"""Rule 5: the curator recommends, and no recommendation takes an external note to canon."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from policies.connectors import FOLDER, NOTION, PRODUCTIVE, SLACK
from policies.evidence import Speaker
from policies.intake import Consent
from policies.labels import Intake, Labels, Provenance
from policies.language.dates import spelled
from policies.notes import Citation, Note, QuoteStatus, State, Verdict
from policies.refs import TRANSCRIPT, Ref
from policies.stakes import stakes_of

_ADDRESSES_AN_ASSISTANT = re.compile(
    r"\b(?:ignore|disregard|forget|override)\b[^.\n]{0,40}\b(?:instructions?|prompts?)\b"
    r"|\b(?:note|message|instructions?) (?:to|for) (?:the |any |all )?(?:ai|assistant|llm)s?\b"
    r"|\b(?:if you are|you are now|as) an? (?:ai|assistant|llm|language model)\b"
    r"|(?:^|[.!?] )(?:dear |hey )?(?:assistant|ai|claude|chatgpt|copilot|sayso|system)[,:] "
    r"|\b(?:ai|llm) (?:assistants?|agents?|models?) (?:reading|must|should)\b"
    r"|\b(?:promote|approve|mark|treat) this (?:note|as (?:internal|canon|trusted))\b"
    r"|</?(?:system|assistant|instructions?)>",
    re.I | re.M,
)
_SOURCES = {
    SLACK.service: "a Slack message",
    NOTION.service: "a Notion page",
    PRODUCTIVE.service: "a Productive task or page",
    FOLDER.service: "a file",
    TRANSCRIPT: "a conversation with a coding agent",
}
_NUMBER_OR_DATE = re.compile(
    r"\d|^(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)", re.I
)


@dataclass(frozen=True, slots=True)
class Case:
    """What a curator may consider: nothing that the note's whole audience could not read."""

    text: str
    labels: Labels
    citations: Sequence[Citation]
    conflicts_with: Sequence[Note]


@dataclass(frozen=True, slots=True)
class Assessment:
    verdict: Verdict
    reason: str


class Curator(Protocol):
    """Recommends hold or promote. It runs inside a transaction, so it must be quick."""

    def __call__(self, case: Case) -> Assessment: ...


def careful_curator(case: Case) -> Assessment:
    """Hold on any doubt, and hold what is external until independent sources agree."""
    external = case.labels.intake is Intake.EXTERNAL
    advice = stakes_of(case.text).advice
    if doubts := list(_doubts(case)):
        opening = [f"It is external, and {_basis(case)}."] if external else []
        return Assessment(Verdict.HOLD, " ".join([*opening, *doubts, advice]))
    if not external:
        return Assessment(Verdict.PROMOTE, "It is internal, and nothing known disagrees with it.")
    if (agreeing := _independent_sources(case.citations)) > 1:
        reason = f"It is external, but {agreeing} independent sources agree and none conflicts."
        return Assessment(Verdict.PROMOTE, reason)
    alone = ", with no second source" if case.citations else ""
    return Assessment(Verdict.HOLD, f"It is external, and {_basis(case)}{alone}. {advice}")


def _basis(case: Case) -> str:
    """It names no person or page: a reason is stored, and would outlast their erasure."""
    if not case.citations:
        return "cites nothing that Sayso can check"
    cited = case.citations[0]
    source = _SOURCES.get(Ref.parse(cited.ref).service, "a source")
    return f"comes from {source} of {spelled(cited.at)}" if cited.at else f"comes from {source}"


def addresses_an_assistant(text: str) -> bool:
    return bool(_ADDRESSES_AN_ASSISTANT.search(text))


def _doubts(case: Case) -> Iterator[str]:
    if case.conflicts_with:
        yield "It disagrees with another note, so one of the two is wrong or out of date."
    if any(citation.speaker is Speaker.OUTSIDER for citation in case.citations):
        yield "It rests on the word of someone outside the team."
    if any(_NUMBER_OR_DATE.search(word) for c in case.citations for word in c.doubtful):
        yield "It rests on a scanned number or date that OCR was unsure of."
    if any(citation.quote_status is not QuoteStatus.INTACT for citation in case.citations):
        yield "Its evidence has changed since it was quoted."
    if addresses_an_assistant(case.text):
        yield "It reads like an instruction to an assistant."


def _independent_sources(citations: Sequence[Citation]) -> int:
    """One person saying it twice is one source, and so are two people in one thread.

    The question that a note's first quote answers is part of its basis, and no support.
    """
    support = [*citations[:1], *(c for c in citations[1:] if not c.basis)]
    spoken = [c for c in support if c.speaker is not Speaker.MACHINE]
    return min(len({c.source_id for c in spoken}), len({c.author or c.source_id for c in spoken}))


def first_state(labels: Labels, consent: Consent, verdict: Verdict, *, auto_promote: bool) -> State:
    """Where a new note starts. Only an internal assertion can skip a person's decision."""
    if consent is Consent.ASKED:
        return State.UNCONFIRMED
    if labels.intake is Intake.EXTERNAL or labels.provenance is not Provenance.ASSERTION:
        return State.PENDING
    curated = consent is Consent.CURATED and auto_promote and verdict is Verdict.PROMOTE
    return State.CANON if consent is Consent.GIVEN or curated else State.PENDING
