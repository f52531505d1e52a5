import pytest

from brain.erasure.forget import forget_notes
from brain.jobs import kinds
from brain.recall.answers import recall
from policies.access import OPERATOR, THE_OPERATOR
from tests.scenes import every_value

QUESTION = "which days is the Acme warehouse closed?"
ASK = f"/recall {QUESTION}"
OLD = "fyi the Acme warehouse is closed on Mondays"
NEW = "The Acme warehouse is closed on Fridays."


@pytest.fixture
def acme(office):
    office.command(office.ana, f"/sayso project add Acme <@{office.ana.id}>")
    office.command(office.ana, "/sayso mute channel")
    return office


def doubt(office, person, button="Out of date"):
    return office.click(person, office.command(person, ASK), button)


def correct(office, person, message, wording=NEW):
    office.click(person, message, "Say what is true…")
    form = person.modal.words
    person.submit({"Wording": wording})
    office.work()
    return form


@pytest.mark.parametrize(("button", "said"), [("That's wrong", "wrong"), ("Out of date", "out of")])
def test_doubted_evidence_reaches_its_author_once_and_their_note_then_leads(acme, button, said):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    assert "I asked Cy Tan" in doubt(acme, acme.ben, button).words
    doubt(acme, acme.ana)
    [asked] = acme.posts(acme.cy.dm)
    assert f"Ben Okafor says that it is {said}" in asked.words and OLD in asked.words

    assert "the whole team can see it" in correct(acme, acme.cy, asked)
    [note] = acme.notes()
    assert (note.text, note.project, note.account.in_words) == (NEW, "Acme", "said by Cy Tan")
    answer = acme.command(acme.ben, ASK).words
    assert "Fridays" in answer.partition("Mondays")[0]


def test_an_author_is_asked_again_about_words_that_they_have_edited_since(acme):
    acme.connect(acme.general)
    message = acme.say(acme.cy, acme.general, OLD)
    doubt(acme, acme.ben)
    acme.cy.edit(message, OLD.replace("Mondays", "Sundays"))
    acme.work()
    doubt(acme, acme.ben)
    assert ["Sundays" in each.words for each in acme.posts(acme.cy.dm)] == [False, True]


def test_the_lead_is_asked_in_place_of_an_author_who_has_muted_sayso(acme):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    acme.command(acme.cy, "/sayso mute")
    assert "I asked Ana Ruiz" in doubt(acme, acme.ben).words
    assert acme.posts(acme.cy.dm) == []


def test_a_doubt_about_a_clients_words_goes_to_the_lead_and_never_to_the_client(acme):
    acme.connect(acme.client, "Acme")
    acme.say(acme.gus, acme.client, OLD)
    assert "I asked Ana Ruiz" in doubt(acme, acme.ben).words
    assert acme.posts(acme.gus.dm) == acme.posts(acme.client) == []


def test_with_no_author_or_lead_to_ask_it_goes_to_the_review_channel(acme):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    for person in (acme.ana, acme.cy):
        person.deactivate()
    assert f"<#{acme.review.id}>" in doubt(acme, acme.ben).words
    assert OLD in acme.posts(acme.review)[-1].words


def test_a_correction_of_ones_own_private_words_asks_nobody_and_stays_private(acme):
    acme.connect(acme.leads)
    acme.say(acme.cy, acme.leads, OLD)
    told = doubt(acme, acme.cy)
    assert "I asked nobody" in told.words
    assert f"only members of <#{acme.leads.id}>" in correct(acme, acme.cy, told)
    assert "Fridays" in acme.command(acme.ana, ASK).words
    assert "Fridays" not in acme.command(acme.ben, ASK).words


def test_evidence_that_was_deleted_since_is_not_shown_again(acme):
    acme.connect(acme.general)
    message = acme.say(acme.cy, acme.general, OLD)
    told = doubt(acme, acme.ben)
    acme.cy.delete(message)
    acme.work()
    acme.click(acme.ben, told, "Say what is true…")
    assert "no longer among what I have read" in acme.ben.modal.words


def test_the_owner_of_a_doubted_note_is_told_where_to_decide_it(acme):
    acme.command(acme.cy, f"/remember {NEW}")
    assert "yours to decide" in doubt(acme, acme.cy).words
    [asked] = acme.posts(acme.cy.dm)
    acme.say(acme.cy, asked, "no, it is Thursdays now")
    assert "use a button above" in acme.cy.sees(asked)[-1].words


def corrected(office, said=OLD, wording=NEW, where=None):
    """Cy says something, and corrects it. Returns the message and the receipt."""
    office.connect(where or office.general)
    message = office.say(office.cy, where or office.general, said)
    told = doubt(office, office.cy)
    correct(office, office.cy, told, wording)
    return message, office.cy.ephemerals(office.general)[-1]


