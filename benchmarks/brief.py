"""How long a brief takes in a large store.

    python -m benchmarks.brief [PASSAGES]

The store is that of `project_scope`, with 25 clients. The one that is asked about has a fifth of
the messages, one in five of them from outside the team, 1,000 tasks, and 200 notes that are all
new in the period. Times are CPU time, and include laying the brief out for Slack.
"""

import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from benchmarks.project_scope import CHANNELS, CLIENTS, TEAM_MEMBER, WORDS, fill, report
from bot.blocks.brief import screen
from bot.intents import ShowBrief
from brain.briefs.gather import gather_brief
from brain.core import Brain
from brain.db.database import Database
from brain.db.tables import passages, sources
from brain.evidence import labelling
from brain.notes import capture
from brain.people.roster import Roster
from brain.search import Search
from policies.access import THE_OPERATOR
from policies.briefs.brief import Brief
from policies.evidence import Form, PassageKind, Speaker
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate
from policies.tasks import status_line

CLIENT, TASKS, NOTES = CLIENTS[0], 1_000, 200


def add_client(brain: Brain) -> None:
    with brain.db.write() as tx:
        for number in range(CHANNELS):
            name = CLIENT if number % 5 == 0 else CLIENTS[1 + number % 24]
            labelling.label_channel(tx, f"C{number}", name, TEAM)
        from_outside = passages.update().where(passages.c.id % 5 == 0)
        guest = {"speaker": Speaker.OUTSIDER, "author": "Gus", "at": tx.now}
        # Each guest writes in one channel, so a brief looks through all the others in vain.
        channel = sa.select(sources.c.connection_id).where(sources.c.id == passages.c.source_id)
        tx.execute(
            from_outside.values(author_id=sa.cast(channel.scalar_subquery(), sa.Text), **guest)
        )
        task = {"connection_id": 1, "title": "A task", "form": Form.TASK, "project": CLIENT}
        task |= {"version": 1, "complete": True, "live": True}
        status = {"key": "status", "position": 0, "kind": PassageKind.STATUS, "digest": ""}
        status |= {"speaker": Speaker.UNKNOWN, "at": tx.now, "as_of": tx.now, "live": True}
        for number, seq in enumerate(tx.advance("seq", TASKS)):
            ref = {"ref": f"productive:task:{number}"}
            added = tx.execute(sources.insert().returning(sources.c.id), task | ref).scalar_one()
            due = (tx.now + timedelta(days=number % 60 - 10)).date().isoformat()
            text = f"Task {number}\n{status_line('closed' if number % 4 else 'open', 'Ana', due)}"
            own = {"source_id": added, "text": text, "seq": seq}
            tx.execute(passages.insert(), status | ref | own)
    bodies = (" ".join(WORDS[12 * number :][:12]) for number in range(NOTES))
    notes = [Candidate("", f"We decided on {body}.", project=CLIENT) for body in bodies]
    capture.capture(brain, Run.save(THE_OPERATOR), notes)


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        db = Database.at(Path(home, "sayso.db"))
        db.migrate()
        brain = Brain(db, Search(db, Path(home, "index"), "none"))
        fill(brain, size)
        add_client(brain)

        def gather() -> Brief:
            return gather_brief(brain, TEAM_MEMBER, CLIENT, Roster(db).person)

        print(f"It has {len(list(gather().lines())):,} lines.")
        report("A brief", lambda: screen(gather(), ShowBrief()), 20)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
