"""Give tables and columns the names that the code uses, and drop the columns that nothing reads."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.rename_table("marks", "kv")
    op.alter_column("notes", "name", new_column_name="slug")
    op.alter_column("log", "note_key", new_column_name="note_id")
    op.alter_column("cards", "note_key", new_column_name="note_id")
    op.alter_column("cards", "purpose", new_column_name="kind")
    op.alter_column("tombstones", "mark", new_column_name="fingerprint")
    with op.batch_alter_table("kv") as kv:
        kv.drop_constraint("pk_marks", type_="primary")
        kv.create_primary_key("pk_kv", ["key"])
    with op.batch_alter_table("notes") as notes:
        notes.drop_constraint("uq_notes_name", type_="unique")
        notes.create_unique_constraint("uq_notes_slug", ["slug"])
    _rename_index("ix_marks_expires_at", "kv", "expires_at")
    _rename_index("ix_log_note_key", "log", "note_id")
    _rename_index("ix_cards_note_key", "cards", "note_id")
    _rename_index("ix_cards_purpose_created_at", "cards", "kind", "created_at")
    op.drop_column("runs", "intake")
    op.drop_column("runs", "started_at")
    op.drop_column("tokens", "created_at")


def _rename_index(old: str, table: str, *columns: str) -> None:
    """SQLite cannot rename an index, so both databases build it again."""
    op.drop_index(old)
    op.create_index("_".join(["ix", table, *columns]), table, list(columns))
