"""Each document's vector and the numbers that filters need, as memory-mapped columns.

A document's row is its *slot*. Processes share the pages, so opening a catalog reads nothing.
It holds no words, only fingerprints of names.
"""

import re
import zlib
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from brain.search.index.documents import Document, DocumentType
from brain.search.index.replaced import ReplacedTexts
from policies.projects import MAX_PROJECTS_NAMED
from policies.recall import cues
from policies.recall.query import name_key, words
from policies.text import digest

Slots = NDArray[np.intp]
Mask = NDArray[np.bool_]
Scores = NDArray[np.float64]

NO_SLOT = 0
"""A slot that holds no document and is never visible. It stands for "no neighbour"."""

_ROW = np.dtype(
    [
        ("key", "i8"),
        ("sort", "u1"),  # Its `DocumentType`.
        ("digest", "S24"),
        ("wording", "u8"),  # A fingerprint of what the keyword index holds of it, or 0 if unknown.
        ("length", "u4"),
        ("traits", "u1"),
        ("at", "f8"),
        ("connection", "i4"),
        ("names", "u4", 4),
        ("project", "u4"),
        ("about", "i4", MAX_PROJECTS_NAMED),  # Projects' ids, and then zeros.
        ("audience", "u4"),
        ("intake", "u4"),
        ("provenance", "u4"),
    ]
)
_DERIVED = {
    "embedded": np.dtype("?"),
    **dict.fromkeys(("previous", "next", "opener"), np.dtype("i4")),
}
_GROWTH = 8_192
_FILL_BYTES = 1 << 20
_QUESTION_MARK = re.compile(r"\?(?!\w)|[？؟]")
_DIGIT = re.compile(r"\d")


class Trait(IntEnum):
    """Bits for what a text has in it."""

    ASKS = 1
    LINK = 2
    NUMBER = 4
    CHANGES = 8
    HOLDS_QUESTION = 16


