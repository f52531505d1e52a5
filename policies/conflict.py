"""Whether two statements give different answers about one subject."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from policies import lexicon
from policies.statement import Part, Statement
from policies.terms import Sort, terms
from policies.text import one_line


def _keys(words: Iterable[str]) -> frozenset[str]:
    return frozenset(terms(word)[0].key for word in words)


_TOPICAL = frozenset({Sort.WORD, Sort.NAME})
_NUMERIC = frozenset({Sort.NUMBER, Sort.TIME})
_OPPOSITES = {_keys(pair) for pair in lexicon.OPPOSITES}
_ENDINGS, _FILLER = _keys(lexicon.ENDINGS), _keys(lexicon.FILLER)
_SOLE_ROLES, _MANY = _keys(lexicon.SOLE_ROLES), _keys(lexicon.MANY)
_CHOOSING = _FILLER | _keys(lexicon.CHOOSING)
_ROOT = 5
"""Words that open with this many equal letters, as "rotate" and "rotation" do, share a topic."""


@dataclass(frozen=True, slots=True)
class _Side:
    """A statement, seen against another."""

    whole: Statement
    own: Sequence[Part]
    """What the other lacks."""
    topics: Sequence[Part]
    """Those of its own parts that could name a different subject."""
    denies: bool


def conflict(old: Statement, new: Statement) -> str | None:
    """What differs, if both speak of the same thing and cannot both be true."""
    shared = {part.key for part in old.parts if part.sort in {Sort.UNIT, *_TOPICAL}} & new.keys
    if not shared:
        return None
    opposed = _opposites(old, new)
    was, now = _side(old, new, opposed[:1]), _side(new, old, opposed[1:])
    values, denied = _values(was, now), was.denies != now.denies
    changes = [
        _became(opposed[:1], opposed[1:]) if opposed else None,
        "one says the opposite" if denied else None,
        values,
    ]
    match [change for change in changes if change]:
        case []:
            return _swapped(old, new) or _replaced(was, now)
        case [change] if _same_subject(was, now, spare=0 if denied else len(shared - _FILLER) - 1):
            return change
    # Two changes at once describe another case: "we ship on Tuesdays", "never on Fridays".
    return None


def _side(mine: Statement, other: Statement, settled: Sequence[Part]) -> _Side:
    parts = [part for part in mine.parts if part not in settled]
    own = [part for part in parts if part.key not in other.keys]
    roots = {part.key[:_ROOT] for part in other.parts if part.sort is Sort.WORD}
    topics = [
        part
        for part in own
        if _is_label(part, mine)
        or part.sort is Sort.NAME
        or (_is_topic(part) and part.key[:_ROOT] not in roots)
    ]
    denials = sum(part.sort is Sort.NOT or part.key in _ENDINGS for part in parts)
    turned_off = bool(parts) and parts[-1].key == "off" and not parts[-1].joined
    return _Side(mine, own, topics, bool((denials + turned_off) % 2))


def _is_topic(part: Part) -> bool:
    return part.sort in _TOPICAL and part.key not in _FILLER and part.key not in _ENDINGS


def _is_label(part: Part, statement: Statement) -> bool:
    """Whether a value tells which thing is meant, as in "phase 2" or "the May invoice"."""
    if not part.in_subject or part.sort not in {Sort.NUMBER, Sort.WEEKDAY, Sort.MONTH}:
        return False
    limit = statement.key_at(part.at - 1) in {"over", "under"}
    return not limit and part.measure not in lexicon.MEASURES


def _opposites(old: Statement, new: Statement) -> tuple[Part, ...]:
    was = [part for part in old.parts if part.key not in new.keys]
    now = [part for part in new.parts if part.key not in old.keys]
    for a, b in product(was, now):
        short, long = sorted((a.key, b.key), key=len)
        negated = len(short) > 3 and long.endswith(short) and long[: -len(short)] in {"un", "dis"}
        if negated or frozenset((short, long)) in _OPPOSITES:
            return a, b
    return ()


def _values(was: _Side, now: _Side) -> str | None:
    """The numbers, times, days and units that changed."""
    before = [*was.own, *_left_behind(was, now)]
    pairs = [(a, b) for a, b in product(before, now.own) if _rival_values(a, b)]
    if pairs:
        return _became({a for a, _ in pairs}, {b for _, b in pairs})
    for counted, bare in ((was, now), (now, was)):  # "Every week" and "every 2 weeks".
        for part in counted.own:
            unit = counted.whole.key_at(part.at + 1)
            alone = any(p.key == unit and p.sort is Sort.UNIT for p in bare.whole.parts)
            if alone and part.sort is Sort.NUMBER and part.key != "1" and not _has_number(bare):
                return "how often differs"
    return None


def _has_number(side: _Side) -> bool:
    return any(part.sort in _NUMERIC for part in side.whole.parts)


def _left_behind(was: _Side, now: _Side) -> list[Part]:
    """What the new one repeats only to replace it, as in "moved from 10 to 11"."""
    left = {part.key for part in now.whole.parts if part.preposition == "from"}
    return [part for part in was.whole.parts if part.key in left and part.preposition != "from"]


def _rival_values(a: Part, b: Part) -> bool:
    if a.sort in _NUMERIC and b.sort in _NUMERIC:
        alike = a.measure == b.measure or "" in (a.measure, b.measure)
        return alike and a.key.removesuffix(":00") != b.key.removesuffix(":00")
    return a.sort is b.sort and a.sort not in _TOPICAL and a.measure == b.measure


def _same_subject(was: _Side, now: _Side, spare: int) -> bool:
    """Whether the words left over are a rewording, rather than the name of something else."""
    if any(_same_place(a, was.whole, b, now.whole) for a, b in product(was.topics, now.topics)):
        return False
    if any(_narrows(part, side) for side in (was, now) for part in side.topics):
        return False
    return min(len(was.topics), len(now.topics)) <= max(spare, 0)


def _same_place(a: Part, old: Statement, b: Part, new: Statement) -> bool:
    if a.sort is b.sort is Sort.NAME or (a.in_subject and b.in_subject) or a.at == b.at == 0:
        return True
    if a.preposition == b.preposition == "for":
        return True
    return any(old.key_at(a.at + step) == new.key_at(b.at + step) != "" for step in (-1, 1))


def _narrows(part: Part, side: _Side) -> bool:
    """Whether a word makes a new subject of a shared one: "the launch party", "the launch"."""
    parts = side.whole.parts
    last = not any(later.in_subject and later.joined for later in parts[part.at + 1 : part.at + 2])
    extends = part.joined and parts[part.at - 1] not in side.own
    return part.in_subject and part.sort in _TOPICAL and extends and last


def _swapped(old: Statement, new: Statement) -> str | None:
    """The same words, two of which have changed places."""
    if old.keys != new.keys or len(old.parts) != len(new.parts) or old.passive != new.passive:
        return None
    moved = [(a, b) for a, b in zip(old.parts, new.parts, strict=True) if a.key != b.key]
    if len(moved) != 2:
        return None
    (first, other), (second, _) = moved
    listed = second.at == first.at + 1 and first.preposition == second.preposition
    if listed or (first.capital != second.capital and first.in_subject != other.in_subject):
        return None
    return f"{_shown([first])} and {_shown([second])} changed places"


def _replaced(was: _Side, now: _Side) -> str | None:
    """A name or choice that took another's place in an otherwise equal statement."""
    if now.topics and (left := [part for part in _left_behind(was, now) if part.capital]):
        return _became(left, now.topics)
    if not was.topics or not now.topics:
        return None
    before, after = (_holder(side) for side in (was, now))
    if before and after and (len(before) == len(was.topics) or len(after) == len(now.topics)):
        return _became(before, after)
    before, after = (_choice(side) for side in (was, now))
    if not before or not after:
        return None
    a, b = before[0], after[0]
    alike = a.preposition == b.preposition or {a.preposition, b.preposition} <= {"at", "on", "to"}
    by_name = a.sort is b.sort is Sort.NAME and (a.preposition == "by") == (b.preposition == "by")
    nothing_else = [len(before) == len(was.topics), len(after) == len(now.topics)]
    if (by_name and any(nothing_else)) or (alike and all(nothing_else)):
        return _became(before, after)
    return None


