"""Keep who is a workspace admin in an export's roster."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "people", sa.Column("admin", sa.Boolean, nullable=False, server_default=sa.false())
    )
