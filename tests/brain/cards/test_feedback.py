from brain.cards.feedback import FADED_AFTER, tuning_of
from brain.detector.tuning import Response
from brain.evidence import connections
from brain.notes import capture
from brain.people import mutes
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.notes import Candidate
from tests.support import ADA, channel, day, load_sources, message

DECISION = "We decided that from now on client invoicing always goes through Xero."


def test_a_save_teaches_every_channel_until_it_fades(brain, clock):
    here, there = (connections.connect(brain, channel(id_), THE_OPERATOR) for id_ in ("CGEN", "CX"))
    capture.save(brain, Run.save(ADA), Candidate("", DECISION, origin=message(DECISION).ref))

    def learned(stored):
        with brain.db.read() as tx:
            return [(each.response, each.same_channel) for each in tuning_of(tx, stored).feedback]

    assert (learned(here), learned(there)) == ([(Response.SAVED, True)], [(Response.SAVED, False)])
    clock.advance(days=FADED_AFTER.days + 1)
    assert learned(here) == []


def test_an_import_proposes_nothing_of_a_person_while_they_are_muted(brain):
    mutes.set_muted(brain.db, "UADA", True)
    assert load_sources(brain, channel(), day(message(DECISION))).proposed == 0
    mutes.set_muted(brain.db, "UADA", False)
    later = day(message(DECISION, 1_440), name="2026-03-03")
    assert load_sources(brain, channel(), later).proposed == 1
