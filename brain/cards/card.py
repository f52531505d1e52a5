"""A card: one of Sayso's messages. It holds keys and ids, never anyone's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, TypedDict

from policies.labels import Audience

CARDS_PER_THREAD = 10
"""The most cards in one review thread. `Brain.cards_per_day` limits a day's threads together."""


class CardKind(StrEnum):
    NOTE = "note"
    PROMPT = "prompt"
    CHECK = "check"
    """It asks a note's owner if the note is still true."""
    RUN = "run"
    """It opens a review thread, and says how much of it still waits."""
    WELCOME = "welcome"
    DIGEST = "digest"
    MESSAGE = "message"
    """Any other message that is written once: an answer or an alert."""
    HOME = "home"
    """Someone's Home tab, which Slack keeps until it is published again."""


WRITTEN_ONCE = frozenset({CardKind.DIGEST, CardKind.MESSAGE})


class CardState(StrEnum):
    INTENDED = "intended"
    SENDING = "sending"
    """It may or may not have reached Slack."""
    POSTED = "posted"
    WITHHELD = "withheld"
    """It was taken down while a guest could read it, and may return."""
    REMOVED = "removed"


class CardDetails(TypedDict, total=False):
    """What each kind of card needs besides its note. The keys are stored, so never rename one."""

    # A prompt says whom it asks, where they spoke, and whether it was moved to their DM.
    # A welcome has the channel too.
    speaker: str
    channel: str
    moved: bool

    # A check says why it asks and, after a doubt, who raised it.
    # The message about doubted evidence says why, too.
    about: Literal["evidence", "check", "wrong", "outdated"]
    by: str

    # A review thread's opening counts the notes of one run, or of several on a later day.
    run: int
    runs: list[int]
    notes: list[int]
    replies: int

    # A digest has a tag for each thing that is open, and for those that are new.
    open: list[str]
    new: list[str]


@dataclass(frozen=True, slots=True)
class Card:
    """A message that is or will be in `channel`. In a DM, `person_id` says whose."""

    key: str
    kind: CardKind
    channel: str
    person_id: str | None = None
    thread_ts: str | None = None
    note_id: int | None = None
    details: CardDetails = field(default_factory=CardDetails)
    state: CardState = CardState.INTENDED
    ts: str | None = None
    drawn: str | None = None
    """A fingerprint of what Slack shows."""
    shows: Mapping[str, Sequence[Any]] | None = None
    """The ids of its `notes`, `passages` and `questions`, their `audiences`, and fingerprints of
    the `evidence` that it quotes."""
    tried_at: datetime | None = None
    """When a post began that may still be on its way."""
    created_at: datetime | None = None

    @property
    def replies(self) -> int:
        """How many of its notes a review thread's opening has cards for."""
        return self.details.get("replies", min(len(self.details["notes"]), CARDS_PER_THREAD))

    @property
    def question_ids(self) -> Sequence[int]:
        """Those of the colleagues' questions that it shows."""
        return (self.shows or {}).get("questions", ())

    @property
    def audiences(self) -> frozenset[Audience]:
        """Those of everything in it, when it was last drawn."""
        return frozenset(map(Audience.parse, (self.shows or {}).get("audiences", ())))
