"""Keep a language model's line of search text with each passage that it has read."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("passages", sa.Column("search_text", sa.Text))
