"""Rule 8: fingerprints of what a person erased, which keep a resync from bringing it back.

A tombstone's key is one of these:

- ("note", digest) and ("origin", origin): a note that is not to be proposed again.
- ("passage", ref, key): a message or comment.
- ("section", title, heading, words): a section under those labels, in whichever document.
- ("files", ref): a message's attachments, or one attachment.
- ("person", id or name) and ("project", name): all that is theirs.
- ("place", key) and ("document", keys): a file or page of an erased project, by where it lay or
  its alias, and by its sections.
- ("text", number): an `ErasedText`, which the row's `detail` holds.
- ("quote", ref, sentence) and ("sentence", sentence): a sentence in one document, or anywhere.
  Only version 0.1.0 wrote these.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import tombstones
from policies.erasure.erased_text import ErasedText, home_of
from policies.erasure.phrases import words_in
from policies.text import digest

TombstoneKey = tuple[str, ...]
"""What kind of thing was erased, then what identifies it."""

NAMES_PROJECT = "[project]"
"""In a section's key, this stands for any title that names an erased project."""

_TEXT = "text"


def section_key(title: str, place: str | None, text: str) -> TombstoneKey:
    return "section", title, place or "", " ".join(words_in(text))


def document_key(passage_keys: Iterable[str]) -> TombstoneKey:
    return "document", *sorted(passage_keys)


def add(tx: Transaction, keys: Iterable[TombstoneKey]) -> None:
    rows = [{"fingerprint": _fingerprint(key), "kind": key[0]} for key in set(keys)]
    if rows:
        tx.execute(tx.upsert(tombstones).on_conflict_do_nothing(), rows)


def exists(tx: Transaction, *keys: TombstoneKey) -> bool:
    query = sa.select(tombstones.c.fingerprint).where(
        tombstones.c.fingerprint.in_(map(_fingerprint, keys))
    )
    return tx.execute(query).first() is not None


def add_texts(tx: Transaction, texts: Sequence[ErasedText]) -> None:
    if texts:
        numbered = zip(tx.advance("seq", len(texts)), texts, strict=True)
        rows = [
            {"fingerprint": _fingerprint((_TEXT, str(number))), "detail": text.as_json()}
            for number, text in numbered
        ]
        tx.execute(tombstones.insert().values(kind=_TEXT), rows)


def load_texts(tx: Transaction) -> dict[str, ErasedText]:
    """Every erased text, by the fingerprint of its tombstone."""
    query = sa.select(*tombstones.c["fingerprint", "detail"]).where(tombstones.c.kind == _TEXT)
    return {name: ErasedText.from_json(detail) for name, detail in tx.execute(query)}


def add_homes(tx: Transaction, name: str, text: ErasedText, homes: Iterable[str]) -> ErasedText:
    """Record that an erased text has turned up in more places."""
    text = replace(text, homes=text.homes.union(homes))
    ours = tombstones.update().where(tombstones.c.fingerprint == name)
    tx.execute(ours.values(detail=text.as_json()))
    return text


def follow_messages(tx: Transaction, moved: Mapping[tuple[str, str], str]) -> None:
    """Messages, given by ref and key, have new refs. What was erased of them must stay so."""
    known = TombstoneSet.load(tx)
    for (old, key), new in moved.items():
        add(tx, [("passage", new, key)] if known.holds("passage", old, key) else [])
        add(tx, [("files", new)] if known.holds("files", old) else [])
    homes = {home_of(old, key): home_of(new, key) for (old, key), new in moved.items()}
    for name, text in load_texts(tx).items():
        if found := [homes[home] for home in text.homes if home in homes]:
            add_homes(tx, name, text, found)


def _fingerprint(key: TombstoneKey) -> str:
    return digest(*(" ".join(part.casefold().split()) for part in key))


@dataclass(frozen=True)
class TombstoneSet:
    """The tombstones that name evidence, loaded once for a batch."""

    fingerprints: frozenset[str]
    kinds: frozenset[str]

    @classmethod
    def load(cls, tx: Transaction) -> "TombstoneSet":
        query = sa.select(*tombstones.c["fingerprint", "kind"])
        rows = tx.execute(query.where(tombstones.c.kind.not_in(["note", "origin", _TEXT]))).all()
        return cls(frozenset(row.fingerprint for row in rows), frozenset(row.kind for row in rows))

    def holds(self, *key: str) -> bool:
        return key[0] in self.kinds and _fingerprint(key) in self.fingerprints
