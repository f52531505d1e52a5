"""A model's line of search text may hold words of any message in the same conversation."""

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import passages, sources
from brain.evidence.labelling import reindex


def clear_search_text(tx: Transaction, changed: sa.ColumnElement[bool]) -> None:
    """Words left these sources, so drop their lines and their threads'. The model reads again."""
    held = sa.select(passages.c.ref).join(sources).where(changed).correlate(None)
    around = sa.select(sources.c.id).where(sa.or_(changed, sources.c.opened_by.in_(held)))
    written = sa.and_(passages.c.source_id.in_(around), passages.c.search_text != "")
    if tx.execute(sa.select(passages.c.id).where(written).limit(1)).first():
        reindex(tx, written)
        tx.execute(passages.update().where(written).values(search_text=None))
