"""Whether a text denies something."""

import re

from policies.language.gloss import gloss
from policies.language.languages import language_of, likeliest_language
from policies.language.vocabulary import Language

_NOT = re.compile(r"\bnot\b")
_NOT_ELSEWHERE = re.compile(
    r"\b(?:inte|icke|ej|ikke|ikkje|ekki|ingen|inga|aldrig|aldri|ei|eivät|älä|non|mai|senza|não|nem"
    r"|nu|nie|ne|nincs|nikdy|nigdy|bez|δεν|μην|όχι|не|нет|ні|без|değil|yok|tidak|bukan|jangan"
    r"|không|chưa|לא|אין|لا|لن|لم|ليس|안|못)\b"
    r"|m[ıiuü]yor|m[ae]y[ae]c[ae]k|m[ae]z\b|नहीं|ไม่|[不没沒别別勿未無无非禁않없]|ない|なく|ません|ず",
    re.I,
)
_NOT_PREFIX = "ne"


def is_negated(text: str, language: Language | None = None) -> bool | None:
    """Whether it holds a word such as "not", "geen" or "jamais". None if it cannot be read.

    Give `language` for a few words out of a longer text, which are too few to tell it by.
    """
    language = language or language_of(text)
    return None if language is None else bool(_NOT.search(gloss(text, language).text))


def same_negation(one: str, other: str) -> bool:
    """Whether both texts say no or neither does, going by the usual words of many languages."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (one, other))
    # Czech, Slovak and the Baltic languages deny a verb with a prefix.
    if any(_NOT_PREFIX + word in first ^ second for word in first ^ second):
        return False
    return _may_deny(one) == _may_deny(other)


def _may_deny(text: str) -> bool:
    return bool(_NOT_ELSEWHERE.search(text) or is_negated(text, likeliest_language(text)))