def _one_run(parts: Sequence[Part]) -> bool:
    return bool(parts) and all(
        p.joined and p.at == parts[0].at + n for n, p in enumerate(parts) if n
    )


def _holder(side: _Side) -> Sequence[Part]:
    """The name of who has a role that only one can have, as opposed to what the role is over."""
    whole, name = side.whole, [part for part in side.topics if part.capital]
    sole = whole.keys & _SOLE_ROLES or (
        {"is", "our"} <= whole.words and not whole.words & {"client", "customer"}
    )
    if not sole or not _one_run(name) or "can" in whole.keys:
        return ()
    first, following = name[0], whole.parts[name[-1].at + 1 : name[-1].at + 2]
    if first.in_subject or first.at == 0:
        qualifies = any(p.in_subject and p.joined and p.key not in _FILLER for p in following)
        return () if first.preposition or qualifies else name
    opens_with_holder = whole.parts[0].capital and whole.key_at(1) in _SOLE_ROLES
    is_object = opens_with_holder and not whole.parts[1].in_subject and not whole.passive
    return () if is_object or first.preposition in {"for", "of", "at", "on"} else name


def _choice(side: _Side) -> Sequence[Part]:
    """The words that say what was picked for the subject, if only one pick can hold."""
    whole = side.whole
    parts = [part for part in side.topics if part.sort is Sort.NAME] or side.topics
    first = parts[0]
    if not _one_run(parts) or len(parts) > 3 or side.denies or first.preposition in {"for", "of"}:
        return ()
    if first.in_subject or first.at == 0:
        return ()
    said = {part.key for part in whole.parts[: first.at] if not part.in_subject}
    if said & _MANY or (said & _SOLE_ROLES - _CHOOSING and not first.preposition):
        return ()
    led = first.preposition or not first.joined or said & _CHOOSING
    return parts if led else ()


def _became(old: Iterable[Part], new: Iterable[Part]) -> str:
    return f"{_shown(old)} became {_shown(new)}"


def _shown(parts: Iterable[Part]) -> str:
    return one_line(" ".join(part.text for part in sorted(parts, key=lambda part: part.at)), 40)
