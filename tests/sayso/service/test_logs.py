import gzip
import json
import subprocess
import sys

import pytest

from sayso.sandbox.server import Reply, StandIn
from tests.sayso.service.running import environment

WORDS, TOKEN = "the Zanzibar merger", "xoxb-made-up-4471"
# Logging belongs to a process, so the failures are staged in one of their own.
PROGRAM = """
import logging, os, threading, warnings
from contextlib import closing
from pathlib import Path
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from brain.db.database import Database
from sayso.service import logs
from tests.servers import wait_for
from tests.workers.support import REPLY, add, rows
from workers import broker
from workers.runner import JobRunner
from workers.worker import Worker

logs.configure(os.environ["SENTRY_DSN"])
words, token = os.environ["WORDS"], os.environ["TOKEN"]

def stumble(body=None):
    held = words, token
    try:
        raise KeyError(token)
    except KeyError as error:
        raise ValueError(words) from error

nobody = lambda: AuthorizeResult(enterprise_id=None, team_id="T1")
bolt = App(authorize=nobody, signing_secret=token, process_before_response=True)
bolt.command("/remember")(stumble)
for command in ("/remember", "/unknown"):
    body = {"command": command, "text": words, "token": token, "team_id": "T1"}
    bolt.dispatch(BoltRequest(body=body, mode="socket_mode"))

db, app = Database.at(Path("sayso.db")), broker.celery_app(None)
db.migrate()
with closing(broker.Waker(app)) as waker:
    db.wake = waker.wake
    with Worker(app, JobRunner(db, {REPLY: stumble}), {}):
        add(db, REPLY, payload={"text": words})
        wait_for(lambda: rows(db)[0].error)

logging.getLogger("urllib3").error("Request to %s failed", token)
warnings.warn(words)
thread = threading.Thread(target=stumble)
thread.start()
thread.join()
stumble()
"""


class Sentry(StandIn):
    def handle(self, request):
        return Reply(200, {})

    @property
    def received(self):
        return b"\n".join(gzip.decompress(request.body) for request in self.requests).decode()


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """What a process in which everything fails writes to its log, and sends to Sentry."""
    with Sentry() as sentry:
        dsn = sentry.url.replace("//", "//key@") + "/1"
        env = environment({"SENTRY_DSN": dsn, "WORDS": WORDS, "TOKEN": TOKEN})
        folder = tmp_path_factory.mktemp("failing")
        ended = subprocess.run(
            [sys.executable, "-c", PROGRAM], env=env, cwd=folder, capture_output=True, text=True
        )
        return ended.stdout + ended.stderr, sentry.received


def parsed(text):
    return [json.loads(line) for line in text.splitlines() if line]


def test_rule_6_no_words_token_or_local_reach_the_log_or_sentry(reported):
    for text in reported:
        assert "ValueError" in text
        for private in ("Zanzibar", TOKEN, '"vars"', "breadcrumbs"):
            assert private not in text


def test_a_log_entry_names_the_job_and_the_place_of_each_cause(reported):
    [entry] = [entry for entry in parsed(reported[0]) if "job" in entry]
    assert (entry["job"], entry["kind"], entry["level"]) == (1, "reply", "error")
    places = [(error["type"], error["frames"][-1]["function"]) for error in entry["errors"]]
    assert places == [("ValueError", "stumble"), ("KeyError", "stumble")]


def test_sentry_hears_of_the_bot_the_worker_and_what_nothing_caught(reported):
    events = [item for item in parsed(reported[1]) if item.get("exception", {}).get("values")]
    bot, job, thread, main = events
    assert bot["logger"].startswith("slack_bolt")
    assert job["tags"]["job"] == "1"
    assert thread["level"] == main["level"] == "fatal"
    assert {event["exception"]["values"][-1]["type"] for event in events} == {"ValueError"}
