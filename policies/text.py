"""Small text functions that several packages share."""

import hashlib
import re
from collections.abc import Iterator

DISTINCTIVE_CHARACTERS = 30
"""A shorter text may well be said again, by someone else and about something else."""

_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_STRUCK = re.compile(r"~~[^\s~](?:~?[^~\n])*+~~|(?<![^\s(*_])~[^\s~/][^~\n]*+(?<=\S)~(?!\w)")
"""As Markdown and as Slack mark it. Neither "~5 to ~10" nor a home folder is struck out."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\s])|(?<=[。！？])|\n+")


def digest(*parts: str) -> str:
    """A short, stable fingerprint. Give it redacted text only."""
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=12).hexdigest()


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut between words where that loses little."""
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit * 2 // 3, limit)
    return text[: space if space > 0 else limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text[: limit * 8].split()), limit)


def sentences(text: str) -> list[str]:
    return [part for piece in _SENTENCE_END.split(text) if (part := piece.strip())]


def without_struck(text: str) -> str:
    """What a text still says: its writer took back whatever is struck out."""
    return _STRUCK.sub("", text) if "~" in text else text


def split(text: str, limit: int) -> Iterator[str]:
    """Pieces of at most `limit` characters that join back into exactly `text`."""
    start = 0
    while len(text) - start > limit:
        end = start + limit
        found = ((text.rfind(mark, start + limit // 3, end), mark) for mark in _BREAKS)
        end = next((at + len(mark) for at, mark in found if at >= 0), end)
        yield text[start:end]
        start = end
    yield text[start:]


def counted(number: int, noun: str) -> str:
    """ "1 note", "2,000 notes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
