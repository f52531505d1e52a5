"""What every store is given before it is timed, and what it is asked."""

import random
from itertools import cycle

from benchmarks.capture import statement
from brain.evidence import connections
from brain.notes import capture
from brain.organize import manage
from policies.access import OPERATOR, THE_OPERATOR
from policies.intake import Run
from policies.labels import Intake
from policies.notes import Candidate, Kind
from sayso.settings import Settings
from sayso.wiring import Services

QUESTIONS = (
    "who approves a release",
    "when is the weekly call",
    "how do we name branches",
    "where are the meeting minutes",
    "which database do we use",
)
ABOUT_EVIDENCE = "how do I install chaincode on a peer"
"""A question that messages answer, and no note."""
PROJECTS = ("Fabric", "Sawtooth", "Indy")
"""Names that the Hyperledger messages use often."""
CANON, WAITING = 240, 60


def open_brain(home):
    return Services(Settings.only(SAYSO_HOME=str(home))).brain


def stored_connections(brain):
    with brain.db.read() as tx:
        return connections.visible(tx, OPERATOR)


def furnish(home):
    """Add projects, which share half of the channels, and notes, unless it has projects already."""
    brain, dice = open_brain(home), random.Random(0)
    if not manage.listed(brain, OPERATOR):
        channels = [each.connection.target for each in stored_connections(brain)]
        for number, name in enumerate(PROJECTS):
            its_own = dict.fromkeys(channels[number :: 2 * len(PROJECTS)])
            manage.add(brain, name, THE_OPERATOR, channels=its_own)
        kinds, projects = cycle([Kind.DECISION, Kind.MEMORY, Kind.MEMORY]), cycle([None, *PROJECTS])
        said = [
            Candidate("", statement(dice), next(kinds), project=next(projects))
            for _ in range(CANON + WAITING)
        ]
        for candidate in said[:CANON]:
            capture.save(brain, Run.save(THE_OPERATOR), candidate)
        run = Run.conclusions("a benchmark", Intake.EXTERNAL, THE_OPERATOR)
        capture.capture(brain, run, said[CANON:])
    while brain.search.embed_pending():
        pass
    brain.db.close()
