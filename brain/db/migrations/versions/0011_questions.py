"""Keep the questions that people pass to the team, while they are open."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "questions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("asker_id", sa.Text, nullable=False),
        sa.Column("audience", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("channel", sa.Text),
        sa.Column("project_id", sa.BigInteger, sa.ForeignKey("projects.id", ondelete="SET NULL")),
        sa.Column("asked_id", sa.Text),
        sa.Column("turn", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
    )
