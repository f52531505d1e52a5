"""The stand-in's Web API, through the real slack_sdk client."""

import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slack_sdk.errors import SlackApiError

from sayso.sandbox.server import Fault
from sayso.sandbox.slack import SlackSandbox


@pytest.fixture
def slack():
    with SlackSandbox() as slack:
        yield slack


@pytest.fixture
def api(slack):
    return slack.client()


@pytest.fixture
def ana(slack):
    return slack.add_member("Ana Ruiz")


@pytest.fixture
def room(slack, ana):
    return slack.add_channel("room", ana)


def refusal(method, **arguments):
    with pytest.raises(SlackApiError) as caught:
        method(**arguments)
    return caught.value.response["error"]


def pages(response):
    return [[message["text"] for message in page["messages"]] for page in response]


def section(text, **fields):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, **fields}}


def button(label="Yes", **fields):
    return {"type": "button", "text": {"type": "plain_text", "text": label}, **fields}


def actions(*elements):
    return {"type": "actions", "elements": list(elements)}


def test_tokens_are_checked(slack, api):
    assert refusal(api.auth_test, token="xoxb-wrong") == "invalid_auth"
    assert refusal(api.apps_connections_open, app_token=api.token) == "not_allowed_token_type"
    slack.uninstall()
    assert refusal(api.auth_test) == "token_revoked"


def test_scopes_are_reported_and_enforced(slack, api, ana, room):
    slack.workspace.scopes = {"channels:history", "users:read"}
    assert api.auth_test().headers["x-oauth-scopes"] == "channels:history,users:read"
    assert "email" not in api.users_info(user=ana.id)["user"]["profile"]
    assert api.conversations_history(channel=room.id)["ok"]
    slack.make_private(room)
    assert refusal(api.conversations_history, channel=room.id) == "missing_scope"


def test_history_pages_newest_first_unless_only_oldest_is_given(api, ana, room):
    for n in range(1, 6):
        ana.say(room, str(n), ts=f"{n}.000000")

    def read(**bounds):
        return pages(api.conversations_history(channel=room.id, limit=2, **bounds))

    assert read() == [["5", "4"], ["3", "2"], ["1"]]
    assert read(oldest="1") == [["3", "2"], ["5", "4"]]
    assert read(oldest="1", latest="5") == [["4", "3"], ["2"]]
    assert read(oldest="2", latest="3", inclusive=True) == [["3", "2"]]
    assert refusal(read, oldest="soon") == "invalid_ts_oldest"
    assert refusal(read, cursor="?") == "invalid_cursor"


def test_any_paging_gives_each_message_in_the_window_once(slack, api, ana, room):
    for n in range(1, 13):
        ana.say(room, str(n), ts=f"{n}.000000")

    @settings(derandomize=True, max_examples=30, deadline=None)
    @given(st.integers(0, 13), st.integers(0, 13), st.integers(1, 13))
    def check(oldest, latest, size):
        slack.workspace.page_size = size
        response = api.conversations_history(channel=room.id, oldest=oldest, latest=latest)
        found = sorted(int(text) for page in pages(response) for text in page)
        assert found == list(range(oldest + 1, latest or 13))

    check()


def test_replies_have_slacks_quirks(api, ana, room):
    parent = ana.say(room, "parent")
    first, second = ana.say(parent, "a"), ana.say(parent, "b", broadcast=True)
    thread = api.conversations_replies(channel=room.id, ts=parent.ts, limit=1)
    assert pages(thread) == [["parent", "a"], ["parent", "b"]]
    assert pages(api.conversations_replies(channel=room.id, ts=first.ts)) == [["a"]]
    assert refusal(api.conversations_replies, channel=room.id, ts="1.0") == "thread_not_found"
    history = api.conversations_history(channel=room.id)["messages"]
    assert [(m["text"], m.get("latest_reply")) for m in history] == [
        ("b", None),
        ("parent", second.ts),
    ]


def test_the_bot_reads_only_where_it_is_and_archiving_ejects_it(slack, api, ana):
    room = slack.add_channel("room", ana, bot=False)
    secret = slack.add_channel("secret", ana, private=True, bot=False)
    assert refusal(api.conversations_history, channel=room.id) == "not_in_channel"
    assert refusal(api.conversations_info, channel=secret.id) == "channel_not_found"
    assert api.conversations_join(channel=room.id)["channel"]["is_member"]
    slack.archive(room)
    assert refusal(api.conversations_history, channel=room.id) == "not_in_channel"
    assert refusal(api.conversations_join, channel=room.id) == "is_archived"


