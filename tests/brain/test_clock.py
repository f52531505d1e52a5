from datetime import timedelta

import pytest

from brain import clock as clocks
from brain.evidence import connections
from brain.jobs import kinds, maintenance
from brain.notes import review
from brain.notes.expiry import expire_notes
from policies.access import THE_OPERATOR
from policies.evidence import Form, Passage, Source
from policies.labels import TEAM
from policies.reader import Connection
from tests.scenes import DECISION, captured, fresh
from tests.support import ADA, Listed, texts
from workers import job_handlers
from workers.runner import JobRunner

PERIODS = {kinds.SYNC: timedelta(minutes=5), kinds.UPKEEP: timedelta(minutes=10)}


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def waiting(brain, text=DECISION, **fields):
    return captured(brain, text, external=True, **fields)[0].note


@pytest.mark.parametrize("days", [40, -40])
def test_syncs_go_on_and_see_edits_whichever_way_the_clock_jumps(brain, clock, days):
    def reader(stored):
        return Listed([Source("notion:p", "P", Form.DOCUMENT, [Passage(said)], as_of=clock())])

    connections.connect(brain, Connection("notion", "p", "Wiki", TEAM), THE_OPERATOR)
    runner = JobRunner(brain.db, job_handlers.handlers(brain, reader))
    for said, jump in (("one", 0), ("two", days), ("three", -days)):
        clock.advance(days=jump)
        clocks.recover(brain.db)
        maintenance.enqueue_periodic(brain.db, PERIODS)
        runner.drain()
        assert texts(brain) == {"notion:p": [said]}


def test_what_a_fast_clock_did_to_notes_is_taken_back(brain, clock):
    pending, held = waiting(brain), waiting(brain, "Logos are always delivered as SVG files.")
    ending = waiting(brain, "The studio is closed.", ends_on=clock().date() + timedelta(days=9))
    held_until = review.hold(brain, held.slug, ADA).note.held_until
    review.promote(brain, ending.slug, ADA)
    clock.advance(days=40)
    expire_notes(brain)
    assert (fresh(brain, pending).state, fresh(brain, ending).state) == ("expired", "ended")

    clock.advance(days=-40)
    clocks.recover(brain.db)

    states = [fresh(brain, note).state for note in (pending, held, ending)]
    assert states == ["pending", "pending", "canon"]
    assert abs(fresh(brain, held).held_until - held_until) < timedelta(seconds=1)
    assert review.undo(brain, ending.slug, ADA).note.state == "pending"
    clock.advance(days=31)
    expire_notes(brain)
    assert fresh(brain, pending).state == "expired"


def test_a_note_proposed_under_a_slow_clock_does_not_expire_when_it_is_put_right(brain, clock):
    waiting(brain, "Logos are always delivered as SVG files.")
    clock.advance(days=-40)
    note = waiting(brain)
    clock.advance(days=40)
    expire_notes(brain)
    assert fresh(brain, note).state == "pending"
