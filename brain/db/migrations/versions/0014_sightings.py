"""Keep where each file and page was last seen, so that a move cannot widen its audience."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    sightings = op.create_table(
        "sightings",
        sa.Column("place", sa.Text, primary_key=True),
        sa.Column("lineage", sa.Text, nullable=False),
        sa.Column("alias", sa.Text, index=True),
        sa.Column("kind", sa.Text),
        sa.Column("came_from", sa.JSON),
    )
    op.add_column("sources", sa.Column("withheld", sa.Boolean))
    # A page or task that does not change is not read again, so it is last seen where it is stored.
    # Files need no such start: each sync lists them all.
    stored = sa.text("""
        SELECT lineage FROM sources
        WHERE live AND lineage IS NOT NULL AND (ref LIKE 'notion:%' OR ref LIKE 'productive:%')
    """)
    # Where two connections hold a source, the longer lineage says more about what lies around it.
    lineages = sorted(op.get_bind().execute(stored).scalars(), key=len)
    last_seen = {lineage.split()[-1]: lineage for lineage in lineages}
    op.bulk_insert(sightings, [{"place": at, "lineage": it} for at, it in last_seen.items()])
