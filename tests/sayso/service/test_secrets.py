"""Made-up secrets go in by every path, and must come out nowhere."""

import gzip
import json
import random
import string

import pytest

from brain.db import tables
from brain.jobs import queue
from sayso.mcp_server import stdio_server
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.settings import Settings
from sayso.wiring import Services
from tests.fake_llm import LlmSandbox
from tests.sayso.cli.exports import said, write_export
from tests.sayso.cli.test_mcp import call
from tests.sayso.service.running import Process, sayso
from tests.scenes import every_value
from tests.servers import Redis, wait_for

SETTLED = "We decided that the {path} deploy bot is the only one that ships. Its key is {secret}."


class Secrets(dict):
    """A sentence for each path, each with a token of its own, so that a leak names its path."""

    def __call__(self, path):
        self[path] = "".join(random.Random(path).choices(string.ascii_letters + "23456789", k=36))
        return SETTLED.format(path=path, secret=f"ghp_{self[path]}")

    def found_in(self, data):
        return [path for path, secret in self.items() if secret.lower().encode() in data.lower()]


def transcript(text):
    row = {"type": "user", "uuid": "u1", "cwd": "/w", "message": {"role": "user", "content": text}}
    return json.dumps(row) + "\n"


def through_slack(team, secret):
    ana, general, slack = team.ana, team.general, team.slack
    team.answer("/sayso connect", general.id)
    team.answer(f"/remember {secret('command')}", "redacted")
    ana.command(general, f"/recall {secret('question')}")
    ana.edit(ana.say(general, secret("message")), secret("edit"))
    ana.react(ana.say(general, secret("reaction")), "brain")
    ana.mention(general, f"remember {secret('mention')}")
    ana.say(general, files=[slack.add_file("notes.txt", secret("upload").encode())])
    ana.say(ana.dm, files=[slack.add_file("s.jsonl", transcript(secret("drop")).encode())])
    slack.settle()


def through_the_command_line(env, folder, secret, notion, productive):
    (folder / "docs").mkdir()
    (folder / "docs/plan.md").write_text(f"# {secret('heading')}\n\n{secret('file')}")
    (folder / "chat.jsonl").write_text(transcript(secret("transcript")))
    export = write_export(
        folder / "x.zip", {"general/2026-03-03.json": [said(secret("export"), 9)]}
    )
    page = notion.add_page(secret("title"), secret("page"))
    notion.add_comment(page, secret("comment"))
    project = productive.add_project("Site", "Acme")
    productive.add_task(project, "Ship it", f"<p>{secret('task')}</p>")
    item = {"body": secret("capture"), "tags": [secret("tag")], "fields": {"x": secret("field")}}
    for arguments in (
        ("remember", secret("remember")),
        ("capture",),
        ("import", "slack", export),
        ("import", "folder", folder / "docs", "--audience", "team"),
        ("import", "transcripts", folder / "chat.jsonl", "--audience", "team"),
        ("connect", "notion", page, "--audience", "team"),
        ("connect", "productive", project.id, "--audience", "team"),
    ):
        ran = sayso(env, *arguments, stdin=json.dumps([item]))
        assert ran.returncode == 0, ran.stderr


def finish_jobs(db):
    """Wait for every job, bringing forward those for later, such as reading a quiet channel."""
    jobs = tables.jobs

    def finished():
        with db.write() as tx:
            later = jobs.c.state == queue.JobState.DUE, jobs.c.due_at > tx.now, jobs.c.attempts == 0
            tx.execute(jobs.update().where(*later).values(due_at=tx.now))
            return not tx.execute(jobs.select().where(queue.OPEN)).first()

    wait_for(finished, pause=0.2)


@pytest.mark.usefixtures("redis_server")  # Only to skip where there is none.
def test_rule_6_no_secret_reaches_a_table_file_broker_log_model_or_export(team, tmp_path):
    secret, home, journal = Secrets(), tmp_path / "home", tmp_path / "redis"
    journal.mkdir()
    with (
        Redis("--appendonly", "yes", "--appendfsync", "always", "--dir", journal) as redis,
        NotionSandbox() as notion,
        ProductiveSandbox() as productive,
        LlmSandbox() as llm,
    ):
        env = team.env(home, REDIS_URL=redis.url, **notion.env, **productive.env)
        services = Services(Settings.only(**env))
        with Process({**env, **llm.environment, "SAYSO_LLM": "openai:any"}, "serve") as service:
            service.ready()
            wait_for(lambda: team.slack.courier.connected)
            through_slack(team, secret)
            through_the_command_line(env, tmp_path, secret, notion, productive)
            call(stdio_server(services, None), "propose", text=secret("agent"))
            finish_jobs(services.db)
        sayso(env, "export", home / "exported")
        sayso(env, "backup", tmp_path / "backup")

    stored = every_value(services.brain)
    arrived = [path for path in secret if f"the {path} deploy" in stored]
    assert arrived == [path for path in secret if path not in ("message", "question")]
    places = {
        path: path.read_bytes()
        for path in (*home.rglob("*"), *journal.rglob("*"))
        if path.is_file()
    }
    places["tables"] = stored.encode()
    places["backup"] = gzip.decompress((tmp_path / "backup").read_bytes())
    places["model"] = b"".join(request.body for request in llm.requests)
    assert b"the edit deploy" in places["model"] and places[home / "log"]
    assert b"sayso.run_job" in b"".join(places.values())
    assert {
        place: leaks for place, data in places.items() if (leaks := secret.found_in(data))
    } == {}
