"""Filling and pruning the `vectors` table, which keeps one vector for each model and text."""

from collections.abc import Callable

import numpy as np
import sqlalchemy as sa

from brain.database import Database
from brain.search import entries
from brain.search.catalog import Slots, quantise
from brain.search.embedder import Embedder
from brain.search.index import Index, View, latest
from brain.tables import vectors

_BATCH = 128


def embed_pending(
    db: Database,
    index: Index,
    embedder: Embedder,
    limit: int | None,
    on_progress: Callable[[int, int], None] | None,
) -> int:
    """Embed up to `limit` texts that have no vector: notes first, then the latest passages."""
    view = index.catch_up()
    due = view.catalog.unembedded()[::-1]
    if not len(due) or not embedder.available:
        return 0
    due = due[np.argsort(view.catalog["key"][due] > 0, kind="stable")]
    total = len(due) if limit is None else min(limit, len(due))
    done = seen = 0
    while seen < len(due) and done < total:
        batch = due[seen : seen + min(_BATCH, total - done)]
        done += _embed(db, view, embedder, batch)
        seen += len(batch)
        if on_progress:
            on_progress(min(seen, total), total)
    index.catch_up()
    return done


def _embed(db: Database, view: View, embedder: Embedder, slots: Slots) -> int:
    with db.read() as tx:
        found = entries.by_key(tx, view.catalog["key"][slots].tolist())
        gists = {entry.digest: entry.gist for entry in found if entry.sort}
        made = sa.select(vectors.c.digest).where(
            vectors.c.model == embedder.model, vectors.c.digest.in_(gists)
        )
        for digest in tx.execute(made).scalars():
            del gists[digest]
    embedded = embedder.embed(list(gists.values()))
    if not gists or embedded is None:
        return 0
    rows = [
        {"model": embedder.model, "digest": digest, "vector": quantise(vector).tobytes()}
        for digest, vector in zip(gists, embedded, strict=True)
    ]
    with db.write() as tx:
        if latest(tx).era == view.mark.era:  # Or one of these texts may just have been erased.
            tx.execute(tx.upsert(vectors).on_conflict_do_nothing(), rows)
    return len(rows)


def drop_unused(db: Database, view: View) -> None:
    """Delete the vectors, of any model, of texts that the view no longer holds."""
    used = np.sort(view.catalog["digest"])
    after = 0
    while True:
        with db.write() as tx:
            page = sa.select(vectors.c.id, vectors.c.digest).order_by(vectors.c.id).limit(10_000)
            rows = tx.execute(page.where(vectors.c.id.between(after + 1, view.mark.vector))).all()
            if not rows:
                return
            ids, digests = map(np.array, zip(*rows, strict=True))
            digests = digests.astype(used.dtype)
            unused = used.take(np.searchsorted(used, digests), mode="clip") != digests
            tx.execute(vectors.delete().where(vectors.c.id.in_(ids[unused].tolist())))
            after = rows[-1].id
