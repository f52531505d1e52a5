"""A real Bolt app against the Slack stand-in, over Socket Mode and over signed HTTP."""

import re
from contextlib import contextmanager

import pytest
from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from sayso.sandbox.server import Reply, StandIn
from sayso.sandbox.slack import SlackError, SlackSandbox


def plain(text):
    return {"type": "plain_text", "text": text}


def card(text):
    button = {"type": "button", "action_id": "yes", "text": plain("Yes"), "value": "7"}
    return [{"type": "section", "text": plain(text)}, {"type": "actions", "elements": [button]}]


KINDS = [{"text": plain(kind.title()), "value": kind} for kind in ("memory", "decision")]
FORM = {
    "type": "modal",
    "callback_id": "form",
    "title": plain("Remember"),
    "submit": plain("Save"),
    "blocks": [
        {
            "type": "input",
            "block_id": "words",
            "label": plain("Wording"),
            "element": {"type": "plain_text_input", "action_id": "a", "initial_value": "draft"},
        },
        {
            "type": "input",
            "block_id": "kind",
            "label": plain("Kind"),
            "element": {
                "type": "static_select",
                "action_id": "a",
                "options": KINDS,
                "initial_option": KINDS[0],
            },
        },
    ],
}


def tiny_app(slack):
    """An app that touches every surface once."""
    secret = slack.env["SLACK_SIGNING_SECRET"]
    app = App(client=slack.client(), signing_secret=secret, process_before_response=True)

    @app.command("/ask")
    def ask(ack, command):
        ack(text="fallback", blocks=card(command["text"]))

    @app.action("yes")
    def yes(ack, body, client):
        if "response_url" in body:
            WebhookClient(body["response_url"]).send(text=f"Agreed by <@{body['user']['id']}>")
        else:
            client.views_open(trigger_id=body["trigger_id"], view=FORM)
        ack()

    @app.shortcut("save")
    def save(ack, body, client):
        client.views_open(trigger_id=body["trigger_id"], view=FORM)
        ack()

    @app.view("form")
    def form(ack, view, body, client):
        values = view["state"]["values"]
        words, kind = values["words"]["a"]["value"], values["kind"]["a"]["selected_option"]["value"]
        if words == "no":
            return ack(response_action="errors", errors={"words": "Too thin"})
        client.chat_postMessage(channel=body["user"]["id"], text=f"{kind}: {words}")
        return ack()

    @app.event("app_mention")
    def mentioned(event, say):
        say(text="fallback", blocks=card("Shall I?"), thread_ts=event["ts"])

    @app.event("app_home_opened")
    def home(event, client):
        client.views_publish(user_id=event["user"], view={"type": "home", "blocks": card("Home")})

    @app.event("reaction_removed")
    def broken():
        raise RuntimeError("This event is never acknowledged.")

    app.event("message")(lambda: None)
    app.event(re.compile("reaction_added|user_change|(member|channel|group)_.+"))(lambda: None)
    return app


@contextmanager
def over_socket(slack, app):
    handler = SocketModeHandler(app, slack.env["SLACK_APP_TOKEN"])
    handler.connect()
    slack.wait_for(lambda: slack.courier.connected)
    try:
        yield
    finally:
        slack.courier.sockets.close()  # or the client waits out a 3 s read before it closes
        handler.close()


class Endpoint(StandIn):
    def __init__(self, app):
        super().__init__()
        self.app = app

    def handle(self, request):
        answer = self.app.dispatch(BoltRequest(body=request.body.decode(), headers=request.headers))
        return Reply(answer.status, answer.body.encode(), answer.first_headers())


@contextmanager
def over_http(slack, app):
    with Endpoint(app) as endpoint:
        slack.courier.use_http(f"{endpoint.url}/slack/events")
        yield


@pytest.fixture(scope="module", params=[over_socket, over_http])
def slack(request):
    with SlackSandbox() as slack, request.param(slack, tiny_app(slack)):
        yield slack


