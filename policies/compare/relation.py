"""How a new note relates to an old one: first the same subject, then what differs.

Closeness in meaning cannot tell a repeat from a changed value, so this reads the words.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from policies.compare.conflict import conflict
from policies.compare.restatement import restates
from policies.language.grammar import parse_statement
from policies.language.languages import language_of
from policies.language.vocabulary import ENGLISH

_STATEMENT = 400
"""Longer texts are compared only around their first difference, and are never restatements."""
_LEAD = 80
_ASIDE = re.compile(r"[.!;]\s|\n| [-–—] |,? (?:because|since|so that)\b|, (?:so|as|which|but|and) ")


class Relation(StrEnum):
    SAME = "same"
    RESTATED = "restated"
    """Other words for the same statement, with nothing added, lost or changed."""
    CONFLICT = "conflict"
    DISTINCT = "distinct"


@dataclass(frozen=True, slots=True)
class Comparison:
    """A relation and, for a conflict, what differs, such as "10am became 9:30am"."""

    relation: Relation
    difference: str = ""


def canonical(text: str) -> str:
    """A form that two texts share only if case, spacing and closing punctuation alone differ."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split()).rstrip(" .!,;。！")


def compare(old: str, new: str) -> Comparison:
    """When in doubt, two notes are distinct, so that neither is lost."""
    if canonical(old) == canonical(new):
        return Comparison(Relation.SAME)
    whole = max(len(old), len(new)) <= _STATEMENT
    was, now = map(parse_statement, (old, new) if whole else _parting(old, new))
    # Only English words are known to be safe to leave out: "of" is Dutch for "or".
    english = language_of(old) is language_of(new) is ENGLISH
    if whole and english and restates(was, now):
        return Comparison(Relation.RESTATED)
    if difference := conflict(was, now) or _in_main_clauses(old, new):
        return Comparison(Relation.CONFLICT, difference)
    return Comparison(Relation.DISTINCT)


def _in_main_clauses(old: str, new: str) -> str | None:
    """A conflict that shows once the reasons and details that follow are left out."""
    was, now = (
        parse_statement(_ASIDE.split(text[: _LEAD * 2], maxsplit=1)[0]) for text in (old, new)
    )
    common = was.keys & now.keys
    return conflict(was, now) if len(common) > 1 else None


def _parting(old: str, new: str) -> tuple[str, str]:
    """Both texts from a little before their first difference."""
    start = 0
    while start < len(old) and old[start : start + _LEAD] == new[start : start + _LEAD]:
        start += _LEAD
    start = old.rfind(" ", 0, max(start - _LEAD, 0)) + 1
    was, now = (text[start : start + 4 * _LEAD].split(" ") for text in (old, new))
    return " ".join(was[:-1] or was), " ".join(now[:-1] or now)
