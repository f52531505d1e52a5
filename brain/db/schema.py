"""Running migrations. Alembic is slow to import, so import this only when there is one to run."""

from typing import Any

import sqlalchemy as sa
from alembic import command, config, script
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import TypeCompiler

from brain.db import tables

_VERSION_TABLE = "alembic_version"
_REBUILD_PREFIX = "_alembic_tmp_"
"""To alter a SQLite table, Alembic's batch mode copies it to a new one whose name starts so."""
_LABEL_COLUMNS = ["action", "form", "kind", "lane", "relation", "state"]
"""These hold only Sayso's own words, and their statistics shape its query plans."""
_SAMPLED_COLUMNS = sa.text("""
    SELECT relname, attname, format_type(atttypid, NULL)
    FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid
    WHERE relname = ANY(:tables) AND pg_table_is_visible(attrelid) AND attname != ALL(:labels)
        AND atttypid IN ('text'::regtype, 'bytea'::regtype) AND attstattarget IS DISTINCT FROM 0
""")
_SCRATCH = sa.create_engine("sqlite://", poolclass=sa.NullPool)
"""Each connection is a new, empty database in memory."""


def is_known(revision: str) -> bool:
    """Whether this Sayso has that migration. If not, a newer one wrote the data."""
    migrations = script.ScriptDirectory.from_config(_config()).walk_revisions()
    return any(migration.revision == revision for migration in migrations)


def upgrade(connection: sa.Connection, revision: str) -> None:
    """Run the migrations up to a revision, in a transaction from `Database.alter`."""
    settings = _config()
    settings.attributes["connection"] = connection
    command.upgrade(settings, revision)
    if connection.dialect.name == "postgresql":
        _keep_words_out_of_statistics(connection)


def recreate_at(connection: sa.Connection, revision: str) -> None:
    """Drop the newest schema's tables, with their rows, and create those of an earlier revision."""
    tables.metadata.drop_all(connection)
    sa.Table(_VERSION_TABLE, sa.MetaData()).drop(connection)
    upgrade(connection, revision)


def tables_at(revision: str) -> dict[str, sa.Table]:
    """The tables of a revision by name, parents first, with types that suit either database."""
    metadata = sa.MetaData()
    sa.event.listen(metadata, "column_reflect", _use_portable_type)
    with _SCRATCH.begin() as connection:
        upgrade(connection, revision)
        metadata.reflect(connection, only=lambda name, _: name != _VERSION_TABLE)
    return {table.name: table for table in metadata.sorted_tables}


def _keep_words_out_of_statistics(connection: sa.Connection) -> None:
    """PostgreSQL's planner keeps sample values of each column, which would outlast an erasure."""
    quote = connection.dialect.identifier_preparer.quote
    wanted = {"tables": list(tables.metadata.tables), "labels": _LABEL_COLUMNS}
    for table, column, kind in connection.execute(_SAMPLED_COLUMNS, wanted).all():
        alter = f"ALTER TABLE {quote(table)} ALTER COLUMN {quote(column)}"
        connection.exec_driver_sql(f"{alter} SET STATISTICS 0")
        # Setting a column to the type that it has drops its old samples and rewrites no row.
        # Deleting them directly would need a superuser.
        connection.exec_driver_sql(f"{alter} TYPE {kind}")


def _config() -> config.Config:
    settings = config.Config()
    settings.set_main_option("script_location", "brain.db:migrations")
    return settings


def _use_portable_type(_inspector: sa.Inspector, _table: sa.Table, column: Any) -> None:
    if isinstance(column["type"], sa.JSON):
        column["type"] = sa.JSON(none_as_null=True)
    elif isinstance(column["type"], sa.Integer):
        column["type"] = sa.BigInteger()  # Every integer in SQLite has 64 bits.
    else:
        column["type"] = column["type"].as_generic()


@compiles(sa.JSON, "sqlite")
def _declare_json(_type: sa.JSON, compiler: TypeCompiler, **_: object) -> str:
    """SQLite takes a column declared JSON for a numeric one, and would turn "1.0" into 1.

    The scratch database holds no data, and `tables_at` needs it to tell JSON from text.
    """
    return "JSON" if compiler.dialect is _SCRATCH.dialect else "TEXT"


@sa.event.listens_for(sa.Table, "before_create")
def _keep_ids_unique(table: sa.Table, connection: sa.Connection, **_: object) -> None:
    """Give a rebuilt SQLite table the original's AUTOINCREMENT and its last id.

    Batch mode copies neither, so the table would give out the ids of deleted rows again.
    """
    original = table.name.removeprefix(_REBUILD_PREFIX)
    if connection.dialect.name != "sqlite" or original == table.name:
        return
    definition = "SELECT sql FROM sqlite_master WHERE name = ?"
    if "AUTOINCREMENT" in connection.exec_driver_sql(definition, (original,)).scalar_one():
        table.dialect_options["sqlite"]["autoincrement"] = True
        copy = "INSERT INTO sqlite_sequence SELECT ?, seq FROM sqlite_sequence WHERE name = ?"
        connection.exec_driver_sql(copy, (table.name, original))
