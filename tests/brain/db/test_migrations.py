import pytest
import sqlalchemy as sa
from alembic import op
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory

from brain.db import migrations, schema, tables
from brain.db.database import REVISION
from brain.erasure.forget import forget_notes
from policies.errors import SaysoError
from policies.labels import TEAM
from sayso.sandbox.notion import NotionSandbox
from tests.brain.evidence.places import Notion, Team
from tests.scenes import LEADS, drawn, every_value, rows
from tests.support import ADA, remember


def test_the_migrations_build_the_schema_that_the_code_uses(db):
    with db.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection), tables.metadata) == []
    assert ScriptDirectory(migrations.__path__[0]).get_current_head() == REVISION
    assert schema.tables_at(REVISION).keys() == tables.metadata.tables.keys()


def test_constraints_are_named_after_their_tables_and_columns(db):
    """A later migration can then find a constraint under the same name on both databases."""
    with db.read() as tx:
        found = sa.inspect(tx.connection)
        for table in tables.metadata.tables:
            assert found.get_pk_constraint(table)["name"] in (f"pk_{table}", None)
            for unique in found.get_unique_constraints(table):
                assert unique["name"] == "_".join(["uq", table, *unique["column_names"]])


@pytest.mark.sqlite_only
def test_rebuilding_a_table_keeps_its_children_and_reuses_no_id(make_brain):
    brain = make_brain("none")
    drawn(brain, "Invoices go out on the first.")
    last = remember(brain, "Parking is behind the bakery.")
    forget_notes(brain, [last.id], ADA)
    before = every_value(brain)

    with brain.db.alter() as tx:
        operations = Operations(MigrationContext.configure(tx.connection))
        for table in tables.metadata.tables:
            with operations.batch_alter_table(table, recreate="always"):
                pass

    assert every_value(brain) == before
    assert remember(brain, "The office closes at six.").id == last.id + 1
    assert rows(brain, tables.citations)
    with brain.db.write() as tx:
        tx.execute(tables.notes.delete())
    assert not rows(brain, tables.citations)


@pytest.mark.sqlite_only
def test_a_migration_that_leaves_orphans_is_rolled_back(make_brain):
    brain = make_brain("none")
    drawn(brain, "Invoices go out on the first.")
    with pytest.raises(SaysoError, match="citations refers to"), brain.db.alter() as tx:
        tx.execute(tables.notes.delete())
    assert rows(brain, tables.notes)


def test_a_database_from_a_newer_release_is_refused(db):
    with db.write() as tx:
        tx.connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SaysoError, match="newer Sayso"):
        db.migrate()


def test_a_page_stored_before_sightings_were_kept_is_withheld_when_it_moves_out(brain):
    with NotionSandbox() as sandbox:
        team = Team(brain, pages := Notion(sandbox))
        page = pages.add(pages.inner, "Salaries rise in May.")
        team.sync(team.connect(pages.inner, LEADS), outer := team.connect(pages.outer, TEAM))
        with brain.db.alter() as tx, Operations.context(MigrationContext.configure(tx.connection)):
            op.drop_table("sightings")
            op.drop_column("sources", "withheld")
            ScriptDirectory(migrations.__path__[0]).get_revision("0014").module.upgrade()

        pages.move(page, pages.outer)
        team.sync(outer)

    assert team.shown("Salaries") == []
