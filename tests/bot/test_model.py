"""With a language model, prompts come from its reading and answers open with a cited summary."""

from dataclasses import replace

import pytest

from bot.job_kinds import MESSAGE
from brain.llm.client import LanguageModel
from sayso.sandbox.server import Fault
from tests.bot.office import DECISION
from tests.fake_llm import LlmSandbox, picking, reads

FACT = "The Acme retainer is 40 hours a month."
QUESTION = "how many hours is the Acme retainer?"


@pytest.fixture
def model(monkeypatch):
    with LlmSandbox() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        model.script["conflicts"] = lambda data: {"conflicts": []}
        reads(model, {DECISION: {"statement": "The client invoicing goes through Xero."}})
        yield model


@pytest.fixture
def brain(brain, model):
    return replace(brain, llm=LanguageModel(brain.db, "openai:gpt-4.1-mini", 100))


def go_quiet(office):
    office.clock.advance(minutes=4)
    office.work()


def test_a_prompt_in_a_models_words_says_so_and_is_saved_as_a_summary(office):
    office.connect(office.general)
    said = office.say(office.ben, office.general, DECISION)
    assert said.replies == []
    go_quiet(office)
    [prompt] = said.replies
    assert "Want me to remember that the client invoicing goes through Xero?" in prompt.words
    assert "a model's words" in prompt.words
    office.click(office.ben, prompt, "Yes")
    assert "drawn by Sayso, approved by Ben Okafor" in prompt.words
    assert DECISION in prompt.words


def test_a_conversation_takes_one_call_and_what_earns_no_prompt_is_queued(office, model):
    other = "ah and Birch wants PDFs only"
    reads(model, {DECISION: {}, other: {"worth": 70}})
    office.connect(office.general)
    opening = office.say(office.ben, office.general, "anything to settle?")
    go_quiet(office)
    for text in (other, DECISION, "thanks all"):
        office.say(office.ben, opening, text)
    go_quiet(office)
    [prompt] = office.posts(office.general)
    assert "Xero" in prompt.words and prompt in opening.replies
    assert "Birch" in office.posts(office.review)[-1].words
    assert (office.states(), model.count()) == (["unconfirmed", "pending"], 2)


def test_a_muted_person_is_not_asked_and_makes_no_card(office):
    office.connect(office.general)
    office.command(office.ben, "/sayso mute")
    office.say(office.ben, office.general, DECISION)
    go_quiet(office)
    assert office.notes() == []


def test_the_detector_asks_when_the_model_fails_or_has_no_budget_left(office, model):
    office.connect(office.general)
    model.fail_next("", Fault.BAD_GATEWAY)
    said = office.say(office.ben, office.general, DECISION)
    go_quiet(office)
    office.brain.llm.daily_calls = 0
    later = office.say(office.cy, office.general, "We agreed that deploys need a second approver.")
    assert (len(said.replies), len(later.replies), model.count()) == (1, 1, 1)


def test_a_message_taken_back_during_the_call_is_read_again(office, model):
    corrected = f"{DECISION} Edit: scrap that, we stay on Exact."
    reads(model, {DECISION: {}, corrected: {"statement": "We stay on Exact."}})
    office.connect(office.general)
    said, reply = office.say(office.ben, office.general, DECISION), model.script["settled"]

    def edit(data):
        model.script["settled"] = reply
        office.ben.edit(said, corrected)
        office.slack.settle()
        office.runner_for(office.new_bot()).drain({MESSAGE})
        return reply(data)

    model.script["settled"] = edit
    go_quiet(office)
    assert [note.body for note in office.notes()] == ["We stay on Exact."]
    assert "we stay on Exact?" in said.replies[0].words


def test_a_sync_leaves_live_talk_to_the_model_after_historys_calls_are_spent(office, model):
    office.connect(office.general)
    office.brain.llm.daily_calls = 4
    for _ in range(2):
        office.brain.llm.check()
    said = office.say(office.ben, office.general, DECISION)
    office.connect(office.general)
    go_quiet(office)
    assert office.states() == ["unconfirmed"] and "a model's words" in said.replies[0].words


def test_connect_and_status_say_what_reading_costs(office):
    assert "tokens for each 1,000 messages" in office.connect(office.general).words
    office.say(office.ben, office.general, "hello")
    assert "1 message: about 1 call and" in office.command(office.ana, "/sayso status").words


def replies_to_recall(office):
    office.command(office.ana, f"/remember {FACT}")
    office.ben.command(office.general, f"/recall {QUESTION}")
    office.work()
    return [each.words for each in office.ben.ephemerals(office.general)]


def test_the_models_summary_stays_text(office, model):
    model.script["answer"] = picking("40 hours", "The retainer is <40> hours.")
    assert "The retainer is &lt;40&gt; hours. [1]" in replies_to_recall(office)[-1]


def test_without_the_model_the_hits_stand_alone(office, model):
    model.fail_next("", Fault.BAD_GATEWAY, times=20)
    replies = replies_to_recall(office)
    assert FACT in replies[0] and "summary" not in " ".join(replies)
