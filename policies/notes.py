"""Candidates and notes."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import Any

from policies.account import Account
from policies.evidence import Passage, Speaker, doubtful_words
from policies.labels import Audience, Labels
from policies.log import LogLine, standing
from policies.projects import About
from policies.states import IN_PLAY as IN_PLAY
from policies.states import ONCE_CANON as ONCE_CANON
from policies.states import WAITING as WAITING
from policies.states import State as State

MAX_NOTE_CHARACTERS = 50_000
MAX_PROJECT_CHARACTERS = 256
MAY_REPLACE = 3
"""A note offers this many others for replacing."""
WORK_STATUSES = ("planned", "in-progress", "blocked", "done")


class Kind(StrEnum):
    MEMORY = "memory"
    DECISION = "decision"
    WORK_STATE = "work-state"
    PERSON = "person"
    MEETING = "meeting"


class Link(StrEnum):
    """How a note stands to an older one."""

    CONFLICTS = "conflicts"
    NEAR = "near"
    """It is on the same subject, so a person may want it to take the other's place."""
    SUPERSEDES = "supersedes"
    """It takes the other's place on reaching canon."""
    DERIVES = "derives"
    RELATES = "relates"
    """A meeting, to a decision drawn from it."""


class Verdict(StrEnum):
    HOLD = "hold"
    PROMOTE = "promote"


class QuoteStatus(StrEnum):
    """Whether a cited passage still says what was quoted."""

    INTACT = "intact"
    EDITED = "edited"
    DELETED = "deleted"


@dataclass(frozen=True, slots=True)
class Citation:
    """A quote and the passage it came from, which keeps its own labels."""

    passage_id: int | None
    """None for a saved message in a conversation that Sayso does not read."""
    ref: str
    quote: str
    labels: Labels
    basis: bool = True
    """True if the note rests on it; false for a mere link, which lends the note no label."""
    source_id: int | None = None
    source_title: str | None = None
    channel: str | None = None
    url: str | None = None
    author: str | None = None
    speaker: Speaker = Speaker.UNKNOWN
    at: datetime | None = None
    doubtful: tuple[str, ...] = ()
    """Words of the quote that OCR was unsure of."""
    quote_status: QuoteStatus = QuoteStatus.INTACT

    @classmethod
    def of(cls, number: int, passage: Passage, quote: str, labels: Labels) -> "Citation":
        """A quote from the stored passage with this number."""
        quoted = set(quote.split())
        return cls(
            number,
            passage.ref or "",
            quote,
            labels,
            url=passage.url,
            author=passage.author,
            speaker=passage.speaker,
            at=passage.at,
            doubtful=tuple(word for word in doubtful_words(passage.scan) if word in quoted),
        )


@dataclass(frozen=True, slots=True)
class NoteContent:
    """What a note says and who said it, which a candidate and a stored note share.

    Each field has a column of its name. It is stored, loaded and copied to a revision from this
    list. Unless it is one of the `IDENTIFIERS`, it is also redacted, exported and imported.
    """

    title: str
    body: str
    kind: Kind = Kind.MEMORY
    _: KW_ONLY
    project: str | None = None
    client: str | None = None
    author: str | None = None
    author_id: str | None = None
    claimed_by: str | None = None
    """The guest or outsider whose claim it is. No approval, edit or merge makes it the team's."""
    ends_on: date | None = None
    origin: str | None = None
    """Names the message or sentence it came from, which yields one candidate only."""

    @property
    def text(self) -> str:
        """As people read it: the body, under the title if that adds anything."""
        body = " ".join(self.body.split()).casefold()
        if all(part in body for part in self.title.casefold().split("…")):
            return self.body
        return f"{self.title}\n{self.body}".strip()

    def content(self) -> dict[str, Any]:
        """The value of each content field, by name."""
        return {name: getattr(self, name) for name in CONTENT_FIELDS}


CONTENT_FIELDS = tuple(each.name for each in fields(NoteContent))
IDENTIFIERS = frozenset({"author_id", "origin"})
"""Sayso sets these itself and matches them exactly, so they are never redacted or exported."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Candidate(NoteContent):
    """A proposed note. It has no place for an id, a label or a state: the run gives those."""

    tags: tuple[str, ...] = ()
    created: date | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Further frontmatter. Like the tags, it is kept only in the note's Markdown."""
    citations: tuple[Citation, ...] = ()
    corrects: tuple[Citation, ...] = ()
    """Evidence that a person says is wrong or out of date. It lends the note no label."""
    score: float = 0.0