def test_an_empty_page_of_channels_is_not_the_end(slack, api):
    slack.archive(slack.add_channel("old"))
    slack.add_channel("new")
    listing = api.conversations_list(limit=1, exclude_archived=True)
    assert [[c["name"] for c in page["channels"]] for page in listing] == [[], ["new"]]


def test_outsiders_are_in_channels_but_not_in_the_directory(slack, api, ana):
    olga = slack.add_outsider("Olga")
    room = slack.add_channel("client", ana, olga)
    slack.share(room, new_id="C0NEW")
    assert olga.id in api.conversations_members(channel="C0NEW")["members"]
    assert api.users_conversations(user=olga.id)["channels"][0]["is_ext_shared"]
    assert olga.id not in [user["id"] for user in api.users_list()["members"]]


def test_metadata_survives_an_update_and_is_read_only_on_request(api, room):
    metadata = {"event_type": "card", "event_payload": {"key": "1"}}
    posted = api.chat_postMessage(
        channel=room.id, text="a", blocks=[section("a")], metadata=metadata
    )
    api.chat_update(channel=room.id, ts=posted["ts"], text="b")
    [brief] = api.conversations_history(channel=room.id)["messages"]
    [full] = api.conversations_history(channel=room.id, include_all_metadata=True)["messages"]
    assert (brief["metadata"], full["metadata"]) == ({"event_type": "card"}, metadata)
    assert "blocks" not in full


def test_long_text_is_split_when_posted_and_refused_when_updated(api, ana, room):
    ts = api.chat_postMessage(channel=room.id, text="x" * 4001)["ts"]
    assert [len(message.text) for message in ana.sees(room)] == [4000, 1]
    assert refusal(api.chat_update, channel=room.id, ts=ts, text="x" * 4001) == "msg_too_long"


def test_the_bot_changes_only_its_own_messages(api, ana, room):
    ts = ana.say(room, "mine").ts
    assert refusal(api.chat_update, channel=room.id, ts=ts, text="x") == "cant_update_message"
    assert refusal(api.chat_delete, channel=room.id, ts=ts) == "cant_delete_message"


@pytest.mark.parametrize(
    ("blocks", "error"),
    [
        ([section("x")] * 51, "invalid_blocks"),
        ([section("")], "invalid_blocks"),
        ([section("x" * 3001)], "invalid_blocks"),
        ([section("x" * 3000)] * 5, "msg_blocks_too_long"),
        ([section("x") | {"block_id": "same"}] * 2, "invalid_blocks"),
        ([{"type": "section", "fields": [section("x" * 2001)["text"]]}], "invalid_blocks"),
        ([{"type": "context", "elements": []}], "invalid_blocks"),
        ([{"type": "header", "text": section("x")["text"]}], "invalid_blocks"),
        ([actions(button("x" * 76))], "invalid_blocks"),
        ([actions(button(value="x" * 2001))], "invalid_blocks"),
        ([actions(button(action_id="a"), button(action_id="a"))], "invalid_blocks"),
    ],
)
def test_blocks_past_a_limit_are_refused(api, room, blocks, error):
    assert refusal(api.chat_postMessage, channel=room.id, text="x", blocks=blocks) == error


def test_blocks_at_their_limits_are_accepted(api, room):
    blocks = [section("x" * 3000), actions(button("x" * 75, value="x" * 2000))] + [
        section("x")
    ] * 48
    assert api.chat_postMessage(channel=room.id, text="x", blocks=blocks)["ok"]


def test_views_have_their_own_limits(api, ana):
    def publish(blocks, **more):
        return api.views_publish(user_id=ana.id, view={"type": "home", "blocks": blocks}, **more)

    assert publish([section("x")] * 100)["ok"]
    assert refusal(publish, blocks=[section("x")] * 101) == "invalid_arguments"
    assert refusal(publish, blocks=[section("x" * 3000)] * 90) == "view_too_large"
    assert refusal(publish, blocks=[], hash="stale") == "hash_conflict"


