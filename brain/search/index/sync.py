"""Keeping a folder's catalog and keywords up to date with the database."""

import json
import shutil
import threading
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from filelock import FileLock

from brain.db.database import Database, Transaction
from brain.db.tables import counters, passages, vectors
from brain.search.index import documents, seal, threads
from brain.search.index.catalog import Catalog
from brain.search.index.keywords import Keywords
from policies.text import digest

_FORMAT = 11
"""Raise this whenever what the files hold changes, and every index rebuilds itself."""
_BATCH = 2_000


@dataclass(frozen=True, slots=True)
class Position:
    """A point in a database's history. When `era` changes, the index is rebuilt from nothing."""

    era: str
    seq: int = 0
    vector: int = 0
    scrubs: int = 0

    def covers(self, other: "Position") -> bool:
        current = self.seq >= other.seq and self.vector >= other.vector
        return self.era == other.era and current and self.scrubs >= other.scrubs


@dataclass(frozen=True, slots=True)
class View:
    """The index as of one position in the database's history. Searching it takes no lock."""

    position: Position
    catalog: Catalog
    keywords: Keywords


_LATEST = sa.select(
    sa.select(counters.c.value).where(counters.c.name == "epoch").scalar_subquery(),
    sa.select(passages.c.key).order_by(passages.c.id).limit(1).scalar_subquery(),
    sa.select(counters.c.value).where(counters.c.name == "seq").scalar_subquery(),
    sa.select(sa.func.max(vectors.c.id)).scalar_subquery(),
    sa.select(counters.c.value).where(counters.c.name == "scrubs").scalar_subquery(),
)


def latest(tx: Transaction) -> Position:
    """Where the database stands now.

    The era changes when a backup is restored. It includes the first
    passage's key, so that an index is not mistaken for that of another database.
    """
    epoch, first, seq, vector, scrubs = tx.connection.execute(_LATEST).one()
    return Position(digest(str(_FORMAT), str(epoch), str(first)), seq, vector or 0, scrubs)


class Index:
    """One model's index in a folder, which any number of threads and processes may share."""

    def __init__(self, db: Database, folder: Path, model: str) -> None:
        self._db = db
        self._root = folder
        self._model = model
        self._lock = threading.Lock()
        self.view: View | None = None
        """As of the last catch-up."""
        self._columns: seal.Files = {}

    def catch_up(self) -> View:
        """A view of everything committed before this call."""
        with self._db.read() as tx:
            wanted = latest(tx)
        if (view := self._covering(wanted)) is not None:
            return view
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock:
            if (view := self._covering(wanted)) is not None:
                return view
            with self.locked(), self._db.read() as tx:
                view = self._advance(tx)
                self.view, self._columns = view, seal.files(self._folder(view.position), deep=False)
            return view

    def delete(self) -> None:
        """Remove this model's files. They are built again if it is ever asked for."""
        with self._lock, self.locked():
            self.view = None
            for folder in self._root.glob(f"era-*/{digest(self._model)}"):
                shutil.rmtree(folder)

    def discard(self) -> None:
        """Delete the files, so that the next catch-up builds them from SQL."""
        with self._lock, self.locked():
            self.view = None
            for era in self._root.glob("era-*"):
                _remove(era)

    def locked(self) -> FileLock:
        """The lock that any process holds while it writes to the folder."""
        return FileLock(self._root / "lock", poll_interval=0.005)

    def _covering(self, wanted: Position) -> View | None:
        view = self.view
        if view is None or not view.position.covers(wanted):
            return None
        # The columns are mapped, so damage to them would reach this process unannounced.
        return (
            view if seal.files(self._folder(view.position), deep=False) == self._columns else None
        )

    def _folder(self, position: Position) -> Path:
        return self._root / f"era-{position.era}" / digest(self._model)

    def _advance(self, tx: Transaction) -> View:
        target = latest(tx)
        folder = self._folder(target)
        for past in self._root.glob("era-*"):
            if past != folder.parent:
                _remove(past)
        for other in folder.parent.glob("*"):
            # Another model's index may never be opened again, and must not keep erased words.
            if other != folder and _scrubs_of(other) < target.scrubs:
                shutil.rmtree(other)
        view = _open(folder, target)
        if view.position.covers(target):
            return view
        if seal.was_cut_short(folder):
            view.catalog.forget_wordings()
        with seal.writing(folder):
            self._add_vectors(tx, view)
            if view.position.seq < target.seq:
                self._add_documents(tx, view, target.seq)
            if view.position.scrubs < target.scrubs:
                _drop_deleted_passages(tx, view)
                _clear_deleted_words(tx, view)
            view = replace(view, position=target)
            _save(folder, view)
        return view

    def _add_vectors(self, tx: Transaction, view: View) -> None:
        new = self._vectors().where(vectors.c.id > view.position.vector)
        for rows in tx.execute(new.execution_options(yield_per=10 * _BATCH)).partitions():
            view.catalog.put_vectors(view.catalog.unembedded(), {r.digest: r.vector for r in rows})

    def _add_documents(self, tx: Transaction, view: View, through: int) -> None:
        catalog = view.catalog
        with view.keywords.writing() as writer:
            for after in range(view.position.seq, through, _BATCH):
                if batch := documents.changed(tx, after, after + _BATCH):
                    slots, reworded = catalog.put(batch)
                    known = self._vectors().where(vectors.c.digest.in_(catalog.digests(slots)))
                    catalog.put_vectors(slots, {r.digest: r.vector for r in tx.execute(known)})
                    # Words that are written again leave a deletion, which a scrub must clear.
                    writer.put(list(compress(batch, reworded)), slots[reworded])
            threads.link(tx, catalog, view.position.seq)

    def _vectors(self) -> sa.Select[str, bytes]:
        return sa.select(vectors.c.digest, vectors.c.vector).where(vectors.c.model == self._model)


