"""Finding what redaction changes in stored rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.redaction import redact_json
from policies.secrets import MASK


def redacted_columns(row: sa.Row[Any], *names: str) -> dict[str, Any]:
    """The new values of those text and JSON columns that hold a secret."""
    stored = {name: value for name in names if (value := row._mapping[name])}
    return {name: safe for name, value in stored.items() if (safe := redact_json(value)) != value}


def update_row(tx: Transaction, table: sa.Table, row_id: int, values: Mapping[str, Any]) -> bool:
    """Says whether there was anything to write."""
    if values:
        tx.execute(table.update().where(table.c.id == row_id).values(values))
    return bool(values)


def removed_from(before: str, after: str) -> list[str]:
    """The words that redaction masked to make one text of the other."""
    opening, *kept = after.split(MASK)
    removed, position = [], len(opening)
    for number, piece in enumerate(kept, 1):
        end = len(before) - len(piece) if number == len(kept) else before.find(piece, position + 1)
        removed.append(before[position:end])
        position = end + len(piece)
    return [secret for secret in removed if secret and secret != MASK]


def without(text: str, secrets: Iterable[str]) -> str:
    """Mask known secrets in an excerpt, which may lack the words that gave them away."""
    for secret in sorted(secrets, key=len, reverse=True):
        text = MASK.join(piece.replace(secret, MASK) for piece in text.split(MASK))
    return text
