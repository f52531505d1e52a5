"""Asking what Sayso knows, and responding to its answer."""

from dataclasses import dataclass
from typing import Literal

from bot.intents.base import Intent, OnNote, OpensForm
from bot.intents.saving import NoteFields
from policies.briefs.brief import BriefPart

Fault = Literal["wrong", "outdated"]


class Recall(Intent, word="recall"): ...


class SaysWho(OnNote, word="says_who"): ...


@dataclass(frozen=True)
class ShowSource(Intent, word="source"):
    passage: int


@dataclass(frozen=True)
class TurnPage(Intent, word="page"):
    passage: int
    page: int
    version: int


@dataclass(frozen=True)
class RateAnswer(Intent, word="rate_answer"):
    helpful: bool
    note: int | None = None
    """The note that led the answer."""
    passage: int | None = None
    """The evidence that led it, if no note did."""


class ShowChanges(Intent, word="changes"): ...


@dataclass(frozen=True)
class ShowBrief(Intent, word="brief"):
    again: str = ""
    """In a button, it names the project by its id, and the period."""
    part: BriefPart | None = None
    markdown: bool = False


@dataclass(frozen=True)
class ShowPending(Intent, word="pending"):
    held: bool = False


class ShowHome(Intent, word="home"): ...


@dataclass(frozen=True)
class Doubt(OnNote, word="doubt"):
    about: Fault


@dataclass(frozen=True)
class OnPassage(Intent, word=None):
    passage: int


@dataclass(frozen=True)
class DoubtEvidence(OnPassage, word="doubt_evidence"):
    about: Fault


class OpenCorrectionForm(OnPassage, OpensForm, word="correction_form"):
    title = "Say what is true"


@dataclass(frozen=True)
class SaveCorrection(OnPassage, word="save_correction"):
    form: NoteFields
