"""How a note is worded: the speakers' own words, plus dates in brackets."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from policies.language.dates import last_day, pin_relative_dates
from policies.language.lexicon import VERBS
from policies.language.vocabulary import GERMAN
from policies.notes import Kind
from policies.text import one_line, sentences

TITLE_CHARACTERS = 80
_LEAST_OF_QUESTION = 20
_OPENING = 2_000
"""A note's title, kind and end are read from this many characters at its start."""

_ORDINAL = re.compile(r"\b\d\d?\.$")
_GERMAN_MONTHS = tuple(GERMAN.months.split())
_DECIDED = re.compile(
    r"\b(?:decided|decision|agreed|settled|resolved|approved|signed off|voted|chose|opted|picked"
    r"|(?:go|going|went|stick|sticking|staying) with|from now on|going forward|no more|it is[.!]*$"
    r"|(?:we(?:['’]re| are)|let['’]?s) (?:not )?(?:drop|mov|switch|keep|us|adopt|stop|kill|do)\w*"
    r"|we(?:['’]ll| will| won['’]t)|final call|effective (?:from|immediately))|\bthen[.!]*$",
    re.I,
)
_ASKS = re.compile(
    r"\?|^(?:should|shall|do|does|can|could|which|what|who|when|where|how|are|is)\b|\b(?:or|vs)\b",
    re.I,
)
_PROPOSES = re.compile(r"\b(?:propos\w+|suggest\w*|how about|what if|could|should|option)\b", re.I)
_ASSENT = re.compile(
    r"\W*(?:(?:ok(?:ay)?|so|btw|fyi)\b\W*|(?:yes|yep|yeah|yup|no|nope|agreed|approved|fine|sure|done"
    r"|right|confirmed)\s*(?:[,.!:–—-]\W*|$))*",
    re.I,
)
_POINTS_BACK = re.compile(
    r"^(?:it(?!['’]s (?:decided|official|settled))|that|they|them|those|he|she|their|his|her)\b"
    r"|\b(?:option (?:\w|one|two|three)|the (?:first|second|third|former|latter|other) one"
    r"|the (?:former|latter)|(?:do|with) (?:that|it|this)(?=[.,!]|$)|it is(?=[.,!]|$)"
    r"|then(?=[.,!]|$))(?!\w)",
    re.I,
)
_FULL_SENTENCE = re.compile(
    r"(?:we|i|our|all|every|from now on|going forward|final \w+|decision)\b\S*(?: \S+){4}"
    r"|(?:the \w+|(?-i:[A-Z])\w+) (?:\w+(?:ed|s)|chose) "
    rf"|(?:[\w'’-]+:? ){{1,6}}(?:{'|'.join(sorted(VERBS - {'we', 'i'}))}) ",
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


def end_date(text: str, said_on: date) -> date | None:
    """The last day on which a note holds, if it is a short statement that names one."""
    return last_day(text, said_on) if len(text) <= _OPENING else None


def context_needed(text: str, before: Sequence[str]) -> int | None:
    """Which of the earlier messages a reply cannot be understood without, if any."""
    rest = _ASSENT.sub("", text, count=1)
    words = len(rest.split())
    points_back = words < 30 and (not rest or _POINTS_BACK.search(rest))
    if not points_back and (words >= 20 or _FULL_SENTENCE.match(rest)):
        return None
    if not points_back and words >= 5 and rest == text:
        return len(before) - 1 if before and _ASKS.search(before[-1]) else None
    for pattern in (re.compile(r"\?"), _PROPOSES, _ASKS, re.compile(r"\S+ \S+ \S+")):
        for index in reversed(range(len(before))):
            if pattern.search(before[index]):
                return index
    return None


def title_of_reply(question: str, reply: str) -> str:
    """What was settled, after as much of its question as there is room for."""
    settled = title_of(reply)
    room = TITLE_CHARACTERS - len(settled) - 1
    return f"{one_line(question, room)} {settled}" if room >= _LEAST_OF_QUESTION else settled


def body_of(said: Sequence[tuple[str, date | None]]) -> str:
    """Each thing said on a line of its own, with its relative dates pinned to its day."""
    return "\n".join(pin_relative_dates(text, day) if day else text for text, day in said)