def marks(office, question=QUESTION):
    """Each outdated passage in an answer, with the words of the note that it leads to."""
    hits = recall(office.brain, question, OPERATOR).hits
    texts = {hit.id: hit.text for hit in hits}
    return {hit.text: texts.get(hit.outdated.replaced_by) for hit in hits if hit.outdated}


@pytest.mark.parametrize("wording", [NEW, "Acme's depot now shuts at the end of the week instead"])
def test_corrected_evidence_is_outdated_and_leads_to_the_note_until_that_is_undone(acme, wording):
    _, saved = corrected(acme, wording=wording)
    assert f"It marks this as outdated:\n>{OLD}" in saved.words
    assert marks(acme) == {OLD: wording}
    assert "Outdated since" in acme.command(acme.ben, ASK).words.partition(wording)[2]
    acme.click(acme.cy, saved, "Undo")
    assert marks(acme) == {}
    assert "marks this" not in saved.words


def test_corrected_evidence_follows_the_note_through_an_edit_and_a_replacement(acme):
    _, saved = corrected(acme)
    acme.click(acme.cy, saved, "Edit")
    acme.cy.submit({"Wording": (edited := "The Acme warehouse is closed on Thursdays.")})
    acme.work()
    assert OLD in saved.words
    assert marks(acme) == {OLD: edited}
    latest = "The Acme warehouse is closed on Tuesdays."
    acme.click(acme.ana, acme.command(acme.ana, f"/remember {latest}"), "Replaces this")
    assert marks(acme) == {OLD: latest}


def test_only_the_corrected_sentence_is_outdated_and_so_is_an_earlier_repeat_of_it(acme):
    acme.connect(acme.general)
    repeat = "reminder that the Acme warehouse is closed on Mondays"
    others = "the Birch warehouse is closed on Mondays"
    acme.command(acme.ana, "/sayso project add Birch")
    both = "Invoices for Acme go to Dana Roth. The Acme warehouse is closed on Mondays."
    acme.say(acme.cy, acme.general, both)
    told = doubt(acme, acme.cy)
    for text in (repeat, others):
        acme.say(acme.ben, acme.general, text)
    acme.clock.advance(minutes=5)
    correct(acme, acme.cy, told)
    assert marks(acme) == {both: NEW, repeat: NEW}
    assert both not in marks(acme, "who do Acme invoices go to?")
    assert marks(acme, "which days is the Birch warehouse closed?") == {}


def test_a_note_that_already_says_it_becomes_the_correction_and_undo_keeps_the_note(acme):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    told = doubt(acme, acme.cy)
    acme.command(acme.ana, f"/remember {NEW}")
    correct(acme, acme.cy, told)
    saved = acme.cy.ephemerals(acme.general)[-1]
    assert "Given as the correction by Cy Tan" in saved.words
    assert marks(acme) == {OLD: NEW}
    acme.click(acme.cy, saved, "Undo")
    assert (marks(acme), acme.states()) == ({}, ["canon"])


def test_saying_the_same_again_marks_nothing(acme):
    corrected(acme, wording=OLD)
    assert (marks(acme), acme.states()) == ({}, ["canon"])


def test_a_correction_of_a_clients_words_is_the_teammates_own(acme):
    acme.connect(acme.client, "Acme")
    acme.say(acme.gus, acme.client, OLD)
    correct(acme, acme.ben, doubt(acme, acme.ben))
    [note] = acme.notes()
    assert (note.state, note.account.in_words) == ("canon", "said by Ben Okafor")
    assert marks(acme) == {OLD: NEW}
    assert "Outdated since" in acme.command(acme.cy, "/sayso brief Acme").words.partition(OLD)[2]


def test_a_shared_correction_does_not_show_the_private_words_that_it_corrected(acme):
    _, saved = corrected(acme, where=acme.leads)
    acme.click(acme.cy, saved, "Share with the team")
    acme.click(acme.ana, acme.posts(acme.leads)[-1], "Share with the team")
    answer = acme.command(acme.ben, ASK)
    assert "Fridays" in answer.words
    assert "Mondays" not in answer.words + acme.click(acme.ben, answer, "Says who?").words
    assert marks(acme) == {OLD: NEW}


def test_forgetting_the_correction_leaves_the_evidence_as_it_was(acme):
    corrected(acme)
    forget_notes(acme.brain, [acme.notes()[0].slug], THE_OPERATOR)
    assert marks(acme) == {}
    assert "Mondays" in acme.command(acme.ben, ASK).words


