"""How a new note relates to an old one."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum


class Relation(StrEnum):
    SAME = "same"
    RESTATED = "restated"
    CONFLICT = "conflict"
    DISTINCT = "distinct"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A relation and, for a conflict, what differs."""

    relation: Relation
    difference: str = ""


def canonical(text: str) -> str:
    """A form that two texts share only if case, spacing and closing punctuation alone differ."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split()).rstrip(" .!,;。！")


def compare(old: str, new: str, similarity: float | None = None) -> Comparison:
    """Check for the same subject, then for what differs."""
    old, new = canonical(old), canonical(new)
    if old == new:
        return Comparison(Relation.SAME)
    was, now = old.split(), new.split()
    if len(was) == len(now):
        changes = [(a, b) for a, b in zip(was, now, strict=True) if a != b]
        if len(changes) == 1 and changes[0][0] != was[0]:
            return Comparison(Relation.CONFLICT, "{} became {}".format(*changes[0]))
    if re.sub(r"\b(?:do not|not|never) ", "", old) == re.sub(r"\b(?:do not|not|never) ", "", new):
        return Comparison(Relation.CONFLICT, "one says the opposite")
    return Comparison(Relation.DISTINCT)
