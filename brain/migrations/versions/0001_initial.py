"""The initial schema."""

from alembic import op

from brain import tables

revision = "0001"
down_revision = None


def upgrade() -> None:
    tables.metadata.create_all(op.get_bind())
    op.bulk_insert(tables.counters, [{"name": "seq", "value": 0}, {"name": "epoch", "value": 0}])
