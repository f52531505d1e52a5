"""Make projects of the labels that connections, sources and notes carry."""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_LABELLED = ("connections", "sources", "notes")


def upgrade() -> None:
    projects = op.create_table(
        "projects",
        sa.Column("id", _ID, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("aliases", sa.JSON, nullable=False),
        sa.Column("lead", sa.Text),
        sa.Column("added_for", sa.Text),
        sa.Column("attributed", sa.Text),
        sa.Column("dismissed", sa.JSON),
        sqlite_autoincrement=True,
    )
    project = sa.ForeignKey("projects.id", ondelete="CASCADE")
    op.create_table(
        "project_channels",
        sa.Column("channel", sa.Text, primary_key=True),
        sa.Column("project_id", sa.BigInteger, project, nullable=False, index=True),
        sa.Column("audience", sa.Text),
    )
    op.add_column("passages", sa.Column("about", sa.Text))
    op.add_column("notes", sa.Column("about", sa.Text))
    pinned = sa.Column("pinned", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("sources", pinned)
    op.create_index("ix_sources_project_connection_id", "sources", ["project", "connection_id"])
    op.create_index("ix_notes_project", "notes", ["project"])
    _file_under_clients()
    op.bulk_insert(projects, [{"name": name, "aliases": []} for name in _unify_spellings()])
    op.execute(
        "INSERT INTO project_channels (channel, project_id, audience) "
        "SELECT channel, min(projects.id), min(audience) FROM connections "
        "JOIN projects ON projects.name = project WHERE channel IS NOT NULL GROUP BY channel"
    )


def _file_under_clients() -> None:
    """What came from Productive goes under its client, unless a person gave it a project."""
    chosen = "SELECT project FROM connections WHERE project IS NOT NULL"
    by_productive = f"project IN (SELECT project FROM sources) AND project NOT IN ({chosen})"
    op.execute(f"UPDATE notes SET project = client WHERE client <> '' AND {by_productive}")
    op.execute(
        "UPDATE sources SET project = client WHERE client <> '' "
        "AND connection_id IN (SELECT id FROM connections WHERE project IS NULL)"
    )


def _unify_spellings() -> list[str]:
    """Give "Acme Web" and "acme-web" the spelling that was used first, and return the names."""
    database = op.get_bind()
    names: dict[tuple[str, ...], str] = {}
    for table in _LABELLED:
        used = f"SELECT project FROM {table} WHERE project IS NOT NULL GROUP BY 1 ORDER BY min(id)"
        respell = sa.text(f"UPDATE {table} SET project = :name WHERE project = :label")
        for label in database.execute(sa.text(used)).scalars().all():
            bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label)).casefold()
            name = names.setdefault(tuple(re.findall(r"[^\W_]+|[&+]", bare)), label)
            if name != label:
                database.execute(respell, {"name": name, "label": label})
    return list(names.values())
