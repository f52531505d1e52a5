"""Small situations that several tests start from."""

import sqlalchemy as sa

from brain.db import tables
from brain.evidence import connections, ingest
from brain.notes import capture
from brain.notes.queries import get_note, select_notes
from brain.recall.answers import recall
from policies.access import OPERATOR, THE_OPERATOR
from policies.evidence import Speaker
from policies.intake import Run
from policies.labels import Audience, Intake, Labels, Provenance
from policies.notes import Candidate, Citation
from tests.support import channel, day, load_sources, message, stored_passages

LEADS = Audience.channel("GLEADS")
DECISION = "We decided that all client invoices go out on the first Monday of each month."
TOKEN = "xoxb-2938475610-2938475610293-" + "aB3dE6gH9jK2mN5pQ8sT1vW4"


def captured(brain, *bodies, external=False, **fields):
    run = Run.capture(THE_OPERATOR, external=external)
    return capture.capture(brain, run, [Candidate("", body, **fields) for body in bodies])


def drawn(brain, text, minute=0, *, connection=None, name="2026-03-02", **said):
    """Store a message and draw a note from it, as a run does but without asking the detector."""
    connection = connection or channel()
    spoken = message(text, minute, channel_id=connection.target, **said)
    source = day(spoken, channel_id=connection.target, name=name)
    store_quietly(brain, connection, source)
    [row] = [row for row in stored_passages(brain) if row.ref == spoken.ref]
    labels = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, connection.audience)
    cited = Citation(
        row.id,
        row.ref,
        text,
        labels,
        source_id=row.source_id,
        channel=connection.channel,
        author=row.author,
        speaker=Speaker(row.speaker),
    )
    candidate = Candidate("", text, author=row.author, citations=(cited,), origin=row.ref)
    return capture.save(brain, Run.conclusions("a sync", Intake.EXTERNAL), candidate)


def store_quietly(brain, connection, *sources):
    """Store sources as events do, which proposes nothing."""
    with brain.db.write() as tx:
        stored = connections.register(brain, tx, connection, Intake.EXTERNAL, scheduled=True)
    return ingest.store(brain, stored, sources)


def proposed(brain, text=DECISION):
    """Import one message and return the note that the real detector drew from it."""
    assert load_sources(brain, channel(), day(message(text))).proposed == 1
    with brain.db.read() as tx:
        return select_notes(tx, OPERATOR)[-1]


def fresh(brain, note, clearance=OPERATOR):
    with brain.db.read() as tx:
        return get_note(tx, note.id, clearance)


def recalled(brain, question, clearance=OPERATOR):
    return recall(brain, question, clearance).hits


def recalled_notes(brain, question, clearance=OPERATOR):
    return [hit.id for hit in recalled(brain, question, clearance) if hit.note]


def rows(brain, table):
    with brain.db.read() as tx:
        return tx.execute(sa.select(table)).all()


def every_value(brain):
    found = (rows(brain, table) for table in tables.metadata.sorted_tables)
    return repr([tuple(row) for table in found for row in table])  # A row's own repr is cut short.


def files_holding(folder, phrase):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if phrase.encode() in path.read_bytes()]
