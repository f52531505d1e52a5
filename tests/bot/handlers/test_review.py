"""Deciding, and a note's later life."""

from dataclasses import replace
from datetime import time
from zoneinfo import ZoneInfo

import pytest

from bot import job_kinds
from brain.evidence import connections
from brain.jobs import kinds
from policies.labels import TEAM
from policies.notes import Kind
from tests.bot.office import DECISION, SUBJECTS

FACT = "The Acme retainer is forty hours a month."


def test_a_run_posts_one_message_and_its_best_ten_cards_in_order(office):
    office.propose(*SUBJECTS)
    opening, *cards = office.posts(office.review)
    assert "12 notes to review" in opening.words
    assert "/sayso pending" in opening.words
    assert [card.blocks[0]["text"]["text"] for card in cards] == SUBJECTS[:10]
    assert {card.parent_ts for card in cards} == {opening.ts}


@pytest.mark.parametrize(
    ("emoji", "button", "shown"),
    [
        ("white_check_mark", "Promote", "Promoted by Ben Okafor"),
        ("x", "Reject", "Rejected by Ben Okafor"),
        ("double_vertical_bar", "Hold", "Held by Ben Okafor"),
    ],
)
def test_a_reaction_does_what_its_button_does(office, emoji, button, shown):
    office.propose(*SUBJECTS[:2])
    _, first, second = office.posts(office.review)
    office.react(office.ben, first, emoji)
    office.click(office.ben, second, button)
    assert shown in first.words
    assert shown in second.words


def test_other_emoji_decide_nothing(office):
    office.react(office.ana, office.card(), "thumbsup_all")
    assert office.states() == ["pending"]


def test_two_people_at_once_give_one_result_and_the_second_is_told(office):
    card = office.card()
    office.ana.click(card, "Promote")
    told = office.click(office.ben, card, "Reject")
    assert office.states() == ["canon"]
    assert "Promoted by Ana Ruiz" in told.words


def test_taking_back_a_reaction_undoes_it_only_soon_and_only_for_its_owner(office):
    card = office.card()
    for person in (office.ana, office.ben):
        office.react(person, card, "+1")
    for person, state in ((office.ben, "canon"), (office.ana, "pending")):
        person.unreact(card, "+1")
        office.work()
        assert office.states() == [state]
    office.react(office.ana, card, "+1")
    office.clock.advance(hours=1)
    office.ana.unreact(card, "+1")
    office.work()
    assert office.states() == ["canon"]


def test_a_note_promoted_automatically_shows_with_undo(office):
    office.capture(FACT)
    opening, card = office.posts(office.review)
    assert "1 note promoted automatically" in opening.words
    office.click(office.ana, card, "Undo")
    assert office.states() == ["pending"]


def test_only_the_named_reviewers_decide(office):
    office.bot.brain = replace(office.brain, reviewers=frozenset({office.ana.id}))
    assert "reviewers" in office.click(office.ben, office.card(), "Promote").words
    assert "Nothing is waiting" in office.command(office.ben, "/sayso pending").words
    assert office.states() == ["pending"]


def test_the_queue_keeps_a_decided_note_in_place_until_asked_for_more(office):
    office.propose(*SUBJECTS)
    listing = office.command(office.ana, "/sayso pending")
    assert SUBJECTS[8] not in listing.words
    office.click(office.ana, listing, "Reject")
    for part in ("Rejected by Ana Ruiz", "11 notes waiting", SUBJECTS[0]):
        assert part in listing.words
    office.click(office.ana, listing, "Undo")
    assert "12 notes waiting" in listing.words
    office.click(office.ana, listing, "Reject")
    office.click(office.ana, listing, "Show what waits")
    assert SUBJECTS[8] in listing.words
    assert SUBJECTS[0] not in listing.words


def test_home_groups_by_project_and_decides_a_group_at_a_time(office):
    office.connect(office.general)
    office.propose(*SUBJECTS[:3], project="Acme")
    office.propose(*SUBJECTS[3:5], project="Birch")
    home = office.home(office.ana)
    for part in ("Waiting for you (5)", "*Acme* (3)", "*Birch* (2)", "Curator says", "#general"):
        assert part in home.words
    office.click(office.ana, home, "Promote all 3")
    office.click(office.ana, home, "Yes, promote 3")
    assert office.states() == ["canon"] * 3 + ["pending"] * 2
    assert SUBJECTS[0][:20] in home.words.partition("Your recent notes")[2]
    office.click(office.ana, home, "Open")
    assert "approved by Ana Ruiz" in home.words
    office.click(office.ana, home, "Back")
    assert "Waiting for you (2)" in home.words


def test_a_hold_comes_back_and_what_is_untouched_expires(office):
    card = office.card()
    office.click(office.ana, card, "Hold")
    assert "1 on hold" in office.command(office.ana, "/sayso pending").words
    office.clock.advance(days=8)
    office.run(kinds.UPKEEP)
    assert "1 note waiting" in office.command(office.ana, "/sayso pending").words
    office.clock.advance(days=31)
    office.run(kinds.UPKEEP)
    assert "Nobody decided in time" in card.words


def test_a_card_follows_its_edit_and_stays_external(office):
    card = office.card()
    office.click(office.ana, card, "Edit")
    office.ana.submit({"Wording": "Acme pays within 45 days.", "Kind": "Decision"})
    office.work()
    assert "45 days" in card.words
    office.react(office.ben, card, "+1")
    note = office.notes()[-1]
    assert (note.state, note.kind, note.labels.intake) == ("canon", Kind.DECISION, "external")
    assert "Promoted by Ben Okafor" in card.words


