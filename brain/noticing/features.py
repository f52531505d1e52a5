"""What the classifier sees of a remark, besides its embedding."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, pairwise

from brain.noticing.cues import FAMILY_OF, GRAMMAR
from policies.evidence import Form

CONTEXT = 3
"""How many remarks on each side are read with one."""

_STAND_INS = (
    (re.compile(r"```.*?(?:```|$)", re.S), " _block "),
    (re.compile(r"`[^`\n]+`"), " _code "),
    (re.compile(r"<?https?://\S+"), " _link "),
    (re.compile(r"<?[@!](?:here|channel|everyone)\b>?"), " "),
    (re.compile(r"<?@[\w.-]+(?: [A-Z]\w+)?>?:?"), " _name "),
    (re.compile("’"), "'"),
)
_TOKEN = re.compile(r"\+1|\d+(?:[.,:]\d+)*|\w+(?:'\w+)?|[?!:,.$£€%\U0001f300-\U0001faff]")


@dataclass(frozen=True, slots=True)
class Remark:
    """A message or sentence, with what was said just before and after it."""

    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    form: Form = Form.CHAT


@dataclass(frozen=True, slots=True)
class _Reading:
    words: list[str]
    phrases: frozenset[str]
    cues: frozenset[str]


def features(remark: Remark) -> dict[str, float]:
    """Named features. Each group is scaled, so that a long remark is no louder than a short one."""
    own = _read(remark.text)
    cues = sorted(own.cues)
    topic = {word for text in remark.before for word in _read(text).words} - GRAMMAR
    return {
        **_scaled("", own.phrases, 1.0),
        **_scaled("outline ", _outline(own.words), 1.0),
        **_scaled("cue ", cues, 1.0),
        **_scaled("cues ", map(" ".join, combinations(cues, 2)), 0.6),
        **_scaled("topic ", topic, 0.4),
        **dict.fromkeys(_setting(remark, own), 0.25),
    }


def _scaled(group: str, names: Iterable[str], weight: float) -> dict[str, float]:
    found = {group + name for name in names}
    return dict.fromkeys(found, weight / max(len(found), 4) ** 0.5)


@lru_cache(maxsize=4 * CONTEXT)  # A remark is read again as the context of its neighbours.
def _read(text: str) -> _Reading:
    for pattern, stand_in in _STAND_INS:
        text = pattern.sub(stand_in, text)
    words = ["0" if w[0].isdigit() else w for w in _TOKEN.findall(text.lower().rstrip(". "))]
    phrases = frozenset((*words, *map(" ".join, pairwise(["^", *words, "$"]))))
    cues = {family for phrase in phrases & FAMILY_OF.keys() for family in FAMILY_OF[phrase]}
    return _Reading(words, phrases, frozenset(cues | (phrases & {"?", "0", "_link", "_block"})))


def _outline(words: list[str]) -> Iterator[str]:
    """Runs of grammar, such as "*s are *ed", which tell a rule from a report on any topic."""
    shapes = ["^", *(word if word in GRAMMAR else _shape(word) for word in words), "$"]
    yield from map(" ".join, pairwise(shapes))
    yield from map(" ".join, zip(shapes, shapes[1:], shapes[2:], strict=False))


def _shape(word: str) -> str:
    if word == "0":
        return word
    return next(("*" + end for end in ("ing", "ed", "ly", "s") if word.endswith(end)), "*")


def _setting(remark: Remark, own: _Reading) -> Iterator[str]:
    size = min(len(own.words).bit_length(), 6)
    yield f"size {size}"
    yield f"form {remark.form}"
    if "? $" in own.phrases:
        yield "asks at the end"
    if size < 5 and any(_chooses(own, _read(text)) for text in remark.before):
        yield from ("chooses", f"chooses at size {size}")
    before = {cue for text in remark.before for cue in _read(text).cues}
    after = {cue for text in remark.after for cue in _read(text).cues}
    for cue in before & {"?", "proposal", "assent", "social", "today", "trouble"}:
        yield f"before {cue}"
        yield from (f"before {cue} then {mine}" for mine in own.cues & {"assent", "settled"})
    yield from (f"after {cue}" for cue in after & {"assent", "noted", "joke", "social", "hedge"})


def _chooses(answer: _Reading, question: _Reading) -> bool:
    """Whether a reply names one of the alternatives that were put."""
    return "or" in question.phrases and bool(set(answer.words) & set(question.words) - GRAMMAR)
