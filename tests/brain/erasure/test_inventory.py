import sqlalchemy as sa

from brain.db import tables
from brain.erasure import inventory
from brain.erasure.forget import forget_notes
from tests.support import ADA, remember


def test_every_table_says_how_erasure_reaches_it():
    assert inventory.TABLES.keys() == tables.metadata.tables.keys()
    for name, reach in inventory.TABLES.items():
        if isinstance(reach, inventory.Dependent):
            named = {reach.note, reach.passage, reach.person} - {None}
            assert named and named <= set(tables.metadata.tables[name].c.keys())


def test_the_planners_statistics_never_hold_anyones_words(make_brain):
    brain = make_brain("none")
    notes = [remember(brain, f"The quokka number {n} lives in pen {n * 7}.") for n in range(3)]
    with brain.db.write() as tx:
        tx.connection.exec_driver_sql("ANALYZE")
    forget_notes(brain, [note.id for note in notes], ADA)

    statistics = "sqlite_stat1" if brain.db.is_sqlite else "pg_stats WHERE schemaname = 'public'"
    with brain.db.read() as tx:
        held = tx.execute(sa.text(f"SELECT * FROM {statistics}")).all()
    assert held and "quokka" not in repr([tuple(row) for row in held])
