"""How a note is worded: the speakers' own words, plus dates in brackets."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from policies.language.dates import pin_relative_dates
from policies.language.vocabulary import GERMAN
from policies.notes import Kind
from policies.text import one_line, sentences

TITLE_CHARACTERS = 80
_LEAST_OF_QUESTION = 20
_OPENING = 2_000
"""A note's title and kind are read from this many characters at its start."""

_ORDINAL = re.compile(r"\b\d\d?\.$")
_GERMAN_MONTHS = tuple(GERMAN.months.split())
_DECIDED = re.compile(
    r"\b(?:decided|decision|agreed|settled|resolved|approved|signed off|voted|chose|opted|picked"
    r"|(?:go|going|went|stick|sticking|staying) with|from now on|going forward|no more|it is[.!]*$"
    r"|(?:we(?:['’]re| are)|let['’]?s) (?:not )?(?:drop|mov|switch|keep|us|adopt|stop|kill|do)\w*"
    r"|we(?:['’]ll| will| won['’]t)|final call|effective (?:from|immediately))|\bthen[.!]*$",
    re.I,
)


def title_of(text: str) -> str:
    """The opening of a text on one line: its first sentence, and more if that says little."""
    title = ""
    for sentence, following in pairwise([*sentences(text.strip()[:_OPENING]), ""]):
        title = f"{title} {sentence}"
        inside_date = _ORDINAL.search(sentence) and following.lower().startswith(_GERMAN_MONTHS)
        if len(title.split()) > 3 and not title.endswith(("?", ":")) and not inside_date:
            break
    return one_line(title, TITLE_CHARACTERS).removesuffix(".") or title.strip()


def kind_of(text: str) -> Kind:
    """A decision if the text says that something was settled, otherwise a memory."""
    return Kind.DECISION if _DECIDED.search(text[:_OPENING]) else Kind.MEMORY


def title_of_reply(question: str, reply: str) -> str:
    """What was settled, after as much of its question as there is room for."""
    settled = title_of(reply)
    room = TITLE_CHARACTERS - len(settled) - 1
    return f"{one_line(question, room)} {settled}" if room >= _LEAST_OF_QUESTION else settled


def body_of(said: Sequence[tuple[str, date | None]]) -> str:
    """Each thing said on a line of its own, with its relative dates pinned to its day."""
    return "\n".join(pin_relative_dates(text, day) if day else text for text, day in said)
