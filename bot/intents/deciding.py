"""Deciding about notes, by button or by reaction."""

from dataclasses import dataclass
from enum import StrEnum, auto

from bot.intents.base import Intent, OnNote


class Choice(StrEnum):
    """The answers that an emoji can give, or a button can give for many notes at once."""

    PROMOTE = auto()
    REJECT = auto()
    HOLD = auto()


EMOJI = {
    "white_check_mark": Choice.PROMOTE,
    "heavy_check_mark": Choice.PROMOTE,
    "+1": Choice.PROMOTE,
    "thumbsup": Choice.PROMOTE,
    "x": Choice.REJECT,
    "heavy_multiplication_x": Choice.REJECT,
    "-1": Choice.REJECT,
    "thumbsdown": Choice.REJECT,
    "double_vertical_bar": Choice.HOLD,
}
SAVE_EMOJI = "brain"


@dataclass(frozen=True)
class OnReaction(Intent, word=None):
    ts: str
    emoji: str
    event_ts: str


@dataclass(frozen=True)
class Promote(OnNote, word="promote"):
    replacing: bool = False
    """Only buttons that 0.1.0 posted have this. They do not name the note to replace."""
    anyway: bool = False
    sharing: bool = False
    """Whether the button said that it shows the note to the whole team."""


@dataclass(frozen=True)
class Replace(OnNote, word="replace"):
    old: int
    anyway: bool = False


@dataclass(frozen=True)
class KeepBoth(OnNote, word="keep_both"):
    anyway: bool = False
    others: tuple[int, ...] = ()


class Reject(OnNote, word="reject"): ...


class Hold(OnNote, word="hold"): ...


class Confirm(OnNote, word="confirm"): ...


class Retire(OnNote, word="retire"): ...


@dataclass(frozen=True)
class Undo(OnNote, word="undo"):
    act: int | None = None
    """The step that the button stood beside."""


@dataclass(frozen=True)
class ConfirmAll(Intent, word="confirm_all"):
    choice: Choice
    notes: list[int]


@dataclass(frozen=True)
class UndoAll(Intent, word="undo_all"):
    acts: dict[int, int]
    """The step to take back, by note."""


@dataclass(frozen=True)
class DecideAll(Intent, word="decide_all"):
    choice: Choice
    notes: list[int]


@dataclass(frozen=True)
class React(OnReaction, word="react"):
    choice: Choice


@dataclass(frozen=True)
class TakeBack(OnReaction, word="take_back"):
    """A reaction was removed."""

    choice: Choice = Choice.PROMOTE


class SaveByReaction(OnReaction, word="save_by_reaction"):
    """:brain: was added to a message."""


class TakeBackSave(OnReaction, word="take_back_save"):
    """:brain: was removed."""