@pytest.fixture
def ana(slack):
    slack.settle()
    slack.courier.deliveries.clear()
    return slack.add_member("Ana Ruiz")


@pytest.fixture
def room(slack, ana):
    return slack.add_channel("room", ana)


def test_a_command_is_answered_privately_even_where_the_bot_is_absent(slack, ana):
    ben = slack.add_member("Ben")
    room = slack.add_channel("room", ana, ben, private=True, bot=False)
    assert ana.command(room, "/ask Is it  so?").acked
    assert [message.words for message in ana.sees(room)] == ["Is it  so?\nYes"]
    assert ben.sees(room) == []


def test_a_click_on_an_ephemeral_carries_no_message_and_overwrites_it(ana, room):
    ana.command(room, "/ask Sure?")
    [answer] = ana.sees(room)
    assert "message" not in ana.click(answer, "Yes").payload
    assert (answer.words, answer.only_for) == (f"Agreed by <@{ana.id}>", ana.id)


def test_a_response_url_works_five_times(ana, room):
    hook = WebhookClient(ana.command(room, "/ask Sure?").payload["response_url"])
    assert [hook.send(text="more").status_code for _ in range(6)] == [200] * 5 + [404]


def test_a_response_url_can_keep_or_delete_the_original(slack, ana, room):
    slack.client().chat_postMessage(channel=room.id, text="card", blocks=card("Sure?"))
    hook = WebhookClient(ana.click(room.timeline[0], "7").payload["response_url"])
    hook.send(text="aside", replace_original=False)
    assert len(ana.sees(room)) == 2
    hook.send(delete_original=True)
    assert [message.text for message in ana.sees(room)] == ["aside"]


def test_a_mention_arrives_twice_and_the_answer_changes_its_parent(slack, ana, room):
    question = ana.mention(room, "hello")
    slack.settle()
    assert [reply.words for reply in ana.sees(question)] == ["Shall I?\nYes"]
    events = [delivery.event for delivery in slack.courier.deliveries]
    kinds = [event.get("subtype", event["type"]) for event in events]
    assert kinds == ["message", "app_mention", "message", "message_changed"]
    assert events[2]["bot_id"] and events[3]["message"]["reply_count"] == 1
    assert all(delivery.acked for delivery in slack.courier.deliveries)


def test_a_shortcut_opens_a_modal_once_and_errors_keep_it_open(slack, ana, room):
    trigger = ana.shortcut(ana.say(room, "We ship Friday"), "save").payload["trigger_id"]
    with pytest.raises(SlackApiError, match="exchanged_trigger_id"):
        slack.client().views_open(trigger_id=trigger, view=FORM)
    with pytest.raises(SlackError, match="required_field_is_empty"):
        ana.submit({"Wording": ""})
    ana.submit({"Wording": "no"})
    assert ana.modal.errors == {"words": "Too thin"}
    ana.submit({"kind": "Decision"})
    assert ana.modal is None
    assert [message.text for message in ana.sees(ana.dm)] == ["decision: draft"]


def test_the_home_tab_is_published_and_its_buttons_work(slack, ana):
    ana.open_home()
    ana.click(slack.wait_for(lambda: ana.home), "Yes")
    assert ana.modal.data["callback_id"] == "form"


def test_an_unacknowledged_event_is_retried_three_times(slack, ana, room, monkeypatch):
    message = ana.say(room, "hi")
    ana.react(message, "+1::skin-tone-3")
    slack.settle()
    monkeypatch.setattr(slack.courier, "ack_timeout", 0.05)
    monkeypatch.setattr(slack.courier, "retry_delays", (0, 0, 0))
    ana.unreact(message, "+1::skin-tone-3")
    slack.settle()
    [delivery] = slack.events("reaction_removed")
    assert (delivery.acked, delivery.attempts) == (False, 4)


