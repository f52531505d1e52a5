"""Let a tombstone describe an erased text, and read again what older tombstones wrongly dropped."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_TOOK_NEIGHBOURS = "EXISTS (SELECT 1 FROM tombstones WHERE kind IN ('quote', 'sentence'))"


def upgrade() -> None:
    op.add_column("tombstones", sa.Column("detail", sa.JSON(none_as_null=True)))
    op.execute("INSERT INTO counters (name, value) VALUES ('scrubs', 0)")
    op.execute(f"UPDATE sources SET stamp = NULL WHERE {_TOOK_NEIGHBOURS}")
    op.execute(f"UPDATE connections SET checkpoint = NULL WHERE {_TOOK_NEIGHBOURS}")
