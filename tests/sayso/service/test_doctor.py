import json

import pytest

from brain.cards import review_channel
from brain.jobs import maintenance, queue
from sayso.doctor import examine
from sayso.sandbox.notion import NotionSandbox
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import sayso
from tests.servers import free_port
from tests.workers.support import REPLY, add, states


@pytest.fixture
def troubles(team, tmp_path, monkeypatch):
    """What the doctor finds fault with, by check."""
    monkeypatch.chdir(tmp_path)
    db = Services(Settings.only(SAYSO_HOME=tmp_path)).db
    maintenance.record_heartbeat(db)
    db.close()

    def examined(**changes):
        findings = examine(lambda: Settings.only(**team.env(tmp_path, **changes)))
        return {f.check: f.detail for f in findings if f.verdict in {"failed", "warning"}}

    return examined


@pytest.mark.parametrize("socket", [True, False])
def test_a_sound_installation_passes(troubles, socket):
    assert troubles(socket=socket) == {}


def test_postgres_and_redis_pass(troubles, postgres, redis_server):
    found = troubles(DATABASE_URL=postgres.url(postgres.create()), REDIS_URL=redis_server.url)
    assert list(found) == ["jobs"]


@pytest.mark.parametrize(
    ("wrong", "check", "fix"),
    [
        ({"SLACK_BOT_TOKEN": None}, "bot token", "SLACK_BOT_TOKEN is not set"),
        ({"SLACK_BOT_TOKEN": "xoxb-stale"}, "bot token", "Set SLACK_BOT_TOKEN"),
        ({"SLACK_APP_TOKEN": "xapp-stale"}, "Slack's way in", "connections:write"),
        ({"SLACK_APP_TOKEN": None}, "Slack's way in", "SLACK_SIGNING_SECRET"),
        ({"SAYSO_REVIEW_CHANNEL": None}, "review channel", "Set SAYSO_REVIEW_CHANNEL"),
        ({"SAYSO_REVIEW_CHANNEL": "C404"}, "review channel", "Check the id"),
        ({"SAYSO_REVIEWERS": "U404"}, "reviewers", "U404"),
        ({"SENTRY_DSN": "stale"}, "settings", "SENTRY_DSN"),
        ({"DATABASE_URL": "stale"}, "database", "DATABASE_URL"),
        ({"DATABASE_URL": "postgres://a:stale@127.0.0.1:{port}/b"}, "database", "postgres|_URL"),
        ({"REDIS_URL": "redis://:stale@127.0.0.1:{port}"}, "broker", "REDIS_URL"),
        ({"PRODUCTIVE_TOKEN": "stale"}, "Productive", "PRODUCTIVE_ORG_ID"),
        ({"SAYSO_EMBEDDING_MODEL": "."}, "embedding model", "keywords alone"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix_and_no_secret(troubles, wrong, check, fix):
    found = troubles(**{name: it and it.format(port=free_port()) for name, it in wrong.items()})
    assert any(words in found[check] for words in fix.split("|"))
    assert "stale" not in str(found)


def test_a_wrong_notion_token_is_found(troubles):
    with NotionSandbox() as notion:
        assert troubles(**notion.env) == {}
        assert "NOTION_TOKEN" in troubles(**notion.env | {"NOTION_TOKEN": "stale"})["Notion"]


def test_a_missing_scope_is_named(troubles, team):
    team.slack.workspace.scopes.remove("reactions:read")
    assert "Add reactions:read" in troubles()["scopes"]


def test_an_app_without_the_agent_surface_passes(troubles, team):
    team.slack.workspace.scopes.remove("assistant:write")
    assert troubles() == {}


def test_a_review_channel_that_was_chosen_in_slack_passes(troubles, team, tmp_path):
    brain = Services(Settings.only(**team.env(tmp_path))).brain
    review_channel.choose(brain, team.review.id, team.ana.id)
    brain.db.close()
    assert troubles(SAYSO_REVIEW_CHANNEL=None) == {}


def test_the_review_channel_needs_the_bot_and_no_guest(troubles, team):
    unjoined = team.slack.add_channel("quiet", team.ana, bot=False)
    assert "/invite" in troubles(SAYSO_REVIEW_CHANNEL=unjoined.id)["review channel"]
    team.ana.invite(team.review, team.slack.add_guest("Gus Lee"))
    assert "guest" in troubles()["review channel"]


def test_an_env_file_that_others_can_read_is_found(troubles, tmp_path):
    (tmp_path / ".env").touch()
    (tmp_path / ".env").chmod(0o644)
    assert "chmod 600 .env" in troubles()["settings"]


def test_the_command_fails_with_json_when_a_check_does(tmp_path):
    ended = sayso({"SAYSO_HOME": str(tmp_path), "PORT": "eighty"}, "doctor", "--json")
    [check] = json.loads(ended.stdout)["checks"]
    assert (ended.returncode, check["verdict"]) == (1, "failed")
    assert "PORT" in check["detail"]


def test_a_parked_job_is_shown_and_can_be_retried(troubles, tmp_path, clock):
    env = {"SAYSO_HOME": str(tmp_path)}
    db = Services(Settings.only(**env), clock).db
    job_id = add(db, REPLY)
    for _ in range(queue.MAX_ATTEMPTS):
        queue.fail(db, queue.claim(db, job_id, [REPLY.name]), "It broke.")
        clock.advance(hours=1)
    assert "sayso retry" in troubles()["jobs"]
    assert sayso(env, "retry", 999).returncode == 1
    assert json.loads(sayso(env, "retry", "--json").stdout)["retried"][0]["id"] == job_id
    assert states(db) == ["due"]
    db.close()
