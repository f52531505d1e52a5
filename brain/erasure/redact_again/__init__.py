"""Redacting what is already stored, once for each version of the rules.

Rule 6 outranks rule 2 here: a note that holds a secret gets new bytes, and perhaps a new id.
"""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa

from brain import redaction
from brain.core import Brain
from brain.db import kv, tables
from brain.db.database import Transaction
from brain.erasure.redact_again import evidence, notes, records
from brain.erasure.scrub import try_scrub
from brain.jobs import kinds, queue
from policies.secrets import RULES_VERSION

_PROGRESS = "redaction"
_BATCH = 200

_STEPS: dict[sa.Table, Callable[[Transaction, Sequence[sa.Row[Any]]], bool]] = {
    tables.sources: evidence.redact_sources,
    tables.citations: notes.redact_citations,
    tables.notes: notes.redact_notes,
    tables.jobs: records.redact_jobs,
    tables.cards: records.redact_cards,
    tables.connections: records.redact_connections,
    tables.questions: records.redact_questions,
    tables.runs: records.redact_runs,
}
"""Each takes a batch of its table's rows, and says whether it changed anything."""


def redact_stored(brain: Brain) -> None:
    """Bring the store up to today's rules. It may be stopped anywhere, or run twice at once."""
    with brain.db.read() as tx:
        if _progress(tx).get("done"):
            return
        in_use = any(tx.execute(sa.select(table.c.id).limit(1)).first() for table in _STEPS)
    if in_use:
        redaction.warm()
    while True:
        with brain.db.write() as tx:
            progress = _progress(tx)
            if not _redact_batch(tx, progress):
                break
            kv.put(tx, _PROGRESS, progress)
    if progress.get("changed"):
        try_scrub(brain)
    with brain.db.write() as tx:
        kv.put(tx, _PROGRESS, {"version": RULES_VERSION, "done": True})


def _progress(tx: Transaction) -> dict[str, Any]:
    """The last id redacted in each table, by the table's name. A backup carries it along."""
    stored = kv.get(tx, _PROGRESS) or {}
    return stored if stored.get("version", 0) >= RULES_VERSION else {"version": RULES_VERSION}


def _redact_batch(tx: Transaction, progress: dict[str, Any]) -> bool:
    """Redact the next rows and note that in `progress`. Says whether there were any."""
    for table, redact_rows in () if progress.get("done") else _STEPS.items():
        following = sa.select(table).where(table.c.id > progress.get(table.name, 0))
        if rows := tx.execute(following.order_by(table.c.id).limit(_BATCH)).all():
            if redact_rows(tx, rows):
                progress["changed"] = True
                queue.enqueue(tx, kinds.SCRUB)
            progress[str(table.name)] = rows[-1].id
            return True
    return False
