"""A connected folder, and a search of every table and file for erased words."""

from pathlib import Path

from brain.db import tables
from brain.erasure.forget import forget_notes
from brain.erasure.scrub import scrub
from connectors.files import FolderReader, folder_feed
from policies.access import THE_OPERATOR
from policies.labels import TEAM
from tests.support import stored_passages, sync


class Drive:
    def __init__(self, brain, root, audience=TEAM):
        root.mkdir()
        (root / "blank.md").touch()  # An empty folder would look unmounted.
        self.brain, self.root = brain, root
        self.connection = folder_feed(root, audience).connection

    def write(self, name, text):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).write_text(text)
        return self.sync()

    def rename(self, old, new):
        (self.root / new).parent.mkdir(exist_ok=True)
        (self.root / old).rename(self.root / new)
        return self.sync()

    def sync(self):
        return sync(self.brain, self.connection, FolderReader(self.connection))

    def text(self, name):
        ours = (row for row in stored_passages(self.brain) if row.ref == f"file:{self.root / name}")
        return "\n".join(row.text for row in ours)


def forget_passage(brain, words, actor=THE_OPERATOR):
    row = next(row for row in stored_passages(brain) if words in row.text)
    return forget_notes(brain, [f"p{row.id}"], actor)


def traces(brain, *words):
    """After a scrub: the tables and, for SQLite, the files that hold any of these words."""
    scrub(brain)
    with brain.db.read() as tx:
        held = {
            t.name: repr([*map(tuple, tx.execute(t.select()))]).encode()
            for t in tables.metadata.sorted_tables
        }
    if brain.db.is_sqlite:
        home = Path(brain.db.engine.url.database).parent
        held |= {str(path): path.read_bytes() for path in home.rglob("*") if path.is_file()}
    return [name for name, data in held.items() if any(w.encode() in data.lower() for w in words)]
