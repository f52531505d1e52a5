"""Whether two statements give different answers about one subject."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from policies import lexicon
from policies.sides import ENDINGS, FILLER, TOPICAL, Side, keys_of, same_subject
from policies.statement import Part, Statement
from policies.terms import Sort
from policies.text import one_line

_MOST_APART = 24
"""Statements that differ in more parts are about different things. It also bounds the work."""
_NUMERIC = frozenset({Sort.NUMBER, Sort.TIME})
_OPPOSITES = {keys_of(pair) for pair in lexicon.OPPOSITES}
_SOLE_ROLES, _MANY = keys_of(lexicon.SOLE_ROLES), keys_of(lexicon.MANY)
_CHOOSING = FILLER | keys_of(lexicon.CHOOSING)


@dataclass(frozen=True, slots=True)
class _Change:
    old: Collection[Part]
    new: Collection[Part]
    leeway: int
    """How much rewording may surround it. The surer the kind of change, the more."""

    def __str__(self) -> str:
        if self.old and self.new:
            return f"{_shown(self.old)} became {_shown(self.new)}"
        return "one says the opposite"


def conflict(old: Statement, new: Statement) -> str | None:
    """What differs, if both speak of the same thing and cannot both be true."""
    was, now = Side.of(old, new), Side.of(new, old)
    if max(len(was.own), len(now.own)) > _MOST_APART:
        return None
    if not was.shared and not {part.key for part in old.parts if part.sort in TOPICAL} & new.keys:
        return None
    opposed, values = _opposites(was, now), _values(was, now)
    denied = _denial(was, now, opposed)
    if opposed and (denied or (values and _in_step(opposed))):
        return None  # "Not public" agrees with "private", and "opens at 8" with "closes at 6".
    if denied and values and (_denies_value(was, values.old) or _denies_value(now, values.new)):
        return None  # "We ship on Tuesdays" agrees with "we never ship on Fridays".
    change = values or denied or opposed or _names(was, now) or _choices(was, now)
    if change is None:
        return _swapped(old, new)
    same = same_subject(was.without(change.old), now.without(change.new), change.leeway)
    return str(change) if same else None


def _opposites(was: Side, now: Side) -> _Change | None:
    for a, b in product(was.own, now.own):
        short, long = sorted((a.word, b.word), key=len)
        if long in {f"un{short}", f"dis{short}"} or frozenset((a.key, b.key)) in _OPPOSITES:
            return _Change([a], [b], leeway=-1)
    return None


def _in_step(change: _Change) -> bool:
    """Whether both words stand in the same place, and neither is itself a value."""
    return all(
        a.sort is b.sort and (a.before == b.before or a.after == b.after)
        for a, b in product(change.old, change.new)
    )


def _denies_value(side: Side, values: Collection[Part]) -> bool:
    last = max(part.at for part in values)
    return _denies(side, apart_from=side.whole.parts[last:])


def _denies(side: Side, apart_from: Collection[Part] = ()) -> bool:
    parts = [part for part in side.whole.parts if part not in apart_from]
    denials = sum(
        (part.sort is Sort.NOT and part.after != "even")
        or part.key in ENDINGS
        or (part.key == "off" and (not part.after or part.before in {"turn", "switch"}))
        for part in parts
    )
    return denials % 2 == 1


def _denial(was: Side, now: Side, opposed: _Change | None) -> _Change | None:
    old, new = (opposed.old, opposed.new) if opposed else ((), ())
    if _denies(was, old) == _denies(now, new):
        return None
    return _Change((), (), leeway=0 if len(was.shared) > 1 else -1)


def _values(was: Side, now: Side) -> _Change | None:
    """The numbers, times, days and units that changed."""
    before = [*was.own, *_left_behind(was, now)]
    pairs = [(a, b) for a, b in product(before, now.own) if _rival_values(a, b)]
    if not pairs and (_counts(was, now) or _counts(now, was)):  # "Weekly", "every 2 weeks".
        return _Change(_amounts(was), _amounts(now), leeway=-1)
    if not pairs:
        return None
    old, new = (list(dict.fromkeys(side)) for side in zip(*pairs, strict=True))
    return _Change(old, new, leeway=2 if any(a.measure == b.measure != "" for a, b in pairs) else 1)


def _amounts(side: Side) -> list[Part]:
    return [part for part in side.whole.parts if part.measure == "time"]


def _counts(side: Side, other: Side) -> bool:
    """Whether it puts a number to a unit of time that the other has bare."""
    bare = {part.key for part in _amounts(other)}
    counted = any(p.sort is Sort.NUMBER and p.key != "1" and p.after in bare for p in side.own)
    return counted and not any(part.sort in _NUMERIC for part in other.whole.parts)


def _left_behind(was: Side, now: Side) -> list[Part]:
    """What the new one repeats only to replace it, as in "moved from 10 to 11"."""
    left = {part.key for part in now.whole.parts if part.preposition == "from"}
    return [part for part in was.whole.parts if part.key in left and part.preposition != "from"]


def _rival_values(a: Part, b: Part) -> bool:
    if a.sort in _NUMERIC and b.sort in _NUMERIC:
        counts = not {a.measure, b.measure} & {"clock", "date", *lexicon.MEASURES}
        alike = a.measure == b.measure or "" in (a.measure, b.measure) or counts
        return alike and a.key.removesuffix(":00") != b.key.removesuffix(":00")
    return a.sort is b.sort and a.sort not in {Sort.NOT, *TOPICAL} and a.measure == b.measure


def _names(was: Side, now: Side) -> _Change | None:
    """A person, place or product that took another's place."""
    old = [part for part in _left_behind(was, now) if part.capital] or _name(was)
    new = _name(now)
    if not old or not new or _denies(was):
        return None
    words = was.whole.words & now.whole.words
    keys = was.whole.keys | now.whole.keys
    sole = bool(keys & _SOLE_ROLES) or ({"is", "our"} <= words and "client" not in words)
    if old[0].in_subject and new[0].in_subject:
        contested = sole and "can" not in words
    elif not old[0].in_subject and not new[0].in_subject:
        edition = old[0].joined and was.whole.parts[old[0].at - 1].sort is Sort.NAME
        contested = edition or _is_pick(old[0], was) or _is_pick(new[0], now)
    else:
        contested = True
    return _Change(old, new, leeway=1) if contested else None


