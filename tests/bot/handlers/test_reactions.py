import pytest

from bot.handlers import save_reactions
from tests.bot.office import SUBJECTS

FACT = SUBJECTS[0]


def remove(office, person, message, emoji="brain"):
    """Take a reaction away, and return what the person is told, if anything."""
    before = person.ephemerals(message.channel)
    person.unreact(message, emoji)
    office.work()
    return "\n".join(m.words for m in person.ephemerals(message.channel) if m not in before)


@pytest.fixture
def saved(office):
    message = office.say(office.cy, office.general, FACT)
    office.react(office.ana, message, "brain")
    return message


def test_removing_the_brain_undoes_the_save_and_adding_it_saves_again(office, saved):
    assert "undid the save" in remove(office, office.ana, saved)
    assert "I don't know" in office.command(office.ben, "/recall when does Birch renew?").words
    office.react(office.ana, saved, "brain")
    assert office.states() == ["withdrawn", "canon"]
    remove(office, office.ana, saved)
    assert office.states() == ["withdrawn", "withdrawn"]


def test_the_save_passes_to_a_member_whose_brain_remains(office, saved):
    office.react(office.ben, saved, "brain")
    assert "Ben Okafor has :brain: on it too" in remove(office, office.ana, saved)
    assert [n.account.saved_by for n in office.notes() if n.state == "canon"] == ["Ben Okafor"]
    remove(office, office.ben, saved)
    assert "canon" not in office.states()


def test_the_save_passes_to_nobody_in_words_that_they_did_not_see(office, saved):
    office.react(office.ben, saved, "brain")
    office.cy.edit(saved, "Birch never renews its contract.")
    office.work()
    assert "undid the save" in remove(office, office.ana, saved)
    assert office.states() == ["withdrawn"]


def test_the_save_does_not_pass_to_a_member_who_undid_their_own(office, saved):
    office.click(office.ana, office.ana.ephemerals(office.general)[-1], "Undo")
    office.react(office.ben, saved, "brain")
    assert "undid the save" in remove(office, office.ben, saved)
    assert office.states() == ["withdrawn", "withdrawn"]


def test_removing_a_brain_that_saved_nothing_says_so(office, saved):
    office.react(office.ben, saved, "brain")
    assert "Nothing changed" in remove(office, office.ben, saved)
    assert office.states() == ["canon"]


def test_a_brain_removed_late_leaves_the_note_and_offers_undo(office, saved):
    office.clock.advance(minutes=11)
    assert "after ten minutes" in remove(office, office.ana, saved)
    assert office.states() == ["canon"]
    office.click(office.ana, office.ana.ephemerals(office.general)[-1], "Undo")
    assert office.states() == ["withdrawn"]


def test_removing_the_brain_leaves_a_note_that_was_edited_since(office, saved):
    office.click(office.ana, office.ana.ephemerals(office.general)[-1], "Edit")
    office.ana.submit({"Wording": "Birch renews its contract every March."})
    office.work()
    told = remove(office, office.ana, saved)
    assert "Nothing changed" in told and "Edited by Ana Ruiz" in told
    assert office.states() == ["superseded", "canon"]


def test_removing_the_brain_from_a_guests_words_ends_their_wait(office):
    message = office.say(office.gus, office.client, "As agreed, revisions are free for Acme.")
    office.react(office.ana, message, "brain")
    office.react(office.gus, message, "brain")
    assert "undid the save" in remove(office, office.ana, message)
    assert remove(office, office.gus, message) == ""
    assert office.states() == ["withdrawn"]


def test_a_brain_that_is_gone_before_its_job_runs_saves_nothing(office):
    message = office.say(office.cy, office.general, FACT)
    office.ana.react(message, "brain")
    office.slack.settle()
    remove(office, office.ana, message)
    assert office.states() == []


def test_a_brain_removed_while_the_note_is_being_saved_leaves_none(office, monkeypatch):
    message, save = office.say(office.cy, office.general, FACT), save_reactions.save_as_said

    def overtaken(*args):
        remove(office, office.ana, message)
        return save(*args)

    monkeypatch.setattr(save_reactions, "save_as_said", overtaken)
    office.react(office.ana, message, "brain")
    assert office.states() == ["withdrawn"]


@pytest.mark.parametrize("emoji", ["-1", "-1::skin-tone-3", "heavy_multiplication_x"])
def test_other_ways_to_say_no_reject_and_can_be_taken_back(office, emoji):
    card = office.card()
    office.react(office.ana, card, emoji)
    assert "Rejected by Ana Ruiz" in card.words
    remove(office, office.ana, card, emoji)
    assert office.states() == ["pending"]


def test_removing_a_reaction_that_no_longer_decides_says_how_the_note_stands(office):
    card = office.card()
    office.click(office.ana, card, "Promote")
    office.react(office.ben, card, "+1")
    assert "Promoted by Ana Ruiz" in remove(office, office.ben, card, "+1")


def test_a_hold_keeps_its_holders_name_through_edits_until_it_ends(office):
    card = office.card()
    office.react(office.ana, card, "double_vertical_bar")
    for person, days in ((office.ben, 45), (office.cy, 60)):
        office.click(person, card, "Edit")
        person.submit({"Wording": f"Acme pays its invoices within {days} days."})
        office.work()
        assert "Held by Ana Ruiz" in card.words and f"Edited by {person.name}" in card.words
    assert "Held by Ana Ruiz" in remove(office, office.ana, card, "double_vertical_bar")
    assert "Held by Ana Ruiz" in office.command(office.ben, "/sayso pending held").words
    office.click(office.ben, card, "Promote")
    assert office.notes()[-1].account.held_by is None
    office.click(office.ben, card, "Undo")
    assert "Held by Ana Ruiz" in card.words


def test_a_thumb_down_on_an_answer_is_told_what_to_use_and_a_thumb_up_is_left_alone(office, saved):
    [answer] = office.mention(office.ben, office.general, "when does Birch renew?").replies
    office.react(office.cy, answer, "+1")
    office.react(office.ben, answer, "-1")
    assert office.cy.ephemerals(office.general) == []
    assert "use a button" in office.ben.sees(answer.channel.messages[answer.parent_ts])[-1].words
