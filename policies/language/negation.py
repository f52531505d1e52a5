"""Whether a text denies something."""

import re

from policies.language.gloss import gloss
from policies.language.languages import language_of, likeliest_language
from policies.language.vocabulary import OTHER_DENIALS, Language

_NOT = re.compile(r"\bnot\b")
_NOT_ELSEWHERE = re.compile(OTHER_DENIALS, re.I)
_NOT_PREFIX = "ne"


def is_negated(text: str, language: Language | None = None) -> bool | None:
    """Whether it holds a word such as "not", "geen" or "jamais". None if it cannot be read.

    Give `language` for a few words out of a longer text, which are too few to tell it by.
    """
    language = language or language_of(text)
    return None if language is None else bool(_NOT.search(gloss(text, language).text))


def same_negation(one: str, other: str) -> bool:
    """Whether both texts say no or neither does, going by the usual words of many languages."""
    return not denied_by_prefix(one, other) and _may_deny(one) == _may_deny(other)


def denied_by_prefix(one: str, other: str) -> bool:
    """Whether one has a verb of the other with the "ne" of Czech or the Baltic languages."""
    first, second = (set(re.findall(r"\w{2,}", text.lower())) for text in (one, other))
    differing = first ^ second
    return any(_NOT_PREFIX + word in differing for word in differing)


def _may_deny(text: str) -> bool:
    return bool(_NOT_ELSEWHERE.search(text) or is_negated(text, likeliest_language(text)))
