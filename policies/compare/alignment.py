"""Which parts of a statement another shares, and which it lacks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from policies.language import lexicon
from policies.language.grammar import Part, Statement
from policies.language.tokens import TokenType, tokenize

TOPICAL = frozenset({TokenType.WORD, TokenType.NAME})


def keys_of(words: Iterable[str]) -> frozenset[str]:
    """What these words are compared by."""
    return frozenset(tokenize(word)[0].key for word in words)


ENDINGS, FILLER = keys_of(lexicon.ENDINGS), keys_of(lexicon.FILLER)
_RELATED = [keys_of(group) for group in lexicon.RELATED]


@dataclass(frozen=True, slots=True)
class Alignment:
    """A statement's parts, divided by whether another statement has them."""

    whole: Statement
    own: Sequence[Part]
    """The parts that the other lacks."""
    topics: Sequence[Part]
    """Those of its own parts that could name a different subject."""
    shared: Sequence[Part]
    """The topics that both have."""

    @classmethod
    def of(cls, mine: Statement, other: Statement) -> Self:
        """Sort the parts of `mine` by whether `other` has them."""
        kin = _kin(other, mine.keys)
        own = [part for part in mine.parts if part.key not in other.keys]
        apart: list[Part] = []
        shared: list[Part] = []
        for part in mine.parts:
            if _is_topic(part) or _is_label(part, mine):
                akin = part.key in other.keys or (
                    part.type is TokenType.WORD and _root(part.key) in kin
                )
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
        """This alignment without the parts that are the changed value. Labels are kept."""
        kept = [p for p in self.topics if p not in value or p.type not in TOPICAL]
        return replace(self, topics=kept)


def _kin(statement: Statement, matched: frozenset[str]) -> set[str]:
    """The roots of a statement's words, and of the near synonyms of those not yet matched."""
    keys = {part.key for part in statement.parts if part.type is TokenType.WORD}
    return set(map(_root, keys.union(*(group for group in _RELATED if group & keys - matched))))


def _root(key: str) -> str:
    """What "rotate" has in common with "rotation", and "bill" with "billable"."""
    return key.removesuffix("abl")[:5]


def _is_topic(part: Part) -> bool:
    plain = part.key not in FILLER and part.key not in ENDINGS
    return part.type is TokenType.NAME or (part.type is TokenType.WORD and plain)


def _is_label(part: Part, statement: Statement) -> bool:
    """Whether a value tells which thing is meant, as in "phase 2" or "the May invoice"."""
    if not part.in_subject or part.type not in {
        TokenType.NUMBER,
        TokenType.WEEKDAY,
        TokenType.MONTH,
    }:
        return False
    limit = statement.key_at(part.at - 1) in {"over", "under"}
    return not limit and part.measure not in lexicon.MEASURES
