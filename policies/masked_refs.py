"""The ref of a file with a secret in its path is stored masked. This tells whose ref one is."""

import re
from collections.abc import Sequence

from policies.secrets.text import MASK
from policies.text import digest

_MARK_CHARACTERS = 4
"""Enough to tell apart two names that differ only in a secret, and too few to confirm a guess."""
_MARKED = re.compile(rf"(.*{re.escape(MASK)}.*)(~\w{{{_MARK_CHARACTERS}}})", re.S)


def mark_of(ref: str) -> str:
    """The ending that the masked form of a ref gets."""
    return f"~{digest(ref)[:_MARK_CHARACTERS]}"


def is_masked(ref: str) -> bool:
    return MASK in ref and bool(_MARKED.fullmatch(ref))


def stands_for(stored: str, ref: str) -> bool:
    """Whether a stored ref is the masked form of this one."""
    marked = _MARKED.fullmatch(stored)
    return bool(marked and _fits(marked[1], ref) and marked[2] == mark_of(ref))


def lies_within(stored: str, places: Sequence[str]) -> bool:
    """Whether a stored ref, masked or not, is that of one of these paths or of a file below it."""
    if f"{stored}/".startswith(tuple(f"{place.rstrip('/')}/" for place in places)):
        return True
    folders = stored.split("/")[:-1]
    return is_masked(stored) and any(
        stands_for(stored, place) or _fits("/".join(folders[: place.count("/") + 1]), place)
        for place in places
    )


def _fits(masked: str, path: str) -> bool:
    return bool(re.fullmatch("[^/]+".join(map(re.escape, masked.split(MASK))), path))