@dataclass(frozen=True, slots=True, kw_only=True)
class Note(NoteContent):
    """A stored note, with only those citations and links that its reader may see."""

    id: int
    """Logs, jobs and buttons hold this number, since it gives none of the note's words away."""
    slug: str
    """The public id, made from the title. It is `id` in frontmatter and in JSON."""
    markdown: str
    labels: Labels
    state: State
    verdict: Verdict
    reason: str
    created_at: datetime
    said_at: datetime | None = None
    """When its words were said, if that was before it was stored."""
    digest: str = ""
    """Equal for notes with the same body. A model's rewording keeps that of the original words."""
    owner: str | None = None
    """Who saved it or, failing that, who approved it."""
    owner_id: str | None = None
    decided_by: str | None = None
    decided_by_id: str | None = None
    decided_at: datetime | None = None
    held_until: datetime | None = None
    check_on: date | None = None
    """When its owner is next asked if it is still true. None on a canon note means now."""
    run_id: int | None = None
    channels: tuple[str, ...] = ()
    """The conversations it came from. Its audience follows them if they turn private."""
    about: About = ()
    """The projects that it names, if it was given none."""
    graduates_to: Audience | None = None
    citations: tuple[Citation, ...] = ()
    conflicts_with: tuple["Note", ...] = ()
    near: tuple["Note", ...] = ()
    """Current notes on its subject, nearest first."""
    relates_to: tuple["Note", ...] = ()
    supersedes: tuple["Note", ...] = ()
    replaced: tuple["Note", ...] = ()
    """The other notes that a person retired for it, or for an earlier version of it."""
    corrects: tuple[Citation, ...] = ()
    """The evidence that a person gave it, or an earlier version of it, in the place of."""
    log: tuple[LogLine, ...] = ()
    account: Account = field(default_factory=Account)

    @property
    def dated(self) -> datetime:
        """The date that readers are shown, and that a question about a period compares."""
        return self.said_at or self.created_at

    @property
    def may_replace(self) -> tuple["Note", ...]:
        """The notes that a person may want it to replace. Those it disagrees with come first."""
        others = {note.id: note for note in (*self.conflicts_with, *self.near)}
        return tuple(others.values())[:MAY_REPLACE] if self.state in IN_PLAY else ()

    def caution_about(self, old: "Note") -> str | None:
        """What to know before it replaces a note that holds for others too."""
        if old.project or not (self.project or self.about[1:]):
            return None
        if not old.about[1:]:
            return "That note is the whole firm's. If it still holds for others, leave it."
        if set(old.about) <= set(self.about) and not self.project:
            return None
        return "That note is about another project too. Replacing it retires it for both."

    @property
    def quotes(self) -> tuple[Citation, ...]:
        """All the evidence that its card may show."""
        return (*self.citations, *self.corrects)

    @property
    def is_share_request(self) -> bool:
        """Whether approving it shows a private note to the whole team."""
        return self.graduates_to is not None and self.state in WAITING

    @property
    def last_step(self) -> LogLine | None:
        """The latest thing done to it that nobody has undone."""
        return next(reversed(standing(self.log)), None)

    @property
    def quote_status(self) -> QuoteStatus:
        """The worst that has happened to any passage it cites."""
        order = list(QuoteStatus)
        return max(
            (c.quote_status for c in self.citations), key=order.index, default=QuoteStatus.INTACT
        )

    @property
    def left_canon_at(self) -> datetime:
        """When it stopped being current, for a note that has."""
        moved = [
            line.at for line in self.log if line.after is self.state and line.before is not None
        ]
        if self.ends_on and self.state is not State.SUPERSEDED:
            expired = datetime.combine(self.ends_on + timedelta(1), time(tzinfo=UTC))
            return min([expired, *moved[-1:]]) if self.state is State.ENDED else expired
        return moved[-1] if moved else self.created_at

    def is_over(self, today: date) -> bool:
        """Whether its last day has passed. Its state says so only once the expiry job has run."""
        return self.ends_on is not None and self.ends_on < today
