"""Changing stored passages in place, so that every index reads them again."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from brain.cards import store as cards
from brain.db.database import Transaction
from brain.db.tables import among, passages, sources
from brain.evidence.placing import EMPTIED
from brain.evidence.search_text import clear_search_text
from brain.jobs import kinds, queue
from policies.text import digest

_REWRITE = passages.update().where(passages.c.id == sa.bindparam("row_id"))


def rewrite_passages(tx: Transaction, changes: Mapping[int, Mapping[str, Any]]) -> None:
    """Set columns by passage id. The old words leave the files at the next scrub."""
    if not changes:
        return
    for (row_id, columns), seq in zip(
        changes.items(), tx.advance("seq", len(changes)), strict=True
    ):
        derived = {"digest": digest(columns["text"]), "tags": None} if "text" in columns else {}
        tx.execute(_REWRITE, {**derived, **columns, "row_id": row_id, "seq": seq})
    cards.mark_outdated(tx, changes.keys())
    queue.enqueue(tx, kinds.EMBED)
    _changed(tx, changes.keys())


def empty_passages(tx: Transaction, ids: Collection[int]) -> None:
    if ids:
        numbered = zip(ids, tx.advance("seq", len(ids)), strict=True)
        tx.execute(_REWRITE, [{**EMPTIED, "row_id": each, "seq": seq} for each, seq in numbered])
        _changed(tx, ids)


def _changed(tx: Transaction, ids: Collection[int]) -> None:
    holding = sources.c.id.in_(sa.select(passages.c.source_id).where(among(passages.c.id, ids)))
    tx.execute(sources.update().where(holding).values(version=sources.c.version + 1))
    clear_search_text(tx, holding)
    queue.enqueue(tx, kinds.SCRUB)
    queue.enqueue(tx, kinds.RECHECK_CARDS)
