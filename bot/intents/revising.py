"""Editing, merging, sharing and forgetting notes."""

from dataclasses import dataclass
from typing import ClassVar

from bot.intents.base import Intent, OnNote, OpensForm
from bot.intents.saving import NoteFields


@dataclass(frozen=True)
class OpenEditForm(OnNote, OpensForm, word="edit_form"):
    title: ClassVar[str] = "Edit note"

    form: NoteFields | None = None
    """What was entered, if someone else edited the note before it was submitted."""


@dataclass(frozen=True)
class Edit(OnNote, word="edit"):
    form: NoteFields


class ShowSimilar(OnNote, word="similar"): ...


@dataclass(frozen=True)
class Merge(OnNote, word="merge"):
    other: int
    confirmed: bool = False


@dataclass(frozen=True)
class Share(OnNote, word="share"):
    replacing: int | None = None


@dataclass(frozen=True)
class Forget(Intent, word="forget"):
    """Show what erasing a note or passage would take. Without one, the request's text finds it."""

    note: int | None = None
    passage: str | None = None

    @property
    def targets(self) -> list[int | str]:
        return [each for each in (self.note, self.passage) if each]


@dataclass(frozen=True)
class Erase(Intent, word="erase"):
    """Carry out the plan with this fingerprint. A button that carries none shows the plan again."""

    note: int | None = None
    passage: str | None = None
    plan: str = ""
