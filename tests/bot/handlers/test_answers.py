"""How an answer reads in Slack, with and without a language model."""

from dataclasses import replace

import pytest

from brain.evidence import connections, health
from brain.llm.client import LanguageModel
from policies.labels import NOBODY
from tests.fake_llm import picking

OLD, NEW = "The retainer is 40 hours a month.", "budget cuts over there, we drop to 25"
QUESTION = "how big is the retainer?"


@pytest.fixture
def reading(office, language_model):
    """An office whose channel holds both statements, and whose model picks the later."""
    for text in (OLD, NEW):
        office.ben.say(office.general, text)
    office.connect(office.general)
    office.brain.search.embed_pending()
    office.brain = replace(office.brain, llm=LanguageModel(office.brain.db, "openai:gpt-4.1", 99))
    office.runner = office.runner_for(office.new_bot())
    language_model.script["answer"] = picking("drop to 25", "We drop to 25.", "40 hours")
    return office


def test_thanks_gets_no_reply_and_a_greeting_gets_a_hint(office):
    office.say(office.ben, office.ben.dm, "thanks!")
    assert office.posts(office.ben.dm) == []
    office.say(office.ben, office.ben.dm, "hi there")
    assert "Ask me a question" in office.posts(office.ben.dm)[0].words


def test_a_private_hit_says_who_may_see_it(office):
    office.command(office.ana, "/remember Tom gets a pay rise in May.", office.leads)
    words = office.command(office.ana, "/recall pay rise").words
    assert "only members of" in words


def test_a_connection_that_is_down_is_admitted(office):
    office.connect(office.general)
    with office.brain.db.write() as tx:
        stored = connections.find(tx, "slack", office.general.id)
        health.record_failure(tx, stored.id, "Slack is down.", permanent=False)
    assert "Sayso cannot read #general" in office.command(office.ana, "/recall anything?").words


@pytest.mark.parametrize("direct", [False, True])
def test_the_local_result_is_posted_at_once_and_then_updated(reading, language_model, direct):
    where = reading.ana.dm if direct else reading.general
    pick, meanwhile = language_model.script["answer"], []
    language_model.script["answer"] = lambda data: (
        meanwhile.append(reading.posts(where)[-1].words) or pick(data)
    )
    (reading.say if direct else reading.mention)(reading.ana, where, QUESTION)
    assert OLD in meanwhile[0]
    assert "closer look" in meanwhile[0]
    [answer] = [each for each in reading.posts(where) if OLD in each.words]
    for part in ("A model's summary", "We drop to 25. [1]", "Outdated since"):
        assert part in answer.words
    assert "closer look" not in answer.words


def test_after_a_slash_command_the_reading_follows_the_local_result(reading):
    reading.ben.command(reading.general, f"/recall {QUESTION}")
    reading.work()
    local, read = reading.ben.ephemerals(reading.general)[-2:]
    assert ("closer look" in local.words, "We drop to 25. [1]" in read.words) == (True, True)


def test_rule_7_for_an_open_answer_the_model_reads_only_what_all_there_may(reading, language_model):
    secret = "The retainer loses money every month."
    reading.command(reading.ana, f"/remember {secret}", reading.leads)
    language_model.prompts.clear()
    reading.mention(reading.ana, reading.general, QUESTION)
    in_the_open, in_private = (repr(each.data) for each in language_model.prompts)
    assert (secret in in_the_open, secret in in_private) == (False, True)


def test_rule_7_what_is_hidden_while_the_model_reads_is_not_shown(reading, language_model):
    pick = language_model.script["answer"]

    def hide_and_pick(data):
        with reading.brain.db.write() as tx:
            connections.follow_channel(reading.brain, tx, reading.general.id, NOBODY)
        return pick(data)

    language_model.script["answer"] = hide_and_pick
    reading.say(reading.ana, reading.ana.dm, QUESTION)
    assert not [each for each in reading.posts(reading.ana.dm) if "25" in each.words]


def test_asked_who_leads_a_project_it_names_the_lead(office):
    office.command(office.ana, f"/sayso project add Vosmeer <@{office.cy.id}>")
    for question in (
        "Who leads Vosmeer?",
        "who's the project lead on vosmeer",
        "wie leidt Vosmeer",
    ):
        reply = office.command(office.ben, f"/recall {question}")
        assert "The lead of Vosmeer is Cy Tan." in reply.words
    assert "Cy Tan" not in office.command(office.ben, "/recall who leads design at Vosmeer?").words
