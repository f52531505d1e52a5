"""Let a source's passages be counted without reading their rows."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_index("ix_passages_source_id_live_about", "passages", ["source_id", "live", "about"])