def _name(side: Side) -> Sequence[Part]:
    """The last name that the other lacks, leaving out any that only says whose or which."""
    parts = side.whole.parts
    for phrase in reversed(side.phrases):
        name = [p for p in phrase if p.sort is Sort.NAME or (p.capital and len(phrase) <= 2)]
        if not name or name[0].preposition in {"for", "of"}:
            continue
        following = parts[name[-1].at + 1 : name[-1].at + 2]
        qualifies = any(p.joined and p.in_subject and p.key not in FILLER for p in following)
        if not qualifies and not (name[0].in_subject and name[0].preposition):
            return name
    return ()


def _is_pick(first: Part, side: Side) -> bool:
    """Whether the word says what was picked for the subject, and only one pick can hold."""
    said = {part.key for part in side.whole.parts[: first.at] if not part.in_subject}
    if said & _MANY or (said & _SOLE_ROLES - _CHOOSING and first.preposition in {"", "on", "at"}):
        return False
    return bool(first.preposition or not first.joined or said & _CHOOSING)


def _choices(was: Side, now: Side) -> _Change | None:
    """Plain words that took others' place."""
    if _denies(was) or not now.phrases:
        return None
    if dropped := [part for part in was.whole.parts if part.key in _set_aside(now)]:
        return _Change(dropped, now.phrases[-1], leeway=0)
    if not was.phrases:
        return None
    for old, new in product(reversed(was.phrases), reversed(now.phrases)):
        agents = _is_agent(old[0], was) and _is_agent(new[0], now)
        if agents and "by" in _ways(old, new):
            return _Change(old, new, leeway=-1)
        if any(p.in_subject or p.preposition in {"for", "of"} for p in (old[0], new[0])):
            continue
        announced = now.whole.announces and len(was.shared) > 1
        picked = _is_pick(old[0], was) and _is_pick(new[0], now)
        if announced or (picked and len(_ways(old, new) - {"with"}) <= 1):
            return _Change(old, new, leeway=0 if announced else -len(was.shared))
        if picked and len(was.shared) > 1 and (list(was.topics), list(now.topics)) == (old, new):
            return _Change(old, new, leeway=0)
    return None


def _ways(*phrases: Sequence[Part]) -> set[str]:
    """Their prepositions, with those of place counted as one."""
    ways = {phrase[0].preposition for phrase in phrases}
    return {"in" if way in {"at", "on", "to"} else way for way in ways}


def _set_aside(side: Side) -> set[str]:
    """What is named only to be turned down, as in "rather than native"."""
    parts = side.whole.parts
    return {b.key for a, b in pairwise(parts) if a.key == "instead" and b.preposition == "of"}


def _is_agent(part: Part, side: Side) -> bool:
    return part.preposition == "by" if side.whole.passive else part.at == 0


def _swapped(old: Statement, new: Statement) -> str | None:
    """The same words, two of which have changed places."""
    if old.keys != new.keys or len(old.parts) != len(new.parts) or old.passive != new.passive:
        return None
    moved = [a for a, b in zip(old.parts, new.parts, strict=True) if a.key != b.key]
    if len(moved) != 2 or moved[0].capital != moved[1].capital:
        return None
    first, second = moved
    if second.at == first.at + 1 and first.preposition == second.preposition:
        return None  # A list in another order.
    return f"{_shown([first])} and {_shown([second])} changed places"


def _shown(parts: Iterable[Part]) -> str:
    return one_line(" ".join(part.text for part in sorted(parts, key=lambda part: part.at)), 40)
