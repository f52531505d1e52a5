"""Let a note quote the evidence that it corrects, apart from the evidence that supports it."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("citations", sa.Column("corrected", sa.Boolean))
