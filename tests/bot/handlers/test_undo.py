"""Undo takes back the step that it stands beside, and no click goes unanswered."""

import json

from bot import intents
from bot.blocks.elements import button
from tests.bot.office import SUBJECTS

FORTY, SIXTY = (f"The Acme retainer is {hours} hours a month." for hours in (40, 60))


def edit(office, person, surface, **answers):
    office.click(person, surface, "Edit")
    person.submit(answers)
    office.work()


def from_the_last_release(intent):
    return button("Old", intent) | {"block_id": "old"}


def test_undo_after_keep_both_reopens_the_conflict_and_keeps_the_note(office):
    office.command(office.ana, f"/remember {FORTY}")
    saved = office.command(office.ben, f"/remember {SIXTY}")
    office.click(office.ben, saved, "Keep both")
    office.click(office.ben, saved, "Undo")
    assert office.states() == ["canon", "canon"]
    assert "undid keeping both" in saved.words
    assert "It disagrees with" in saved.words


def test_each_undo_takes_back_one_more_step_and_a_double_click_only_one(office):
    office.command(office.ana, f"/remember {FORTY}")
    saved = office.command(office.ben, f"/remember {SIXTY}")
    office.click(office.ben, saved, "Replaces this")
    undo = saved.button("Undo")
    for _ in range(2):
        office.click(office.ben, saved, undo)
    assert office.states() == ["canon", "canon"]
    assert "Nothing changed" in saved.words
    office.click(office.ben, saved, "Undo")
    assert office.states() == ["canon", "withdrawn"]


def test_an_old_receipt_does_not_undo_a_later_step(office):
    office.command(office.ana, f"/remember {FORTY}")
    saved = office.command(office.ben, f"/remember {SIXTY}")
    undo_the_save = saved.button("Undo")
    office.click(office.ben, saved, "Replaces this")
    office.click(office.ben, saved, undo_the_save)
    assert office.states() == ["superseded", "canon"]
    assert "A later step builds on that one" in saved.words


def test_after_undoing_an_edit_every_card_shows_the_words_in_use(office):
    card = office.card(FORTY)
    office.click(office.ana, card, "Promote")
    for text in (SIXTY, "The Acme retainer has ended."):
        edit(office, office.ben, card, Wording=text)
        assert card.words.startswith(text)
    for text in (SIXTY, FORTY):
        office.click(office.ben, card, "Undo")
        assert card.words.startswith(text)
    assert "Promoted by Ana Ruiz" in card.words


def test_an_undo_button_that_names_no_step_works_only_where_one_is_meant(office):
    card = office.card()
    old = from_the_last_release(intents.Undo(office.notes()[0].id))
    for state in ("pending", "canon"):
        office.click(office.ana, card, "Promote")
        told = office.click(office.ana, card, old)
        assert office.states() == [state]
    assert "so I did nothing" in told.words


def test_a_replace_button_that_names_no_note_never_retires_the_newer(office):
    older = office.command(office.ana, f"/remember {FORTY}")
    newer = office.command(office.ben, f"/remember {SIXTY}")
    first, second = (from_the_last_release(intents.Promote(n.id, True)) for n in office.notes())
    assert "Use this instead" in office.click(office.ana, older, first).words
    assert office.states() == ["canon", "canon"]
    office.click(office.ben, newer, second)
    assert office.states() == ["superseded", "canon"]


def test_an_approval_stands_while_another_approving_reaction_does(office):
    card = office.card()
    office.react(office.ana, card, "+1")
    office.react(office.ben, card, "white_check_mark")
    office.ana.unreact(card, "+1")
    office.work()
    assert "Promoted by Ben Okafor" in card.words
    office.ben.unreact(card, "white_check_mark")
    office.work()
    assert office.states() == ["pending"]


def test_a_no_on_a_promoted_card_is_answered_with_the_way_to_undo(office):
    card = office.card()
    office.click(office.ana, card, "Promote")
    office.react(office.ben, card, "x")
    told = office.ben.ephemerals(office.review)[-1]
    assert "Nothing changed" in told.words
    assert "Promoted by Ana Ruiz" in told.words
    office.click(office.ben, told, "Undo")
    assert office.states() == ["pending"]


def test_a_reaction_does_not_approve_words_that_were_written_after_it(office):
    card = office.card(FORTY)
    office.click(office.ben, card, "Edit")
    office.ben.submit({"Wording": SIXTY})
    office.react(office.ana, card, "+1")
    assert office.states() == ["withdrawn", "pending"]
    assert SIXTY[:-1] in office.ana.ephemerals(office.review)[-1].words


def test_a_hold_survives_an_edit_and_an_undone_promotion(office):
    card = office.card(FORTY)
    office.click(office.ana, card, "Hold")
    edit(office, office.ben, card, Wording=SIXTY)
    office.click(office.ben, card, "Promote")
    office.click(office.ben, card, "Undo")
    assert "It comes back on" in card.words
    assert "*0* waiting, 1 on hold" in office.command(office.ana, "/sayso status").words
    listing = office.command(office.ana, "/sayso pending")
    assert "1 on hold" in listing.words
    office.click(office.ana, listing, "Show held")
    office.click(office.ana, listing, "Promote")
    assert office.states() == ["withdrawn", "canon"]


def test_a_bulk_decision_asks_first_and_can_be_undone(office):
    office.propose(*SUBJECTS[:3])
    home = office.home(office.ana)
    office.click(office.ana, home, "Reject all 3")
    assert office.states() == ["pending"] * 3
    assert all(subject in home.words for subject in SUBJECTS[:3])
    office.click(office.ana, home, "Yes, reject 3")
    assert office.states() == ["rejected"] * 3
    office.click(office.ana, home, "Undo all")
    assert office.states() == ["pending"] * 3


def test_nothing_in_home_moves_under_a_second_click_and_the_receipt_stays(office):
    office.propose(*SUBJECTS[:3])
    home = office.home(office.ana)
    promote = home.button("Promote")
    place = next(at for at, block in enumerate(home.blocks) if block["type"] == "actions")
    for _ in range(2):
        office.click(office.ana, home, promote)
        assert "Promoted by Ana Ruiz" in json.dumps(home.blocks[place])
    assert office.states() == ["canon", "pending", "pending"]
    assert "Promoted by Ana Ruiz" in office.home(office.ana).words.partition("You decided")[2]
    office.click(office.ana, home, home.button("Undo"))
    assert office.states() == ["pending"] * 3


def test_a_reaction_to_the_opening_of_a_thread_is_told_where_to_go(office):
    office.propose(*SUBJECTS[:2])
    opening = office.posts(office.review)[0]
    office.react(office.ana, opening, "white_check_mark")
    office.ana.unreact(opening, "white_check_mark")
    office.work()
    [told] = office.ana.ephemerals(office.review)
    assert "decided nothing" in told.words
    assert office.states() == ["pending"] * 2
