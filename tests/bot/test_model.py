"""With a language model, prompts come from its reading and answers open with a cited summary."""

from dataclasses import replace

import pytest

from brain.llm.client import LanguageModel
from sayso.sandbox.server import Fault
from tests.bot.office import DECISION
from tests.fake_llm import LlmSandbox, reads

FACT = "The Acme retainer is 40 hours a month."
QUESTION = "how many hours is the Acme retainer?"


@pytest.fixture
def model(monkeypatch):
    with LlmSandbox() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)

        sentence = {"statement": "The retainer is <40> hours.", "quote": "40 hours", "hit": 1}
        model.script["conflicts"] = lambda data: {"conflicts": []}
        reads(model, {DECISION: {"statement": "The client invoicing goes through Xero."}})
        model.script["sentences"] = lambda data: {"sentences": [sentence]}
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


def test_connect_and_status_say_what_reading_costs(office):
    assert "tokens for each 1,000 messages" in office.connect(office.general).words
    office.say(office.ben, office.general, "hello")
    assert "1 message: about 1 call and" in office.command(office.ana, "/sayso status").words


def test_an_answer_opens_with_the_models_summary_as_text_and_numbers_its_hits(office):
    office.command(office.ana, f"/remember {FACT}")
    answer = office.command(office.ben, f"/recall {QUESTION}")
    assert answer.blocks[1]["text"]["text"] == "The retainer is &lt;40&gt; hours. [1]"
    for part in ("which nobody has approved", FACT, "[1]  ·  *Memory*"):
        assert part in answer.words


def test_the_summary_in_an_open_answer_is_written_from_what_all_there_may_read(office, model):
    office.command(office.ana, f"/remember {FACT}", office.leads)
    [answer] = office.mention(office.ana, office.general, QUESTION).replies
    assert "40" not in answer.words
    assert "which nobody has approved" in office.ana.ephemerals(office.general)[0].words


def test_without_the_model_the_hits_stand_alone(office, model):
    office.command(office.ana, f"/remember {FACT}")
    model.fail_next("", Fault.BAD_GATEWAY, times=20)
    answer = office.command(office.ben, f"/recall {QUESTION}").words
    assert FACT in answer and "summary" not in answer
