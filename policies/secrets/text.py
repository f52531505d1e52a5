"""A text as the rules read it, and masking parts of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

MASK = "[redacted]"

Span = tuple[int, int]

# Each is replaced by as many characters, so that positions stay those of the original.
_PLAIN_FORMS = {
    **dict.fromkeys("\u00a0\u202f\u2009\u3000\u200b", " "),
    **dict.fromkeys("“”„«»「」『』", '"'),
    "‘": "'",
    "’": "'",
    "：": ":",
    "＝": "=",
    "（": "(",
    "）": ")",
    "İ": "I",
    "&lt;": "   <",
    "&gt;": ">   ",
    "%20": "   ",
}


@dataclass(frozen=True, slots=True)
class Text:
    """A text with plain spaces, quotes and signs, in its own case and in lower case."""

    cased: str
    lower: str

    @classmethod
    def of(cls, original: str) -> Self:
        for form, plain in _PLAIN_FORMS.items():
            original = original.replace(form, plain)
        return cls(original, original.lower())

    def before(self, at: int, characters: int = 40) -> str:
        """The lower-case text that leads up to a position."""
        return self.lower[max(at - characters, 0) : at]


def mask(text: str, spans: Iterable[Span]) -> str:
    """Replace each span, or run of overlapping spans, with the mask."""
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])
