"""The interface to search. Its parts need numpy and tantivy, so are imported at first use."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from brain.db.database import Database
from brain.search.embedder import DEFAULT_MODEL, NO_MODEL, Embedder
from brain.search.recovery import Recovery
from policies.access import Clearance
from policies.recall.query import Query

if TYPE_CHECKING:
    from brain.search.index.sync import Index, View
    from brain.search.query.rank import Match
    from brain.search.upgrade import Upgrade

_FEW_NOTES = 64
"""A question first embeds up to this many new notes. More are left to the background job."""


P = ParamSpec("P")
T = TypeVar("T")


def _recovering(method: Callable[Concatenate[Search, P], T]) -> Callable[Concatenate[Search, P], T]:
    @wraps(method)
    def attempt(search: Search, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return search._recovery.attempt(lambda: method(search, *args, **kwargs))

    return attempt


class Search:
    """Search over one database, with its index in `folder`. Threads and processes may share it."""

    def __init__(self, db: Database, folder: Path, model: str = DEFAULT_MODEL) -> None:
        self.embedder = Embedder(model)
        self._db = db
        self._folder = folder
        self._recovery = Recovery(folder, lambda: self._index.discard())

    @cached_property
    def _index(self) -> Index:
        from brain.search.index.sync import Index

        return Index(self._db, self._folder, self.embedder.model)

    @cached_property
    def _upgrade(self) -> Upgrade | None:
        from brain.search.upgrade import Upgrade

        return Upgrade(self._db, self._folder) if self.embedder.model == DEFAULT_MODEL else None

    @property
    def answering_model(self) -> Embedder:
        """The model that questions use now. During an upgrade it is not `embedder`."""
        return self._answering(self._index.view or self._index.catch_up())[1]

    @property
    def by_meaning(self) -> bool:
        """Whether questions are matched by meaning as well as by keywords."""
        return self.answering_model.available

    def warm(self) -> None:
        """Do now what would slow the first question: open the index and load the model."""
        self.catch_up()
        self.embedder.embed(["warm"])

    @_recovering
    def catch_up(self) -> None:
        """Index whatever was committed since the last call. A question does this first."""
        self._index.catch_up()

    @_recovering
    def embed_pending(
        self, limit: int | None = None, on_progress: Callable[[int, int], None] | None = None
    ) -> int:
        """Embed texts that have no vector yet, and return how many. Call again until that is 0."""
        from brain.search.index import vectors

        done = vectors.embed_pending(self._db, self._index, self.embedder, limit, on_progress)
        view = self._index.catch_up()
        if self._upgrade and not len(view.catalog.unembedded()):
            self._upgrade.finish()
        elif self._upgrade and not done and self._upgrade.is_needed(view):
            # The new model cannot be downloaded, so the former one carries on.
            former = self._upgrade
            return vectors.embed_pending(
                self._db, former.index, former.embedder, limit, on_progress
            )
        return done

    @_recovering
    def purge(self) -> None:
        """Catch up, and drop the vectors of texts that were erased or edited."""
        from brain.search.index import vectors

        vectors.drop_unused(self._db, self._index)

    @_recovering
    def matches(
        self, query: Query, clearance: Clearance, limit: int, later: int = 0
    ) -> list[Match]:
        """The keys that best match a query. Check the clearance again when fetching them."""
        from brain.search.query import pipeline

        view, embedder = self._ready()
        with self._db.read() as tx:
            return pipeline.matches(tx, view, embedder, query, clearance, limit, later)

    @_recovering
    def nearest_notes(
        self, text: str, clearance: Clearance, project: str | None, limit: int
    ) -> list[int]:
        """Keys of the canon and waiting notes in a project that are most like a text."""
        from brain.search.query.nearest_notes import nearest_notes

        index, embedder = self._answering(self._index.view or self._index.catch_up())
        return nearest_notes(self._db, index, embedder, text, clearance, project, limit)

    def _ready(self) -> tuple[View, Embedder]:
        """What a question is answered from: a view of all that is committed, and its model."""
        from brain.search.index import vectors

        view = self._index.catch_up()
        index, embedder = self._answering(view)
        if index is not self._index:
            view = index.catch_up()
        # A note saved a moment ago, or with no service running, must be found in other words too.
        waiting = int((view.catalog["key"][view.catalog.unembedded()] < 0).sum())
        if 0 < waiting <= _FEW_NOTES:
            vectors.embed_pending(self._db, index, embedder, waiting, None)
            view = index.catch_up()
        return view, embedder

    def _answering(self, view: View) -> tuple[Index, Embedder]:
        """The best index and model that can be had without waiting for background work."""
        if self._upgrade and self._upgrade.is_needed(view):
            return self._upgrade.index, self._upgrade.embedder
        return self._index, Embedder(NO_MODEL) if self.embedder.downloading else self.embedder