def _drop_deleted_passages(tx: Transaction, view: View) -> None:
    """An erased source leaves no rows, so its passages are found by their absence."""
    catalog = view.catalog
    held = catalog["key"][catalog["connection"] != 0]
    if len(held) == tx.execute(sa.select(sa.func.count()).select_from(passages)).scalar_one():
        return
    stored = np.fromiter(tx.execute(sa.select(passages.c.id)).scalars(), np.int64)
    keys = np.setdiff1d(held, stored)
    if gone := [documents.gone(key, view.position.seq) for key in keys.tolist()]:
        with view.keywords.writing() as writer:
            writer.put(gone, catalog.slots_of(keys))
        catalog.put(gone)  # This is last, so that they are found again if the work is cut short.


def _clear_deleted_words(tx: Transaction, view: View) -> None:
    with view.keywords.writing() as writer:
        for keys in writer.clear_shards_with_deletions():
            held = documents.in_range(tx, keys)
            writer.put(held, view.catalog.slots_of(np.array([each.key for each in held])))


def _open(folder: Path, target: Position) -> View:
    """What the folder holds, or an empty index if that is missing, damaged or ahead of SQL."""
    try:
        saved = json.loads((folder / "state.json").read_bytes())
        position = Position(**saved["mark"])
        if position.seq <= target.seq and seal.is_intact(folder):
            catalog = Catalog(folder, saved["size"], saved["dimensions"])
            return View(position, catalog, Keywords(folder / "keywords"))
    except (OSError, ValueError, KeyError, TypeError):
        pass
    _remove(folder)
    folder.mkdir(parents=True)
    catalog = Catalog(folder, size=1, dimensions=0)
    if target.vector:
        catalog.replaced.mark_unknown()
    empty = Position(target.era, seq=-1, vector=target.vector)
    return View(empty, catalog, Keywords(folder / "keywords"))


def _scrubs_of(folder: Path) -> int:
    try:
        return Position(**json.loads((folder / "state.json").read_bytes())["mark"]).scrubs
    except (FileNotFoundError, ValueError):
        return -1


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path.is_file():
        path.unlink()


def _save(folder: Path, view: View) -> None:
    """The position is saved last, so work that was cut short is simply done again."""
    catalog = view.catalog
    catalog.flush()
    state = {"mark": asdict(view.position), "size": catalog.size, "dimensions": catalog.dimensions}
    draft = folder / "state.new"
    draft.write_text(json.dumps(state))
    draft.replace(folder / "state.json")
