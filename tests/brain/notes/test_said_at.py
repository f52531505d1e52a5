from datetime import date

import pytest

from brain.notes import capture, review, revise
from brain.recall.answers import recall
from policies.access import OPERATOR
from policies.intake import Run
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.notes import Candidate, Citation
from tests.support import ADA, channel, day, message, stored_passages, sync

SAID = "ok, 700 euros then"


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


@pytest.fixture
def note(brain, clock):
    sync(brain, channel(), [day(message(SAID))])
    [row] = stored_passages(brain)
    clock.advance(days=90)
    labels = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM)
    cited = Citation(row.id, row.ref, SAID, labels, at=row.at)
    run = Run.conclusions("a test", Intake.EXTERNAL)
    candidate = Candidate("", "Our day rate is 700 euros, for everyone.", citations=(cited,))
    proposed = capture.save(brain, run, candidate).note
    return review.promote(brain, proposed.id, ADA).note


def test_a_note_is_dated_and_filtered_by_when_it_was_said(brain, note):
    [hit] = recall(brain, "day rate on:2026-03-02 provenance:summary", OPERATOR).hits
    assert (hit.id, hit.date) == (note.slug, note.citations[0].at)


def test_a_rewording_keeps_the_date_and_a_correction_does_not(brain, note):
    reworded = revise.edit(brain, note.id, ADA, text="We charge €700 a day.").note
    assert reworded.dated == note.dated
    corrected = revise.edit(brain, reworded.id, ADA, text="We charge €750 a day.").note
    assert corrected.dated == corrected.created_at > note.dated


def test_a_captured_note_is_dated_as_its_candidate_says(brain):
    candidate = Candidate("", "The day rate is 700 euros.", created=date(2025, 10, 3))
    assert capture.save(brain, Run.save(ADA), candidate).note.dated.date() == date(2025, 10, 3)
