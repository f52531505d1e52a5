"""Inputs that are known to break readers of Notion."""

import json
from datetime import timedelta

import pytest

from sayso.sandbox.notion import error
from sayso.sandbox.server import Fault, Reply
from tests.connectors.notion_wiki import Wiki, opened
from tests.support import dump


@pytest.fixture
def wiki(tmp_path):
    with opened(tmp_path) as wiki:
        yield wiki
        assert wiki.notion.writes == []


@pytest.fixture
def notion(wiki):
    return wiki.notion


@pytest.mark.parametrize(
    ("reply", "times"),
    [(error(400), 1), (error(403), 1), (error(404), 1), (error(500), 8), (Reply(200, {}), 1)],
)
def test_an_unreadable_page_is_reported_and_retried(wiki, notion, reply, times):
    broken = notion.add_page("Broken", "Mended", wiki.root)
    others = [notion.add_page("Fine", parent=parent) for parent in (broken, wiki.root)]
    notion.fail_next(f"{broken}/markdown", reply, times)
    assert [failure.item for failure in wiki.sync().failed] == [f"notion:{broken}"]
    assert set(wiki.titles()) == {wiki.root, *others}
    assert not wiki.sync().failed
    assert wiki.text(broken) == "Mended"


@pytest.mark.parametrize("status", [400, 404])
def test_a_block_that_cannot_be_read_is_counted_and_the_rest_kept(wiki, notion, status):
    notion.edit(wiki.root, 'Before <unknown alt="external_object_instance_page" />')
    block = notion.add_block(wiki.root, "Lost", cut_off=True)
    notion.add_block(wiki.root, "After")
    notion.fail_next(block, error(status), times=2)
    assert not wiki.sync().failed
    assert wiki.text(wiki.root) == "Before\n\nAfter"
    assert wiki.sources()[wiki.root].omitted == {"unreadable_blocks": 2}


def test_a_truncated_page_is_followed_in_order_even_round_a_cycle(wiki, notion):
    notion.edit(wiki.root, "\n\n".join(["Line"] * 150))
    outer = notion.add_block(wiki.root, "Outer", cut_off=True)
    inner = notion.add_block(outer, "Inner", cut_off=True)
    child = notion.add_page("Child", "Its own words", wiki.root)
    notion.items[wiki.root].cut_off.append(child)
    notion.items[inner].cut_off.append(outer)
    notion.add_block(wiki.root, "Last")
    wiki.sync()
    assert wiki.text(wiki.root).split() == ["Line"] * 150 + ["Outer", "Inner", "Last"]
    assert wiki.text(child) == "Its own words"


@pytest.mark.parametrize("status", [400, 404])
def test_a_linked_database_is_passed_over(wiki, notion, status):
    notion.fail_next(notion.add_database("A view", wiki.root), error(status))
    assert not wiki.sync().failed
    assert list(wiki.titles()) == [wiki.root]


def test_every_row_of_every_data_source_is_read_past_the_cap(wiki, notion):
    notion.query_cap = 110
    database = notion.add_database("Deals", wiki.root)
    rows = {notion.add_row(notion.add_data_source(database, "Old deals"), "Old")}
    for _ in range(3):
        rows |= {notion.add_row(database, "Deal") for _ in range(45)}
        wiki.wait(minutes=1)
    notion.search_lag = timedelta(days=1)
    assert not wiki.sync().failed
    assert set(wiki.titles()) == {wiki.root, database, *rows}


def test_a_listing_that_cannot_be_completed_is_reported(wiki, notion):
    notion.query_cap = 2
    database = notion.add_database("Deals", wiki.root)
    for _ in range(3):
        notion.add_row(database, "Deal")
    assert "one minute" in wiki.sync().failed[0].reason


