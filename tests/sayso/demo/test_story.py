"""`sayso demo`, run as a visitor runs it."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.fake_llm import LlmSandbox, picking
from tests.sayso.cli.exports import said, write_export
from tests.servers import terminate

DEMO = [sys.executable, "-m", "sayso", "demo"]
THE_WHOLE_WAY = (
    "through the Web API",
    "to review",
    "⇢ external",
    "Curator says hold",
    "Promoted by",
    "Want me to remember that design reviews move",
    "Remembered",
    "drawn by Sayso, approved by",
    "· internal ·",
    "Sayso is for full members",
)


def demo(*args, **environment):
    env = {**os.environ, **environment}
    done = subprocess.run([*DEMO, *args], capture_output=True, text=True, env=env, timeout=600)
    assert "Traceback" not in done.stderr
    return done


def tells(done, *parts):
    """Whether the output holds these in order, however its lines were wrapped."""
    told = " ".join(done.stdout.replace("│", "").split())
    return done.returncode == 0 and re.search(".*".join(map(re.escape, parts)), told)


def test_the_sample_agency_goes_the_whole_way_with_no_markup():
    done = demo()
    assert tells(done, *THE_WHOLE_WAY), done.stdout
    assert tells(done, "found in Notion", "(Productive)"), done.stdout
    rates = "in #harbour", "€118", "Harbour Foods", "€105", "in #juniper", "€95", "Juniper Cycles"
    assert tells(done, *rates, "vacation days do we get? I don't know."), done.stdout
    assert "€1" not in done.stdout.partition("in #juniper: /recall")[2]
    assert not set(done.stdout) & set("*>`")


def test_it_uses_a_language_model_if_one_is_set():
    with LlmSandbox() as model:
        model.script["answer"] = picking("€118", "We charge €118 an hour.")
        done = demo(SAYSO_LLM="openai:gpt-4.1-mini", **model.environment)
    assert tells(done, "sent to openai", "A model's summary", "We charge €118 an hour. [1]")


def test_a_teams_own_export_goes_the_whole_way(tmp_path):
    done = demo(write_export(tmp_path / "export.zip"))
    assert tells(done, "#general: 2 passages", *THE_WHOLE_WAY), done.stdout


def test_a_real_export_goes_the_whole_way(shared_data):
    done = demo(shared_data / "slack" / "hyperledger-core.zip")
    assert tells(done, *THE_WHOLE_WAY), done.stdout


def test_it_ends_well_with_nothing_to_propose_and_no_embedding_model(tmp_path):
    export = write_export(tmp_path / "quiet.zip", {"general/2026-03-02.json": [said("hello")]})
    done = demo(export, HF_HUB_OFFLINE="1", HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path))
    assert tells(done, "Nothing in the public channels", "· internal ·", "full members")


def test_a_bad_day_file_is_named_and_the_rest_goes_on(tmp_path):
    done = demo(write_export(tmp_path / "export.zip", {"general/2026-03-03.json": "{"}))
    assert (done.returncode, "2026-03-03" in done.stderr) == (1, True)
    assert "A guest is refused" in done.stdout


def test_a_bad_path_is_named(tmp_path):
    done = demo(tmp_path / "absent.zip")
    assert done.returncode == 1
    assert "absent.zip" in done.stderr


@contextmanager
def running(*args):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*DEMO, *args], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_a_closed_pipe_ends_it_quietly():
    with running() as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.communicate(timeout=120)[1] == ""


def test_the_page_is_served_until_the_demo_is_stopped():
    with running("--web") as process:
        url = next(line.split()[1] for line in process.stdout if line.startswith("Open "))
        assert "Sayso demo" in httpx.get(url, trust_env=False).text
        assert terminate(process) == 0