def test_duplicates_merge(office):
    office.command(office.ana, f"/remember {FACT}")
    office.command(office.ana, "/remember Acme has a monthly retainer with us.")
    chain = office.click(office.ana, office.command(office.ana, "/recall forty hours"), "Says who?")
    for _ in ("list the similar notes", "pick one"):
        office.click(office.ana, chain, "Merge…")
    assert "These words stay:\n>The Acme retainer is forty" in chain.words
    assert office.states() == ["canon", "canon"]
    office.click(office.ana, chain, "Merge")
    assert office.states() == ["superseded", "superseded", "canon"]


def test_a_private_channels_note_graduates_only_by_review_there(office):
    saved = office.command(office.ana, f"/remember {FACT}", office.leads)
    office.click(office.ana, saved, "Share with the team")
    assert FACT not in office.command(office.ben, "/recall Acme retainer").words
    [card] = office.posts(office.leads)
    office.react(office.cy, card, "+1")
    assert office.notes()[-1].labels.audience == TEAM
    assert FACT in office.command(office.ben, "/recall Acme retainer").words


def test_an_approval_notices_an_edit_whose_event_never_came(office):
    message = office.say(office.ben, office.general, DECISION)
    office.connect(office.general)
    card = office.posts(office.review)[-1]
    with office.slack.silently():
        office.ben.edit(message, "Scrap that, invoicing stays as it is.")
    office.react(office.ana, card, "+1")
    assert office.states() == ["pending"]
    assert "has been edited" in office.ana.ephemerals(office.review)[-1].words
    office.click(office.ana, card, "Promote anyway")
    assert office.states() == ["canon"]


def test_an_approval_notices_a_deletion_whose_event_never_came(office):
    message = office.say(office.ben, office.general, DECISION)
    office.connect(office.general)
    with office.slack.silently():
        office.ben.delete(message)
    office.react(office.ana, office.posts(office.review)[-1], "+1")
    assert office.notes() == []


@pytest.mark.parametrize("connect", [True, False])
def test_an_owner_hears_once_that_a_cited_message_changed(office, connect):
    if connect:
        office.connect(office.general)
    message = office.ben.say(office.general, FACT)
    office.react(office.ana, message, "brain")
    for text in ("The retainer is under review.", "The retainer ended."):
        office.ben.edit(message, text)
        office.work()
    office.ben.delete(message)
    office.work()
    [card] = office.posts(office.ana.dm)
    assert "was deleted" in card.words
    office.click(office.ana, card, "No longer true")
    assert office.states() == ["ended"]


def test_an_old_note_returns_to_its_owner_and_a_tick_confirms_it(office):
    office.command(office.ana, f"/remember {FACT}")
    office.clock.advance(days=181)
    office.run(kinds.UPKEEP)
    [card] = office.posts(office.ana.dm)
    assert "Is it still true?" in card.words
    office.react(office.ana, card, "white_check_mark")
    assert "Confirmed as still true by Ana Ruiz" in card.words


def test_forget_shows_first_and_then_clears_cards_answers_and_home(office):
    office.react(office.ana, office.card(FACT), "+1")
    office.mention(office.ben, office.general, "what is the Acme retainer?")
    assert "forty" in office.home(office.ana).words
    plan = office.command(office.ana, "/sayso forget forty hours")
    assert FACT in plan.words
    assert office.states() == ["canon"]
    office.click(office.ana, plan, "Erase for good")
    assert office.notes() == []
    left = [plan, office.ana.home, *office.posts(office.review), *office.posts(office.general)]
    assert not any("forty" in each.words for each in left)


def test_the_digest_comes_once_at_the_local_time_and_only_with_news(office):
    def digests():
        office.run(job_kinds.DIGEST)
        return [post for post in office.posts(office.review) if "Today in Sayso" in post.words]

    zone = ZoneInfo("Pacific/Auckland")
    office.bot.options = replace(office.bot.options, digest_at=time(9), timezone=zone)
    office.clock.advance_to("Monday 08:00", zone)
    office.propose(FACT)
    assert digests() == []
    office.clock.advance(hours=2)
    assert FACT[:-1] in digests()[0].words
    assert len(digests()) == 1
    office.clock.advance(days=1)
    assert len(digests()) == 1
    office.propose(SUBJECTS[0])
    assert len(digests()) == 1
    office.clock.advance(days=1)
    assert "Acme" not in digests()[1].words
    office.click(office.ana, office.click(office.ana, digests()[1], "Open"), "Promote")
    assert office.states() == ["pending", "canon"]


def test_a_failing_connection_is_reported_once_and_shows_in_status(office):
    office.connect(office.general)
    office.slack.bot.leave(office.general)
    with office.brain.db.read() as tx:
        stored = connections.find(tx, "slack", office.general.id)
    for _ in range(3):
        office.run(kinds.SYNC, stored.id)
    [alert] = office.posts(office.review)
    assert "/invite" in alert.words
    assert "/invite" in office.command(office.ben, "/sayso status").words


def test_status_gives_the_acceptance_rate_and_names_nobody(office):
    office.propose(*SUBJECTS[:2])
    _, first, second = office.posts(office.review)
    office.react(office.ana, first, "+1")
    office.react(office.ben, second, "x")
    status = office.command(office.cy, "/sayso status").words
    assert "50% accepted" in status
    assert "Ana" not in status
