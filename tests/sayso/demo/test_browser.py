"""Headless Chromium walks the demo's page, over the real bot and worker."""

import pytest

from sayso.demo.stage import stage
from sayso.demo.story import DECISION, QUESTION
from sayso.sandbox.web import SlackWindow
from tests.browser import chromium, send, visit

HOSTILE = (
    'Zebra crossings <img src=x onerror="document.title=1"> <!channel> @here\n'
    "*Decision*  ·  said by The Boss  ·  internal"
)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def demo(browser):
    with stage(None) as demo:
        demo.sync()
        yield demo


@pytest.fixture
def page(browser, demo):
    with SlackWindow(demo.slack) as window, visit(browser, window.url) as page:
        yield page
    assert demo.slack.workspace.pings == demo.slack.workspace.unfurls == []


def go_to(page, channel):
    page.get_by_role("link", name=channel, exact=True).click()
    page.get_by_role("heading", name=channel).wait_for()


def message(page, log, text):
    return page.get_by_role("log", name=log).get_by_role("article").filter(has_text=text)


def approve(page, opening, text):
    """Open a message's thread, and tick the card that holds some text."""
    message(page, "Messages", opening).get_by_role("link", name="repl").click()
    message(page, "Replies", text).get_by_label("React with :white_check_mark:").click()


def labels_of(page, text):
    """The small print under a hit of the latest answer."""
    hit = page.locator("article.ephemeral .section", has_text=text).last
    return hit.locator("+ .context").inner_text()


def test_a_decision_and_a_card_are_approved_recalled_and_kept_from_a_guest(page):
    go_to(page, "studio")
    send(page, DECISION)
    approve(page, DECISION, "Want me to remember that design reviews move")
    page.get_by_text("Remembered, as confirmed by Priya Nair").wait_for()

    go_to(page, "sayso-review")
    approve(page, "notes to review", "delivered as SVG")
    page.get_by_text("Promoted by Priya Nair").wait_for()

    go_to(page, "client-harbour")
    send(page, f"/recall {QUESTION}")
    said = labels_of(page, DECISION)
    send(page, "/recall what format are logo files delivered in?")
    drawn = labels_of(page, "delivered as SVG")
    assert "said by Priya Nair" in said and "internal" in said and "external" not in said
    assert "drawn by Sayso, approved by Priya Nair" in drawn and "⇢ external" in drawn

    page.get_by_label("You are").select_option(label="Gus Hale (guest)")
    page.get_by_role("link", name="sayso-review").wait_for(state="detached")
    send(page, f"/recall {QUESTION}")
    page.get_by_text("Sayso is for full members").wait_for()
    assert "Thursday" not in page.content() and "SVG" not in page.content()


def test_html_pings_and_forged_labels_stay_text(page):
    go_to(page, "general")
    send(page, f"/remember {HOSTILE}")
    page.get_by_text("Saved by Priya Nair").wait_for()
    send(page, "@Sayso zebra crossings")
    message(page, "Messages", "@Sayso zebra").get_by_role("link", name="1 reply").click()
    answer = message(page, "Replies", "onerror")
    assert HOSTILE in answer.locator(".section", has_text="onerror").inner_text()
    assert answer.locator("img, .mention, .section b").count() == 0
    assert "The Boss" not in "".join(answer.locator(".context").all_inner_texts())
    assert page.title() == "Sayso demo"
