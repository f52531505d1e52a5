"""What differs between two statements: a value, a negation, a name or plain words."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Literal

from policies.compare.alignment import ENDINGS, FILLER, TOPICAL, Alignment, keys_of
from policies.language import lexicon
from policies.language.grammar import Part, Statement
from policies.language.tokens import TokenType
from policies.text import one_line

_NUMERIC = frozenset({TokenType.NUMBER, TokenType.TIME})
_SWITCHED = lexicon.COPULAS | {"turn", "switch"}
_MANY = keys_of(lexicon.MANY)
_OPPOSITES = {keys_of(pair) for pair in lexicon.OPPOSITES}


@dataclass(frozen=True, slots=True)
class Difference:
    """The parts of an old statement, and those that stand for them in a new one."""

    kind: Literal["value", "denial", "opposite", "name", "words"]
    old: Sequence[Part]
    new: Sequence[Part]

    def __str__(self) -> str:
        if self.old and self.new:
            return f"{_shown(self.old)} became {_shown(self.new)}"
        return "one says the opposite"


def find_difference(was: Alignment, now: Alignment) -> Difference | None:
    """The surest difference that would make a conflict, if both had one subject."""
    if _duration(was) == _duration(now) != 0:  # "Two weeks" is "14 days".
        was, now = (replace(s, own=[p for p in s.own if p.measure != "time"]) for s in (was, now))
    opposed, values = _opposites(was, now), _values(was, now)
    denied = _denial(was, now, opposed)
    if opposed and (denied or (values and _in_step(opposed))):
        return None  # "Not public" agrees with "private", and "opens at 8" with "closes at 6".
    if denied and values and (_denies_value(was, values.old) or _denies_value(now, values.new)):
        return None  # "We ship on Tuesdays" agrees with "we never ship on Fridays".
    return values or denied or opposed or _replaced(was, now)


def _opposites(was: Alignment, now: Alignment) -> Difference | None:
    for a, b in product(was.own, now.own):
        if {a.word, b.word} & {"can", "may"} and (denies(was) or denies(now)):
            continue  # "Must not" contradicts "can", as "can skip" does "must".
        short, long = sorted((a.word, b.word), key=len)
        if long in {f"un{short}", f"dis{short}"} or frozenset((a.key, b.key)) in _OPPOSITES:
            return Difference("opposite", [a], [b])
    return None


def _in_step(change: Difference) -> bool:
    """Whether both words stand in the same place, and neither is itself a value."""
    return all(
        a.type is b.type and (a.before == b.before or a.after == b.after)
        for a, b in product(change.old, change.new)
    )


def _denies_value(side: Alignment, values: Collection[Part]) -> bool:
    last = max(part.at for part in values)
    return denies(side, apart_from=side.whole.parts[last:])


def denies(side: Alignment, apart_from: Collection[Part] = ()) -> bool:
    """Whether it says no, leaving these parts aside."""
    parts = [part for part in side.whole.parts if part not in apart_from]
    denials = sum(
        (part.type is TokenType.NOT and part.after != "even")
        or part.key in ENDINGS
        or (part.key == "off" and (not part.after or part.before in _SWITCHED))
        for part in parts
    )
    return denials % 2 == 1


def _denial(was: Alignment, now: Alignment, opposed: Difference | None) -> Difference | None:
    old, new = (opposed.old, opposed.new) if opposed else ((), ())
    if denies(was, old) == denies(now, new):
        return None
    return Difference("denial", (), ())


def _values(was: Alignment, now: Alignment) -> Difference | None:
    """The numbers, times, days and units that changed."""
    before = [*was.own, *_left_behind(was, now)]
    pairs = [(a, b) for a, b in product(before, now.own) if _rival_values(a, b)]
    if not pairs and (_counts(was, now) or _counts(now, was)):  # "Weekly", "every 2 weeks".
        return Difference("value", _amounts(was), _amounts(now))
    if not pairs:
        return None
    old, new = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    return Difference("value", old, new)


def _amounts(side: Alignment) -> list[Part]:
    return [part for part in side.whole.parts if part.measure == "time"]


def _duration(side: Alignment) -> int:
    """Its one length of time in minutes, or 0."""
    match [part.key for part in _amounts(side)]:
        case [unit]:
            return lexicon.MINUTES.get(unit, 0)
        case [count, unit] if count.isdecimal() and len(count) < 9:
            return int(count) * lexicon.MINUTES.get(unit, 0)
    return 0


def _counts(side: Alignment, other: Alignment) -> bool:
    """Whether it puts a number to a unit of time that the other has bare."""
    bare = {part.key for part in _amounts(other)}
    counted = any(p.type is TokenType.NUMBER and p.key != "1" and p.after in bare for p in side.own)
    return counted and not any(part.type in _NUMERIC for part in other.whole.parts)


def _left_behind(was: Alignment, now: Alignment) -> list[Part]:
    """What the new one repeats only to replace it, as in "from 10 to 11" or "instead of Jira"."""
    parts = now.whole.parts
    left = {part.key for part in parts if part.preposition == "from"}
    left |= {b.key for a, b in pairwise(parts) if a.word in {"instead", "replaced", "replaces"}}
    kept = {part.key for part in was.whole.parts if part.preposition == "from"}
    return [part for part in was.whole.parts if part.key in left - kept]


def _rival_values(a: Part, b: Part) -> bool:
    if a.type in _NUMERIC and b.type in _NUMERIC:
        counts = not {a.measure, b.measure} & {"clock", "date", *lexicon.MEASURES}
        alike = a.measure == b.measure or "" in (a.measure, b.measure) or counts
        return alike and a.key.removesuffix(":00") != b.key.removesuffix(":00")
    return a.type is b.type and a.type not in {TokenType.NOT, *TOPICAL} and a.measure == b.measure


def _replaced(was: Alignment, now: Alignment) -> Difference | None:
    """A name that took another's place or, failing that, the last words that differ."""
    if denies(was) or any(p.key in _MANY and not p.in_subject for p in now.shared):
        return None
    left = _left_behind(was, now)
    old, new = [part for part in left if part.capital] or _name(was), _name(now)
    if old and new:
        return Difference("name", old, new)
    old, new = (
        side.phrases[-1] if side.phrases else [p for p in side.own if _may_be_picked(p)][-1:]
        for side in (was, now)
    )
    old = old or left
    return Difference("words", old, new) if old and new else None


