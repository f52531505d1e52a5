"""Whether one statement only repeats another. A wrong yes loses a note, so doubt means no."""

from collections.abc import Sequence

from policies.statement import Part, Statement
from policies.terms import Sort

_DIRECTIONS = frozenset({"from", "to", "into", "by", "with"})
_PLACES = frozenset({"in", "on", "at", "of"})
_SCOPING = frozenset({"not", "only", "all", "minimum", "maximum"})


def restates(old: Statement, new: Statement) -> bool:
    """Whether both hold the same content, in an order that gives it the same sense."""
    was, now = ([part.key for part in each.parts] for each in (old, new))
    if not was or sorted(was) != sorted(now) or old.past != new.past:
        return False
    by_key = (sorted(each.parts, key=lambda part: part.key) for each in (old, new))
    pairs = list(zip(*by_key, strict=True))
    if any(_other_name(*pair) or _other_count(*pair) for pair in pairs):
        return False
    if ("and" in old.words) != ("and" in new.words):
        return False  # "Mon and Fri" is not "Mon-Fri".
    if _turned_passive(old, new) or _turned_passive(new, old):
        return True
    if any(_other_role(*pair) for pair in pairs):
        return False
    if was == now:
        return old.passive == new.passive  # "Acme pays" is not "Acme is paid".
    return len(was) == len(old.keys) and _one_move(was, now) and _same_bearings(old, new)


def _other_name(was: Part, now: Part) -> bool:
    """Ann and Anne share a stem."""
    named = Sort.NAME in (was.sort, now.sort) or (was.capital and now.capital)
    return named and was.word != now.word


def _other_count(was: Part, now: Part) -> bool:
    """The second floor is not two floors, though 14 March is March 14th."""
    ordinals = {part.word.endswith(("st", "nd", "rd", "th")) for part in (was, now)}
    dates = was.measure == now.measure == "date"
    return was.sort is Sort.NUMBER and len(ordinals) > 1 and not dates


def _other_role(was: Part, now: Part) -> bool:
    both = {was.preposition, now.preposition}
    return len(both) > 1 and bool(both & _DIRECTIONS or not ("" in both or both <= _PLACES))


def _turned_passive(active: Statement, passive: Statement) -> bool:
    """Such as "Priya owns billing" and "billing is owned by Priya"."""
    agent = [part.key for part in passive.parts if part.preposition == "by"]
    rest = [part.key for part in passive.parts if part.preposition != "by"]
    plain = not (active.words | passive.words) & (_DIRECTIONS - {"by"})
    turned = [part.key for part in active.parts] == agent + rest[-1:] + rest[:-1]
    return bool(agent) and passive.passive and not active.passive and plain and turned


def _one_move(was: Sequence[str], now: Sequence[str]) -> bool:
    """Whether moving a single run of words turns one into the other."""
    moved = [at for at, (a, b) in enumerate(zip(was, now, strict=True)) if a != b]
    before, after = (list(keys[moved[0] : moved[-1] + 1]) for keys in (was, now))
    cut = before.index(after[0])
    return before[cut:] + before[:cut] == after


def _same_bearings(old: Statement, new: Statement) -> bool:
    """Whether a move left alone who does what, which value is whose and what "not" denies."""
    if ("we" in old.words) != ("we" in new.words) and old.passive == new.passive:
        return False
    return _bearings(old) == _bearings(new)


def _bearings(statement: Statement) -> list[list[str]]:
    parts = statement.parts
    return [
        [part.key for part in parts if part.sort in (Sort.NUMBER, Sort.TIME)],
        *([part.key for part in parts if part.sort is sort] for sort in (Sort.WEEKDAY, Sort.MONTH)),
        [statement.key_at(part.at + 1) for part in parts if part.key in _SCOPING],
        [part.key for part in parts if part.capital and not part.preposition][1:],
    ]
