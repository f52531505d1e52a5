"""What a person is shown bears on the question, even where there is little to choose from."""

import pytest

from brain.notes import capture
from brain.organize import manage
from brain.recall.answers import recall
from policies.access import OPERATOR, THE_OPERATOR
from policies.intake import Run
from policies.notes import Candidate
from tests.scenes import store_quietly
from tests.support import channel, day, message

HETZNER, AWS = (
    "We hosten de site bij Hetzner in Falkenstein",
    "their site is hosted on AWS in Ireland",
)
WORKSHOP = "the workshop is on 12 May in Gent"


def say(brain, channel_id, *texts, minute=0):
    said = [message(text, at, channel_id=channel_id) for at, text in enumerate(texts, minute)]
    store_quietly(brain, channel(channel_id), day(*said, channel_id=channel_id, name=str(minute)))
    brain.search.embed_pending()


def save(brain, text):
    said = message(text).at.date()
    capture.save(
        brain, Run.save(THE_OPERATOR), Candidate("", text, project="Vosmeer", created=said)
    )


def ask(brain, question, channel_id=None):
    answer = recall(brain, question, OPERATOR, channel=channel_id)
    return answer, [hit.text for hit in answer.worth_showing()]


@pytest.fixture
def hotels(brain):
    manage.add(brain, "Vosmeer", THE_OPERATOR, channels={"CVOS": None})
    manage.add(brain, "Zuidkaap", THE_OPERATOR, channels={"CZUID": None})
    say(brain, "CVOS", HETZNER, WORKSHOP, "hourly rate is €112")
    say(brain, "CZUID", AWS, "Der Stundensatz ist 104 Euro", "notice period is 2 months")
    say(brain, "CGEN", "the team dinner is on 4 June", "we get 26 days of holiday")
    return brain


@pytest.mark.parametrize("question", ["when is the workshop?", "when does the campaign start?"])
def test_being_the_projects_own_does_not_make_a_fact_the_answer(hotels, question):
    assert not ask(hotels, question, "CZUID")[0].confident


def test_an_answer_is_not_padded_with_what_was_said_next(hotels):
    answer, shown = ask(hotels, "where is the site hosted?", "CVOS")
    assert (answer.confident, shown) == (True, [HETZNER])


def test_a_note_on_another_subject_does_not_lead(hotels):
    save(hotels, WORKSHOP)
    assert ask(hotels, "where is Vosmeer hosted?")[1][0] == HETZNER


@pytest.mark.parametrize("question", ["which day does Vosmeer deploy?", "when is Vosmeer's audit?"])
def test_a_projects_only_note_does_not_answer_everything(brain, question):
    manage.add(brain, "Vosmeer", THE_OPERATOR)
    save(brain, "We invoice Vosmeer on the 15th of the month.")
    assert ask(brain, "when do we bill Vosmeer?")[1]
    assert not ask(brain, question)[0].confident


def test_a_note_is_no_sure_answer_if_another_client_has_one_in_another_language(hotels):
    save(hotels, "Vosmeers uurtarief is €112")
    assert not ask(hotels, "what's the hourly rate?")[0].confident
    assert ask(hotels, "what's the hourly rate?", "CVOS")[0].confident


def test_a_client_whose_answer_is_in_other_words_is_still_a_rival(hotels):
    answer, shown = ask(hotels, "where is the site hosted?")
    assert (answer.confident, set(answer.rivals)) == (False, {"Vosmeer", "Zuidkaap"})
    assert set(shown) == {HETZNER, AWS}


@pytest.mark.parametrize(
    "question", ["what's Westduin's hourly rate?", "what is the hourly rate for Initech?"]
)
def test_a_client_that_nobody_mentioned_does_not_get_the_channels_answer(hotels, question):
    assert ask(hotels, "what's the hourly rate?", "CVOS")[0].confident
    assert not ask(hotels, question, "CVOS")[0].confident


def test_a_note_is_in_doubt_once_someone_says_that_it_changed(hotels):
    note, change = (
        "The hourly rate is €112.",
        "they accepted the new hourly rate of €121 from now on",
    )
    save(hotels, note)
    assert ask(hotels, "what is the hourly rate?", "CVOS")[0].confident
    say(hotels, "CVOS", change, minute=30 * 24 * 60)
    answer, shown = ask(hotels, "what is the hourly rate?", "CVOS")
    assert (answer.confident, shown[:2]) == (False, [note, change])


@pytest.mark.parametrize("question", ["wat is Zuidkaaps uurtarief?", "zuidkaaps notice period"])
def test_a_name_sets_the_scope_with_no_apostrophe(hotels, question):
    assert ask(hotels, question, "CVOS")[0].projects == ("Zuidkaap",)
