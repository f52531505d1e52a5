"""Forms open within the three seconds that Slack allows, however slow its other answers are."""

import pytest

from connectors.slack.api import SlackError
from sayso.sandbox.server import Fault

FACT = "The retainer is forty hours a month."
SECONDS_ALLOWED = 3


@pytest.fixture
def slow(office):
    """Each call takes 300 ms of a clock that only calls move, and #general holds 2,000 people."""
    slack, passed = office.slack, []
    office.general.members += [slack.add_member(f"P {n}").id for n in range(2_000)]
    slack.latency, slack.sleep, slack.workspace.clock = 0.3, passed.append, lambda: sum(passed)

    def acknowledged_in_time(act):
        office.bot.directory.drop()
        before = sum(passed)
        act()
        assert sum(passed) - before < SECONDS_ALLOWED
        office.work()

    return acknowledged_in_time


def test_the_stand_in_lets_a_trigger_expire(office, slow):
    trigger = office.ana.command(office.general, "/sayso help").payload["trigger_id"]
    office.slack.sleep(SECONDS_ALLOWED)
    with pytest.raises(SlackError, match="expired_trigger_id"):
        office.bot.api.send("views.open", trigger_id=trigger, view={"type": "modal"})


def test_editing_is_in_time_even_when_another_editor_got_there_first(office, slow):
    card = office.mention(office.ana, office.general, f"remember {FACT}").replies[0]
    for person in (office.ana, office.ben):
        slow(lambda person=person: person.click(card, "Edit"))
    slow(lambda: office.ana.submit({"Wording": "The retainer is fifty hours."}))
    slow(lambda: office.ben.submit({"Wording": "The retainer is sixty hours."}))
    assert "fifty hours" in office.ben.modal.words
    slow(office.ben.submit)
    assert "sixty hours" in card.words


def test_the_shortcut_is_in_time_for_a_message_that_names_many_people(office, slow):
    named = " ".join(f"<@{each}>" for each in office.general.members[-20:])
    message = office.say(office.ben, office.general, f"{FACT} {named}")
    slow(lambda: office.ana.shortcut(message, "remember_this"))
    slow(office.ana.submit)
    [note] = office.notes()
    assert note.body.startswith(FACT)
    assert "@P 1999" in note.body


def test_a_form_shows_nothing_of_a_note_whose_channel_turned_private_unheard(office):
    office.command(office.ana, f"/remember {FACT}")
    answer = office.command(office.ben, "/recall how many hours is the retainer?")
    history = office.click(office.ben, answer, "Says who?")
    with office.slack.silently():
        office.ben.leave(office.general)
        office.slack.make_private(office.general)
    office.clock.advance(minutes=1)
    office.ben.click(history, "Edit")
    assert "forty" not in str(office.ben.modal.data)
    office.work()
    assert "forty" not in str(office.ben.modal.data)
    assert "submit" not in office.ben.modal.data


def test_a_form_that_could_not_open_says_so(office):
    card = office.card(FACT)
    office.slack.fail_next("views.open", Fault.BAD_GATEWAY)
    assert "did not open" in office.click(office.ana, card, "Edit").words


def test_a_form_that_was_closed_while_loading_is_let_go(office):
    office.ana.click(office.card(FACT), "Edit")
    office.ana.close_modal()
    office.clock.advance(minutes=1)
    office.work()
    assert office.ana.modal is None
    assert office.ana.ephemerals(office.review) == []
