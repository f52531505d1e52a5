"""What recall hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from policies.evidence import Event, Form, PassageKind, Speaker
from policies.labels import Intake, Labels
from policies.notes import Citation, Note
from policies.recall.query import fold
from policies.text import shorten, split

_NEAREST = 3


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
    projects: tuple[str, ...] = ()
    """Whose fact it is. None means the whole firm's, and a text may be about several."""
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
            date=note.dated,
            ref=cited.ref if cited else None,
            url=cited.url if cited else None,
            where=(cited.source_title or "") if cited else "",
            projects=(note.project,) if note.project else (),
            client=note.client,
            note=note,
        )

    @property
    def project(self) -> str | None:
        return " and ".join(self.projects) or None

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


@dataclass(frozen=True, slots=True)
class Answer:
    """Hits, best first. Unless `confident`, they are only the nearest there is."""

    query: str
    confident: bool
    hits: tuple[Hit, ...]
    notice: str | None = None
    """Why the answer may be worse than usual."""
    projects: tuple[str, ...] = ()
    """The projects that the question named, or its channel's."""
    rivals: tuple[str, ...] = ()
    """The projects that each have an answer, when the question did not say whose it wants."""

    def worth_showing(self) -> tuple[Hit, ...]:
        """What a person should be shown: the relevant hits or, in doubt, the few nearest."""
        if self.confident:
            return tuple(hit for hit in self.hits if hit.relevant)
        return self.hits[:_NEAREST]


def passage_id(number: int) -> str:
    """The public id of a passage."""
    return f"p{number}"


def passage_number(hit_id: str) -> int | None:
    """The number in a passage's public id, or None if this is some other id."""
    digits = hit_id[1:]
    is_passage = hit_id[:1] == "p" and digits.isascii() and digits.isdigit() and len(digits) < 19
    return int(digits) if is_passage else None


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