@lru_cache(maxsize=4_096)
def code(name: object) -> int:
    """A number for a name, label or audience, or 0 for none."""
    return zlib.crc32(name_key(str(name)).encode()) if name else 0


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Vectors in a quarter of the space. A cosine does not depend on the scale."""
    largest = np.abs(vectors).max(axis=-1, keepdims=True).clip(1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), dtype=np.int8)


def unit(vectors: NDArray[Any]) -> NDArray[np.float32]:
    """Vectors along the last axis, scaled to length 1. Zeros stay zeros."""
    floats = vectors.astype(np.float32)
    return np.asarray(floats / np.linalg.norm(floats, axis=-1, keepdims=True).clip(1e-9))


class Catalog:
    """The first `size` slots of the columns in a folder. Write only under the index's lock."""

    def __init__(self, folder: Path, size: int, dimensions: int) -> None:
        self._folder = folder
        self.size = size
        self.dimensions = dimensions
        self.replaced = ReplacedTexts(folder)
        for name, kind in self._kinds().items():
            if size > 1 and (folder / name).stat().st_size < size * kind.itemsize:
                raise ValueError("A column is cut short.")
        self._map()

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: self.size]

    def _kinds(self) -> dict[str, np.dtype[Any]]:
        vector = {"vector": np.dtype(("i1", self.dimensions))} if self.dimensions else {}
        return {name: _ROW[name] for name in _ROW.names or ()} | _DERIVED | vector

    def _map(self) -> None:
        self._capacity = (self.size // _GROWTH + 1) * _GROWTH
        self._files = {name: self._column(name, kind) for name, kind in self._kinds().items()}
        self._columns = {name: np.asarray(file) for name, file in self._files.items()}

    def _column(self, name: str, kind: np.dtype[Any]) -> np.memmap[Any, Any]:
        path = self._folder / name
        # Writing to a mapped hole on a full disk kills the process, so the room is taken now.
        size = self._capacity * kind.itemsize
        with path.open("ab") as file:
            for start in range(file.tell(), size, _FILL_BYTES):
                file.write(bytes(min(_FILL_BYTES, size - start)))
        return np.memmap(path, kind, "r+", shape=self._capacity)

    def slots_of(self, keys: NDArray[np.int64]) -> Slots:
        """Each key's slot, or `NO_SLOT`."""
        known = np.append(np.flatnonzero(np.isin(self["key"], keys)), NO_SLOT)
        known = known[np.argsort(self["key"][known])]
        slots = known.take(np.searchsorted(self["key"][known], keys), mode="clip")
        return np.where(self["key"][slots] == keys, slots, NO_SLOT)

    def put(self, documents: Sequence[Document]) -> tuple[Slots, Mask]:
        """Write documents to the slots that they had, or to new ones. They have no vectors yet.

        It also says which have other words than before, and not only other labels.
        """
        rows = np.array([_row(document) for document in documents], dtype=_ROW)
        slots = self.slots_of(rows["key"])
        reworded = self["wording"][slots] != rows["wording"]
        old = slots[(slots != NO_SLOT) & (self["digest"][slots] != rows["digest"])]
        self.replaced.add(self.digests(old))
        if self.dimensions:
            self["vector"][old] = 0
        new = np.flatnonzero(slots == NO_SLOT)
        slots[new] = self.size + np.arange(len(new))
        self.size += len(new)
        if self.size > self._capacity:
            self._map()
        for name in _DERIVED:
            self[name][slots] = 0
        for name in _ROW.names or ():
            self[name][slots] = rows[name]
        return slots, reworded

    def forget_wordings(self) -> None:
        """Have each document count as reworded the next time that it is put."""
        self["wording"][:] = 0

    def put_vectors(self, slots: Slots, vectors: Mapping[str, bytes]) -> None:
        """Give each of `slots` the vector for its digest, if there is one."""
        if not vectors:
            return
        if not self.dimensions:
            self.dimensions = len(next(iter(vectors.values())))
            self._map()
        slots = slots[np.isin(self["digest"][slots], np.array(list(vectors), dtype="S24"))]
        joined = b"".join(vectors[found] for found in self.digests(slots))
        self["vector"][slots] = np.frombuffer(joined, np.int8).reshape(-1, self.dimensions)
        self["embedded"][slots] = True

    def flush(self) -> None:
        for column in self._files.values():
            column.flush()

    def digests(self, slots: Slots) -> list[str]:
        return [found.decode() for found in self["digest"][slots].tolist()]

    def unembedded(self) -> Slots:
        return np.flatnonzero(~self["embedded"] & (self["sort"] != DocumentType.GONE))

    def has(self, traits: int, slots: Slots) -> Mask:
        """Which slots have any of some traits."""
        return np.asarray(self["traits"][slots] & traits != 0)

    def step(self, direction: str, slots: Slots, visible: Mask) -> Slots:
        """The `previous`, `next` or `opener` of each slot, if it is visible."""
        found = self[direction][slots].astype(np.intp)
        found[found >= self.size] = NO_SLOT  # Another process has added slots since we looked.
        return np.where(visible[found], found, NO_SLOT)

    def cosines(self, vector: NDArray[np.int8], slots: Slots | slice) -> Scores:
        """How alike a vector is to those in some slots: 0 for a slot that has none."""
        embedded = self["embedded"][slots]
        if not self.dimensions or not len(embedded):
            return np.zeros(len(embedded))
        distances = simsimd.cdist(vector[None], self["vector"][slots], metric="cosine")
        return np.where(embedded, 1 - np.asarray(distances)[0], 0.0)

    def dot_products(self, directions: NDArray[np.float32], slots: Slots) -> Scores:
        """A row for each direction: its dot product with the unit vector in each slot."""
        if not self.dimensions or not len(slots):
            return np.zeros((len(directions), len(slots)))
        distances = simsimd.cdist(quantise(directions), self["vector"][slots], metric="cosine")
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        return np.asarray((1 - np.asarray(distances)) * lengths)

    def vectors(self, slots: Slots) -> NDArray[np.float32]:
        """The unit vectors in some slots: zeros for a slot that has none."""
        return unit(self["vector"][slots] * self["embedded"][slots, None])

    def nearest(self, vector: NDArray[np.int8], among: Mask, limit: int) -> Slots:
        """The slots whose vectors are most like `vector`, best first."""
        slots = np.flatnonzero(among & self["embedded"])
        few = len(slots) < self.size // 8  # Then copying them costs less than scanning all.
        cosines = self.cosines(vector, slots) if few else self.cosines(vector, slice(None))[slots]
        return slots[best(cosines, limit)]


def best(scores: Scores, limit: int) -> Slots:
    """The positions of the highest scores, highest first."""
    top = np.argpartition(-scores, limit)[:limit] if len(scores) > limit else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]


def _row(document: Document) -> tuple[object, ...]:
    return (
        document.key,
        document.sort,
        document.digest if document.sort else "",
        _wording(document),
        len(document.text),
        _traits(document.text),
        document.at.timestamp() if document.at else np.nan,
        document.connection,
        _name_codes(document.author, document.author_id),
        code(document.project),
        (*document.about, *[0] * (MAX_PROJECTS_NAMED - len(document.about))),
        code(document.audience),
        code(document.intake),
        code(document.provenance),
    )


def _wording(document: Document) -> int:
    held = (document.text, document.search_text) if document.sort else ()
    return int(digest(document.sort.name, *held)[:16], 16)


def _traits(text: str) -> int:
    start, end = text[:1_500], text[-40:]
    linked = "://" in start
    return (
        Trait.ASKS * bool(_QUESTION_MARK.search(end))
        + Trait.HOLDS_QUESTION * bool(_QUESTION_MARK.search(start))
        + Trait.LINK * linked
        + Trait.NUMBER * (not linked and bool(_DIGIT.search(start)))
        + Trait.CHANGES * bool(cues.CHANGE.count(words(text[:300])))
    )


@lru_cache(maxsize=4_096)
def _name_codes(author: str | None, author_id: str | None) -> tuple[int, int, int, int]:
    """The ways to name someone: by id, in full, or by first or last name."""
    parts = name_key(author or "").split() or [""]
    return code(author_id), code(author), code(parts[0]), code(parts[-1])
