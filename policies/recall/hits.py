"""What recall hands back, and the plain words in which every surface describes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from policies.evidence import TOOL_KINDS, Event, Form, PassageKind, Speaker
from policies.labels import Intake, Labels, Provenance
from policies.notes import Citation, Note
from policies.recall.query import fold
from policies.text import shorten, split

_NEAREST = 3
_NOT_A_TEAMMATE = {Speaker.OUTSIDER: ", from outside the team", Speaker.MACHINE: ", a bot"}
_FOUND_IN = {
    "slack": "Slack",
    "notion": "Notion",
    "productive": "Productive",
    "file": "a file",
    "transcript": "a coding agent's transcript",
}


@dataclass(frozen=True, slots=True)
class Hit:
    """A canon note or a passage, with all that a reader needs to weigh it."""

    id: str
    """A note's id, or `p` and a passage's number."""
    text: str
    labels: Labels
    author: str | None = None
    date: datetime | None = None
    ref: str | None = None
    url: str | None = None
    where: str = ""
    """The channel, or the source's title and the place in it."""
    why: str = ""
    relevant: bool = False
    """Whether it plausibly bears on the question, rather than being merely the nearest."""
    matched: tuple[str, ...] = ()
    """The words of the question that it holds."""
    project: str | None = None
    client: str | None = None
    form: Form | None = None
    kind: PassageKind | None = None
    speaker: Speaker = Speaker.UNKNOWN
    event: Event | None = None
    ocr_confidence: float | None = None
    doubtful: tuple[str, ...] = ()
    """Words that OCR was unsure of."""
    note: Note | None = None

    @classmethod
    def of_note(cls, note: Note) -> "Hit":
        """A note, pointing at the first thing that it cites."""
        cited = note.citations[0] if note.citations else None
        return cls(
            id=note.slug,
            text=note.text,
            labels=note.labels,
            author=note.author,
            date=note.created_at,
            ref=cited.ref if cited else None,
            url=cited.url if cited else None,
            where=(cited.source_title or "") if cited else "",
            project=note.project,
            client=note.client,
            note=note,
        )

    @property
    def evidence(self) -> tuple[Citation, ...]:
        return self.note.citations if self.note else ()

    @property
    def external(self) -> bool:
        return self.labels.intake is Intake.EXTERNAL

    @property
    def role(self) -> str | None:
        return self.event.role if self.event else None

    @property
    def as_of(self) -> datetime | None:
        """When a status was true. Anything else does not go stale in that way."""
        return self.date if self.kind is PassageKind.STATUS else None

    def excerpt(self, limit: int) -> str:
        """At most `limit` characters of the text, from where it matched."""
        return excerpt(self.text, self.matched, limit)

    def as_json(self) -> dict[str, Any]:
        """The keys that every hit has, then those that apply to this one."""
        always = {
            "id": self.id,
            "text": self.text,
            "provenance": self.labels.provenance.value,
            "intake": self.labels.intake.value,
            "audience": str(self.labels.audience),
            "author": self.author,
            "date": _iso(self.date),
            "ref": self.ref,
            "url": self.url,
            "label": label(self),
            "where": self.where,
            "why": self.why,
            "relevant": self.relevant,
        }
        sometimes = {
            "project": self.project,
            "client": self.client,
            "role": self.role,
            "kind": self.kind.value if self.event and self.kind else None,
            "tool": self.event.tool if self.event else None,
            "as_of": _iso(self.as_of),
            "ocr_confidence": self.ocr_confidence,
            "doubtful": list(self.doubtful) or None,
            "approved_by": self.note.decided_by if self.note else None,
            "evidence": [_citation_json(cited) for cited in self.evidence] if self.note else None,
        }
        return always | {key: value for key, value in sometimes.items() if value is not None}


