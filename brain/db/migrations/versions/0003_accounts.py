"""Keep what a note's account and Undo need: actors' names, outsiders' claims and earlier values."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_NAME_ACTORS = """
INSERT INTO actors (id, name)
SELECT id, max(name) FROM (
    SELECT owner_id AS id, owner AS name FROM notes
    UNION SELECT decided_by_id, decided_by FROM notes
    UNION SELECT author_id, author FROM notes
    UNION SELECT id, name FROM people
) AS named
WHERE name IS NOT NULL AND id IN (SELECT actor_id FROM log)
GROUP BY id
"""
_MARK_CLAIMS = """
UPDATE notes SET claimed_by = (
    SELECT coalesce(author, 'someone') FROM citations
    WHERE speaker = 'outsider' AND id = (SELECT min(id) FROM citations WHERE note_id = notes.id)
) WHERE kind != 'meeting'
"""
_CLAIM_OF_PARENT = """(
    SELECT max(parent.claimed_by) FROM links JOIN notes AS parent ON parent.id = links.other_id
    WHERE links.note_id = notes.id AND links.relation = 'derives'
)"""
_INHERIT_CLAIMS = f"""
UPDATE notes SET claimed_by = {_CLAIM_OF_PARENT}
WHERE claimed_by IS NULL AND {_CLAIM_OF_PARENT} IS NOT NULL
"""


def upgrade() -> None:
    op.create_table(
        "actors",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_actors"),
    )
    op.add_column("notes", sa.Column("claimed_by", sa.Text))
    op.add_column("log", sa.Column("was", sa.JSON(none_as_null=True)))
    op.add_column("links", sa.Column("rank", sa.Integer))
    op.execute(_NAME_ACTORS)
    op.execute(_MARK_CLAIMS)
    # Each pass carries a claim one version further down a line of edits.
    while op.get_bind().execute(sa.text(_INHERIT_CLAIMS)).rowcount:
        pass