@pytest.mark.parametrize("forgotten", [True, False])
def test_evidence_that_goes_leaves_no_quote_and_the_correction_stands_unquestioned(acme, forgotten):
    message, _ = corrected(acme)
    if forgotten:
        forget_notes(acme.brain, [f"p{acme.notes()[0].corrects[0].passage_id}"], THE_OPERATOR)
    else:
        acme.cy.delete(message)
    acme.work()
    assert "Mondays" not in every_value(acme.brain)
    assert acme.states() == ["canon"]
    assert acme.posts(acme.cy.dm) == []


@pytest.mark.parametrize(
    ("wording", "outdated"),
    [("Acme's standup moved to Thursday 9:30", False), ("Acme pays €110 since October", True)],
)
def test_a_question_in_other_words_leads_only_to_a_correction_of_what_it_asks(
    acme, wording, outdated
):
    acme.connect(acme.general, "Acme")
    terms = "We bill €95 an hour. Standup is on Tuesday at 10:00. The site runs on Craft."
    acme.say(acme.cy, acme.general, terms)
    told = acme.click(acme.cy, acme.command(acme.cy, "/recall when is standup?"), "Out of date")
    correct(acme, acme.cy, told, wording)
    assert marks(acme, "Acme hourly rate") == ({terms: wording} if outdated else {})


def test_a_correction_and_its_quote_follow_a_channel_that_turns_private(acme):
    channel = acme.slack.add_channel("depots", acme.ana, acme.cy)
    acme.command(acme.ana, "/sayso mute channel", channel)
    corrected(acme, where=channel)
    acme.slack.make_private(channel)
    acme.work()
    assert "warehouse is closed" not in acme.command(acme.ben, ASK).words
    assert "Outdated since" in acme.command(acme.ana, ASK).words


def quoting(office, words):
    """How many of Sayso's messages, anywhere, hold some words."""
    places = office.slack.workspace.channels.values()
    return sum(words in post.words for place in places for post in office.posts(place))


@pytest.mark.parametrize("how", ["deleted", "disconnected", "edited"])
def test_every_message_that_quotes_evidence_comes_down_with_it(acme, how):
    acme.connect(acme.general)
    message = acme.say(acme.cy, acme.general, OLD)
    doubt(acme, acme.ben)
    acme.say(acme.ben, acme.ben.dm, QUESTION)
    acme.mention(acme.ben, acme.review, QUESTION)
    acme.run(kinds.RECHECK_CARDS)
    assert quoting(acme, "Mondays") == 3
    if how == "deleted":
        acme.cy.delete(message)
    elif how == "disconnected":
        acme.command(acme.ana, "/sayso disconnect")
    else:
        acme.cy.edit(message, "fyi the Acme warehouse has new hours")
        acme.work()
        acme.run(kinds.RECHECK_CARDS)
    acme.work()
    assert quoting(acme, "Mondays") == 0


def test_an_answer_loses_a_notes_quote_from_a_channel_that_is_not_read(acme):
    message = acme.say(acme.cy, acme.general, OLD)
    acme.react(acme.cy, message, "brain")
    acme.click(acme.cy, acme.cy.ephemerals(acme.general)[-1], "Edit")
    acme.cy.submit({"Wording": "The Acme warehouse is closed on the first day of the week."})
    acme.work()
    acme.say(acme.ben, acme.ben.dm, QUESTION)
    acme.run(kinds.RECHECK_CARDS)
    assert "Mondays" in acme.posts(acme.ben.dm)[0].words
    acme.cy.delete(message)
    acme.work()
    assert quoting(acme, "Mondays") == 0


def test_a_doubter_is_not_told_of_a_question_that_has_come_down(acme):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    doubt(acme, acme.ben)
    acme.command(acme.ana, "/sayso disconnect")
    acme.connect(acme.general)
    assert "I asked nobody" in doubt(acme, acme.ben).words


def test_the_source_marks_the_corrected_sentence_until_that_is_undone(acme):
    acme.connect(acme.general)
    acme.say(acme.ben, acme.general, "the Acme office has a new coffee machine")
    wrong = "The Acme warehouse is closed on Mondays."
    _, saved = corrected(acme, f"Invoices for Acme go to Dana Roth. {wrong}")
    found = acme.command(acme.ben, "/recall who do Acme invoices go to?")
    before, mark, after = acme.click(acme.ben, found, "Show source").words.partition("Outdated")
    assert mark and "coffee" in before and "Outdated" not in after
    assert f"“{wrong}”" in after.splitlines()[0]
    acme.click(acme.cy, saved, "Undo")
    assert "Outdated" not in acme.click(acme.ben, found, "Show source").words
