"""The parts of a stored chat message that are not its author's own words."""

import re
from collections.abc import Callable

from policies.erasure.phrases import MASK

_FORWARD = re.compile(r"^Forwarded from ([^\n]+?): .*?(?=\nForwarded from |\Z)", re.M | re.S)
_FILE = re.compile(r"\[file: ([^\n]*)\]")


def as_forwarded(author: str, text: str) -> str:
    return f"Forwarded from {author}: {text}"


def mask_forwards(text: str, is_erased: Callable[[str], bool]) -> str:
    """Mask each forward of an erased person's words, and keep the comment on it."""
    return _FORWARD.sub(lambda found: MASK if is_erased(found[1]) else found[0], text)


def file_names(text: str) -> set[str]:
    return set(_FILE.findall(text))


def without_file_names(text: str) -> str:
    return _FILE.sub("", text)
