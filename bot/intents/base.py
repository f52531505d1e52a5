"""What every intent is built on, and the register of their words."""

from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import TypeAdapter

BY_WORD: dict[str, type["Intent"]] = {}
_ADAPTERS: dict[str, TypeAdapter["Intent"]] = {}


@dataclass(frozen=True)
class Intent:
    """Subclass it with a `word`, or with `word=None` for a base that only shares fields."""

    word: ClassVar[str]

    def __init_subclass__(cls, *, word: str | None) -> None:
        if word in BY_WORD:
            raise TypeError(f"Two intents have the word {word!r}.")
        if word:
            cls.word, BY_WORD[word] = word, cls

    def arguments(self) -> dict[str, Any]:
        """Its fields as JSON, which `parse` reads back."""
        return dict(adapter_for(self.word).dump_python(self, mode="json", exclude_defaults=True))


def adapter_for(word: str) -> TypeAdapter[Intent]:
    if word not in _ADAPTERS:
        _ADAPTERS[word] = TypeAdapter(BY_WORD[word])
    return _ADAPTERS[word]


@dataclass(frozen=True)
class OnNote(Intent, word=None):
    note: int


class OpensForm(Intent, word=None):
    """Slack wants a form within three seconds, so an empty one opens and the handler fills it."""

    title: ClassVar[str]
