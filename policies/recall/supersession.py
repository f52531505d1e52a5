"""Whether a text still gives what a note said before it was replaced or retired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from policies.language.negation import is_negated
from policies.language.values import ValueKind, values_in
from policies.recall import cues
from policies.recall.query import STOP_WORDS, words

_LONGEST = 2_000
_STEM = 4
_RARE = (ValueKind.MONEY, ValueKind.DATE)
_NAME = re.compile(r"(?<=[^\s.!?] )\d?[A-ZÀ-Ý][\w-]*|\w[\w-]*(?:[.@][a-z][\w-]+)+")


@dataclass(frozen=True, slots=True)
class Particulars:
    """A text's amounts, dates and names, apart from the words that say what it is about."""

    values: frozenset[str]
    rare_values: frozenset[str]
    """Prices and dates, which seldom turn up twice by chance."""
    names: frozenset[str]
    subject: frozenset[str]
    spelled: str

    @classmethod
    def of(cls, text: str, projects: Sequence[str] = ()) -> "Particulars":
        """The names of the `projects` count for nothing, since a text may leave them out."""
        text = rest = text[:_LONGEST]
        figures = {}
        for value in values_in(text):
            # "109" is the same as "€109", and "9 March" as "9 March 2027".
            figure = value.key[-5:] if value.kind is ValueKind.DATE else value.key.split()[0]
            figures[figure] = value.kind
            rest = rest.replace(value.text, "-", 1)
        ignored = STOP_WORDS | {word for name in projects for word in words(name)}
        return cls(
            frozenset(figures),
            frozenset(figure for figure, kind in figures.items() if kind in _RARE),
            frozenset(" ".join(words(name)) for name in _NAME.findall(rest)) - ignored,
            frozenset(
                word[:_STEM] for word in words(rest) if len(word) > 2 and word not in ignored
            ),
            f" {' '.join(words(text))} ",
        )

    def holds(self, particular: str) -> bool:
        return particular in self.values or f" {particular} " in self.spelled

    def missing_from(self, other: "Particulars") -> frozenset[str]:
        """The values that the other lacks or, if there are none, the names that it lacks."""
        return self.values - other.values or frozenset(
            name for name in self.names if not other.holds(name)
        )


def corrects(old: str, new: str) -> bool:
    """Whether a rewording changes a value, a name or a negation, and so says something else."""
    before, after = Particulars.of(old), Particulars.of(new)
    swapped = before.missing_from(after) and after.missing_from(before)
    return bool(swapped) or bool(is_negated(old)) != bool(is_negated(new))


def repeats(sentence: str, heading: str, old: str, new: str, projects: Sequence[str] = ()) -> bool:
    """Whether a sentence gives the old note's value for the same thing, and not the new one's.

    `new` is empty if nothing took the old note's place.
    """
    said, before, after = (Particulars.of(text, projects) for text in (sentence, old, new))
    fresh = after.missing_from(before)
    if any(map(said.holds, fresh)):
        return False
    stale = before.missing_from(after)
    # "Moved from 9 March to 16 March" and "no more Mollie" still name what they replace.
    if not stale and (cues.CHANGE.count(words(new)) or is_negated(new)):
        stale = before.values or before.names
    if not stale:
        shared = before.subject & said.subject
        return bool(shared - after.subject) and 3 * len(shared) > 2 * len(before.subject)
    held = said.values & stale if before.values & stale else set(filter(said.holds, stale))
    subject = before.subject - {word[:_STEM] for name in stale for word in name.split()}
    shared = subject & (said.subject | Particulars.of(heading).subject)
    enough = 1 if held & before.rare_values else len(subject) / 2
    return bool(held) and len(shared) >= enough
