"""Whether a text denies something."""

import re

from policies.language.gloss import gloss
from policies.language.languages import language_of
from policies.language.vocabulary import Language

_NOT = re.compile(r"\bnot\b")


def is_negated(text: str, language: Language | None = None) -> bool | None:
    """Whether it holds a word such as "not", "geen" or "jamais". None if it cannot be read.

    Give `language` for a few words out of a longer text, which are too few to tell it by.
    """
    language = language or language_of(text)
    return None if language is None else bool(_NOT.search(gloss(text, language).text))
