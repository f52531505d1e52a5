"""Which of a project's notes are on the subject of a new statement."""

import re
from collections.abc import Sequence
from functools import lru_cache

from brain.search.embedder import Embedder
from policies.gate import without_pins
from policies.language.values import ValueKind, values_in
from policies.recall.query import terms

_CHARACTERS = 300
"""A note's subject shows in its opening, and the model's time grows with the length."""
_SAME_SORT_OF_VALUE = 0.08
_SORTS = {
    **dict.fromkeys((ValueKind.MONEY, ValueKind.PERCENT), ("amount",)),
    **dict.fromkeys((ValueKind.DATE, ValueKind.MONTH, ValueKind.WEEKDAY), ("day",)),
    ValueKind.NUMBER: ("amount", ValueKind.DURATION),  # As in "109 at renewal" and "net 30".
}


def closeness(
    embedder: Embedder, text: str, others: Sequence[str], names: Sequence[str]
) -> dict[str, float]:
    """How close each of the others is, from 0 for unrelated texts to 1, nearest first.

    The project's `names` are left out, or all of a client's notes would look alike. For the order,
    the vectors are also centred, so that a note that is a little like everything does not lead.
    """
    import numpy as np

    if not others:
        return {}
    new, *old = (_without(_opening(each), tuple(names)) for each in (text, *others))
    vectors = embedder.embed([new, *old]) if embedder.reads(new) else None
    if vectors is None:
        close = order = np.array([_overlap(_words(new), _words(each)) for each in old])
    else:
        baseline, rest = embedder.baseline, vectors[1:]
        close = (rest @ vectors[0] - baseline) / (1 - baseline)
        typical = (rest @ rest.sum(axis=0) - 1) / max(len(old) - 1, 1)
        alike = np.array([values_alike(new, each) for each in old])
        order = close - typical / (1 - baseline) + _SAME_SORT_OF_VALUE * alike
    return {others[at]: float(close[at]) for at in np.argsort(-order, kind="stable")}


def values_alike(one: str, other: str) -> float:
    """From -0.5 to 0.5: a change keeps the sort of its value, as a price follows a price."""
    ours, theirs = _sorts(_opening(one)), _sorts(_opening(other))
    if ours and theirs:
        return 0.5 if ours & theirs else -0.5
    return -0.25 if ours or theirs else 0.0


def _opening(text: str) -> str:
    """The dates that Sayso pinned go, or all that was said in one week would look alike."""
    return without_pins(text[:_CHARACTERS])


@lru_cache(maxsize=4_096)
def _without(text: str, names: tuple[str, ...]) -> str:
    """People shorten "Pellam Books" to "Pellam", so a name's first word goes too."""
    firsts = [first for name in names for first in name.split()[:1] if len(first) > 3]
    spellings = "|".join(map(re.escape, sorted({*names, *firsts}, key=len, reverse=True)))
    bare = re.sub(rf"(?i)(?<!\w)(?:{spellings})(?:['’]?s)?(?!\w)", "", text) if names else text
    return " ".join(bare.split()) or text


@lru_cache(maxsize=4_096)
def _sorts(text: str) -> frozenset[str]:
    return frozenset(
        sort for each in values_in(text) for sort in _SORTS.get(each.kind, [each.kind])
    )


def _words(text: str) -> frozenset[str]:
    return frozenset(word for term in terms(text) for word in term.words)


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0
