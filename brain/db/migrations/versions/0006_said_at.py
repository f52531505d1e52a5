"""Date a note by when its words were said, which may be long before it was saved."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_FIRST_QUOTE = """(
    SELECT at FROM citations WHERE id = (SELECT min(id) FROM citations WHERE note_id = notes.id)
)"""
# An approved note that was edited may now say something that its quote did not.
_DATE_NOTES = f"""
UPDATE notes SET said_at = {_FIRST_QUOTE}
WHERE {_FIRST_QUOTE} < created_at AND id NOT IN (
    SELECT note_id FROM log WHERE action = 'edit' AND log.after = 'canon' AND note_id IS NOT NULL
)
"""


def upgrade() -> None:
    op.add_column("notes", sa.Column("said_at", sa.Double))
    op.execute(_DATE_NOTES)
