"""Rule 8: fingerprints of what a person erased, which keep a resync from bringing it back."""

from collections.abc import Iterable
from dataclasses import dataclass

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import tombstones
from policies.evidence import TEXT_KEY, Passage, Source
from policies.text import digest, sentences

TombstoneKey = tuple[str, ...]
"""What kind of thing was erased, then what identifies it."""


def add(tx: Transaction, keys: Iterable[TombstoneKey]) -> None:
    rows = [{"fingerprint": _fingerprint(key), "kind": key[0]} for key in set(keys)]
    if rows:
        tx.execute(tx.upsert(tombstones).on_conflict_do_nothing(), rows)


def exists(tx: Transaction, *keys: TombstoneKey) -> bool:
    query = sa.select(tombstones.c.fingerprint).where(
        tombstones.c.fingerprint.in_(map(_fingerprint, keys))
    )
    return tx.execute(query).first() is not None


def _fingerprint(key: TombstoneKey) -> str:
    return digest(*(" ".join(part.casefold().split()) for part in key))


@dataclass(frozen=True)
class TombstoneSet:
    """The tombstones that concern evidence, loaded once for a batch."""

    fingerprints: frozenset[str]

    @classmethod
    def load(cls, tx: Transaction) -> "TombstoneSet":
        query = sa.select(tombstones.c.fingerprint).where(
            tombstones.c.kind.not_in(["note", "origin"])
        )
        return cls(frozenset(tx.execute(query).scalars()))

    def holds(self, *key: str) -> bool:
        return bool(self.fingerprints) and _fingerprint(key) in self.fingerprints

    def holds_passage(self, source: Source, passage: Passage) -> bool:
        if not self.fingerprints:
            return False
        ref, unkeyed = passage.ref or source.ref, (passage.key or "").startswith(TEXT_KEY)
        return (
            self.holds("passage", ref, passage.key or "")
            or self.holds("person", passage.author_id or passage.author or "")
            or any(
                self.holds("sentence", sentence) or (unkeyed and self.holds("quote", ref, sentence))
                for sentence in sentences(passage.text)
            )
        )
