"""A note carries a neighbouring message only if that is the question being answered."""

import pytest

ASKED = "For the Birch shop, option A is polling and option B is webhooks. Which?"
REPLY = "ok, option B then"


@pytest.mark.parametrize("connected", [True, False])
@pytest.mark.parametrize("threaded", [True, False])
def test_a_saved_reply_is_found_by_its_question(office, connected, threaded):
    if connected:
        office.connect(office.general)
        office.command(office.ana, "/sayso mute channel")
    question = office.say(office.ana, office.general, ASKED)
    where = question if threaded else office.general
    office.say(office.cy, where, "honestly the Birch people are a nightmare")
    reply = office.say(office.ben, where, REPLY)
    for person in (office.ana, office.cy):
        office.react(person, reply, "brain")
    [note] = office.notes()
    assert (note.body, note.author, note.state) == (f"{ASKED}\n{REPLY}", "Ben Okafor", "canon")
    assert [each.author for each in note.citations] == ["Ben Okafor", "Ana Ruiz"]
    assert REPLY in office.command(office.cy, "/recall does the Birch shop use webhooks?").words


def test_rule_1_a_reply_that_brings_a_guests_question_needs_a_yes(office):
    office.say(office.gus, office.client, ASKED)
    office.react(office.ana, office.say(office.ben, office.client, REPLY), "brain")
    [note] = office.notes()
    assert (note.state, note.labels.intake) == ("pending", "external")


def test_a_statement_is_saved_without_the_remark_before_it(office):
    said = "btw, going with Hetzner for hosting"
    office.say(office.ana, office.general, "honestly the Harbour people are a nightmare")
    office.react(office.cy, office.say(office.ben, office.general, said), "brain")
    assert [note.body for note in office.notes()] == [said]