@pytest.mark.parametrize(
    ("content", "pings"),
    [
        ({"text": "@here &lt;!channel&gt;"}, []),
        ({"text": "<!channel> <@U1|ana>"}, ["!channel", "@U1"]),
        ({"text": "x", "blocks": [section("@here")]}, ["@here"]),
        ({"text": "x", "blocks": [section("@here <!everyone>", verbatim=True)]}, ["!everyone"]),
    ],
)
def test_pings_are_recorded(slack, api, room, content, pings):
    api.chat_postMessage(channel=room.id, **content)
    assert slack.workspace.pings == pings


def test_it_takes_both_flags_to_stop_an_unfurl(slack, api, room):
    api.chat_postMessage(channel=room.id, text="https://a.test", unfurl_links=False)
    quiet = {"unfurl_links": False, "unfurl_media": False}
    api.chat_postMessage(channel=room.id, text="https://b.test", **quiet)
    assert slack.workspace.unfurls == ["https://a.test"]


def test_an_ephemeral_needs_an_existing_thread_and_takes_no_reaction(slack, api, ana, room):
    parent = ana.say(room, "parent")
    where = {"channel": room.id, "thread_ts": parent.ts}
    api.chat_postEphemeral(user=ana.id, text="lost", **where)
    ana.say(parent, "reply")
    ts = api.chat_postEphemeral(user=ana.id, text="seen", **where)["message_ts"]
    assert [message.text for message in ana.sees(parent)] == ["reply", "seen"]
    assert (
        refusal(api.reactions_add, channel=room.id, timestamp=ts, name="x") == "message_not_found"
    )
    absent = slack.add_member("Ben").id
    assert refusal(api.chat_postEphemeral, user=absent, text="x", **where) == "user_not_in_channel"


def test_a_reaction_is_added_and_removed_once(api, ana, room):
    reaction = {"channel": room.id, "timestamp": ana.say(room, "hi").ts, "name": "+1"}
    api.reactions_add(**reaction)
    assert refusal(api.reactions_add, **reaction) == "already_reacted"
    api.reactions_remove(**reaction)
    assert refusal(api.reactions_remove, **reaction) == "no_reaction"


def test_a_download_without_access_is_a_sign_in_page(slack, api):
    url = api.files_info(file=slack.add_file("a b.pdf", b"%PDF")["id"])["file"]["url_private"]
    with httpx.Client(headers={"Authorization": f"Bearer {api.token}"}, trust_env=False) as http:
        assert http.get(url).content == b"%PDF"
        slack.workspace.scopes.remove("files:read")
        page = http.get(url)
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html")


def test_rate_limits_come_in_slacks_form(slack, api):
    slack.fail_next("auth.test", Fault.RATE_LIMIT)
    assert refusal(api.auth_test) == "ratelimited"
    slack.limit_rate("auth.test", calls=1, seconds=600)
    api.auth_test()
    with pytest.raises(SlackApiError) as caught:
        api.auth_test()
    assert caught.value.response.status_code == 429
    assert int(caught.value.response.headers["Retry-After"]) > 0


def test_an_export_is_served_with_its_threads_and_without_its_tokens(slack, api, tmp_path):
    file = {"id": "F1", "url_private": "https://files.example.test/a?t=xoxe-1"}
    files = {
        "users.json": [{"id": "U1", "team_id": "T1", "name": "ana"}],
        "channels.json": [{"id": "C1", "name": "room", "members": ["U1"]}],
        "room/2024-01-01.json": [{"ts": "1.000000", "text": "parent", "files": [file]}],
        "room/2024-01-02.json": [{"ts": "2.000000", "thread_ts": "1.000000", "text": "reply"}],
        "room/2024-01-03.json": "not a list",
    }
    (tmp_path / "room").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    assert [failure.item for failure in slack.load_export(tmp_path)] == ["room/2024-01-03.json"]
    assert (api.auth_test()["team_id"], slack.person("ana").role) == ("T1", "member")
    [parent] = api.conversations_history(channel="C1")["messages"]
    assert parent["reply_count"] == 1
    assert parent["files"][0]["url_private"].startswith(slack.url)


def test_a_real_export_pages_to_its_end(slack, api, shared_data):
    assert slack.load_export(shared_data / "slack/hyperledger-core.zip") == []
    busiest = max(slack.workspace.channels.values(), key=lambda channel: len(channel.timeline))
    served = pages(api.conversations_history(channel=busiest.id, limit=999))
    assert sum(map(len, served)) == len(busiest.timeline) > 999
