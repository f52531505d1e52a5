import pytest
import sqlalchemy as sa

from brain.db import tables
from brain.erasure.erase import erase
from brain.erasure.erase_plan import Subject
from brain.erasure.forget import forget_notes
from brain.jobs import kinds
from policies.access import THE_OPERATOR

QUESTION = "which day does Acme deploy?"


@pytest.fixture
def acme(office):
    office.command(office.ana, f"/sayso project add Acme <@{office.ana.id}>")
    return office


def draft(office, person, question=QUESTION, channel=None):
    answer = office.command(person, f"/recall {question}", channel)
    return office.click(person, answer, "Ask the team…")


def ask(office, person, colleague, question=QUESTION, channel=None):
    office.click(person, draft(office, person, question, channel), f"Ask {colleague.name}")
    return office.posts(colleague.dm)[-1]


def fill_in(office, person, surface, button, **answers):
    office.click(person, surface, button)
    form = person.modal.words
    person.submit(answers)
    office.work()
    return form


def stored(office):
    """Every value in the database, as text."""
    with office.brain.db.read() as tx:
        return str([tx.execute(sa.select(each)).all() for each in tables.metadata.sorted_tables])


def test_a_question_goes_to_the_lead_comes_back_and_its_note_answers_a_third_person(acme):
    confirmation = draft(acme, acme.ben)
    assert "leads this project" in confirmation.words
    assert acme.posts(acme.ana.dm) == [] and "deploy" not in stored(acme)

    for button in 2 * [confirmation.button("Ask Ana Ruiz")]:
        acme.click(acme.ben, confirmation, button)
    [put] = acme.posts(acme.ana.dm)
    assert "Ben Okafor" in put.words and QUESTION in acme.home(acme.cy).words
    form = fill_in(acme, acme.ana, put, "Answer", answer="Tuesdays", save="yes")

    assert "the whole team can see it" in form
    assert "Tuesdays" in acme.posts(acme.ben.dm)[-1].words
    assert acme.posts(acme.ana.dm) == [] and "Unanswered" not in acme.cy.home.words
    [note] = acme.notes()
    assert (note.body, note.project) == (f"{QUESTION}\nTuesdays", "Acme")
    for asked in (QUESTION, "when does Acme deploy?"):
        answer = acme.command(acme.cy, f"/recall {asked}").words
        assert "Here is what I know" in answer and "said by Ana Ruiz" in answer
        assert "Tuesdays" in answer and "Ben" not in answer


def test_without_a_yes_the_reply_goes_back_and_nothing_is_kept(acme):
    fill_in(acme, acme.ana, ask(acme, acme.ben, acme.ana), "Answer", answer="Tuesdays", save="no")

    assert "Tuesdays" in acme.posts(acme.ben.dm)[-1].words
    assert "Tuesdays" not in stored(acme) and "deploy" not in stored(acme)


def test_without_a_lead_it_goes_to_whoever_said_most_that_the_asker_may_read(office):
    for channel in (office.general, office.leads):
        office.connect(channel)
    office.say(office.cy, office.general, "The plotter jammed again this morning")
    for more in ("is humming", "looks dusty", "stands by the window"):
        office.say(office.ana, office.leads, f"The plotter {more}")

    offered = draft(office, office.ben, "who services the plotter?").words

    assert "Cy Tan" in offered and "Ana Ruiz" not in offered


def test_a_private_channels_question_and_its_note_stay_with_its_members(acme):
    put = ask(acme, acme.cy, acme.ana, channel=acme.leads)
    assert QUESTION not in acme.home(acme.ben).words

    for outsider, why in ((acme.ben, "not in the channel"), (acme.gus, "not a full member")):
        fill_in(acme, acme.ana, put, "Pass it on…", colleague=outsider.id)
        assert why in acme.ana.ephemerals(acme.ana.dm)[-1].words
        assert acme.posts(outsider.dm) == []
    form = fill_in(acme, acme.ana, put, "Answer", answer="Tuesdays", save="yes")

    assert "only members of" in form
    assert "Tuesdays" in acme.command(acme.cy, f"/recall {QUESTION}").words
    assert "Tuesdays" not in acme.command(acme.ben, f"/recall {QUESTION}").words


