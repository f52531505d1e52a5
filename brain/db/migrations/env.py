"""Alembic runs this inside the transaction that `Database.alter` opened.

A migration also runs when an older backup is restored, and on an empty SQLite database in memory.
So it must not commit, or take its tables from `brain.db.tables`, which describes the newest schema.
On SQLite foreign keys do not cascade here: a step that deletes rows must delete their children too.
"""

from alembic import context

from brain.db.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
