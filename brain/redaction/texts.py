"""Redacting texts, JSON values and refs."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any

from brain.redaction.scanner import scanned_secrets
from brain.redaction.split_keys import split_secrets
from policies.masked_refs import mark_of
from policies.refs import Ref
from policies.secrets import MASK, Span, mask, typed_secrets

_WINDOW_CHARACTERS = 1 << 20
_BETWEEN = "\n\n"


def redact(text: str) -> str:
    """The text with its secrets masked, and without NULs, which PostgreSQL refuses."""
    return redact_all([text])[0]


def redact_all(texts: Iterable[str]) -> list[str]:
    """Redact consecutive texts together, so that a key split between two is still seen."""
    return [text for window in _windows(texts) for text in _redact_window(window)]


def redact_json(value: Any, key: str | None = None) -> Any:
    """Redact a JSON value, which may be a secret only by its key: `{"password": "tulip"}`."""
    if isinstance(value, list | tuple):
        return [redact_json(item, key) for item in value]
    if isinstance(value, dict):
        return {redact(str(name)): redact_json(item, str(name)) for name, item in value.items()}
    if isinstance(value, bool) or not isinstance(value, str | int):
        return value
    opening = "" if key is None else f'{key}: "'
    redacted = redact(f"{opening}{value}")
    text = redacted.removeprefix(opening) if redacted.startswith(opening) else MASK
    return value if text == str(value) else text


def redact_ref(ref: str) -> str:
    """A ref that names the same thing each time, without a secret in a file's or folder's name."""
    parsed = Ref.parse(ref)
    # The full stop keeps a folder called "Passwords" from announcing the name that follows it.
    names = redact_all(f"{name} ." for name in parsed.path.split("/"))
    path = "/".join(name.removesuffix(" .") for name in names)
    if path == parsed.path:
        return ref
    return f"{Ref(parsed.service, path)}{mark_of(ref)}"


def _windows(texts: Iterable[str]) -> Iterator[list[str]]:
    window: list[str] = []
    size = 0
    for text in texts:
        # Encoding replaces half of a surrogate pair, which no database would store.
        window.append(text.encode(errors="replace").decode().replace("\0", ""))
        size += len(text)
        if size >= _WINDOW_CHARACTERS:
            yield window
            window, size = [], 0
    if window:
        yield window


def _redact_window(texts: list[str]) -> Iterator[str]:
    starts = [0, *accumulate(len(text) + len(_BETWEEN) for text in texts)]
    whole = _BETWEEN.join(texts)
    spans: dict[int, list[Span]] = defaultdict(list)
    for start, end in (*typed_secrets(whole), *scanned_secrets(whole), *split_secrets(whole)):
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            low, high = max(start - starts[index], 0), min(end - starts[index], len(texts[index]))
            if low < high:
                spans[index].append((low, high))
    for index, text in enumerate(texts):
        yield mask(text, spans[index]) if index in spans else text
