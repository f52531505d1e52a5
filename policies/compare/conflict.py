"""Whether two statements certainly disagree: they are one sentence, but for one thing.

Most corrections are worded afresh, and no rule tells those from a neighbouring fact. They are
left to a person, who is offered the nearest notes, or to a language model.
"""

import re
from collections.abc import Sequence

from policies.compare.wording import Term, lowered, negations_in, terms_of
from policies.language.lexicon import VERBS
from policies.language.negation import same_negation
from policies.language.values import Value, ValueKind

_NOT = "not"
_TOO_LONG_FOR_CHANCE = 16
"""Nobody writes this many words twice, for two different days."""
_LONGEST_DENIAL = 6
_COPULAS = frozenset("is are be : = zijn ist sind est sont es son".split())
_LINKS = frozenset("on in at due op om am um le à el de".split())
_SPARE = frozenset("now currently still actually longer anymore do does nu jetzt ne".split())
_PAST = re.compile(r"was|were|had|did|paid|sent|spent|\w{3,}ed")
_DAYS = frozenset({ValueKind.DATE, ValueKind.MONTH, ValueKind.WEEKDAY})
_COUNTS = frozenset({ValueKind.NUMBER, ValueKind.VERSION})
_OPPOSITES = {
    frozenset(pair.split())
    for pair in """love hate, like dislike, like hate, include exclude, included excluded,
    inclusive exclusive, enabled disabled, allow forbid, allowed forbidden, allowed banned,
    allowed prohibited, required optional, mandatory optional, public private, accept reject,
    accept refuse, accepted rejected, approve reject, approved rejected, open closed, true false,
    manual automatic, manually automatically, happy unhappy, paid unpaid, available unavailable,
    active inactive, billable unbillable, confirmed cancelled""".split(",")
}


def conflicts(old: str, new: str) -> bool:
    """Whether they differ in just a value, a name that ends them, a "not" or an opposite."""
    was, now = _row(old), _row(new)
    if (was.count(_NOT) - now.count(_NOT)) in (1, -1):
        plain = [[term for term in row if term not in (_NOT, *_COPULAS)] for row in (was, now)]
        return plain[0] == plain[1] and len(plain[0]) > 1
    if len(was) != len(now):
        return False
    places = [at for at in range(len(was)) if was[at] != now[at]]
    # A title may repeat the difference.
    if len({(was[at], now[at]) for at in places}) != 1 or not places[-1]:
        return False
    at = places[-1]
    before, after = was[at], now[at]
    if isinstance(before, Value) and isinstance(after, Value):
        return _differ(before, after) and _is_answer(before, was[:at], was[at + 1 :])
    last = [terms_of(text)[-1] for text in (old, new)]
    named = at == len(was) - 1 and all(isinstance(t, str) and t.istitle() for t in last)
    return are_opposites(before, after) or (named and at > 1 and was[at - 1] in _COPULAS)


def differ_by_denial(old: str, new: str) -> bool:
    """For a language that we cannot read: whether a few letters differ, and those say no."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    differing = max(len(old), len(new)) - head - tail
    return differing <= _LONGEST_DENIAL < head + tail and not same_negation(old, new)


def are_opposites(one: Term, other: Term) -> bool:
    return frozenset((one, other)) in _OPPOSITES


def _shared_start(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


def _row(text: str) -> list[Term]:
    """Every way to say no becomes one, and a verb loses the "s" that "does not" takes from it."""
    denials = negations_in(text)
    row = [term for term in lowered(terms_of(text)) if term not in _SPARE]
    return [_NOT if term in denials else _bare(term) for term in row]


def _bare(term: Term) -> Term:
    return re.sub(r"(?<=\w{2}[^s])s$", "", term) if isinstance(term, str) else term


_VERBS = frozenset(map(_bare, VERBS)) - {"we", "i"} | _COPULAS


def _differ(one: Value, other: Value) -> bool:
    """Not where one may be the other in other terms, as "3 May 2027" is "3 May"."""
    if one.kind is not other.kind or one.kind is ValueKind.RELATIVE_DATE:
        return False
    if one.kind is ValueKind.DURATION:
        return one.key.split()[-1] == other.key.split()[-1]
    if one.kind is ValueKind.TIME:
        return len({(int(v.key[:2]) % 12, v.key[2:]) for v in (one, other)}) > 1
    return one.kind is not ValueKind.DATE or len(one.key) == len(other.key)


def _is_answer(value: Value, before: Sequence[Term], after: Sequence[Term]) -> bool:
    """Whether a value is said of the subject, unlike in "phase 2" or "off on Monday"."""
    past = isinstance(before[-1], str) and _PAST.fullmatch(before[-1])
    if past or _NOT in before or _VERBS.intersection(after) - _VERBS.intersection(before):
        return False
    leading = [term for term in before if term not in _LINKS]
    if value.kind in _DAYS:
        long = len(before) + len(after) >= _TOO_LONG_FOR_CHANCE
        return long or (bool(leading) and leading[-1] in _COPULAS)
    return value.kind not in _COUNTS or bool(leading and leading[-1] in _VERBS)
