"""What the word model sees of a remark."""

import re
from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from brain.detector.cues import FAMILY_OF, GRAMMAR, WEIGHING
from policies.evidence import Form

CONTEXT = 3
"""How many earlier remarks are read with one. Replies are not: a live message has none yet."""

_CLAUSE_END = r"(?=[.,;:!?](?:\s|$)|\n|$| (?:but|maar|aber|mais|pero|[-–—]) )"
_WEIGHED = re.compile(rf"{WEIGHING},?.*?{_CLAUSE_END}", re.I)
"""An option that is still being weighed reads just like a decision, so its words are hidden."""
_PLACEHOLDERS = (
    (re.compile(r"```.*?(?:```|$)", re.S), " _block "),
    (re.compile(r"`[^`\n]+`"), " _code "),
    (re.compile(r"<?https?://\S+"), " _link "),
    (re.compile(r"<?[@!](?:here|channel|everyone)\b>?"), " "),
    (re.compile(r"<?@[\w.-]+(?: [A-Z]\w+)?>?:?"), " _name "),
    (re.compile("’"), "'"),
    (_WEIGHED, " _weighed "),
)
_NAME = re.compile(r"[a-z,] [A-Z][a-z]")
_TOKEN = re.compile(r"\+1|\d+(?:[.,:]\d+)*|\w+(?:'\w+)?|[?!:,.$£€%\U0001f300-\U0001faff]")


@dataclass(frozen=True, slots=True)
class Remark:
    """A message or sentence, with what was said just before it."""

    text: str
    before: tuple[str, ...] = ()
    form: Form = Form.CHAT
    whole: bool = True
    """Whether it is a whole message, and not a sentence of something longer."""


@dataclass(frozen=True, slots=True)
class _Tokenized:
    words: list[str]
    phrases: frozenset[str]
    cues: frozenset[str]


def features(remark: Remark) -> Iterator[tuple[Collection[str], float]]:
    """Groups of named features, each with a value scaled so that length adds no weight."""
    own = _tokenize(remark.text)
    cues = sorted(own.cues)
    opening = _cues({*own.words[:3], *map(" ".join, pairwise(own.words[:3]))})
    for names, weight in (
        (own.phrases, 1.0),
        ({f"stem {word[:5]}" for word in own.words if len(word) > 4}, 0.7),
        (_outline(own.words), 1.0),
        ([f"cue {cue}" for cue in cues], 1.0),
        ([f"cues {first} {second}" for first, second in combinations(cues, 2)], 0.6),
        ([f"opens {first} {cue}" for first in opening for cue in cues], 0.7),
    ):
        yield names, weight / max(len(names), 4) ** 0.5
    yield set(_context_features(remark, own)), 0.25


def weighs_an_option(text: str) -> bool:
    return "_weighed" in _tokenize(text).cues


def gist(text: str) -> frozenset[str]:
    """A text's telling words and its families of cues. Texts of one kind share many of them."""
    own = _tokenize(text)
    return frozenset({*own.words} - GRAMMAR | {f"cue {cue}" for cue in own.cues})


@lru_cache(maxsize=4 * CONTEXT)  # A remark is read again as the context of its neighbours.
def _tokenize(text: str) -> _Tokenized:
    for pattern, placeholder in _PLACEHOLDERS:
        text = pattern.sub(placeholder, text)
    words = ["0" if w[0].isdigit() else w for w in _TOKEN.findall(text.lower().rstrip(". "))]
    phrases = frozenset((*words, *map(" ".join, pairwise(["^", *words, "$"]))))
    shape_cues = phrases & {"?", "0", "_link", "_block", "_weighed"} | (
        {"name"} if _NAME.search(text) else set()
    )
    return _Tokenized(words, phrases, shape_cues | _cues(phrases))


def _cues(phrases: Set[str]) -> set[str]:
    return {family for phrase in phrases if phrase in FAMILY_OF for family in FAMILY_OF[phrase]}


def _outline(words: list[str]) -> set[str]:
    """Runs of grammar, such as "*s/are/*ed", which tell a rule from a report on any topic."""
    shapes = ["^", *map(_shape, words), "$"]
    runs = (*pairwise(shapes), *zip(shapes, shapes[1:], shapes[2:], strict=False))
    return set(map("/".join, runs))


@lru_cache(maxsize=4_096)
def _shape(word: str) -> str:
    if word in GRAMMAR or word == "0":
        return word
    return next(("*" + end for end in ("ing", "ed", "ly", "s") if word.endswith(end)), "*")


def _context_features(remark: Remark, own: _Tokenized) -> Iterator[str]:
    size = min(len(own.words).bit_length(), 6)
    yield f"size {size}"
    yield f"form {remark.form}"
    if "? $" in own.phrases:
        yield "asks at the end"
    if size < 5 and any(_chooses(own, _tokenize(text)) for text in remark.before):
        yield from ("chooses", f"chooses at size {size}")
    before = {cue for text in remark.before for cue in _tokenize(text).cues}
    for cue in before & {"?", "proposal", "assent", "social", "today", "trouble"}:
        yield f"before {cue}"
        yield from (f"before {cue} then {mine}" for mine in own.cues & {"assent", "settled"})


def _chooses(answer: _Tokenized, question: _Tokenized) -> bool:
    """Whether a reply names one of the alternatives that were put."""
    return "or" in question.phrases and bool(set(answer.words) & set(question.words) - GRAMMAR)
