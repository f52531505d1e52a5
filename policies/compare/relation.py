"""How a new note relates to an old one. When in doubt they are distinct, so neither is lost.

Closeness in meaning cannot tell a repeat from a changed value, so this reads the words.
"""

import unicodedata
from enum import StrEnum
from itertools import product
from typing import TypeGuard

from policies.compare.conflict import are_opposites, conflicts, differ_by_denial
from policies.compare.wording import MAX_CHARACTERS, Term, lowered, terms_of
from policies.language.languages import language_of
from policies.language.negation import is_negated
from policies.language.values import Value

_AGREES_FROM = 0.9
_AGREES_ON_VALUES_FROM = 0.8
"""The closeness from which other words are taken to say the same. Equal values lower it."""
_QUALIFIERS = frozenset(
    """only all every any if unless until before after except maybe might may could should must
    can probably was were used from to by over under least most minimum maximum more less stop
    stopped off out ? < >""".split()
)
_REWORDED_FREELY = frozenset("all every must from to by out".split())


class Relation(StrEnum):
    SAME = "same"
    RESTATED = "restated"
    """The same words in the same order, but for articles and how values are spelled."""
    AGREES = "agrees"
    """Other words for what seems the same. That is support for a note, and drops no save."""
    CONFLICT = "conflict"
    DISTINCT = "distinct"


def canonical(text: str) -> str:
    """A form that two texts share only if case, spacing and closing punctuation alone differ."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split()).rstrip(" .!,;。！")


def compare(old: str, new: str, closeness: float = 0.0) -> Relation:
    """`closeness` is in meaning, from 0 for unrelated texts to 1."""
    if canonical(old) == canonical(new):
        return Relation.SAME
    if max(len(old), len(new)) > MAX_CHARACTERS or not (terms_of(old) and terms_of(new)):
        return Relation.DISTINCT
    readable = language_of(old) is language_of(new) is not None
    if readable and lowered(terms_of(old)) == lowered(terms_of(new)):
        return Relation.RESTATED
    if conflicts(old, new) or (not readable and differ_by_denial(canonical(old), canonical(new))):
        return Relation.CONFLICT
    valued = any(isinstance(term, Value) for term in terms_of(old))
    close = closeness >= (_AGREES_ON_VALUES_FROM if valued else _AGREES_FROM)
    agrees = readable and close and _nothing_differs(old, new, valued)
    return Relation.AGREES if agrees else Relation.DISTINCT


def _nothing_differs(old: str, new: str, valued: bool) -> bool:
    """Whether they share all that a sentence model is deaf to: values, names, a no, a condition."""
    was, now = (lowered(terms_of(text)) for text in (old, new))
    lost, gained = set(was) - set(now), set(now) - set(was)
    names = {t.lower() for text in (old, new) for t in terms_of(text)[1:] if _is_name(t)}
    fixed = [
        ([t for t in row if isinstance(t, Value)], [t for t in row if t in names])
        for row in (was, now)
    ]
    # "From 1 May" and "by 1 May" differ, but one of those words alone is a matter of phrasing.
    exchanged = bool(lost & _REWORDED_FREELY and gained & _REWORDED_FREELY)
    qualifiers = _QUALIFIERS - _REWORDED_FREELY if valued and not exchanged else _QUALIFIERS
    # With one word for another in the same place, as in "audit logs" and "access logs", or with
    # the same words in another order, they are as likely to be about different things.
    swapped = len(was) == len(now) and sum(a != b for a, b in zip(was, now, strict=True)) <= 2
    return (
        fixed[0] == fixed[1]
        and is_negated(old) == is_negated(new)
        and bool(lost or gained)
        and not swapped
        and not qualifiers & (lost | gained)
        and not any(are_opposites(*pair) for pair in product(lost, gained))
    )


def _is_name(term: Term) -> TypeGuard[str]:
    return isinstance(term, str) and term != term.lower()
