import json

import pytest

from brain.cards import review_channel
from brain.evidence import connections
from connectors.slack.channels import describe
from policies.access import THE_OPERATOR
from policies.labels import TEAM
from policies.reader import Connection
from sayso.doctor import examine
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.server import Fault, Reply
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import sayso
from tests.support import stored_passages

PRIVATE = "marmalade"


def refusal(code, **fields):
    return Reply(200, {"ok": False, "error": code, **fields})


@pytest.fixture
def services(team, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    services = Services(Settings.only(**team.env(tmp_path)))
    yield services
    services.db.close()


@pytest.fixture
def live(services):
    return lambda: {each.check: each for each in examine(lambda: services.settings, live=True)}


@pytest.fixture
def folder(team, services, tmp_path):
    """Connect a channel and then a folder, each with a private word in its name and its text."""
    team.slack.rename(team.review, f"{PRIVATE}-review")
    channel = team.slack.add_channel(PRIVATE, team.ana)
    team.ana.say(channel, f"The server is called {PRIVATE}.")
    folder = tmp_path / PRIVATE
    folder.mkdir()
    (folder / f"{PRIVATE}.md").write_text(f"# {PRIVATE}\n\nWe buy {PRIVATE} in bulk.")
    for each in (
        describe(services.slack, channel.id),
        Connection("folder", str(folder), PRIVATE, TEAM),
    ):
        connections.connect(services.brain, each, THE_OPERATOR)
    return folder


def test_a_sound_team_passes_and_nothing_is_left_stored_or_quoted(team, services, folder, tmp_path):
    ended = sayso(team.env(tmp_path), "doctor", "--live", "--json")
    found = {each["check"]: each["verdict"] for each in json.loads(ended.stdout)["checks"]}
    assert ended.returncode == 0
    assert {
        found[name] for name in ("directory", "blocks", "test card", "slack 1", "folder 2")
    } == {"ok"}
    assert [team.slack.count(f"chat.{each}") for each in ("postMessage", "update", "delete")] == [
        1,
        1,
        1,
    ]
    assert team.review.messages == {}
    assert team.slack.workspace.pings == stored_passages(services.brain) == []
    assert PRIVATE not in ended.stdout + ended.stderr


def test_without_the_option_nothing_is_posted(team, services):
    list(examine(lambda: services.settings))
    assert team.slack.count("chat.") == 0


@pytest.mark.parametrize(
    ("method", "fault", "said"),
    [
        ("chat.postMessage", Fault.DROP_AFTER, "Cannot reach Slack"),
        ("chat.postMessage", refusal("restricted_action"), "restricted_action"),
        ("chat.postMessage", Reply(200, {"ok": True}), "KeyError"),
        ("chat.update", refusal("cant_update_message"), "cant_update_message"),
        ("chat.update", Reply(200, {"ok": True}), "an update replaces"),
        ("conversations.history", Reply(200, {"ok": True, "messages": []}), "history lists"),
        ("conversations.replies", refusal("thread_not_found"), "by its timestamp"),
        ("chat.delete", Reply(200, {"ok": True}), "a deleted card is gone"),
    ],
)
def test_a_difference_is_named_and_the_card_is_still_deleted(team, live, method, fault, said):
    theirs = team.ana.say(team.review, "A test card from sayso doctor, was that?")
    team.slack.fail_next(method, fault)
    found = live()["test card"]
    assert (found.verdict, said in found.detail) == ("failed", True)
    assert [*team.review.messages.values()] == [theirs]


def test_a_card_that_cannot_be_deleted_is_reported_and_goes_next_time(team, live):
    team.slack.fail_next("chat.delete", refusal("cant_delete_message"), times=2)
    assert "Delete any test card" in live()["test card"].detail
    assert live()["test card"].verdict == "ok"
    assert team.review.messages == {}


def test_a_refused_block_is_named_with_its_place(team, live):
    errors = [{"code": "failed_constraint", "pointer": "/2/elements/0"}]
    team.slack.fail_next("blocks.validate", refusal("invalid_blocks", errors=errors))
    assert "review card (invalid_blocks /2/elements/0)" in live()["blocks"].detail


def test_a_workspace_that_does_not_mark_its_guests_is_reported(team, live):
    del team.ana.data["is_restricted"]
    assert "tells guests apart" in live()["directory"].detail


def test_a_review_channel_without_threads_is_reported(team, live):
    team.review.restriction = "restricted_action_non_threadable_channel"
    assert "posting permissions" in live()["review channel"].detail


def test_a_connection_that_fails_stops_no_other_and_is_not_named(team, live, folder):
    team.slack.bot.leave(team.slack.channel(PRIVATE))
    folder.rename(folder.with_name("moved"))
    found = live()
    assert "/invite" in found["slack 1"].detail
    assert found["folder 2"].verdict == "failed"
    assert PRIVATE not in str(found)


def test_notion_and_productive_are_read_without_being_quoted(team, services, tmp_path):
    with NotionSandbox() as notion, ProductiveSandbox() as productive:
        page, project = notion.add_page(PRIVATE, PRIVATE), productive.add_project(PRIVATE, PRIVATE)
        productive.add_task(project, f"Order {PRIVATE}")
        for connector, target in ("notion", page), ("productive", str(project.id)):
            connection = Connection(connector, target, PRIVATE, TEAM)
            connections.connect(services.brain, connection, THE_OPERATOR)
        settings = Settings.only(**team.env(tmp_path, **notion.env, **productive.env))
        found = list(examine(lambda: settings, live=True))
    assert all(each.detail.startswith("Read one item") for each in found[-2:])
    assert PRIVATE not in str(found)


def test_the_card_goes_to_a_review_channel_that_was_chosen_in_slack(team, services, tmp_path):
    review_channel.choose(services.brain, team.general.id, team.ana.id)
    settings = Settings.only(**team.env(tmp_path, SAYSO_REVIEW_CHANNEL=None))
    found = {each.check: each.verdict for each in examine(lambda: settings, live=True)}
    assert found["test card"] == "ok"
