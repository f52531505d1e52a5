import json
import os
import subprocess
import sys
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from brain.evidence.propose import propose_unread
from brain.recall import llm_answer
from brain.recall.answers import recall
from policies.labels import Audience
from sayso.cli.common import services
from sayso.cli.recall import commands
from tests.support import BEN, all_notes, channel, day, load_sources, message, remember

FACT = "The Acme retainer is 40 hours a month."
QUESTION = "How many hours is the Acme retainer?"
GOOD = {"statement": "Acme has 40 hours a month.", "quote": "40 hours a month", "hit": 1}


def replies(server, *sentences):
    server.script["sentences"] = lambda data: {"sentences": sentences}


def asked(brain, question=QUESTION):
    return llm_answer.answer(brain, recall(brain, question, BEN.clearance))


def test_an_answer_cites_its_hits_and_is_not_stored(brain, server):
    note = remember(brain, FACT)
    replies(server, GOOD)
    written = asked(brain).as_json()
    assert written["text"] == "Acme has 40 hours a month. [1]"
    assert (written["provenance"], written["claims"][0]["id"]) == ("summary", note.slug)
    assert all_notes(brain) == [note]


@pytest.mark.parametrize(
    "wrong", [{"quote": "forty hours"}, {"hit": 2}, {"hit": 0}, {"statement": "Acme has 60 hours."}]
)
def test_an_unsupported_sentence_is_dropped(brain, server, wrong):
    remember(brain, FACT)
    replies(server, GOOD | wrong, GOOD)
    assert len(asked(brain).sentences) == 1
    replies(server, GOOD | wrong)
    assert asked(brain) is None


def test_rule_7_the_model_reads_only_the_readers_hits(brain, server):
    remember(
        brain, "The Acme retainer loses money every hour.", audience=Audience.channel("GLEADS")
    )
    remember(brain, FACT)
    asked(brain)
    assert [hit["text"] for hit in server.prompts[0].data["hits"]] == [FACT]


def test_no_call_is_spent_on_hits_that_do_not_answer(brain, server):
    remember(brain, FACT)
    assert (asked(brain, "Who waters the orchids?"), server.count()) == (None, 0)


def test_recall_shows_the_summary_and_tags_with_all_settings_in_dot_env(
    server, tmp_path, monkeypatch
):
    settings = {"SAYSO_HOME": tmp_path, "SAYSO_LLM": "openai:gpt-4.1-mini", **server.environment}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    monkeypatch.chdir(tmp_path)
    for name in (*settings, "DATABASE_URL"):
        monkeypatch.setenv(name, "")
    brain = services().brain
    load_sources(replace(brain, llm=None), channel(), day(message(FACT)))
    tags = [{"purpose": "update", "messages": [1]}]
    server.script["settled"] = lambda data: {"settled": [], "search_text": [], "tags": tags}
    propose_unread(brain, lambda: None, 1)
    replies(server, GOOD)

    shown = CliRunner().invoke(commands, ["recall", QUESTION]).stdout
    assert shown.startswith("A model's summary of external sources, which nobody has approved:")
    assert "a month. [1]" in shown
    assert "a model's tags: update" in shown
    found = json.loads(CliRunner().invoke(commands, ["recall", QUESTION, "--json"]).stdout)
    assert found["summary"]["intake"] == "external"
    assert found["hits"][0]["model_tags"] == ["update"]


WHOLE_DAY = f"""
import sys
from brain.recall import answers, llm_answer
from sayso.cli.common import services
from tests import support as s

brain = services().brain
s.load_sources(brain, s.channel(), s.day(s.message("We decided to use Postgres from now on.")))
s.remember(brain, {FACT!r})
found = answers.recall(brain, {QUESTION!r}, s.BEN.clearance)
assert found.confident and not llm_answer.answer(brain, found)
print([name for name in ("pydantic_ai", "openai", "anthropic") if sys.modules.get(name)])
"""


def run_apart(script, home, root, llm):
    settings = {"SAYSO_HOME": str(home), "SAYSO_LLM": llm, "DATABASE_URL": ""}
    env = os.environ | settings | {"PYTHONPATH": str(root)}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=env, cwd=home, capture_output=True, text=True, check=True)


def test_without_the_setting_nothing_is_imported_or_sent(server, tmp_path, pytestconfig):
    done = run_apart(WHOLE_DAY, tmp_path, pytestconfig.rootpath, "")
    assert (done.stdout, server.count()) == ("[]\n", 0)


def test_without_the_extra_all_goes_on_locally_and_says_so_once(server, tmp_path, pytestconfig):
    script = f"import sys; sys.modules['pydantic_ai'] = None\n{WHOLE_DAY}"
    done = run_apart(script, tmp_path, pytestconfig.rootpath, "openai:gpt-4.1-mini")
    assert (done.stderr.count("`llm` extra"), server.count()) == (1, 0)