def test_two_edits_in_one_minute_are_both_seen(wiki, notion):
    page = notion.add_page("Rates", "Ten", wiki.root)
    wiki.sync(after=timedelta(seconds=10))
    notion.edit(page, "Twelve")
    wiki.sync()
    assert wiki.text(page) == "Twelve"
    assert wiki.requests_of_sync() == 2


def test_an_edited_child_of_an_unedited_parent_is_read(wiki, notion):
    page = notion.add_page("Rates", "Ten", notion.add_page("Money", parent=wiki.root))
    database = notion.add_database("Deals", wiki.root)
    wiki.sync()
    notion.edit(page, "Twelve")
    row = notion.add_row(database, "Acme")
    wiki.sync()
    assert (wiki.text(page), wiki.text(row)) == ("Twelve", "Acme")


def test_a_list_that_times_out_is_asked_for_in_smaller_pages(wiki, notion):
    notion.slow_above = 30
    notion.capabilities = {"content"}
    database = notion.add_database("Deals", wiki.root)
    for _ in range(40):
        notion.add_row(database, "Deal")
    assert not wiki.sync().failed
    assert len(wiki.titles()) == 42


def test_a_rejected_cursor_starts_the_list_again(wiki, notion):
    for number in range(130):
        notion.add_comment(wiki.root, f"C{number}")
    comments = wiki.api.items("comments", block_id=wiki.root)
    first = next(comments)
    notion.fail_next("comments", error(400))
    texts = [comment["rich_text"][0]["plain_text"] for comment in (first, *comments)]
    assert texts == [f"C{number}" for number in range(130)]


def test_a_shared_page_needs_no_access_to_its_parent(wiki, notion):
    above = notion.add_page("Private")
    notion.move(wiki.root, above)
    notion.unshare(above)
    notion.share(wiki.root)
    assert not wiki.sync().failed
    assert wiki.titles() == {wiki.root: "Handbook"}


def test_a_failing_search_is_reported_and_its_edits_found_later(wiki, notion):
    page = notion.add_page("Rates", "Ten", wiki.root)
    notion.fail_next("search", error(504), times=16)
    assert wiki.sync().failed[0].item == "Notion's search"
    notion.edit(page, "Twelve")
    wiki.sync()
    assert wiki.text(page) == "Ten"
    wiki.sync()
    assert wiki.text(page) == "Twelve"


def test_a_long_rate_limit_ends_the_run_and_the_next_goes_on_from_there(wiki, notion):
    database = notion.add_database("Deals", wiki.root)
    rows = []
    for _ in range(5):
        rows.append(notion.add_row(database, "Deal"))
        wiki.wait(minutes=1)
    notion.fail_next(rows[3], error(429, {"Retry-After": "90"}))
    assert wiki.sync().retry_after == 90
    wiki.reconnect()
    wiki.sync()
    assert len(wiki.titles()) == 7
    assert notion.count(f"{rows[0]}/markdown") == 1
    query = next(request for request in reversed(notion.requests) if "query" in request.path)
    assert "on_or_after" in json.dumps(query.json())


def test_faults_and_two_kills_leave_the_store_as_a_clean_run_does(wiki, notion, tmp_path):
    pages = [wiki.root]
    for number in range(50):
        pages.append(notion.add_page(f"P{number}", f"# H\n\nText {number}", pages[number // 4]))
        notion.add_comment(pages[-1], f"Comment {number}")
    database = notion.add_database("Deals", pages[20])
    for number in range(40):
        notion.add_row(database, f"Deal {number}", {"Budget": number})
        wiki.wait(seconds=20)
    wiki.sync()
    with Wiki(notion, wiki.root, tmp_path / "second") as second:
        notion.fail_randomly(0.2, seed=1, faults=Fault)
        notion.fail_next("search", error(500))
        second.kill_after(sources=33)
        second.kill_after(sources=41)
        assert 0 < len(second.titles()) < len(wiki.titles())
        assert not second.sync(after=timedelta(0)).failed
        assert dump(second.brain) == dump(wiki.brain)
