"""Calls, the directory and downloads, against the Slack stand-in."""

import httpx
import pytest

from connectors.retry import Retry
from connectors.slack.api import SlackApi
from connectors.slack.channels import describe, fetch_message
from connectors.slack.directory import SlackDirectory
from connectors.slack.download import download, may_receive_token
from policies.access import Conversation, Person, Privacy
from policies.errors import AccessError, RefusedError, SaysoError, UnavailableError, UnreadableError
from policies.labels import Audience
from policies.reader import Connection
from sayso.sandbox.server import Fault, Reply, Request
from sayso.sandbox.slack import SlackSandbox


@pytest.fixture
def slack():
    with SlackSandbox() as slack:
        yield slack


@pytest.fixture
def waits():
    return []


@pytest.fixture
def api(slack, waits):
    retry = Retry(attempts=3, backoff=0, sleep=waits.append)
    return SlackApi(slack.env["SLACK_BOT_TOKEN"], slack.env["SLACK_API_URL"], retry)


@pytest.fixture
def clock():
    return [0]


@pytest.fixture
def directory(api, clock):
    return SlackDirectory(api, lambda: clock[0])


@pytest.fixture
def ana(slack):
    return slack.add_member("Ana Ruiz")


@pytest.fixture
def general(slack, ana):
    return slack.add_channel("general", ana)


@pytest.mark.parametrize("fault", [*Fault, Reply(500, b"oops"), Reply(200, b"<html>")], ids=str)
def test_a_read_outlasts_a_failure(slack, api, fault):
    slack.fail_next("auth.test", fault)
    assert api.call("auth.test")["team_id"] == slack.workspace.team_id


def test_a_short_wait_is_waited(slack, api, waits):
    slack.retry_after = 7
    slack.fail_next("auth.test", Fault.RATE_LIMIT)
    api.call("auth.test")
    assert max(waits) > 6


def test_a_long_wait_is_raised_and_holds_only_its_method(slack, api, ana):
    slack.retry_after = 600
    slack.fail_next("auth.test", Fault.RATE_LIMIT)
    for _ in range(2):
        with pytest.raises(UnavailableError) as raised:
            api.call("auth.test")
        assert raised.value.retry_after > 500
    assert slack.count("auth.test") == 1
    assert api.call("users.info", user=ana.id)["user"]["id"] == ana.id


def test_a_write_is_never_repeated(slack, api, general):
    slack.fail_next("chat.postMessage", Fault.DROP_AFTER)
    with pytest.raises(UnavailableError):
        api.send("chat.postMessage", channel=general.id, text="once")
    assert [message.text for message in general.timeline] == ["once"]


def test_a_refusal_keeps_slacks_code_and_names_the_fix_but_not_the_token(slack):
    with pytest.raises(AccessError, match="SLACK_BOT_TOKEN") as raised:
        SlackApi("xoxb-wrong", slack.env["SLACK_API_URL"]).call("auth.test")
    assert raised.value.code == "invalid_auth"
    assert "xoxb-wrong" not in str(raised.value)


@pytest.mark.parametrize("token", [None, " ", "xoxb-a\nb"])
def test_a_missing_token_is_named(slack, token):
    with pytest.raises(AccessError, match="SLACK_BOT_TOKEN"):
        SlackApi(token, slack.env["SLACK_API_URL"])


def test_short_pages_are_followed_to_the_end(slack, api, ana, general):
    slack.workspace.page_size = 2
    for number in range(5):
        ana.say(general, str(number))
    listed = api.items("conversations.history", "messages", channel=general.id, limit=100)
    assert [message["text"] for message in listed] == list("43210")


def test_a_private_channel_is_described_with_its_audience(slack, api, ana):
    key = slack.add_channel("leads", ana, private=True).id
    expected = Connection("slack", key, "#leads", Audience.channel(key), "Acme", key)
    assert describe(api, key, "Acme") == expected


