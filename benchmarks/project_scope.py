"""What projects cost in a large store: to add one, to ask within one, and to list suggestions.

    python -m benchmarks.project_scope [PASSAGES]

The messages are generated, and one in ten names a client. Search is by keywords only, so the
difference between the two questions is what scoping adds. Times are CPU time.
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from brain.core import Brain
from brain.db import tables
from brain.db.database import Database
from brain.evidence import connections, labelling
from brain.notes.filing import known_projects
from brain.organize import manage, suggestions
from brain.recall.answers import recall
from brain.search import Search
from policies.access import THE_OPERATOR, clearance_of
from policies.labels import TEAM, Intake
from policies.reader import Connection

CLIENTS = [f"Client{letter}{other}" for letter in "abcde" for other in "vwxyz"]
WORDS = [f"word{number}" for number in range(5_000)]
CHANNELS, PER_DAY = 50, 10
TEAM_MEMBER = clearance_of(TEAM)


def fill(brain: Brain, size: int) -> None:
    """Write rows directly, since ingestion is not what is measured."""
    chance = random.Random(0)
    with brain.db.write() as tx:
        for number in range(CHANNELS):
            channel = Connection("slack", f"C{number}", f"#c{number}", TEAM, None, f"C{number}")
            connections.register(brain, tx, channel, Intake.EXTERNAL, scheduled=False)
        day = {"title": "chat", "form": "chat", "version": 1, "complete": True, "live": True}
        days = range(size // PER_DAY)
        rows = [day | {"connection_id": 1 + n % CHANNELS, "ref": f"day:{n}"} for n in days]
        tx.execute(tables.sources.insert(), rows)
        said = {"position": 0, "kind": "message", "digest": "", "speaker": "member", "live": True}
        messages = []
        for number, seq in enumerate(tx.advance("seq", len(days) * PER_DAY)):
            words = chance.choices(WORDS, k=15) + chance.choices(CLIENTS, k=number % 10 == 0)
            place = {"source_id": 1 + number // PER_DAY, "key": str(seq), "ref": f"said:{seq}"}
            messages.append(said | place | {"text": " ".join(words), "as_of": tx.now, "seq": seq})
        tx.execute(tables.passages.insert(), messages)


def report(what: str, work: Callable[[], object], times: int = 1) -> None:
    started = time.process_time()
    for _ in range(times):
        work()
    print(f"{what}: {(time.process_time() - started) / times * 1_000:,.1f} ms")


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        db = Database.at(Path(home, "sayso.db"))
        db.migrate()
        brain = Brain(db, Search(db, Path(home, "index"), "none"))
        fill(brain, size)
        add = partial(manage.add, brain, actor=THE_OPERATOR)
        report("Adding a project", partial(add, CLIENTS[0], channels={"C0": None}))
        with db.write() as tx:
            for number, name in enumerate(CLIENTS):
                labelling.label_channel(tx, f"C{number}", name, TEAM)
        known_projects(brain, TEAM_MEMBER)
        brain.search.catch_up()
        ask = partial(recall, brain, "word1 word20 word300", TEAM_MEMBER)
        ask()
        report("Looking up the reader's projects", partial(known_projects, brain, TEAM_MEMBER), 100)
        report("A question with no scope", ask, 100)
        report("A question in a project's channel", partial(ask, channel="C0"), 100)
        report("Listing suggestions", partial(suggestions.listed, brain, TEAM_MEMBER))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
