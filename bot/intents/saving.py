"""Saving a message or some words as a note."""

from dataclasses import dataclass

from bot.intents.base import Intent, OpensForm
from policies.evidence import Speaker
from policies.notes import Kind


@dataclass(frozen=True)
class NoteFields:
    """What the note form holds. It has no `text` if the note is too long to reword there."""

    kind: Kind
    project: str
    text: str | None = None
    ends_on: str | None = None
    """An ISO date, or empty for none."""


@dataclass(frozen=True)
class Said:
    """A message that is being saved."""

    ts: str
    quote: str
    url: str | None
    author: str | None
    author_id: str | None
    speaker: Speaker
    forwarded: bool
    claimed_by: str | None = None
    """The outsider whose words it forwards."""


class Remember(Intent, word="remember"): ...


@dataclass(frozen=True)
class SaveMessage(Intent, word="save_message"):
    ts: str = ""
    """The message that was reacted to. A forward comes with the request instead."""


class OpenSaveForm(OpensForm, word="open_save_form"):
    """The "Remember this" shortcut. Its message comes with the request."""

    title = "Remember this"


@dataclass(frozen=True)
class SaveForm(Intent, word="save_form"):
    said: Said
    whole: str
    """The digest of the whole message, of which `said` may hold only the start."""
    form: NoteFields
