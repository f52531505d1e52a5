"""Rule 8: where erased words are kept out of a later reading, and where they are left alone."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from policies.erasure.phrases import Phrase, Span, Words
from policies.evidence import TEXT_KEY
from policies.labels import Audience
from policies.text import digest, sentences

_WRAP = re.compile(r"\n(?=[ \t>]*(\w))")


def is_section(key: str | None) -> bool:
    """Whether a passage is known by its text, as opposed to a message or comment with an id."""
    return (key or TEXT_KEY).startswith(TEXT_KEY)


def home_of(ref: str, key: str | None = None) -> str:
    """A fingerprint of a message or comment or, for a section, of the document that holds it."""
    return digest(ref) if is_section(key) else digest(ref, str(key))


def audience_code(audience: Audience) -> str:
    return digest(str(audience))


def unwrapped_sentences(text: str) -> list[str]:
    return sentences(_WRAP.sub(lambda wrap: " " if wrap[1].islower() else "\n", text))


@dataclass(frozen=True, slots=True)
class ErasedText:
    """The fingerprints of one erased text, and of the places that it was erased from."""

    whole: Phrase
    sentences: tuple[Phrase, ...]
    """Those that nothing beside it shared. They find it again once it has been edited."""
    homes: frozenset[str]
    follows: bool
    """Whether it is looked for in other documents, since a document may be renamed or moved."""
    readable: frozenset[str] | None
    """The audiences that whoever erased it could read. None means all."""
    spared: frozenset[str]
    """The other audiences that held a copy. They keep it."""
    contexts: tuple[Phrase, ...] = ()
    """If it is too short to be known by itself, the sections that it stood in."""

    def spans_at_home(self, found: Mapping[Phrase, Sequence[Span]]) -> Sequence[Span]:
        return found.get(self.whole) or [s for each in self.sentences for s in found.get(each, ())]

    def spans_elsewhere(
        self, found: Mapping[Phrase, Sequence[Span]], words: Words, audience: Audience, *, new: bool
    ) -> Sequence[Span]:
        """What to mask in another document. Only a `new` one may be a home under another name."""
        if not self.follows:
            return ()
        copies, code = found.get(self.whole, ()), audience_code(audience)
        moved = [span for span in copies if new and words.is_whole_text(span)]
        if self.readable is not None and code not in self.readable:
            return moved if self.whole.distinctive and code not in self.spared else ()
        if copies:
            in_context = new and any(each in found for each in self.contexts)
            return copies if self.whole.distinctive or in_context else moved
        reordered = all(each in found for each in self.sentences)
        telling = any(each.distinctive for each in self.sentences)
        return self.spans_at_home(found) if new and reordered and telling else ()

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self).items()
        return {name: sorted(it) if isinstance(it, frozenset) else it for name, it in fields}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            Phrase(**stored["whole"]),
            tuple(Phrase(**each) for each in stored["sentences"]),
            frozenset(stored["homes"]),
            stored["follows"],
            None if stored["readable"] is None else frozenset(stored["readable"]),
            frozenset(stored["spared"]),
            tuple(Phrase(**each) for each in stored.get("contexts", ())),
        )
