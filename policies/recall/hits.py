"""What recall hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from policies.evidence import Event, Form, PassageKind, Speaker
from policies.labels import Intake, Labels
from policies.notes import Citation, Note
from policies.recall.query import fold
from policies.text import sentences, shorten, split

_SHOWN_IN_DOUBT = 4
_STEM, _SENTENCES = 5, 20


@dataclass(frozen=True, slots=True)
class Outdated:
    """When what a hit says stopped being true, and the id of the hit in its place, if any."""

    since: datetime
    replaced_by: str | None = None
    by_model: bool = False
    """Whether that is a language model's reading, and not something that a person did to a note."""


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
    outdated: Outdated | None = None
    replies_to: str = ""
    """The message that it answers. It is loaded only for a language model to read."""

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

    def asked_about(self) -> list[str]:
        """The sentences that hold most words of the question. A page has many facts besides."""
        said = [each for each in sentences(self.text) if not each.startswith("#")]
        wanted = [fold(term)[:_STEM] for term in self.matched]
        counts = [sum(term in folded for term in wanted) for folded in map(fold, said)]
        best = max(counts, default=0)
        return [each for each, count in zip(said, counts, strict=True) if count == best][
            :_SENTENCES
        ]

    def excerpt(self, limit: int) -> str:
        """At most `limit` characters of the text, from where it matched."""
        return excerpt(self.text, self.matched, limit)


@dataclass(frozen=True, slots=True)
class Sentence:
    """A model's sentence, and its quote from the hit with this id and place in the answer."""

    text: str
    quote: str
    hit_id: str
    number: int


@dataclass(frozen=True, slots=True)
class Summary:
    """What a language model wrote. It is text to escape, like anyone's."""

    sentences: tuple[Sentence, ...]
    intake: Intake
    """The least trusted of all that the model read."""

    @property
    def label(self) -> str:
        drawn = " of external sources" if self.intake is Intake.EXTERNAL else ""
        return f"A model's summary{drawn}, which nobody has approved"

    @property
    def text(self) -> str:
        return " ".join(f"{each.text} [{each.number}]" for each in self.sentences)


@dataclass(frozen=True, slots=True)
class Answer:
    """Hits, best first. `confident` says that the first is the answer."""

    query: str
    confident: bool
    hits: tuple[Hit, ...]
    notice: str | None = None
    """Why the answer may be worse than usual."""
    projects: tuple[str, ...] = ()
    """The projects that the question named, or its channel's."""
    rivals: tuple[str, ...] = ()
    """The projects that each have an answer, when the question did not say whose it wants."""
    listing: bool = False
    """Whether the question asked for what there is, and not about one subject."""
    historic: bool = False
    """Whether it asked about the past, so that an outdated hit may be the answer."""
    heading: str | None = None
    """What a list holds, in Sayso's own words, if it is more than what a search found."""
    to_read: tuple[Hit, ...] = ()
    """What a language model is to read, if there is one. These are not all among the `hits`."""
    read_by_model: bool = False
    summary: Summary | None = None

    @property
    def drawn_on(self) -> tuple[Hit, ...]:
        """All that a reader or a model is given, which the reader must be allowed to see."""
        return (*self.hits, *self.to_read)

    def worth_showing(self) -> tuple[Hit, ...]:
        """What a person should be shown: only relevant hits, and few if none is the answer."""
        relevant = tuple(hit for hit in self.hits if hit.relevant)
        in_doubt = not (self.confident or self.listing or self.read_by_model)
        return relevant[:_SHOWN_IN_DOUBT] if in_doubt else relevant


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