def test_what_cannot_be_connected_says_why(slack, api, ana, general):
    archived = slack.add_channel("old", ana)
    slack.archive(archived)
    fixes = {
        slack.add_channel("a", ana, bot=False).id: "/invite",
        slack.add_channel("b", ana, bot=False, private=True).id: "/invite",
        archived.id: "Unarchive",
        "#general": "not a channel id",
        general.id: "scope channels:history",
    }
    slack.workspace.scopes.remove("channels:history")
    for channel_id, fix in fixes.items():
        with pytest.raises(SaysoError, match=fix):
            describe(api, channel_id)
    with pytest.raises(RefusedError, match="direct messages"):
        describe(api, ana.dm.id)


def test_a_message_is_fetched_by_its_own_timestamp(api, ana, general):
    parent = ana.say(general, "parent")
    reply, gone = ana.say(parent, "reply"), ana.say(parent, "gone")
    ana.delete(gone)
    found = fetch_message(api, general.id, reply.ts)
    assert (found["text"], found["thread_ts"]) == ("reply", parent.ts)
    assert fetch_message(api, general.id, parent.ts)["text"] == "parent"
    assert fetch_message(api, general.id, gone.ts) is None
    ana.delete(parent)
    assert fetch_message(api, general.id, parent.ts) is None


def test_only_full_active_humans_are_members(slack, directory, ana):
    leads = slack.add_channel("leads", ana, private=True)
    left = slack.add_member("Dee")
    left.deactivate()
    others = [slack.add_guest("Gus"), slack.add_outsider("Olga"), slack.add_bot("CI"), left]
    assert directory.person(ana.id) == Person(ana.id, "Ana Ruiz", True, frozenset({leads.id}))
    for person_id in [*(each.id for each in others), "USLACKBOT", "U0NOBODY"]:
        assert not directory.person(person_id).member


def test_conversations_tell_their_privacy_and_outsiders(slack, directory, ana):
    gus, bo = slack.add_guest("Gus"), slack.add_member("Bo")
    cases = [
        (slack.add_channel("a", ana, slack.add_bot("CI")), Privacy.PUBLIC, False),
        (slack.add_channel("b", ana, private=True), Privacy.PRIVATE, False),
        (slack.add_channel("c", ana, gus), Privacy.PUBLIC, True),
        (slack.add_channel("d", ana, slack.add_outsider("Olga")), Privacy.PUBLIC, True),
        (slack.add_channel("e", ana, shared=True), Privacy.PUBLIC, True),
        (slack.add_channel("f", ana, private=True, bot=False), Privacy.DIRECT, True),
        (slack.add_dm(ana, bo, slack.bot), Privacy.PRIVATE, False),
        (ana.dm, Privacy.DIRECT, False),
        (gus.dm, Privacy.DIRECT, True),
    ]
    for channel, privacy, outsiders in cases:
        found = directory.conversation(channel.id)
        assert (found.privacy, found.outsiders) == (privacy, outsiders), channel.name


def test_a_big_channel_takes_few_calls(slack, directory):
    big = slack.add_channel("big", *(slack.add_member(f"P {n}") for n in range(500)))
    for _ in range(2):
        assert directory.conversation(big.id) == Conversation(big.id, "#big", Privacy.PUBLIC, False)
    assert slack.count() == 4


@pytest.mark.parametrize("method", ["conversations.info", "conversations.members", "users.info"])
def test_an_outage_gives_no_answer_and_is_not_remembered(slack, directory, general, method):
    slack.fail_next(method, Fault.BAD_GATEWAY, times=3)
    with pytest.raises(UnavailableError):
        directory.conversation(general.id)
    assert not directory.conversation(general.id).outsiders


def test_answers_last_under_a_minute(directory, clock, ana):
    assert directory.person(ana.id).member
    ana.become_guest()
    assert directory.person(ana.id).member
    clock[0] = 59
    assert not directory.person(ana.id).member