def _may_be_picked(part: Part) -> bool:
    return not part.verb and (part.key not in FILLER or part.key == "only")


def _name(side: Alignment) -> Sequence[Part]:
    """The last name that the other lacks, leaving out any that only says whose or which."""
    parts = side.whole.parts
    for phrase in reversed(side.phrases):
        name = [p for p in phrase if p.type is TokenType.NAME or (p.capital and len(phrase) <= 2)]
        if not name or name[0].preposition in {"for", "of"}:
            continue
        following = parts[name[-1].at + 1 : name[-1].at + 2]
        qualifies = any(p.joined and p.in_subject and p.key not in FILLER for p in following)
        if not qualifies and not (name[0].in_subject and name[0].preposition):
            return name
    return ()


def swapped(old: Statement, new: Statement) -> str | None:
    """The same words, two of which have changed places."""
    if old.keys != new.keys or len(old.parts) != len(new.parts) or old.passive != new.passive:
        return None
    moved = [a for a, b in zip(old.parts, new.parts, strict=True) if a.key != b.key]
    if len(moved) != 2 or moved[0].capital != moved[1].capital:
        return None
    first, second = moved
    if second.at == first.at + 1 and (first.preposition == second.preposition or not first.capital):
        return None  # A list in another order.
    return f"{_shown([first])} and {_shown([second])} changed places"


def _shown(parts: Iterable[Part]) -> str:
    return one_line(" ".join(part.text for part in sorted(parts, key=lambda part: part.at)), 40)