@dataclass(frozen=True, slots=True)
class Answer:
    """Hits, best first. Unless `confident`, they are only the nearest there is."""

    query: str
    confident: bool
    hits: tuple[Hit, ...]
    notice: str | None = None
    """Why the answer may be worse than usual."""

    def worth_showing(self) -> tuple[Hit, ...]:
        """What a person should be shown: the relevant hits or, in doubt, the few nearest."""
        if self.confident:
            return tuple(hit for hit in self.hits if hit.relevant)
        return self.hits[:_NEAREST]

    def as_json(self) -> dict[str, Any]:
        hits = [hit.as_json() for hit in self.hits]
        notice = {"notice": self.notice} if self.notice else {}
        return {"query": self.query, "confident": self.confident, "hits": hits, **notice}


def passage_id(number: int) -> str:
    """The public id of a passage."""
    return f"p{number}"


def passage_number(hit_id: str) -> int | None:
    """The number in a passage's public id, or None if this is some other id."""
    digits = hit_id[1:]
    is_passage = hit_id[:1] == "p" and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if is_passage else None


def label(hit: Hit) -> str:
    """What a hit is and on whose say-so. It holds people's names, so escape it like any text."""
    if hit.note:
        return note_label(hit.note)
    if hit.event:
        return _event_label(hit, hit.event)
    if hit.author and hit.kind is PassageKind.MESSAGE:
        return f"said by {hit.author}{_NOT_A_TEAMMATE.get(hit.speaker, '')}"
    return f"found in {_FOUND_IN.get((hit.ref or '').partition(':')[0], 'a source')}"


def note_label(note: Note) -> str:
    """Whose statement a note is, and who else stood behind it."""
    if note.labels.provenance is Provenance.SUMMARY:
        approved = f", approved by {note.decided_by}" if note.decided_by else ""
        imported = (note.origin or "").startswith("commonwealth:")
        return ("imported from Commonwealth" if imported else "drawn by Sayso") + approved
    said = f"said by {note.author or note.owner or 'a teammate'}"
    if note.labels.intake is Intake.EXTERNAL and note.decided_by:
        return f"{said}, approved by {note.decided_by}"
    if note.author and note.owner not in (None, note.author):
        return f"{said}, saved by {note.owner}"
    return said


def _event_label(hit: Hit, event: Event) -> str:
    if hit.kind in TOOL_KINDS:
        what = "output of" if hit.kind is PassageKind.TOOL_OUTPUT else "call to"
        return f"{what} {event.tool or 'a tool'} in a coding agent's transcript"
    if hit.kind is PassageKind.MESSAGE and event.role == "user":
        return f"said by {hit.author or 'a teammate'} to a coding agent"
    if event.role == "assistant":
        return "written by a coding agent"
    return f"found in {_FOUND_IN['transcript']}"


def caption(hit: Hit) -> list[str]:
    """The facts to show beside a hit, in order: what it is, if external, where, when, doubts."""
    when = f"{'as of ' if hit.as_of else ''}{hit.date:%Y-%m-%d}" if hit.date else ""
    scanned = "" if hit.ocr_confidence is None else f"scanned, {hit.ocr_confidence:.0%} sure"
    facts = (label(hit), "external" if hit.external else "", hit.where, when, scanned)
    return [fact for fact in facts if fact]


def excerpt(text: str, wanted: Sequence[str], limit: int) -> str:
    """The stretch of a text that best shows the wanted words, the rarest in it above all."""
    if len(text) <= limit:
        return text
    pieces = list(split(text, max(limit // 3, 1)))
    folded = [fold(piece) for piece in pieces]
    worth = [0.0] * len(pieces)
    for word in map(fold, wanted):
        holders = [at for at, piece in enumerate(folded) if word in piece]
        for at in holders:
            worth[at] += 1 / len(holders)
    first = max(worth.index(max(worth)) - 1, 0)
    return shorten(("…" if first else "") + "".join(pieces[first:]), limit)


def _iso(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _citation_json(cited: Citation) -> dict[str, Any]:
    return {
        "id": passage_id(cited.passage_id) if cited.passage_id else None,
        "quote": cited.quote,
        "author": cited.author,
        "date": _iso(cited.at),
        "ref": cited.ref,
        "url": cited.url,
        "intake": cited.labels.intake.value,
        "standing": cited.standing.value,
    }
