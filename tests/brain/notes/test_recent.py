from datetime import timedelta

import pytest

from brain.notes import capture, recent, review, revise
from brain.organize import manage
from policies.access import OPERATOR, THE_OPERATOR
from policies.errors import NotFoundError
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate, Kind
from tests.scenes import captured
from tests.support import ADA, remember


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def news(brain, request="", channel=None):
    found = recent.changes(brain, OPERATOR, request, channel)
    groups = {n: getattr(found, n) for n in ("decisions", "reversals", "edits", "retired")}
    return {name: [note.body for note in notes] for name, notes in groups.items() if notes}


def test_tidying_old_notes_is_no_news(brain, clock):
    one = remember(brain, "Invoices go out on the first of the month.")
    other = remember(brain, "We bill everyone when a month begins.")
    third = remember(brain, "Parking is behind the bakery.")
    clock.advance(days=60)

    revise.merge(brain, [one.id, other.id], ADA)
    refiled = revise.edit(brain, third.id, ADA, project="Acme").note
    revise.edit(brain, refiled.id, ADA, kind=Kind.DECISION)

    assert news(brain) == {}


def test_a_reversal_outlasts_edits_and_goes_with_undo(brain, clock):
    old = remember(brain, "The day rate is 900 euros.")
    clock.advance(days=60)
    new = remember(brain, "The day rate is 950 euros.")
    review.replace(brain, new.conflicts_with[0].id, new.id, ADA)
    refiled = revise.edit(brain, new.id, ADA, project="Acme").note

    [reversal] = recent.changes(brain, OPERATOR, "acme").reversals
    assert (reversal.id, [each.id for each in reversal.supersedes]) == (refiled.id, [old.id])
    clock.advance(days=30)
    revise.edit(brain, refiled.id, ADA, project="Borealis")
    assert news(brain) == {}


def test_what_was_reworded_retired_or_ran_out_is_listed(brain, clock):
    reworded = remember(brain, "Parking is behind the bakery.")
    retired, kept = (remember(brain, f"Lunch is served in room {n}{n}.") for n in "AB")
    ending = Candidate("", "The lift is out of order.", ends_on=clock().date() + timedelta(days=57))
    capture.save(brain, Run.save(ADA, TEAM, None), ending)
    clock.advance(days=60)

    revise.edit(brain, reworded.id, ADA, text="Parking is behind the library.")
    review.retire(brain, retired.id, ADA)
    review.retire(brain, kept.id, ADA)
    review.undo(brain, kept.id, ADA)

    assert news(brain) == {
        "edits": ["Parking is behind the library."],
        "retired": [retired.body, ending.body],
    }


def test_a_list_covers_the_named_project_or_the_channels_and_the_firms(brain):
    manage.add(brain, "Acme", THE_OPERATOR, aliases=["ACM"], channels={"CACME": None})
    captured(brain, "Staging is reset nightly.", project="acm")
    captured(brain, "Releases wait for a sign-off.", project="Borealis")
    captured(brain, "The office closes at six.")

    assert news(brain, "ACM 2 weeks") == {"decisions": ["Staging is reset nightly."]}
    assert news(brain, "borealis", "CACME") == {"decisions": ["Releases wait for a sign-off."]}
    assert news(brain, "", "CACME") == {
        "decisions": ["The office closes at six.", "Staging is reset nightly."]
    }
    assert len(news(brain, "all", "CACME")["decisions"]) == 3
    with pytest.raises(NotFoundError, match="no project called Initech"):
        news(brain, "Initech 2 weeks")


def test_a_note_that_gave_way_to_another_projects_is_no_longer_true_in_its_own(brain, clock):
    for name in ("Acme", "Birch"):
        manage.add(brain, name, THE_OPERATOR)
    old = remember(brain, "Acme and Birch pay within 30 days.")
    clock.advance(days=60)
    new = remember(brain, "Acme pays within 60 days.")
    review.replace(brain, old.id, new.id, ADA)
    assert news(brain, "Acme") == news(brain) == {"reversals": [new.body]}
    assert news(brain, "Birch") == {"retired": [old.body]}
    review.undo(brain, new.id, ADA)
    assert news(brain, "Birch") == {}
