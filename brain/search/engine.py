"""The interface to search. Its parts need numpy and tantivy, so are imported at first use."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from brain.db.database import Database
from brain.search.embedder import DEFAULT_MODEL, Embedder
from policies.access import Clearance
from policies.recall.query import Query

if TYPE_CHECKING:
    from brain.search.index.sync import Index
    from brain.search.query.rank import Match

_FEW_NOTES = 64
"""A question first embeds up to this many new notes. More are left to the background job."""


class Search:
    """Search over one database, with its index in `folder`. Threads and processes may share it."""

    def __init__(self, db: Database, folder: Path, model: str = DEFAULT_MODEL) -> None:
        self.embedder = Embedder(model)
        self._db = db
        self._folder = folder

    @cached_property
    def _index(self) -> Index:
        from brain.search.index.sync import Index

        return Index(self._db, self._folder, self.embedder.model)

    def warm(self) -> None:
        """Do now what would slow the first question: open the index and load the model."""
        self.catch_up()
        self.embedder.embed(["warm"])

    def catch_up(self) -> None:
        """Index whatever was committed since the last call. A question does this first."""
        self._index.catch_up()

    def embed_pending(
        self, limit: int | None = None, on_progress: Callable[[int, int], None] | None = None
    ) -> int:
        """Embed texts that have no vector yet, and return how many. Call again until that is 0."""
        from brain.search.index import vectors

        return vectors.embed_pending(self._db, self._index, self.embedder, limit, on_progress)

    def purge(self) -> None:
        """Catch up, and drop the vectors of texts that were erased or edited."""
        from brain.search.index import vectors

        vectors.drop_unused(self._db, self._index)

    def matches(self, query: Query, clearance: Clearance, limit: int) -> list[Match]:
        """The keys that best match a query. Check the clearance again when fetching them."""
        from brain.search.query import pipeline

        view = self._index.catch_up()
        # A note saved a moment ago, or with no service running, must be found in other words too.
        waiting = int((view.catalog["key"][view.catalog.unembedded()] < 0).sum())
        if 0 < waiting <= _FEW_NOTES and self.embed_pending(waiting):
            view = self._index.catch_up()
        with self._db.read() as tx:
            return pipeline.matches(tx, view, self.embedder, query, clearance, limit)

    def nearest_notes(
        self, text: str, clearance: Clearance, project: str | None, limit: int
    ) -> list[int]:
        """Keys of the canon and waiting notes in a project that are most like a text."""
        from brain.search.query.nearest_notes import nearest_notes

        return nearest_notes(self._db, self._index, self.embedder, text, clearance, project, limit)
