"""Whether two statements give different answers about one subject.

A linear model weighs features of the pair, and a positive score is a conflict.
"""

from collections.abc import Sequence
from itertools import product

from policies.compare.alignment import TOPICAL, Alignment, keys_of
from policies.compare.difference import Difference, denies, find_difference, swapped
from policies.compare.weights import WEIGHTS
from policies.language import lexicon
from policies.language.grammar import Part, Statement
from policies.language.tokens import TokenType

_MOST_APART = 24
"""Statements that differ in more parts are about different things. It also bounds the work."""
_SOLE_ROLES = keys_of(lexicon.SOLE_ROLES)
_WHOSE = frozenset({"for", "of"})

Features = dict[str, float]


def conflict(old: Statement, new: Statement) -> str | None:
    """What differs, if both speak of the same thing and cannot both be true."""
    if (found := weighed(old, new)) is None:
        return swapped(old, new)
    changed, features = found
    score = sum(WEIGHTS.get(name, 0) * amount for name, amount in features.items())
    return str(changed) if score > 0 else None


def weighed(old: Statement, new: Statement) -> tuple[Difference, Features] | None:
    """What may have changed, and the features by which to tell."""
    was, now = Alignment.of(old, new), Alignment.of(new, old)
    if max(len(was.own), len(now.own)) > _MOST_APART or not (was.shared or old.keys & new.keys):
        return None
    if (changed := find_difference(was, now)) is None:
        return None
    features = {
        changed.kind: 1.0,
        **_of_subject(was.without(changed.old), now.without(changed.new)),
    }
    features["values left over"] = sum(
        any(_is_value(part) and part not in value for part in side.own)
        for side, value in ((was, changed.old), (now, changed.new))
    )
    if changed.kind == "value":
        features |= _of_values(changed, old, new)
    elif changed.kind == "denial":
        features["denies another value"] = any(map(_is_value, (was if denies(was) else now).own))
        features["denies another thing"] = bool(was.phrases and now.phrases)
    elif changed.kind != "opposite":
        features |= _of_words(changed.old[0], changed.new[0], old.keys & new.keys)
    return changed, features


def _of_subject(was: Alignment, now: Alignment) -> Features:
    """Whether the words left over are a rewording, or the name of something else."""
    sides = (was, now)
    shared = len({part.key for part in was.shared})
    fewer, more = sorted(len(side.topics) for side in sides)
    places = (_place(old, was, new, now) for old, new in product(was.phrases, now.phrases))
    first, second = (was.whole.key_at(at) == now.whole.key_at(at) for at in (0, 1))
    return {
        **dict.fromkeys(filter(None, places), 1.0),
        "topics in common": min(shared, 3),
        "same opening": first + (first and second),
        "topics apart, fewer": min(fewer, 4),
        "topics apart, more": min(more, 8),
        "nothing else differs": not more,
        "narrower subject": _narrows(was, now) or _narrows(now, was),
        "own names": sum(any(p.type is TokenType.NAME for p in side.topics) for side in sides),
        "own scopes": sum(any(p.preposition in _WHOSE for p in side.topics) for side in sides),
        "other participles": all(
            any(p.passive or p.key == "due" for p in side.own) for side in sides
        ),
        "announces a change": now.whole.announces,
        "length": min(len(was.whole.parts) + len(now.whole.parts), 30) / 10,
    }


def _of_values(changed: Difference, old: Statement, new: Statement) -> Features:
    pairs = list(product(changed.old, changed.new))
    units = [{p.key for p in each.parts if p.type is TokenType.UNIT} for each in (old, new)]
    return {
        "same measure": any(a.measure == b.measure != "" for a, b in pairs),
        "same unit": bool(units[0] & units[1]),
        "other units": units[0] != units[1],
        "a unit changed": any(part.type is TokenType.UNIT for part in changed.old),
        "same word before": any(a.before == b.before for a, b in pairs),
        "same word after": any(a.after == b.after != "" for a, b in pairs),
        "several sorts differ": len({_sort(part) for part in changed.old}) > 1,
    }


def _of_words(a: Part, b: Part, common: frozenset[str]) -> Features:
    role, subjects = bool(common & _SOLE_ROLES), a.in_subject + b.in_subject
    holders = {a.before, b.before} & {*lexicon.COPULAS, "by", "to"}
    return {
        "both are subjects": subjects == 2,
        "who holds a role": role and subjects > 0,
        "what a role covers": role and not subjects and not holders and a.before == b.before,
        "who does it": subjects < 2 and all(p.preposition == "by" or p.at == 0 for p in (a, b)),
        "says what it is": bool({a.before, b.before} & lexicon.COPULAS),
        "qualifies a word": any(p.after in common and p.before != p.after for p in (a, b)),
    }


def _sort(part: Part) -> str:
    if part.word in {"first", "second", "third", "fourth"} and part.after == "#":
        return TokenType.WEEKDAY.name
    return "date" if part.type is TokenType.MONTH else part.measure or part.type.name


def _is_value(part: Part) -> bool:
    return part.type not in TOPICAL and part.type is not TokenType.NOT


def _place(old: Sequence[Part], was: Alignment, new: Sequence[Part], now: Alignment) -> str | None:
    """How two different phrases do the same job, as in "audit logs" and "access logs"."""
    a, b = old[0], new[0]
    if all(any(part.type is TokenType.NAME for part in phrase) for phrase in (old, new)):
        return "other names"
    if a.preposition == b.preposition and a.preposition in _WHOSE:
        return "for something else"
    if a.in_subject != b.in_subject:
        return None
    if _modifies(old[-1], was) == _modifies(new[-1], now) != "":
        return "other qualifiers"
    if a.in_subject and not any(part.in_subject for part in (*was.shared, *now.shared)):
        return "other subjects"
    same_start = a.before == b.before or a.at == b.at == 0
    if same_start and (old[-1].after == new[-1].after or (a.in_subject and a.joined)):
        return "other words in one frame"
    return None


def _modifies(part: Part, side: Alignment) -> str:
    """The shared word that this one stands directly before."""
    return next((p.key for p in side.shared if p.at == part.at + 1 and p.joined), "")


def _narrows(side: Alignment, other: Alignment) -> bool:
    """Whether a word makes a new subject of a shared one: "the launch party", "the launch"."""
    subject = [part for part in side.whole.parts if part.in_subject]
    if len(subject) < 2 or not subject[-1].joined or subject[-1].type not in TOPICAL:
        return False
    alike = any(p.key == subject[-2].key and p.after == subject[-1].after for p in other.shared)
    equates = subject[-1].after in lexicon.COPULAS
    return subject[-1] in side.topics and alike and equates and not other.topics
