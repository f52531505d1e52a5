"""Keep what a connection opted in to read."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("connections", sa.Column("extras", sa.JSON(none_as_null=True)))
