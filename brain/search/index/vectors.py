"""Filling and pruning the `vectors` table, which keeps one vector for each model and text."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from brain.db.database import Database
from brain.db.tables import among, vectors
from brain.search.embedder import Embedder
from brain.search.index import documents
from brain.search.index.catalog import Slots, quantise
from brain.search.index.sync import Index, View

_BATCH = 128
_MAX_CORES = 4


def embed_pending(
    db: Database,
    index: Index,
    embedder: Embedder,
    limit: int | None,
    on_progress: Callable[[int, int], None] | None,
) -> int:
    """Embed texts that have no vector: notes first, then the latest passages.

    With a `limit` it is background work, and uses one core so that Slack is still answered.
    Without one, someone is waiting for all of it, so it uses several.
    """
    view = index.catch_up()
    due = view.catalog.unembedded()[::-1]
    if not len(due) or not embedder.available:
        return 0
    due = due[np.argsort(view.catalog["key"][due] > 0, kind="stable")]
    total = len(due) if limit is None else min(limit, len(due))
    done = seen = 0
    threads = min(os.cpu_count() or 1, _MAX_CORES) if limit is None else 1
    with ThreadPoolExecutor(threads) as executor:
        while seen < len(due) and done < total:
            batch = due[seen : seen + min(_BATCH, total - done)]
            gists = _unembedded_gists(db, view, embedder.model, batch)
            embedded = executor.map(lambda gist: embedder.embed([gist]), gists.values())
            made = dict(zip(gists, embedded, strict=True))
            _store(db, view.catalog["key"][batch].tolist(), embedder.model, made)
            done, seen = done + len(gists), seen + len(batch)
            if on_progress:
                on_progress(min(seen, total), total)
    index.catch_up()
    return done


def _unembedded_gists(db: Database, view: View, model: str, slots: Slots) -> dict[str, str]:
    """The texts to embed by digest, except any that were embedded since the view was made."""
    with db.read() as tx:
        found = documents.by_key(tx, view.catalog["key"][slots].tolist())
        gists = {document.digest: document.gist for document in found if document.sort}
        made = sa.select(vectors.c.digest).where(vectors.c.model == model)
        for digest in tx.execute(made.where(vectors.c.digest.in_(gists))).scalars():
            del gists[digest]
    return gists


def _store(
    db: Database, keys: list[int], model: str, embedded: Mapping[str, NDArray[np.float32] | None]
) -> None:
    rows = [
        {"model": model, "digest": digest, "vector": quantise(vector).tobytes()}
        for digest, vector in embedded.items()
        if vector is not None
    ]
    if rows:
        with db.write() as tx:
            # One of these texts may have been erased while it was being embedded.
            current = {each.digest for each in documents.by_key(tx, keys) if each.sort}
            if rows := [row for row in rows if row["digest"] in current]:
                tx.execute(tx.upsert(vectors).on_conflict_do_nothing(), rows)


def drop_unused(db: Database, index: Index) -> None:
    """Delete the vectors, of any model, of texts that the index no longer holds."""
    view = index.catch_up()
    replaced = view.catalog.replaced
    if replaced.unknown:
        _sweep(db, view)
        replaced.mark_known()
    if digests := replaced.digests():
        held = view.catalog["digest"]
        unused = np.array(sorted(digests), dtype=held.dtype)
        # Comparing the first eight bytes as numbers is much quicker than comparing strings.
        alike = np.isin(held.view(np.uint64)[::3], unused.view(np.uint64)[::3])
        with db.write() as tx:
            gone = digests - set(view.catalog.digests(np.flatnonzero(alike)))
            tx.execute(vectors.delete().where(among(vectors.c.digest, gone)))
        with index.locked():
            replaced.remove(digests)


def _sweep(db: Database, view: View) -> None:
    used = np.sort(view.catalog["digest"])
    after = 0
    while True:
        with db.write() as tx:
            page = sa.select(vectors.c.id, vectors.c.digest).order_by(vectors.c.id).limit(10_000)
            rows = tx.execute(
                page.where(vectors.c.id.between(after + 1, view.position.vector))
            ).all()
            if not rows:
                return
            ids, digests = map(np.array, zip(*rows, strict=True))
            digests = digests.astype(used.dtype)
            unused = used.take(np.searchsorted(used, digests), mode="clip") != digests
            tx.execute(vectors.delete().where(vectors.c.id.in_(ids[unused].tolist())))
            after = rows[-1].id