def test_a_redelivered_event_keeps_its_id(slack, ana, room):
    question = ana.mention(room, "hello")
    slack.settle()
    [first] = slack.events("app_mention")
    assert slack.redeliver(first).payload["event_id"] == first.payload["event_id"]
    assert len(question.replies) == 2


def test_the_app_misses_what_is_silent_or_out_of_its_channels(slack, ana, room):
    with slack.silently():
        ana.say(room, "missed")
    ana.say(slack.add_channel("elsewhere", ana, bot=False), "unheard")
    assert slack.courier.deliveries == []


def test_deleting_a_parent_is_a_change_and_deleting_a_reply_is_not(slack, ana, room):
    parent = ana.say(room, "parent")
    reply = ana.say(parent, "reply")
    ana.delete(parent)
    assert slack.events("message_changed")[-1].event["message"]["subtype"] == "tombstone"
    assert slack.events("message_deleted") == []
    ana.delete(reply)
    assert [d.event["deleted_ts"] for d in slack.events("message_deleted")] == [reply.ts, parent.ts]


def test_an_edit_sends_both_versions_and_keeps_the_files_and_the_forward(slack, ana, room):
    original = ana.say(ana.dm, "private words")
    message = ana.say(room, "before", files=[slack.add_file("a.txt", b"a")], forward=original)
    ana.edit(message, "after")
    event = slack.events("message_changed")[0].event
    assert (event["previous_message"]["text"], event["message"]["text"]) == ("before", "after")
    assert event["message"]["ts"] == message.ts != event["ts"]
    assert event["message"]["files"][0]["name"] == "a.txt"
    assert event["message"]["attachments"][0]["channel_id"] == ana.dm.id


def test_changes_to_people_and_channels_reach_the_app(slack, ana):
    room, ben = slack.add_channel("room", ana, bot=False), slack.add_member("Ben")
    ana.invite(room, slack.bot)
    ben.join(room)
    ben.become_guest()
    ben.leave(room)
    assert ben.sees(room) == []
    ben.deactivate()
    slack.rename(room, "client")
    slack.share(room)
    slack.make_private(room)
    slack.archive(room)
    slack.settle()
    assert [d.event.get("subtype", d.event["type"]) for d in slack.courier.deliveries] == [
        *("member_joined_channel", "channel_join") * 2,
        *("user_change", "member_left_channel", "user_change"),
        *("channel_rename", "channel_shared", "channel_convert_to_private", "group_archive"),
    ]


def test_an_outsider_can_click_but_not_run_a_command(slack, ana):
    olga = slack.add_outsider("Olga")
    room = slack.add_channel("client", ana, olga, shared=True)
    slack.client().chat_postMessage(channel=room.id, text="card", blocks=card("Sure?"))
    assert olga.click(room.timeline[0], "Yes").payload["user"]["team_id"] != ana.data["team_id"]
    with pytest.raises(SlackError, match="outsiders"):
        olga.command(room, "/ask me")


def test_the_app_reconnects_when_told_to():
    with SlackSandbox() as slack, over_socket(slack, tiny_app(slack)):
        slack.courier.sockets.disconnect()
        slack.wait_for(lambda: slack.courier.connected)
        ana = slack.add_member("Ana")
        assert ana.command(ana.dm, "/ask Back?").acked


def test_a_manifest_limits_the_events_and_commands():
    manifest = {
        "features": {"slash_commands": [{"command": "/other"}]},
        "oauth_config": {"scopes": {"bot": ["commands"]}},
        "settings": {"event_subscriptions": {"bot_events": ["message.im"]}},
    }
    with SlackSandbox() as slack, over_http(slack, tiny_app(slack)):
        slack.install(manifest)
        ana = slack.add_member("Ana")
        ana.say(slack.add_channel("room", ana), "unheard")
        ana.say(ana.dm, "heard")
        assert [delivery.event["text"] for delivery in slack.events("message")] == ["heard"]
        with pytest.raises(SlackError, match="manifest"):
            ana.command(ana.dm, "/ask me")
