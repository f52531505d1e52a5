"""Rule 6: redact first. All text passes through here before anything else is done with it."""

import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from policies.secrets import MASK, Span, mask, typed_secrets

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_WINDOW_BYTES = 1 << 20
_BETWEEN = b"\n\n"
# The scanner misses a key that touches punctuation, so it also reads a copy without any.
_PUNCTUATION = b".,()?!*\\" + "“”‘’".encode()
_BLANKED = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_loading = threading.Lock()


@cache
def _load_scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner()


def warm() -> "Scanner":
    """Compile the rules, which takes seconds the first time: longer than Slack waits."""
    with _loading:
        return _load_scanner()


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


def _windows(texts: Iterable[str]) -> Iterator[list[bytes]]:
    window: list[bytes] = []
    size = 0
    for text in texts:
        window.append(text.encode(errors="replace").replace(b"\0", b""))
        size += len(window[-1])
        if size >= _WINDOW_BYTES:
            yield window
            window, size = [], 0
    if window:
        yield window


def _redact_window(texts: list[bytes]) -> Iterator[str]:
    starts = [0, *accumulate(len(text) + len(_BETWEEN) for text in texts)]
    spans: dict[int, list[Span]] = defaultdict(list)
    for start, end in _secrets(_BETWEEN.join(texts)):
        for index in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1)):
            low, high = max(start - starts[index], 0), min(end - starts[index], len(texts[index]))
            if low < high:
                spans[index].append((low, high))
    for index, text in enumerate(texts):
        yield (mask(text, spans[index]) if index in spans else text).decode(errors="ignore")


def _secrets(text: bytes) -> Iterator[Span]:
    yield from typed_secrets(text)
    for variant in {text, text.translate(_BLANKED)}:
        for finding in warm().scan(variant):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            if finding.visible and MASK[1:-1].encode() not in text[start:end]:
                yield start, end