def test_dropping_a_channel_or_a_person_takes_effect_at_once(slack, directory, ana):
    leads = slack.add_channel("leads", ana, slack.add_member("Bo"), private=True)
    assert directory.person(ana.id).channels == {leads.id}
    assert not directory.conversation(leads.id).outsiders
    ana.invite(leads, slack.add_guest("Gus"))
    ana.leave(leads)
    directory.drop(leads.id)
    assert directory.conversation(leads.id).outsiders
    assert directory.person(ana.id).channels == frozenset()
    ana.become_guest()
    directory.drop(ana.id)
    assert not directory.person(ana.id).member


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_a_file_is_downloaded_and_a_sign_in_page_is_not(slack, api, name):
    file = slack.add_file(name, b"<p>brief</p>")
    assert download(api, file) == b"<p>brief</p>"
    slack.workspace.scopes.remove("files:read")
    with pytest.raises(AccessError, match="files:read"):
        download(api, file)


@pytest.mark.parametrize("declared", [1, 100])
def test_a_file_over_the_limit_is_refused_whatever_size_it_declares(slack, api, declared):
    with pytest.raises(UnreadableError, match="limit"):
        download(api, slack.add_file("a.txt", bytes(100), size=declared), limit=50)


def test_no_link_or_redirect_takes_the_token_elsewhere(slack, api):
    with SlackSandbox() as other:
        elsewhere = other.add_file("a.txt", b"x")
        slack.fail_next("files-pri", Reply(302, b"", {"Location": elsewhere["url_private"]}))
        for file in (elsewhere, slack.add_file("a.txt", b"x")):
            with pytest.raises(UnreadableError, match="not stored in Slack"):
                download(api, file)
        assert other.requests == []


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://files.slack.com/f", True),
        ("http://files.slack.com/f", False),
        ("https://files.slack.com.example/f", False),
        ("https://files.slack.com@a.example/f", False),
    ],
)
def test_only_slacks_hosts_are_trusted(url, allowed):
    assert may_receive_token(httpx.URL(url), httpx.URL("https://slack.com/api/")) is allowed


@pytest.fixture
def every_host_is_the_stand_in(slack, monkeypatch):
    """Answer each download in this process, and list the hosts asked with the token they got."""
    asked = []

    def answer(transport, request):
        asked.append((request.url.host, request.headers.get("authorization")))
        reply = slack.handle(Request("GET", request.url.path, {}, request.headers, b""))
        return httpx.Response(reply.status, headers=reply.headers, content=reply.body)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    return asked


@pytest.mark.parametrize("host", ["slack-files.com", "files.slack-files.com", "a.slack-edge.com"])
def test_a_redirect_to_slacks_file_hosts_is_followed_without_the_token(
    slack, api, every_host_is_the_stand_in, host
):
    slack.workspace.file_host = f"https://{host}"
    assert download(api, slack.add_file("a.txt", b"brief")) == b"brief"
    assert every_host_is_the_stand_in == [("127.0.0.1", f"Bearer {api.token}"), (host, None)]


@pytest.mark.parametrize(
    "address",
    ["http://slack-files.com", "https://slack-files.com.example", "https://slack-edge.com:8443"],
)
def test_a_redirect_to_a_lookalike_is_not_followed(slack, api, every_host_is_the_stand_in, address):
    slack.workspace.file_host = address
    with pytest.raises(UnreadableError, match="not stored in Slack"):
        download(api, slack.add_file("a.txt", b"brief"))
    assert len(every_host_is_the_stand_in) == 1


def test_on_enterprise_grid_only_those_in_this_workspace_are_members(slack, directory, ana):
    ours = slack.workspace.team_id
    both, sibling = slack.add_grid_user("Bo", "T0SIB", ours), slack.add_grid_user("Sid", "T0SIB")
    moved = slack.add_grid_user("Mo", "T0SIB")
    moved.data["team_id"] = ours
    people = ana, both, sibling, moved
    assert [directory.person(each.id).member for each in people] == [True, True, False, False]
    assert not directory.conversation(slack.add_channel("a", ana, both).id).outsiders
    assert directory.conversation(slack.add_channel("b", ana, sibling).id).outsiders


def test_people_are_looked_up_one_by_one_if_slack_will_not_list_them(slack, directory):
    big = slack.add_channel("big", *(slack.add_member(f"P {n}") for n in range(10)))
    slack.fail_next("users.list", Reply(200, {"ok": False, "error": "team_access_not_granted"}))
    assert not directory.conversation(big.id).outsiders
