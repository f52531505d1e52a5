"""The demo's page as a first-time visitor meets it: on a laptop, on a phone and by keyboard."""

import pytest
from playwright.sync_api import expect

from sayso.demo import tour
from sayso.demo.stage import stage
from sayso.sandbox.web import SlackWindow
from tests.browser import chromium, send, visit, wait_until

PHONE = {"width": 390, "height": 740}
OPAQUE = "node.checkVisibility({opacityProperty: true})"
SCROLLS_INTO_VIEW = """new Promise(resolve => {
    node.scrollIntoView({block: "nearest", inline: "nearest"});
    new IntersectionObserver(([seen]) => resolve(seen.intersectionRatio >= 0.99)).observe(node);
})"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def demo():
    with stage(None) as demo:
        demo.sync()
        yield demo


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, demo):
    window = SlackWindow(demo.slack, suggestions=tour.suggestions(demo))
    with window, visit(browser, window.url) as page:
        page.get_by_role("heading", name="general").wait_for()
        yield page


def go_to(page, channel):
    page.get_by_role("link", name=channel, exact=True).click()
    page.get_by_role("heading", name=channel).wait_for()


def from_sayso(page, log):
    return page.get_by_role("log", name=log).get_by_label("Message from Sayso")


def test_the_page_says_what_sayso_is_and_a_suggestion_brings_its_reply_into_view(page):
    expect(page.get_by_text("Sayso is a team's memory")).to_be_in_viewport()
    for control in ("React with :brain:", "Remember this"):
        wait_until(page.get_by_role("button", name=control).last, OPAQUE)
    page.get_by_role("button", name="State a decision").click()
    expect(from_sayso(page, "Replies").get_by_text("Want me to remember")).to_be_in_viewport()


def test_a_reply_comes_into_view_from_far_up_the_channel(page):
    page.set_viewport_size({"width": 1000, "height": 480})
    page.get_by_role("log", name="Messages").evaluate("node => node.scrollTo(0, 0)")
    send(page, "/sayso help")
    expect(page.get_by_text("Only visible to you").last).to_be_in_viewport()


def test_a_reload_keeps_the_person_and_the_channel(page):
    page.get_by_label("You are").select_option(label="Ines Costa (member)")
    go_to(page, "leads")
    page.reload()
    page.get_by_role("heading", name="leads").wait_for()
    expect(page.locator("#person option:checked")).to_have_text("Ines Costa (member)")


def test_a_draft_stays_in_the_channel_where_it_was_typed(page):
    box = page.get_by_role("textbox", name="Message", exact=True)
    go_to(page, "leads")
    box.fill("between us")
    go_to(page, "client-harbour")
    expect(box).to_have_value("")
    go_to(page, "leads")
    expect(box).to_have_value("between us")


def test_a_brief_shows_the_lead_a_note_an_overdue_task_and_the_clients_words(page):
    page.get_by_role("button", name="Get a brief").click()
    brief = from_sayso(page, "Messages").last
    for words in ("Led by Ines Costa", "British English", "overdue, was due", "Gus Hale"):
        expect(brief).to_contain_text(words)


def test_a_question_is_passed_on_comes_back_and_then_answers_a_third_person(page):
    def become(name, channel):
        page.get_by_label("You are").select_option(label=f"{name} (member)")
        page.get_by_role("link", name=channel, exact=True).click()
        expect(page.locator("#title")).to_contain_text(channel)

    def press(name):
        page.get_by_role("button", name=name, exact=True).last.click()

    for button in ("Pass a question on", "Ask the team…", "Ask Ines Costa"):
        press(button)
    page.get_by_text("I asked Ines Costa").wait_for()

    become("Ines Costa", "Sayso")
    press("Pass it on…")
    page.get_by_label("Who would know?").select_option(label="Tom Weller")
    press("Ask")
    page.get_by_text("I asked Tom Weller").wait_for()

    become("Tom Weller", "Sayso")
    press("Answer")
    page.get_by_label("Your answer").fill("Tuesdays")
    page.get_by_label("Keep it as a note?").select_option("yes")
    press("Send")
    page.get_by_text("I sent your answer to Priya Nair").wait_for()

    become("Priya Nair", "Sayso")
    expect(from_sayso(page, "Messages").last).to_contain_text("Tuesdays")
    become("Ines Costa", "studio")
    press("Pass a question on")
    for words in ("Here is what I know", "Tuesdays", "said by Tom Weller"):
        expect(from_sayso(page, "Messages").last).to_contain_text(words)


def test_a_refusal_is_a_sentence(page):
    send(page, "/nonsense")
    expect(page.get_by_role("alert")).to_contain_text("There is no such command. Try /recall")


def test_a_link_to_a_made_up_service_stays_on_the_page(page):
    page.get_by_role("button", name="Ask a question").click()
    answer = from_sayso(page, "Messages").filter(has_text="delivered as SVG").last
    answer.get_by_role("button", name="Show source").first.click()
    answer.locator("a[href='#']").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("made up")
    assert len(page.context.pages) == 1


def test_on_a_phone_the_conversation_has_the_whole_width_and_every_answer_is_in_reach(page):
    page.set_viewport_size(PHONE)
    wait_until(page.get_by_role("navigation"), f"node.offsetHeight < {PHONE['height']} / 6")
    page.get_by_role("button", name="Ask a question").click()
    hit = from_sayso(page, "Messages").last.get_by_text("delivered as SVG").first
    wait_until(hit, f"node.offsetWidth > {PHONE['width']} * 0.7")
    page.get_by_text("What is this?").click()
    page.get_by_role("button", name="Review what Sayso found").click()
    card = from_sayso(page, "Replies").last
    for name in ("white_check_mark", "+1", "x"):
        button = card.get_by_role("button", name=f"React with :{name}:")
        wait_until(button, SCROLLS_INTO_VIEW)
        wait_until(button, OPAQUE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_by_keyboard_the_composer_is_one_tab_away_and_focus_survives_a_decision(page):
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Message", exact=True)).to_be_focused()

    page.get_by_role("button", name="Review what Sayso found").click()
    card = from_sayso(page, "Replies").last
    card.get_by_role("button", name="React with :white_check_mark:").focus()
    page.keyboard.press("ArrowRight")
    expect(card.get_by_role("button", name="React with :+1:")).to_be_focused()
    card.get_by_role("button", name="Reject").focus()
    page.keyboard.press("Enter")
    card.get_by_role("button", name="Undo").wait_for()
    expect(card).to_be_focused()