def test_a_question_from_a_dm_is_listed_for_others_only_if_its_asker_says_so(acme):
    assert QUESTION in ask(acme, acme.ben, acme.ana, channel=acme.ben.dm).words
    assert QUESTION not in acme.home(acme.cy).words

    private = draft(acme, acme.ben, "who has the van keys?", acme.ben.dm)
    shared = acme.click(acme.ben, private, "Let the whole team see it")
    acme.click(acme.ben, shared, "List it for anyone to answer")

    fill_in(acme, acme.cy, acme.home(acme.cy), "Answer", answer="Reception does", save="yes")
    assert str(acme.notes()[0].labels.audience) == "team"


def test_a_question_follows_a_channel_that_turns_private_unheard(acme):
    ask(acme, acme.ben, acme.ana)
    with acme.slack.silently():
        acme.cy.leave(acme.general)
        acme.slack.make_private(acme.general)
    acme.clock.advance(minutes=2)

    assert QUESTION not in acme.home(acme.cy).words
    assert QUESTION in acme.home(acme.ana).words


def test_it_can_be_passed_on_declined_and_withdrawn(acme):
    fill_in(acme, acme.ana, ask(acme, acme.ben, acme.ana), "Pass it on…", colleague=acme.cy.id)
    [put] = acme.posts(acme.cy.dm)
    assert acme.posts(acme.ana.dm) == []

    acme.click(acme.cy, put, "Decline")
    [told] = acme.posts(acme.ben.dm)
    assert "cannot answer" in told.words and QUESTION in acme.home(acme.ana).words

    acme.click(acme.ben, told, "Withdraw")
    assert QUESTION not in acme.ana.home.words and "deploy" not in stored(acme)


def test_nobody_is_asked_more_than_three_times_a_day(acme):
    late = draft(acme, acme.cy)
    for thing in ("hosting", "printer", "courier"):
        ask(acme, acme.ben, acme.ana, f"who picked the Acme {thing}?")

    assert "no more questions today" in acme.click(acme.cy, late, "Ask Ana Ruiz").words
    assert "Ana Ruiz" not in draft(acme, acme.cy).words and "deploy" not in stored(acme)
    acme.clock.advance(days=1)
    assert QUESTION in ask(acme, acme.cy, acme.ana).words


def test_a_late_answer_is_handed_back(acme):
    put = ask(acme, acme.ben, acme.ana)
    acme.click(acme.ana, put, "Answer")
    fill_in(acme, acme.cy, acme.home(acme.cy), "Answer", answer="Tuesdays", save="no")

    acme.ana.submit({"answer": "Wednesdays", "save": "yes"})
    acme.work()

    assert "Wednesdays" in acme.ana.ephemerals(acme.ana.dm)[-1].words and acme.notes() == []


def test_a_secret_in_a_question_or_its_answer_goes_nowhere(acme):
    put = ask(acme, acme.ben, acme.ana, "is the Acme password hunter2-Xy9!q still good?")
    assert "hunter2" not in put.words + stored(acme)

    fill_in(acme, acme.ana, put, "Answer", answer="No, the password is Zebra-77!kq", save="yes")

    assert "Zebra" not in acme.posts(acme.ben.dm)[-1].words + stored(acme)


@pytest.mark.parametrize("cause", ["asker", "project", "time"])
def test_erasure_and_time_take_a_question_and_its_messages(acme, cause):
    ask(acme, acme.ben, acme.ana)
    acme.home(acme.cy)
    if cause == "time":
        acme.clock.advance(days=31)
    else:
        erase(acme.brain, *{"asker": (Subject.PERSON, acme.ben.id)}.get(cause, ("project", "Acme")))

    acme.run(kinds.PRUNE)

    assert "deploy" not in stored(acme) + acme.cy.home.words
    assert acme.posts(acme.ana.dm) == []


def test_forgotten_words_are_masked_in_a_question(acme):
    fact = "The Acme side door opens with 4471 after six"
    ask(acme, acme.ben, acme.ana, f"is it true that {fact}?")
    acme.command(acme.ana, f"/remember {fact}.")

    forget_notes(acme.brain, [acme.notes()[0].id], THE_OPERATOR)
    acme.work()

    assert "4471" not in acme.home(acme.cy).words and acme.posts(acme.ana.dm) == []


