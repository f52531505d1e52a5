"""The rows of the questions table."""

from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import questions
from policies.access import Clearance
from policies.labels import TEAM, Audience
from policies.questions import OPEN_FOR, OpenQuestion


def readable(
    tx: Transaction, clearance: Clearance, *conditions: sa.ColumnElement[bool]
) -> list[OpenQuestion]:
    """The open questions that a clearance allows, newest first."""
    query = sa.select(questions).where(questions.c.created_at > tx.now - OPEN_FOR, *conditions)
    rows = tx.execute(query.order_by(questions.c.id.desc())).mappings()
    return [found for row in rows if (found := OpenQuestion(**row)).is_readable(clearance)]


def add(tx: Transaction, draft: OpenQuestion) -> OpenQuestion:
    row = asdict(draft) | {"audience": draft.audience}
    del row["id"]
    added = tx.execute(questions.insert().returning(questions.c.id), row)
    return replace(draft, id=added.scalar_one())


def update(tx: Transaction, which: sa.ColumnElement[bool], **columns: Any) -> None:
    tx.execute(questions.update().where(which).values(columns))


def delete(tx: Transaction, which: sa.ColumnElement[bool]) -> bool:
    """Says whether there was any."""
    return bool(tx.execute(questions.delete().where(which)).rowcount)


def narrow(tx: Transaction, channel: str, audience: Audience) -> None:
    """A channel turned private, and so do the questions that the team could read from it."""
    update(tx, (questions.c.channel == channel) & (questions.c.audience == TEAM), audience=audience)
