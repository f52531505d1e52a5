"""Every surface gives the same account of a note, and it names only those who saw its words."""

import json

import pytest

from brain.commonwealth import export_brain, import_brain
from brain.commonwealth.writer import ACCOUNTS
from brain.notes import capture, recent, review, revise
from policies.access import OPERATOR, Actor, Person
from policies.errors import RefusedError
from policies.evidence import Speaker
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate, Kind
from policies.recall.as_json import hit_json
from policies.recall.hits import Hit
from tests.scenes import DECISION, drawn, fresh
from tests.support import ADA, BEN, all_notes, remember

TOM = Actor.of(Person("UTOM", "Tom", member=True))
NINE, NOON = (f"The design review starts at {hour}." for hour in ("9am", "noon"))
CLAIM = "As agreed, all further revisions are free."


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def words(brain, note):
    return fresh(brain, note).account.in_words


def claim(brain):
    note = drawn(brain, CLAIM, author="Carla", speaker=Speaker.OUTSIDER).note
    return review.promote(brain, note.id, ADA).note


def test_only_a_standing_decision_is_named(brain):
    note = drawn(brain, DECISION).note
    review.reject(brain, note.id, BEN)
    assert words(brain, note) == "drawn by Sayso, rejected by Ben"
    review.undo(brain, note.id, BEN)
    assert words(brain, note) == "drawn by Sayso"
    review.promote(brain, note.id, TOM)
    review.retire(brain, note.id, BEN)
    assert words(brain, note) == "drawn by Sayso, approved by Tom"


def test_new_words_are_not_credited_to_those_who_never_saw_them(brain):
    said = Candidate("", NINE, author="Ada", author_id=ADA.id)
    note = capture.save(brain, Run.save(BEN), said).note
    assert words(brain, note) == "said by Ada, saved by Ben"
    note = revise.edit(brain, note.id, TOM, kind=Kind.DECISION).note
    assert words(brain, note) == "said by Ada, saved by Ben"
    note = revise.edit(brain, note.id, TOM, text=NOON).note
    assert words(brain, note) == "reworded by Tom from what Ada said"


def test_rewording_your_own_note_leaves_it_yours(brain):
    note = revise.edit(brain, remember(brain, NINE).id, ADA, text=NOON).note
    assert words(brain, note) == "said by Ada"


def test_a_reviewer_who_rewords_a_drawn_note_is_named(brain):
    note = revise.edit(brain, drawn(brain, NINE).note.id, TOM, text=NOON).note
    review.promote(brain, note.id, BEN)
    assert words(brain, note) == "drawn by Sayso, reworded by Tom, approved by Ben"


@pytest.mark.parametrize("then", ["nothing", "edit", "merge"])
def test_an_outsiders_words_stay_their_claim(brain, make_brain, tmp_path, then):
    note = claim(brain)
    if then == "edit":
        note = revise.edit(brain, note.id, TOM, text="We decided that revisions are free.").note
    if then == "merge":
        note = revise.merge(brain, [remember(brain, DECISION).id, note.id], TOM).note

    shown = hit_json(Hit.of_note(note))
    assert shown["label"].startswith("said by Carla, from outside the team")
    assert shown["account"]["outside_team"]
    assert recent.decisions(brain, OPERATOR, None) == []
    export_brain(brain, tmp_path, OPERATOR)
    assert json.loads((tmp_path / ACCOUNTS).read_text())[note.slug]["said_by"] == "Carla"
    other = make_brain("none")
    import_brain(other, tmp_path, TEAM)
    [imported] = [each for each in all_notes(other) if each.slug == note.slug]
    assert imported.account.in_words.startswith("said by Carla, from outside the team")


def test_a_claim_cannot_be_reclassified_as_a_decision(brain):
    with pytest.raises(RefusedError, match="what Carla claims"):
        revise.edit(brain, claim(brain).id, ADA, kind=Kind.DECISION)
