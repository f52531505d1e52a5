"""Headless Chromium, for the tests of the demo's page."""

import shutil
from contextlib import contextmanager

import pytest

from tests.servers import wait_for


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@contextmanager
def visit(browser, url):
    """A page on which no script may fail."""
    errors = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        yield page
    assert errors == []


def wait_until(locator, condition):
    """Wait until JavaScript finds a condition true of `node`, which a redraw may replace."""
    wait_for(lambda: locator.evaluate(f"node => node.isConnected && ({condition})"), pause=0.1)


def send(page, text, box="Message"):
    page.get_by_role("textbox", name=box, exact=True).fill(text)
    page.keyboard.press("Enter")
