"""Everything that the log can record: how each action is worded, and what Undo does with it."""

from enum import StrEnum, unique
from typing import Self


@unique
class Action(StrEnum):
    """The value is the word in the log and in JSON, so it never changes.

    `history` stands before "by Ana" in a note's history, and `headline` does on its card.
    `undone` follows "Ana undid". An action that has none cannot be undone.
    """

    def __new__(cls, word: str, *_: object) -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        return member

    def __init__(self, word: str, history: str, headline: str, undone: str | None = None) -> None:
        self.history, self.headline, self.undone = history, headline, undone

    @property
    def revises(self) -> bool:
        """Whether it makes a new version of older notes."""
        return self in (Action.EDIT, Action.RECLASSIFY, Action.MERGE, Action.GRADUATE)

    @classmethod
    def parse(cls, word: str) -> "Action":
        """The action that a word in the log stands for."""
        return cls(word)  # type: ignore[call-arg]  # This looks up a member, and builds none.

    # These bring a note in.
    SAVE = "save", "saved", "Saved", "the save"
    PROPOSE = "propose", "proposed", "Promoted automatically", "the automatic promotion"
    IMPORT = "import", "imported", "Imported"
    DROP = "drop", "dropped", "Dropped"

    # These are a person's decisions.
    PROMOTE = "promote", "approved", "Promoted", "the promotion"
    REJECT = "reject", "rejected", "Rejected", "the rejection"
    HOLD = "hold", "held", "Held", "the hold"
    REPLACE = "replace", "replacement approved", "Chosen as the replacement", "the replacement"
    KEEP_BOTH = (
        "keep both",
        "kept beside another note",
        "Kept beside the other note",
        "keeping both",
    )
    CONFIRM = "confirm", "confirmed", "Confirmed as still true", "the confirmation"
    CORRECT = "correct", "given as a correction", "Given as the correction", "the correction"
    RETIRE = "retire", "marked as no longer true", "Marked as no longer true", "retiring it"
    UNDO = "undo", "undone", "Restored"

    # These make a new note from older ones.
    EDIT = "edit", "edited", "Edited", "the edit"
    RECLASSIFY = "reclassify", "kind changed", "Kind changed", "the change of kind"
    MERGE = "merge", "merged", "Merged", "the merge"
    GRADUATE = "graduate", "offered to the team", "Offered to the team", "sharing it"

    # These happen as time passes.
    RELEASE = "release", "back from hold", "Back from hold"
    LAPSE = "lapse", "left unanswered", "Left unanswered"
    EXPIRE = "expire", "expired", "Expired"
    END = "end", "ended", "Its end date has passed"

    # This follows from an owner's leaving. It is in the history, and changes nothing else.
    HAND_OVER = "hand over", "passed to the project's lead", "Passed to the project's lead"

    # These follow from a disconnection, a new connection or the erasure of a later version.
    SET_ASIDE = "set aside", "set aside", "Set aside while its source is disconnected"
    REINSTATE = "reinstate", "reinstated", "Reinstated"

    # These delete notes, so only the log remains.
    WITHDRAW = "withdraw", "withdrawn", "Withdrawn"
    FORGET = "forget", "forgotten", "Forgotten"
    ERASE = "erase", "erased", "Erased"

    # These are about a connection, and name no note.
    CONNECT = "connect", "connected", "Connected"
    DISCONNECT = "disconnect", "disconnected", "Disconnected"
