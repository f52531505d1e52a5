"""The rough grammar of a statement: its content, and where each piece of it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from policies.language import lexicon
from policies.language.tokens import Token, TokenType, tokenize

_MEASURE_OF = {unit[0]: measure for measure, units in lexicon.MEASURES.items() for unit in units}
_VALUES = frozenset({TokenType.NUMBER, TokenType.TIME, TokenType.WEEKDAY, TokenType.MONTH})
_ORDINAL = re.compile(r"\d(?:st|nd|rd|th)$")
_PARTICIPLE = re.compile(r"(?:[^e]ed|kept|sent|paid|held|built|made|run|done|[tvk]en|shown)$")
_PREAMBLE = re.compile(
    r"^(?:(?:ok(?:ay)?|so|yes|fyi|btw)\W+)?"
    r"(?:(?:final call|(?:final )?decision|decided|agreed): ?)?"
    r"(?:(we)(?: have|['’]ve)? (?:decided|agreed)(?: to| on)?(?! that)"
    r"|we(?: have|['’]ve)? (?:decided|agreed) that)?",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Part(Token):
    """A token that carries content, with its place in the statement."""

    at: int
    preposition: str
    """The word that governs it, as "for" does in "for the app". A possessive counts as "of"."""
    in_subject: bool
    joined: bool
    """Whether it directly follows the part before, as "party" does in "launch party"."""
    verb: bool
    passive: bool
    before: str
    after: str
    """The keys of its neighbours, function words included. Any number, day or month is "#"."""
    measure: str
    """What a number or unit measures, such as money or time, where the words say."""

    @property
    def capital(self) -> bool:
        """Whether it may be a name. At the start of a sentence there is no telling."""
        return self.type is TokenType.NAME or (
            self.type is TokenType.WORD and self.text[0].isupper()
        )


@dataclass(frozen=True, slots=True)
class Statement:
    """A note's words, read for comparison."""

    text: str
    parts: tuple[Part, ...]
    keys: frozenset[str]
    words: frozenset[str]
    announces: bool
    """Whether it says that something has changed."""

    @property
    def passive(self) -> bool:
        """Whether its subject is what something is done to."""
        return any(part.passive for part in self.parts)

    def key_at(self, at: int) -> str:
        """The key of a part, or nothing beyond either end."""
        return self.parts[at].key if 0 <= at < len(self.parts) else ""


@lru_cache(maxsize=64)  # A new note is compared with several old ones.
def parse_statement(text: str) -> Statement:
    """Read a short text, leaving out an opening such as "we decided that"."""
    row = tokenize(_PREAMBLE.sub(r"\1", text, count=1))
    owners = set(re.findall(r"(\w+)['’]s\b", text))
    subject_ends = _subject_end(row)
    around = ["", *("#" if t.type in _VALUES else t.key for t in row), ""]
    parts: list[Part] = []
    preposition, joined = "", False
    for at, token in enumerate(row):
        if token.type is not TokenType.FUNCTION_WORD:
            part = Part(
                token.key,
                token.text,
                token.type,
                at=len(parts),
                preposition="of" if token.text in owners else preposition,
                in_subject=at < subject_ends,
                joined=joined,
                verb=_is_verb(row, at, subject_ends),
                passive=_is_passive(row, at),
                before=around[at],
                after=around[at + 2],
                measure=_measure(row, at),
            )
            parts.append(part)
        if token.word in lexicon.PREPOSITIONS:
            preposition = token.word
        elif token.word in lexicon.VERBS:
            preposition = ""
        joined = token.type is not TokenType.FUNCTION_WORD
    return Statement(
        text,
        tuple(parts),
        frozenset(part.key for part in parts),
        frozenset(token.word for token in row),
        announces=any(token.word in lexicon.NEWS for token in row),
    )


def _subject_end(row: Sequence[Token]) -> int:
    """Where the first verb stands, or 0 if that is unclear."""
    verbs = [at for at, token in enumerate(row) if token.word in lexicon.VERBS]
    # In "status reports go out", the first is a noun.
    known = (at for at in verbs if not (at + 1 in verbs and re.search(r"\w{4}s$", row[at].word)))
    inflected = (
        at
        for at, token in enumerate(row[:5])
        if at
        and token.type is TokenType.WORD
        and token.word.endswith(("s", "ed"))
        and row[0].word != "no"
    )
    return next(known, None) or (0 if row and row[0].word in lexicon.VERBS else next(inflected, 0))


def _is_verb(row: Sequence[Token], at: int, subject_ends: int) -> bool:
    if row[at].type is not TokenType.WORD or at < subject_ends:
        return False
    previous = row[at - 1].word if at else ""
    helped = previous in {"we", "will", "must", "can", "should"}
    return helped or _is_passive(row, at) or 0 < at == subject_ends


def _measure(row: Sequence[Token], at: int) -> str:
    token = row[at]
    if token.type is TokenType.UNIT:
        return _MEASURE_OF[token.key]
    if token.type is TokenType.TIME:
        return "clock"
    if token.type is not TokenType.NUMBER:
        return ""
    before, after = row[max(at - 1, 0)], row[min(at + 1, len(row) - 1)]
    if _MEASURE_OF.get(before.key) == "money":
        return "money"
    if TokenType.MONTH in (before.type, after.type) or _ORDINAL.search(token.word):
        return "date"
    if unit := next((t for t in row[at + 1 : at + 3] if t.type is TokenType.UNIT), None):
        return _MEASURE_OF[unit.key] if after.type is not TokenType.FUNCTION_WORD else ""
    if after.type is TokenType.WORD and after.word not in lexicon.FILLER:
        return after.key[:4]  # What is counted: "chars" and "characters" agree.
    return "clock" if before.word == "at" and len(token.key) <= 2 else ""


def _is_passive(row: Sequence[Token], at: int) -> bool:
    helped = any(before.word in lexicon.COPULAS for before in row[max(at - 2, 0) : at])
    return helped and bool(_PARTICIPLE.search(row[at].word))
