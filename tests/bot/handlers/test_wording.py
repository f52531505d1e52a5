"""What is saved is what was meant, credited to whoever said it, and nobody's typing is lost."""

from datetime import timedelta

import pytest

from bot.listeners.phrases import to_forget, to_remember
from policies.language.dates import spelled

FACT = "The Acme retainer is forty hours a month."


@pytest.mark.parametrize(
    ("said", "saved"),
    [
        ("remember this year we close on 20 December", "this year we close on 20 December"),
        ("Remember this: we close at six", "we close at six"),
        ("remember that we close at six", "we close at six"),
        ("remember that's Tom's job", "that's Tom's job"),
        ("remember -20 is the freezer setting", "-20 is the freezer setting"),
        ("can you remember that the alarm company is Securitas", "the alarm company is Securitas"),
        ("Could you please remember that rent is €900?", "rent is €900"),
        ("hey  remember we close at six", "we close at six"),
        ("don't forget the bins go out on Monday", "the bins go out on Monday"),
        ("remember when a client pays late, we add 5%", "when a client pays late, we add 5%"),
        ("onthoud dat we om zes uur sluiten", "we om zes uur sluiten"),
        ("*remember* the bins go out on Monday", "the bins go out on Monday"),
        ("save this: parking is behind the bakery", "parking is behind the bakery"),
        ("please note the office is shut on 3 May", "the office is shut on 3 May"),
        ("remember the launch is on Friday, ok?", "the launch is on Friday"),
        ("remember that yesterday we signed Birch", "yesterday we signed Birch"),
        ("remember this", ""),
        ("remember the launch is on Friday, right?", None),
        ("Remember that time the server died", None),
        ("remember that deck we made for Birch", None),
        ("save the date template", None),
        ("remember when we decided on Figma", None),
        ("remember when we moved, what did it cost", None),
        ("remember who does the invoices", None),
        ("remember the alarm code?", None),
        ("do you remember that we close at six", None),
        ("can you remember our day rate", None),
        ("remembered passwords policy", None),
    ],
)
def test_a_request_to_remember_is_told_from_a_question(said, saved):
    assert to_remember(said) == saved


def test_remember_to_loses_its_to_and_that_time_is_no_fact():
    assert to_remember("remember to cc Mia on invoices") == "cc Mia on invoices"
    assert to_remember("remember Toronto is five hours behind") == "Toronto is five hours behind"
    assert to_remember("remember that time Acme cancelled") is None
    assert to_remember("remember that time off needs a form") == "time off needs a form"


@pytest.mark.parametrize("said", ["forget it", "forget about that", "forget password link?"])
def test_a_remark_or_a_question_is_no_request_to_forget(said):
    assert to_forget(said) is None


def test_forget_in_a_dm_shows_what_would_go_and_waits_for_a_yes(office):
    office.command(office.ben, "/remember Our door is painted green.")
    office.say(office.ben, office.ben.dm, "please forget about the green door")
    assert office.states() == ["canon"]
    office.click(office.ben, office.posts(office.ben.dm)[-1], "Erase for good")
    assert office.notes() == []
    assert "green" not in " ".join(each.words for each in office.posts(office.ben.dm))


@pytest.mark.parametrize(("project", "warned"), [("Acmee", True), ("acme", False), ("", False)])
def test_a_form_that_makes_a_new_project_says_so(office, project, warned):
    office.command(office.ana, "/sayso project add Acme Foods aka Acme")
    office.say(office.ben, office.ben.dm, "remember that the launch is on 12 May")
    office.click(office.ben, office.posts(office.ben.dm)[-1], "Edit")
    office.ben.submit({"Project": project})
    office.work()
    told = " ".join(each.words for each in office.ben.ephemerals(office.ben.dm))
    assert ("is a new project. If you meant Acme Foods" in told) is warned


def test_a_mention_after_a_greeting_saves_and_a_surname_is_not_doubled(office):
    text = f"hey <@{office.slack.bot.id}> remember <@{office.ben.id}> Okafor owns the Acme account"
    office.say(office.ana, office.general, text)
    assert [note.body for note in office.notes()] == ["@Ben Okafor owns the Acme account"]


def test_every_way_of_saving_pins_a_relative_date_to_the_day_it_was_said(office):
    today = office.clock().date()
    office.command(office.ana, "/remember The Globex demo is tomorrow at 3pm")
    message = office.say(office.ben, office.general, "The office is closed tomorrow")
    office.clock.advance(days=5)
    for person in (office.ana, office.cy):
        office.react(person, message, "brain")
    pin = f"tomorrow [{spelled(today + timedelta(days=1))}]"
    assert [pin in note.body for note in office.notes()] == [True, True]


def test_the_form_sets_keeps_and_clears_an_end_date(office):
    saved = office.command(office.ana, f"/remember {FACT}")
    for answers, ends_on in [
        ({"True until": "2099-06-30"}, "2099-06-30"),
        ({"Wording": "The Acme retainer is sixty hours."}, "2099-06-30"),
        ({"True until": ""}, "None"),
    ]:
        office.click(office.ana, saved, "Edit")
        office.ana.submit(answers)
        office.work()
        assert str(office.notes()[-1].ends_on) == ends_on


def test_new_wording_for_a_saved_message_is_kept_and_offered_in_the_old_ones_place(office):
    message = office.say(office.ben, office.general, "ok so forty it is for them")
    office.react(office.ana, message, "brain")
    office.cy.shortcut(message, "remember_this")
    office.work()
    office.cy.submit({"Wording": FACT})
    office.work()
    office.click(office.cy, office.cy.ephemerals(office.general)[-1], "Replaces this")
    assert [note.body for note in office.notes() if note.state == "canon"] == [FACT]


