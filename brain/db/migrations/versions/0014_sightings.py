"""Keep where each file and page was last seen, so that a move cannot widen its audience."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "sightings",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("lineage", sa.Text, nullable=False),
        sa.Column("alias", sa.Text, index=True),
        sa.Column("kind", sa.Text),
        sa.Column("came_from", sa.JSON),
    )
    op.add_column("sources", sa.Column("withheld", sa.Boolean))
