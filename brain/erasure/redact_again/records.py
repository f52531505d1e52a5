"""Redacting the tables that nothing is derived from."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from brain.db import tables
from brain.db.database import Transaction
from brain.erasure.redact_again.columns import redacted_columns, update_row


def _redact_rows(
    table: sa.Table, names: Sequence[str], tx: Transaction, rows: Sequence[sa.Row[Any]]
) -> bool:
    return sum(update_row(tx, table, row.id, redacted_columns(row, *names)) for row in rows) > 0


redact_jobs = partial(_redact_rows, tables.jobs, ("payload", "error"))
redact_cards = partial(_redact_rows, tables.cards, ("details",))
redact_connections = partial(_redact_rows, tables.connections, ("name", "error"))
redact_questions = partial(_redact_rows, tables.questions, ("text",))
redact_runs = partial(_redact_rows, tables.runs, ("name",))
