"""Redacting stored sources, so that they read as a fresh sync would have stored them."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, notes, passages, sources
from brain.erasure.passages import rewrite_passages
from brain.erasure.redact_again.columns import removed_from, update_row
from brain.erasure.redact_again.notes import mask_in_quotes
from brain.evidence.prepare import PASSAGE_LABELS, redacted_labels, scan_of, text_key
from brain.redaction import redact_all, redact_ref
from policies.evidence import TEXT_KEY

_SOURCE_LABELS = ("title", "url", "client")


def redact_sources(tx: Transaction, rows: Sequence[sa.Row[Any]]) -> bool:
    return sum(_redact_source(tx, row) for row in rows) > 0


def _redact_source(tx: Transaction, source: sa.Row[Any]) -> bool:
    in_order = sa.select(passages).order_by(passages.c.position, passages.c.at, passages.c.id)
    held = tx.execute(in_order.where(passages.c.source_id == source.id)).all()
    live = [row for row in held if row.live]
    safe = redacted_labels(source, _SOURCE_LABELS, live)
    described = _relabelled(source, _SOURCE_LABELS, safe)
    changes = {row.id: _relabelled(row, PASSAGE_LABELS, safe) for row in live}
    keys = {row.key for row in held}
    for row, text in zip(live, redact_all(row.text for row in live), strict=True):
        if text != row.text:
            changes[row.id] |= {"text": text, "scan": scan_of(row.scan, text)}
            changes[row.id]["key"] = _key(row, text, keys)
            mask_in_quotes(tx, row, removed_from(row.text, text))
    if (ref := redact_ref(source.ref)) != source.ref:
        described["ref"] = ref
        _rename(tx, source, ref)
    # The index holds a source's title with each of its passages.
    changes = {row_id: columns for row_id, columns in changes.items() if columns or described}
    rewrite_passages(tx, changes)
    return update_row(tx, sources, source.id, described) or bool(changes)


def _relabelled(row: sa.Row[Any], names: Sequence[str], safe: dict[str, str]) -> dict[str, Any]:
    return {name: safe[value] for name in names if (value := getattr(row, name)) in safe}


def _key(row: sa.Row[Any], text: str, taken: set[str]) -> str:
    """A passage that is known by its text needs the key of its new text."""
    if not row.key.startswith(TEXT_KEY):
        return str(row.key)
    key = next(key for n in count(1) if (key := text_key(row.kind, text, n)) not in taken)
    taken.add(key)
    return key


def _rename(tx: Transaction, source: sa.Row[Any], ref: str) -> None:
    """Refs of passages, and the origins of notes, begin with their source's ref."""
    for column in (passages.c.ref, citations.c.ref, notes.c.origin):
        opens_with = sa.func.substr(column, 1, len(source.ref)) == source.ref
        rest = sa.func.substr(column, len(source.ref) + 1, type_=sa.Text)
        whole_name = sa.func.substr(rest, 1, 1).in_(["", "#", ":"])
        renamed = column.table.update().where(opens_with, whole_name)
        tx.execute(renamed.values({column: sa.literal(ref) + rest}))
