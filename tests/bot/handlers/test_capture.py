"""Capture anywhere."""

from policies.labels import TEAM, Audience, Intake, Provenance
from policies.notes import Kind

FACT = "The Acme retainer is forty hours a month."


def test_remember_saves_at_once_says_who_can_see_it_and_can_be_undone(office):
    reply = office.command(office.ana, f"/remember {FACT}")
    assert "Saved by Ana Ruiz" in reply.words
    assert "the whole team can see it" in reply.words
    assert "said by Ana Ruiz" in office.command(office.ben, "/recall Acme retainer").words
    office.click(office.ana, reply, "Undo")
    assert "Ana Ruiz undid the save" in reply.words
    assert FACT not in office.command(office.ben, "/recall Acme retainer").words


def test_a_save_takes_the_audience_of_its_conversation(office):
    unjoined = office.slack.add_channel("hr", office.ana, private=True, bot=False)
    places = office.general, office.leads, office.ana.dm, unjoined
    facts = FACT, "Rates rise in spring.", "My desk is by the window.", "Payroll runs on Fridays."
    for place, fact in zip(places, facts, strict=True):
        office.command(office.ana, f"/remember {fact}", place)
    alone = Audience.person(office.ana.id)
    expected = [TEAM, Audience.channel(office.leads.id), alone, alone]
    assert [note.labels.audience for note in office.notes()] == expected


def test_a_save_from_a_dm_can_be_shared_with_one_click(office):
    office.say(office.ana, office.ana.dm, f"remember that {FACT}")
    [card] = office.posts(office.ana.dm)
    assert "only you can see it" in card.words
    office.click(office.ana, card, "Share with the team")
    assert FACT in office.command(office.ben, "/recall Acme retainer").words


def test_nothing_and_too_little_are_explained(office):
    assert "Tell me what" in office.command(office.ana, "/remember").words
    assert "Too thin" in office.command(office.ana, "/remember ok").words
    assert office.notes() == []


def test_three_people_saving_a_reply_make_one_note_crediting_speaker_and_saver(office):
    parent = office.say(office.cy, office.general, "What did we agree with Acme?")
    reply = office.say(office.ben, parent, FACT)
    for person in (office.ana, office.cy, office.ben):
        office.react(person, reply, "brain")
    [note] = office.notes()
    assert (note.body, note.author, note.owner) == (FACT, "Ben Okafor", "Ana Ruiz")
    assert (note.labels.intake, note.labels.provenance) == (Intake.INTERNAL, Provenance.ASSERTION)
    assert "said by Ben Okafor, saved by Ana Ruiz" in office.ana.sees(parent)[-1].words
    assert "I already have this" in office.cy.sees(parent)[-1].words
    assert "Undo" not in office.cy.sees(parent)[-1].words


def test_a_guests_words_are_saved_as_external_and_wait_for_a_yes(office):
    office.react(office.ana, office.say(office.gus, office.client, FACT), "brain")
    [note] = office.notes()
    assert (note.state, note.labels.intake, note.author) == ("pending", "external", "Gus Client")
    assert "outside the team" in office.posts(office.review)[0].words
    assert office.posts(office.client) == []


def test_a_forward_keeps_its_words_and_is_the_savers_alone(office):
    original = office.say(office.cy, office.leads, FACT)
    office.react(office.ana, office.say(office.ana, office.general, forward=original), "brain")
    [note] = office.notes()
    assert FACT in note.body
    assert (note.labels.audience, note.labels.intake) == (
        Audience.person(office.ana.id),
        "external",
    )
    assert office.posts(office.review) == []


def test_a_forward_to_sayso_gets_one_card_and_can_be_approved_and_shared(office):
    office.say(office.ana, office.ana.dm, forward=office.say(office.cy, office.leads, FACT))
    [card] = office.posts(office.ana.dm)
    assert "said by Cy Tan" in card.words
    office.react(office.ana, card, "+1")
    office.click(office.ana, card, "Share with the team")
    assert "⇢ external" in office.command(office.ben, "/recall Acme retainer").words


def test_a_mention_in_a_thread_saves_and_answers_there(office):
    office.connect(office.general, "Acme")
    parent = office.say(office.ben, office.general, "Notes from the call")
    office.mention(office.ana, parent, f"remember: {FACT}")
    [card] = office.posts(office.general)
    [note] = office.notes()
    assert (card.parent_ts, note.body, note.project) == (parent.ts, FACT, "Acme")
    assert "Saved by Ana Ruiz" in card.words


def test_the_shortcut_works_where_the_bot_is_no_member(office):
    place = office.slack.add_channel("design", office.ana, office.ben, bot=False)
    office.ana.shortcut(office.ben.say(place, FACT), "remember_this")
    office.work()
    office.ana.submit({"Kind": "Decision", "Project": "Acme"})
    office.work()
    [note] = office.notes()
    assert (note.body, note.kind, note.project) == (FACT, Kind.DECISION, "Acme")
    assert (note.author, note.owner) == ("Ben Okafor", "Ana Ruiz")
    assert "Saved" in office.ana.ephemerals(place)[0].words


def test_rewording_in_the_form_puts_no_words_in_the_speakers_mouth(office):
    office.ana.shortcut(office.ben.say(office.general, FACT), "remember_this")
    office.work()
    office.ana.submit({"Wording": "no"})
    assert "Too thin" in office.ana.modal.errors["text"]
    office.ana.submit({"Wording": "Acme gets 40 hours monthly."})
    office.work()
    [note] = office.notes()
    assert (note.body, note.author) == ("Acme gets 40 hours monthly.", "Ana Ruiz")
    assert (note.citations[0].quote, note.citations[0].author) == (FACT, "Ben Okafor")


def test_sayso_never_saves_its_own_words(office):
    office.react(office.ana, office.card(), "brain")
    assert len(office.notes()) == 1


def test_a_save_that_disagrees_is_offered_replace_and_keep_both(office):
    office.command(office.ana, "/remember The Acme retainer is 40 hours a month.")
    reply = office.command(office.ben, "/remember The Acme retainer is 60 hours a month.")
    assert "40 hours" in reply.words
    office.click(office.ben, reply, "Replaces this")
    assert office.states() == ["superseded", "canon"]
    assert "Reversed" in office.command(office.cy, "/sayso changes 2 weeks").words
    office.click(office.ben, reply, "Undo")
    assert office.states() == ["canon", "canon"]
    office.click(office.ben, reply, "Keep both")
    assert not any(note.conflicts_with for note in office.notes())


def test_a_reply_under_a_long_question_is_shown_once(office):
    asked = "should we use Vimeo or YouTube for the tour videos?"
    office.say(office.ben, office.general, asked)
    reply = office.say(office.ana, office.general, "let's go with the second one, final decision")
    office.react(office.ben, reply, "brain")
    assert office.notes()[-1].text == f"{asked}\nlet's go with the second one, final decision"
