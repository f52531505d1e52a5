import sqlalchemy as sa

from brain.db import schema, tables
from brain.organize import manage
from policies.access import OPERATOR
from tests.scenes import rows

CONNECTION = {
    "name": "x",
    "audience": "team",
    "intake": "external",
    "noticed_seq": 0,
    "failures": 0,
}
CONNECTION |= {"scheduled": True, "connected": True, "alerted": False}
SOURCE = {"title": "x", "form": "task", "version": 1, "complete": True, "live": True}


def test_labels_become_projects(make_brain):
    brain, old = make_brain("none"), schema.tables_at("0003")
    with brain.db.alter() as tx:
        schema.recreate_at(tx.connection, "0003")
        for number, (channel, project) in enumerate(
            [("C1", "Acme Web"), ("C2", "acme-web"), (None, None), (None, "Chosen")], 1
        ):
            named = {"id": number, "connector": "any", "target": str(number), "channel": channel}
            tx.execute(sa.insert(old["connections"]), CONNECTION | named | {"project": project})
        for connection_id, project, client in [(3, "Shop", "Borealis"), (4, "Chosen", "Initech")]:
            named = {"connection_id": connection_id, "ref": project, "project": project}
            tx.execute(sa.insert(old["sources"]), SOURCE | named | {"client": client})
    brain.db.migrate()

    assert [(each.name, each.channels) for each in manage.listed(brain, OPERATOR)] == [
        ("Acme Web", ("C1", "C2")),
        ("Borealis", ()),
        ("Chosen", ()),
    ]
    assert {row.project for row in rows(brain, tables.connections)} == {"Acme Web", "Chosen", None}