@pytest.mark.parametrize(("button", "said"), [("That's wrong", "wrong"), ("Out of date", "out of")])
def test_a_doubt_reaches_the_notes_owner_once_and_changes_nothing(office, button, said):
    office.command(office.ana, "/remember The studio closes at four on Fridays.")
    for reader in (office.ben, office.cy):
        answer = office.command(reader, "/recall when does the studio close on Fridays?")
        assert "I asked Ana Ruiz" in office.click(reader, answer, button).words

    [check] = office.posts(office.ana.dm)
    assert f"Ben Okafor says that this note is {said}" in check.words
    assert office.states() == ["canon"]
    office.click(office.ana, check, "No longer true")
    assert "has changed" in office.click(office.cy, answer, button).words


def test_a_doubt_about_a_note_whose_owner_left_goes_to_review(office):
    office.command(office.ana, "/remember The studio closes at four on Fridays.")
    office.ana.deactivate()
    answer = office.command(office.ben, "/recall when does the studio close on Fridays?")

    office.click(office.ben, answer, "Out of date")

    assert "Is it still true?" in office.posts(office.review)[-1].words


def test_a_confident_answer_is_no_dead_end(acme):
    acme.command(acme.cy, "/remember Acme deploys on Tuesdays.")
    answer = acme.command(acme.ben, f"/recall {QUESTION}")

    assert "leads this project" in acme.click(acme.ben, answer, "Not it? Ask the team…").words


def test_with_nobody_to_suggest_the_asker_of_a_private_question_chooses(office):
    private = draft(office, office.ben, "who has the van keys?", office.ben.dm)
    kept = office.click(office.ben, private, "I will choose someone")

    fill_in(office, office.ben, kept, "Ask someone…", colleague=office.cy.id)

    assert "van keys" in office.posts(office.cy.dm)[-1].words
    assert "van keys" not in office.home(office.ana).words


@pytest.mark.parametrize("how", ["deactivate", "become_guest"])
def test_a_question_does_not_wait_for_someone_who_has_left(acme, how):
    ask(acme, acme.ben, acme.ana)
    getattr(acme.ana, how)()
    acme.work()

    assert "cannot answer" in acme.posts(acme.ben.dm)[-1].words
    assert "waiting for" not in acme.home(acme.ben).words.replace("is waiting for you", "")


def test_a_question_says_which_channel_it_was_asked_in(acme):
    acme.connect(acme.client, "Acme")
    asked = ask(acme, acme.ben, acme.ana, "which courier do they use?", acme.client)
    acme.click(acme.ana, asked, "Answer")
    for surface in (asked, acme.ana.modal, acme.home(acme.cy)):
        assert f"<#{acme.client.id}>" in surface.words


@pytest.mark.parametrize("in_thread", [True, False])
def test_an_answer_that_is_typed_as_a_reply_is_sent_once_confirmed(acme, in_thread):
    asked = ask(acme, acme.ben, acme.ana)
    acme.say(acme.ana, asked if in_thread else acme.ana.dm, "Tuesdays, before R&amp;D gets in")
    [offer] = acme.ana.ephemerals(acme.ana.dm)
    assert acme.posts(acme.ben.dm) == [] and "I don't know" not in str(asked.replies)
    fill_in(acme, acme.ana, offer, "Send it…", **{"Keep it as a note?": "no"})
    assert "Tuesdays, before R&amp;D gets in" in acme.posts(acme.ben.dm)[-1].words


def test_a_question_of_their_own_is_not_taken_for_an_answer(acme):
    ask(acme, acme.ben, acme.ana)
    acme.say(acme.ana, acme.ana.dm, "who is on call?")
    assert acme.ana.ephemerals(acme.ana.dm) == []


def test_a_reaction_to_a_question_is_told_that_it_decided_nothing(acme):
    acme.react(acme.ana, ask(acme, acme.ben, acme.ana), "white_check_mark")
    assert "decided nothing" in acme.ana.ephemerals(acme.ana.dm)[-1].words
