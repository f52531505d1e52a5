"""Two statements seen against each other, and whether they have one subject."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from policies import lexicon
from policies.statement import Part, Statement
from policies.terms import Sort, terms

TOPICAL = frozenset({Sort.WORD, Sort.NAME})
_BRIEF = 9
"""In a statement of more parts than this, one shared word may well be chance."""


def keys_of(words: Iterable[str]) -> frozenset[str]:
    """What these words are compared by."""
    return frozenset(terms(word)[0].key for word in words)


ENDINGS, FILLER = keys_of(lexicon.ENDINGS), keys_of(lexicon.FILLER)


@dataclass(frozen=True, slots=True)
class Side:
    """A statement, seen against another."""

    whole: Statement
    own: Sequence[Part]
    """What the other lacks."""
    topics: Sequence[Part]
    """Those of its own parts that could name a different subject."""
    shared: Sequence[Part]
    """The topics that both have."""

    @classmethod
    def of(cls, mine: Statement, other: Statement) -> Self:
        """Sort the parts of `mine` by whether `other` has them."""
        roots = {_root(part) for part in other.parts if part.sort is Sort.WORD}
        own = [part for part in mine.parts if part.key not in other.keys]
        apart: list[Part] = []
        shared: list[Part] = []
        for part in mine.parts:
            if _is_topic(part) or _is_label(part, mine):
                akin = part.key in other.keys or (part.sort is Sort.WORD and _root(part) in roots)
                (shared if akin else apart).append(part)
        return cls(mine, own, apart, shared)

    @property
    def phrases(self) -> list[list[Part]]:
        """Its own topics other than verbs, with neighbours kept together."""
        phrases: list[list[Part]] = []
        for part in (part for part in self.topics if not part.verb):
            if phrases and part.joined and phrases[-1][-1].at == part.at - 1:
                phrases[-1].append(part)
            else:
                phrases.append([part])
        return phrases

    def without(self, value: Collection[Part]) -> Self:
        """The same, once these parts are known to be the changed value. A label is no value."""
        kept = [p for p in self.topics if p not in value or p.sort not in TOPICAL]
        return replace(self, topics=kept)


def _root(part: Part) -> str:
    """What "rotate" has in common with "rotation", and "bill" with "billable"."""
    return part.key.removesuffix("abl")[:5]


def _is_topic(part: Part) -> bool:
    plain = part.key not in FILLER and part.key not in ENDINGS
    return part.sort is Sort.NAME or (part.sort is Sort.WORD and plain)


def _is_label(part: Part, statement: Statement) -> bool:
    """Whether a value tells which thing is meant, as in "phase 2" or "the May invoice"."""
    if not part.in_subject or part.sort not in {Sort.NUMBER, Sort.WEEKDAY, Sort.MONTH}:
        return False
    limit = statement.key_at(part.at - 1) in {"over", "under"}
    return not limit and part.measure not in lexicon.MEASURES


def same_subject(was: Side, now: Side, leeway: int) -> bool:
    """Whether the words left over are a rewording, rather than the name of something else.

    Each shared topic excuses one word that is not shared, and `leeway` adds to that.
    """
    if any(_same_place(a, was, b, now) for a, b in product(was.phrases, now.phrases)):
        return False
    if _narrows(was, now) or _narrows(now, was):
        return False
    shared = len({part.key for part in was.shared})
    fewer, more = sorted((len(was.topics), len(now.topics)))
    if not shared:
        return not more
    if max(len(was.whole.parts), len(now.whole.parts)) > _BRIEF:
        return fewer <= shared + min(leeway, 0) - (shared == 1) and more <= 3 * shared
    return fewer <= shared + leeway and more <= 3 * shared + leeway


def _same_place(old: Sequence[Part], was: Side, new: Sequence[Part], now: Side) -> bool:
    """Whether two different phrases do the same job, as in "audit logs" and "access logs"."""
    a, b = old[0], new[0]
    if all(any(part.sort is Sort.NAME for part in phrase) for phrase in (old, new)):
        return True
    if a.preposition == b.preposition == "for":
        return True
    if a.in_subject != b.in_subject:
        return False
    if a.in_subject and not any(part.in_subject for part in (*was.shared, *now.shared)):
        return len(was.phrases) == len(now.phrases) or old[-1].after == new[-1].after
    same_start = a.before == b.before or a.at == b.at == 0
    framed = same_start and (old[-1].after == new[-1].after or (a.in_subject and a.joined))
    return framed or (same_start and _modifies(old[-1], was) == _modifies(new[-1], now) != "")


def _modifies(part: Part, side: Side) -> str:
    """The shared word that this one stands directly before."""
    return next((p.key for p in side.shared if p.at == part.at + 1 and p.joined), "")


def _narrows(side: Side, other: Side) -> bool:
    """Whether a word makes a new subject of a shared one: "the launch party", "the launch"."""
    subject = [part for part in side.whole.parts if part.in_subject]
    if len(subject) < 2 or not subject[-1].joined or subject[-1].sort not in TOPICAL:
        return False
    alike = any(p.key == subject[-2].key and p.after == subject[-1].after for p in other.shared)
    equates = subject[-1].after in lexicon.COPULAS
    return subject[-1] in side.topics and alike and equates and not other.topics
