import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from brain.db import migrations, tables
from brain.db.database import REVISION
from policies.errors import SaysoError


def test_the_migrations_build_the_schema_that_the_code_uses(db):
    with db.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection), tables.metadata) == []
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == REVISION


def test_a_database_from_a_newer_release_is_refused(db):
    with db.write() as tx:
        tx.connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SaysoError, match="newer Sayso"):
        db.migrate()
