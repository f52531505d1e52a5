"""Vendors' keys and tokens, as Kingfisher's offline scanner finds them."""

import threading
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from policies.secrets import MASK, Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# The scanner misses a key that touches punctuation, so it also reads a copy without any.
_BLANKED = bytes.maketrans(b".,()?!*\\", b" " * 8)
_loading = threading.Lock()


@cache
def _load_scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner()


def warm() -> "Scanner":
    """Compile the rules, which takes seconds the first time: longer than Slack waits."""
    with _loading:
        return _load_scanner()


def scanned_secrets(text: str) -> Iterator[Span]:
    # Keys are ASCII. With one byte for every other character, offsets are those of the text.
    data = text.encode("ascii", errors="replace")
    for variant in {data, data.translate(_BLANKED)}:
        for finding in warm().scan(variant):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            if finding.visible and MASK[1:-1] not in text[start:end]:
                yield start, end
