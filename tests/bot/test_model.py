"""With a language model, prompts are reworded and answers open with a cited summary."""

from dataclasses import replace

import pytest

from brain.llm.client import LanguageModel
from sayso.sandbox.server import Fault
from tests.bot.office import DECISION
from tests.fake_llm import LlmSandbox

FACT = "The Acme retainer is 40 hours a month."
QUESTION = "how many hours is the Acme retainer?"


@pytest.fixture
def model(monkeypatch):
    with LlmSandbox() as model:
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        worded = {"statement": "The client invoicing goes through Xero.", "quote": "through Xero"}
        sentence = {"statement": "The retainer is <40> hours.", "quote": "40 hours", "hit": 1}
        model.script["conflicts"] = lambda data: {"conflicts": []}
        model.script["statement"] = lambda data: worded
        model.script["sentences"] = lambda data: {"sentences": [sentence]}
        yield model


@pytest.fixture
def brain(brain, model):
    return replace(brain, llm=LanguageModel(brain.db, "openai:gpt-4.1-mini", 100))


def test_a_prompt_in_a_models_words_says_so_and_is_saved_as_a_summary(office):
    office.connect(office.general)
    [prompt] = office.say(office.ben, office.general, DECISION).replies
    assert "Want me to remember that the client invoicing goes through Xero?" in prompt.words
    assert "a model's words" in prompt.words
    office.click(office.ben, prompt, "Yes")
    assert "drawn by Sayso, approved by Ben Okafor" in prompt.words
    assert DECISION in prompt.words


def test_a_muted_persons_words_go_to_no_model(office, model):
    office.connect(office.general)
    office.command(office.ben, "/sayso mute")
    office.say(office.ben, office.general, DECISION)
    assert model.prompts == []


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
