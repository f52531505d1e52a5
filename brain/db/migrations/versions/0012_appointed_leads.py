"""Keep whether a project's lead was named by someone who may forget its notes."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    appointed = sa.Column("lead_appointed", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("projects", appointed)
