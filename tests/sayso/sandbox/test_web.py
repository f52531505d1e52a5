"""The browser window on the sandbox, driving a tiny Bolt app."""

import httpx
import pytest

from sayso.sandbox.slack import SlackSandbox
from sayso.sandbox.web import SlackWindow
from tests.browser import chromium, send, visit
from tests.sayso.sandbox.test_slack_app import over_http, tiny_app

HOSTILE = '<img src=x onerror="document.title=1"> <!channel> <@U0SAYSO> &amp;'


@pytest.fixture
def slack():
    with SlackSandbox() as slack, over_http(slack, tiny_app(slack)):
        slack.workspace.features = {
            "slash_commands": [{"command": "/ask"}],
            "shortcuts": [{"type": "message", "name": "Remember this", "callback_id": "save"}],
        }
        ana, gus = slack.add_member("Ana Ruiz"), slack.add_guest("Gus Lee")
        ana.say(slack.add_channel("general", ana), "Internal only")
        slack.add_channel("client", ana, gus)
        yield slack


@pytest.fixture
def window(slack):
    with SlackWindow(slack) as window:
        yield window


@pytest.fixture
def http(window):
    with httpx.Client(base_url=window.url, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, window):
    with visit(browser, window.url) as page:
        page.get_by_text("Internal only").wait_for()
        yield page


def test_only_the_page_itself_is_answered(slack, window, http):
    action = {"as": "ana", "do": "type", "channel": "general", "text": "hi"}
    assert "default-src 'none'" in http.get("/").headers["content-security-policy"]
    assert http.get("/welcome", headers={"Host": "other.test"}).status_code == 403
    assert http.post("/act", json=action).status_code == 403
    assert (
        http.post("/act", json=action, headers={"Origin": "http://other.test"}).status_code == 403
    )
    assert len(slack.channel("general").timeline) == 1
    assert http.post("/act", json=action, headers={"Origin": window.url}).status_code == 200


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b'{"as": "nobody"}',
        b'{"as": "ana", "do": "submit", "answers": {}}',
        b'{"as": "gus", "do": "type", "channel": "general", "text": "hi"}',
    ],
)
def test_a_bad_action_gets_an_explanation(window, http, body):
    reply = http.post("/act", content=body, headers={"Origin": window.url})
    assert (reply.status_code, list(reply.json())) == (400, ["error"])


def test_a_guest_is_sent_nothing_of_a_channel_they_are_not_in(slack, http):
    shown = http.get("/screen", params={"as": "gus", "channel": slack.channel("general").id})
    assert shown.json()["channel"]["name"] == "client"
    assert "Internal" not in shown.text and "general" not in shown.text


def test_a_visitor_mentions_the_app_then_reacts_and_clicks_in_the_thread(slack, page):
    send(page, "@Sayso hello")
    page.get_by_role("link", name="1 reply").click()
    card = page.get_by_role("log", name="Replies").get_by_label("Message from Sayso")
    card.get_by_role("button", name="React with :+1:").click()
    card.get_by_role("button", name=":+1: 1", pressed=True).wait_for()
    card.get_by_role("button", name="Yes").click()
    card.get_by_text("Agreed by @Ana Ruiz").wait_for()
    send(page, "/ask here?", box="Reply")
    page.get_by_text("Slack takes no commands in a thread").wait_for()
    assert [d.event["reaction"] for d in slack.events("reaction_added")] == ["+1"]


def test_a_private_answer_goes_when_the_visitor_becomes_a_guest(page):
    page.get_by_role("link", name="client").click()
    page.get_by_role("heading", name="client").wait_for()
    send(page, "/ask Secret?")
    page.get_by_text("Only visible to you").wait_for()
    page.get_by_label("You are").select_option(label="Gus Lee (guest)")
    page.get_by_role("link", name="general").wait_for(state="detached")
    assert page.get_by_text("Secret?").count() == 0


def test_a_modal_shows_errors_and_keeps_what_was_typed(slack, page):
    page.get_by_role("button", name="Remember this").click()
    modal = page.get_by_role("dialog", name="Remember")
    modal.get_by_label("Kind").select_option(label="Decision")
    modal.get_by_label("Wording").fill("no")
    modal.get_by_role("button", name="Save").click()
    modal.get_by_text("Too thin").wait_for()
    modal.get_by_label("Wording").fill("Ship Friday")
    modal.get_by_role("button", name="Save").click()
    modal.wait_for(state="hidden")
    assert [message.text for message in slack.person("ana").dm.timeline] == [
        "decision: Ship Friday"
    ]


def test_the_home_tab_opens_a_modal_that_escape_closes(slack, page):
    page.get_by_role("link", name="Home").click()
    page.get_by_role("region", name="Home tab").get_by_role("button", name="Yes").click()
    page.get_by_role("dialog").wait_for()
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="hidden")
    assert slack.person("ana").modal is None


def test_html_and_forged_tokens_stay_text(slack, page):
    ana, general = slack.person("ana"), slack.channel("general")
    ana.say(general, "<javascript:alert(1)|press> <script>alert(1)</script> <@constructor>")
    ana.say(general, "*שלום* עולם")
    send(page, HOSTILE)
    log = page.get_by_role("log", name="Messages")
    log.get_by_text(HOSTILE, exact=True).wait_for()
    assert log.locator("img, script, a").count() == 0
    assert log.locator("p:dir(rtl) b").all_inner_texts() == ["שלום"]
    assert slack.events("app_mention") == []
