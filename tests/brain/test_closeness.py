import pytest

from brain import capture
from brain.search.closeness import closeness
from brain.search.embedder import DEFAULT_MODEL, NO_MODEL, Embedder
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.notes import Candidate


def test_there_is_no_closeness_without_a_model():
    assert closeness(Embedder(NO_MODEL), "Retro is on Monday.", "Retro is on Friday.") is None


def test_there_is_no_closeness_in_a_script_that_the_model_cannot_read():
    assert closeness(Embedder(), "Retro is on Monday.", "ስብሰባው ሰኞ ነው") is None


@pytest.mark.parametrize(("model", "flagged"), [(NO_MODEL, True), (DEFAULT_MODEL, False)])
def test_a_capture_tells_look_alikes_apart_by_meaning(make_brain, model, flagged):
    brain, run = make_brain(model=model), Run.capture(THE_OPERATOR, external=False)
    capture.save(brain, run, Candidate("", "Test coverage must stay above 80%."))
    outcome = capture.save(brain, run, Candidate("", "Test runs must stay under 10 minutes."))
    assert bool(outcome.conflicts_with) is flagged
