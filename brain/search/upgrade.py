"""Keeping a store made with the former default model answering while it is embedded again."""

from pathlib import Path

import numpy as np
import sqlalchemy as sa

from brain.db import kv
from brain.db.database import Database
from brain.db.tables import vectors
from brain.search.embedder import Embedder
from brain.search.index.sync import Index, View
from brain.search.models.download import is_downloaded

FORMER_DEFAULT = "Xenova/all-MiniLM-L6-v2"

_FINISHED = "embedded-with-granite"
_OLDEST_MODEL = sa.select(vectors.c.model).order_by(vectors.c.id).limit(1)


class Upgrade:
    """The former default model and its index, for as long as they know more of the store."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db = db
        self._over = False
        self.embedder = Embedder(FORMER_DEFAULT)
        self.index = Index(db, folder, FORMER_DEFAULT)

    def is_needed(self, current: View) -> bool:
        """Whether the former model has vectors for more texts than the current one."""
        if not self._is_under_way():
            return False
        return _embedded(self.index.catch_up()) > _embedded(current) and self.embedder.available

    def finish(self) -> None:
        """Record that every text has its new vector, so that no process looks back again."""
        if self._is_under_way():
            with self._db.write() as tx:
                kv.put(tx, _FINISHED, True)
            self.index.delete()

    def _is_under_way(self) -> bool:
        if not self._over:
            with self._db.read() as tx:
                former = tx.execute(_OLDEST_MODEL).scalar() == FORMER_DEFAULT
                self._over = not former or bool(kv.get(tx, _FINISHED))
        return not self._over and is_downloaded(FORMER_DEFAULT)


def _embedded(view: View) -> int:
    return int(np.count_nonzero(view.catalog["embedded"]))
