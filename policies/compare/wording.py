"""A short statement as the row of words and values by which two are compared."""

import re
from functools import lru_cache

from policies.language.languages import fold, glossary_of, likeliest_language
from policies.language.values import Value, values_in

MAX_CHARACTERS = 400
"""Longer texts are only ever the same or distinct."""

Term = str | Value

_TOKEN = re.compile(r"[\u3040-\u9fff]|\w+(?:['’]\w+)?|[^\w\s.!\"“”'’*`]")
_OPENING = re.compile(
    r"\A\s*(?:(?:fyi|btw|reminder|note|decision)[:,] *"
    r"|we(?: have|['’]ve)? (?:decided|agreed) that )",
    re.I,
)
_ARTICLES = frozenset({"the", "a", "an", "per"})


@lru_cache(maxsize=1_024)
def terms_of(text: str) -> tuple[Term, ...]:
    """The words as written, without articles, and each value in place of its spelling."""
    text = _OPENING.sub("", text)
    row: list[Term] = []
    position = 0
    for value in values_in(text):
        # The reader takes "2nd" and "second" for 2, but the second floor is not two floors.
        ordinal = value.kind == "number" and not value.text[-1:].isdigit()
        row += [*_TOKEN.findall(text[position : value.span[0]]), value]
        row += [value.text] if ordinal and value.text.endswith(("st", "nd", "rd", "th")) else []
        position = value.span[1]
    row += _TOKEN.findall(text[position:])
    return tuple(term for at, term in enumerate(row) if not _is_article(term, at, len(row)))


def lowered(row: tuple[Term, ...]) -> list[Term]:
    return [term.lower().replace("’", "'") if isinstance(term, str) else term for term in row]


def negations_in(text: str) -> frozenset[str]:
    """The words of a text that say no, in lower case."""
    glossary = glossary_of(likeliest_language(text))
    words = (term for term in lowered(terms_of(text)) if isinstance(term, str))
    return frozenset(word for word in words if glossary.get(fold(word)) == "not")


def _is_article(term: Term, at: int, length: int) -> bool:
    """The "A" of "plan A" is none."""
    if not isinstance(term, str) or at == length - 1:
        return False
    return (term.lower() if at == 0 else term) in _ARTICLES
