"""Everything that the log can record: how each action is worded, and what Undo does with it."""

from enum import Enum, StrEnum, auto, unique
from typing import Self


class UndoRule(Enum):
    """What Undo does when it meets an action, reading a note's log from the newest line back."""

    REVERSE = auto()
    """Each note that the action moved returns to the state that it had."""
    SKIP = auto()
    """The action decided nothing, so Undo takes back the one before it."""
    STOP = auto()
    """Neither this action nor any before it can be undone."""


@unique
class Action(StrEnum):
    """The value is the word in the log and in JSON, so it never changes.

    `history` stands before "by Ana" in a note's history, and `headline` does on its card.
    """

    def __new__(cls, word: str, *_: object) -> Self:
        member = str.__new__(cls, word)
        member._value_ = word
        return member

    def __init__(self, word: str, history: str, headline: str, undo: UndoRule) -> None:
        self.history, self.headline, self.undo = history, headline, undo

    @classmethod
    def parse(cls, word: str) -> "Action":
        """The action that a word in the log stands for."""
        return cls(word)  # type: ignore[call-arg]  # This looks up a member, and builds none.

    # These bring a note in.
    SAVE = "save", "saved", "Saved", UndoRule.REVERSE
    PROPOSE = "propose", "proposed", "Promoted automatically", UndoRule.REVERSE
    IMPORT = "import", "imported", "Imported", UndoRule.STOP
    DROP = "drop", "dropped", "Dropped", UndoRule.SKIP

    # These are a person's decisions.
    PROMOTE = "promote", "approved", "Promoted", UndoRule.REVERSE
    REJECT = "reject", "rejected", "Rejected", UndoRule.REVERSE
    HOLD = "hold", "held", "Held", UndoRule.STOP
    REPLACE = "replace", "replacement approved", "Put in place of the old note", UndoRule.REVERSE
    KEEP_BOTH = "keep both", "kept beside another note", "Kept beside the other note", UndoRule.SKIP
    CONFIRM = "confirm", "confirmed", "Confirmed as still true", UndoRule.SKIP
    RETIRE = "retire", "marked as no longer true", "Marked as no longer true", UndoRule.REVERSE
    UNDO = "undo", "last decision undone", "Restored", UndoRule.STOP

    # These make a new note from older ones.
    EDIT = "edit", "edited", "Edited", UndoRule.REVERSE
    RECLASSIFY = "reclassify", "reclassified", "Reclassified", UndoRule.REVERSE
    MERGE = "merge", "merged", "Merged", UndoRule.REVERSE
    GRADUATE = "graduate", "offered to the team", "Offered to the team", UndoRule.REVERSE

    # These happen as time passes.
    RELEASE = "release", "back from hold", "Back from hold", UndoRule.SKIP
    LAPSE = "lapse", "left unanswered", "Left unanswered", UndoRule.STOP
    EXPIRE = "expire", "expired", "Expired", UndoRule.STOP
    END = "end", "ended", "Its end date has passed", UndoRule.STOP

    # These follow from a disconnection, a new connection or the erasure of a later version.
    SET_ASIDE = (
        "set aside",
        "set aside",
        "Set aside while its source is disconnected",
        UndoRule.STOP,
    )
    REINSTATE = "reinstate", "reinstated", "Reinstated", UndoRule.STOP

    # These delete notes, so only the log remains.
    WITHDRAW = "withdraw", "withdrawn", "Withdrawn", UndoRule.STOP
    FORGET = "forget", "forgotten", "Forgotten", UndoRule.STOP
    ERASE = "erase", "erased", "Erased", UndoRule.STOP

    # These are about a connection, and name no note.
    CONNECT = "connect", "connected", "Connected", UndoRule.STOP
    DISCONNECT = "disconnect", "disconnected", "Disconnected", UndoRule.STOP