@pytest.mark.parametrize("at_once", [False, True])
def test_the_second_of_two_editors_keeps_their_words(office, at_once):
    card = office.card(FACT)
    for person in (office.ana, office.ben):
        office.click(person, card, "Edit")
    office.ana.submit({"Wording": "The retainer is fifty hours."})
    if not at_once:
        office.work()
    office.ben.submit({"Wording": "The retainer is sixty hours."})
    office.work()
    assert "fifty" in card.words
    if at_once:
        assert "sixty hours" in office.ben.ephemerals(office.review)[-1].words
        return
    assert "fifty hours" in office.ben.modal.words
    office.ben.submit()
    office.work()
    assert "sixty" in card.words
    assert "reworded by Ana Ruiz then Ben Okafor" in card.words


def test_a_clients_words_stay_a_claim_on_every_card(office):
    message = office.say(office.gus, office.client, "as agreed, all revisions are free")
    office.react(office.ana, message, "brain")
    [card] = office.posts(office.review)
    office.click(office.ben, card, "Promote")
    for surface in (card, office.command(office.cy, "/recall are revisions free")):
        assert "said by Gus Client, from outside the team" in surface.words
        assert "their word, not our decision" in surface.words
        assert "Decision" not in surface.words


def test_a_rejected_card_names_no_approver_and_explains_its_words(office):
    card = office.card()
    assert "external: a tool suggested it" in card.words
    assert "Curator says *hold*: check it before you say yes" in card.words
    office.click(office.ana, card, "Reject")
    assert "rejected by Ana Ruiz" in card.words
    assert "approved" not in card.words


def test_a_colleagues_message_is_not_called_external(office):
    office.say(office.ben, office.general, "the spare key hangs behind the fridge")
    office.connect(office.general)
    answer = office.command(office.ana, "/recall where is the spare key").words
    assert "behind the fridge" in answer
    assert "external" not in answer


def test_waiting_cards_return_when_a_guest_leaves_the_review_channel(office):
    office.propose(FACT, "Our hosting runs in Frankfurt.")
    office.click(office.ana, office.posts(office.review)[-1], "Reject")
    for _ in range(2):
        office.ana.invite(office.review, office.gus)
        office.work()
        assert office.posts(office.review) == []
        office.gus.leave(office.review)
        office.work()
        opening, card = office.posts(office.review)
        assert "1 note to review" in opening.words
        assert card.parent_ts == opening.ts
    office.react(office.ana, card, "+1")
    assert office.states() == ["canon", "rejected"]


def test_a_short_fact_is_saved_and_a_short_remark_is_not(office):
    for text in ("VAT is 21%", "PM is Sam", "Rate: €95", "it is ok", "ok do it"):
        office.command(office.ana, f"/remember {text}")
    assert [note.body for note in office.notes()] == ["VAT is 21%", "PM is Sam", "Rate: €95"]


def test_a_choice_by_its_letter_alone_is_saved_with_its_question(office):
    asked = "Do we bill travel time? A: at half rate, B: not at all"
    office.say(office.ben, office.general, asked)
    office.react(office.ana, office.say(office.cy, office.general, "let's do A"), "brain")
    assert [note.body for note in office.notes()] == [f"{asked}\nlet's do A"]


def test_a_claim_that_waits_is_not_called_saved_nor_a_rejected_one_visible(office):
    office.react(office.ana, office.say(office.gus, office.client, "hosting is free"), "brain")
    [card] = office.posts(office.review)
    assert "Sent for review by Ana Ruiz" in card.words
    office.click(office.ben, card, "Reject")
    assert "the whole team can see it" not in card.words


def test_the_history_of_an_edited_note_begins_with_its_first_version(office):
    card = office.card(FACT)
    office.click(office.ana, card, "Promote")
    office.click(office.ben, card, "Edit")
    office.ben.submit({"Wording": "The Acme retainer is sixty hours a month."})
    office.work()
    chain = office.click(office.cy, office.command(office.cy, "/recall retainer"), "Says who?")
    steps = [line.partition(": ")[2] for line in chain.words.splitlines() if ": " in line][-3:]
    assert steps == ["proposed by Sayso", "approved by Ana Ruiz", "edited by Ben Okafor"]
    assert f"*It used to say:*\n>{FACT}" in chain.words
    assert "It replaced" not in chain.words


def test_recent_notes_at_home_say_whose_they_are(office):
    office.command(office.ana, "/sayso project add Birch")
    saved = office.command(office.ana, "/remember Invoices go to their finance desk")
    office.click(office.ana, saved, "Edit")
    office.ana.submit({"Project": "Birch"})
    office.work()
    assert "project Birch" in office.home(office.ana).words


def test_saving_a_message_again_after_an_edit_keeps_its_new_words(office):
    message = office.say(office.ben, office.general, "Lunch budget is €12 a head")
    office.react(office.ana, message, "brain")
    office.ben.edit(message, "Lunch budget is €15 a head")
    office.react(office.cy, message, "brain")
    office.click(office.cy, office.cy.ephemerals(office.general)[-1], "Replaces this")
    office.react(office.ben, message, "brain")
    told = office.ben.ephemerals(office.general)[-1]
    assert "I already have this.\nLunch budget is €15" in told.words
    assert office.states() == ["superseded", "canon"]
