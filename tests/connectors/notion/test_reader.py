import random
from datetime import timedelta

import pytest

from benchmarks.notion_requests import measure
from connectors.notion import NotionApi, describe, stamps
from connectors.notion.reader import SWEEP_SIZE
from policies.errors import AccessError, SaysoError
from policies.labels import TEAM
from sayso.sandbox.notion import rich_text
from sayso.sandbox.server import Reply
from tests.connectors.notion_wiki import Wiki, opened


@pytest.fixture
def wiki(tmp_path):
    with opened(tmp_path) as wiki:
        yield wiki
        assert wiki.notion.writes == []


@pytest.fixture
def notion(wiki):
    return wiki.notion


@pytest.mark.parametrize(
    "link",
    [
        "{id}",
        " {bare} ",
        "https://app.notion.com/p/Cafe-{bare}?pvs=4#{other}",
        "https://www.notion.so/acme/{bare}?v={other}",
        "https://www.notion.so/{other}?v={other}&p={bare}",
    ],
)
def test_a_page_is_connected_by_link_or_id(wiki, link):
    link = link.format(id=wiki.root, bare=wiki.root.replace("-", ""), other="a" * 32)
    connection = describe(wiki.api, link, TEAM, "Acme")
    assert (connection.target, connection.project) == (wiki.root, "Acme")
    assert connection.name == "Handbook and the pages under it"


def test_connecting_says_what_is_wrong(wiki, notion):
    with pytest.raises(SaysoError, match="not a Notion link"):
        describe(wiki.api, "https://[handbook", TEAM)
    with pytest.raises(AccessError, match="Connections"):
        describe(wiki.api, "a" * 32, TEAM)
    with pytest.raises(AccessError, match="NOTION_TOKEN"):
        describe(NotionApi("revoked", notion.url), wiki.root, TEAM)
    with pytest.raises(AccessError, match="NOTION_TOKEN"):
        NotionApi("", notion.url)
    notion.trash(wiki.root)
    with pytest.raises(SaysoError, match="trash"):
        describe(wiki.api, wiki.root, TEAM)


def test_a_database_can_be_the_root(wiki, notion):
    wiki.root = notion.add_database("Leads")
    row = notion.add_row(wiki.root, "Acme")
    assert describe(wiki.api, wiki.root, TEAM).name == "Leads and its rows"
    wiki.sync()
    assert wiki.titles() == {wiki.root: "Leads", row: "Leads / Acme"}


def test_passages_follow_headings_and_keep_their_authors(wiki, notion):
    ada = notion.add_user("Ada Lind")
    text = f'# Rates\n\nAsk <mention url="user://{ada}" />.\n\n## Retainers\n\nTen days.'
    page = notion.add_page("Pricing", text, wiki.root)
    notion.add_comment(page, "Twelve from May.", ada)
    wiki.sync()
    assert wiki.titles()[page] == "Handbook / Pricing"
    assert [(p.place, p.kind, p.author, p.text) for p in wiki.passages(page)] == [
        ("Rates", "section", "Workspace Owner", "# Rates\n\nAsk @Ada Lind."),
        ("Rates > Retainers", "section", "Workspace Owner", "## Retainers\n\nTen days."),
        ("Comments", "message", "Ada Lind", "Twelve from May."),
    ]


def test_meeting_notes_keep_speaker_and_time(wiki, notion):
    text = (
        "<meeting-notes>\nKickoff\n<meeting-notes-section-summary>Launch in May."
        "</meeting-notes-section-summary><meeting-notes-section-transcript>\n"
        "[00:04] Bo: May it is.\n</meeting-notes-section-transcript></meeting-notes>"
    )
    page = notion.add_page("Monday", text, wiki.root)
    wiki.sync()
    summary, turn = wiki.passages(page)
    assert summary.place == "Kickoff > Summary"
    assert (turn.author, turn.place, turn.text) == ("Bo", "00:04", "May it is.")


def test_rows_are_read_with_their_properties(wiki, notion):
    database = notion.add_database("Deals", wiki.root)
    inside = [notion.add_page(f"P{number}", parent=wiki.root) for number in range(42)]
    related = [{"id": id} for id in (notion.add_page("Salaries"), *inside)]
    values = {
        "Budget": 0,
        "Due": {"date": {"start": "2026-05-01", "end": None}},
        "Empty": {"select": None},
        "Key": {"unique_id": {"prefix": "D", "number": 7}},
        "Late": {"formula": {"type": "boolean", "boolean": False}},
        "Odd": {"formula": {"type": "unsupported", "unsupported": {}}},
        "Owner": {"people": [{"object": "user", "id": id} for id in (notion.owner, database)]},
        "Pages": {"relation": related},
        "Roll": {
            "rollup": {"type": "array", "array": [{"type": "title", "title": rich_text("X")}]}
        },
        "Tags": ["web", "print"],
    }
    row = notion.add_row(database, "Acme", values, "Signed.")
    wiki.sync()
    assert wiki.text(row).splitlines() == [
        "Acme",
        "Budget: 0",
        "Due: 2026-05-01",
        "Key: D-7",
        "Late: No",
        "Owner: Workspace Owner, someone",
        "Pages: " + ", ".join(f"P{number}" for number in range(39)) + " and 3 more",
        "Roll: X",
        "Tags: web, print",
        "Signed.",
    ]


def test_pages_are_read_at_any_depth(wiki, notion):
    page = wiki.root
    for number in range(60):
        page = notion.add_page(f"L{number}", parent=notion.add_block(page))
    wiki.sync()
    assert wiki.titles()[page] == "Handbook / … / L56 / L57 / L58 / L59"


def test_nothing_outside_the_tree_is_stored(wiki, notion):
    outside = notion.add_page("Salaries", "Secret")
    notion.add_row(notion.add_database("Staff", outside), "Ada")
    notion.edit(wiki.root, f'<page url="https://notion.so/{outside}">A link</page>')
    wiki.sync()
    notion.add_page("Bonuses", parent=notion.add_block(outside))
    wiki.sync()
    assert list(wiki.titles()) == [wiki.root]


def test_a_token_without_comments_or_users_still_reads_pages(wiki, notion):
    notion.capabilities = {"content"}
    notion.edit(wiki.root, f'Ask <mention url="user://{notion.owner}" />')
    assert describe(wiki.api, wiki.root, TEAM).name.endswith("without comments")
    assert not wiki.sync().failed
    assert wiki.text(wiki.root) == "Ask @someone"


def test_an_edit_keeps_unchanged_passages_whatever_links_are_signed_with(wiki, notion):
    logo = "# Logo\n\n![Logo](https://s3.test/logo.png?X-Amz-Signature=)\n\n# Rates\n\n"
    notion.edit(wiki.root, logo + "Ten")
    wiki.sync()
    before = wiki.passages(wiki.root)[0]
    notion.edit(wiki.root, logo + "Twelve")
    wiki.sync()
    kept, changed = wiki.passages(wiki.root)
    assert (kept.id, kept.text) == (before.id, "# Logo\n\n![Logo](https://s3.test/logo.png)")
    assert changed.text == "# Rates\n\nTwelve"


def test_a_rename_or_move_changes_the_paths_below(wiki, notion):
    clients, old = (notion.add_page(title, parent=wiki.root) for title in ("Clients", "Old"))
    acme = notion.add_page("Acme", parent=clients)
    row = notion.add_row(notion.add_database("Deals", acme), "Site")
    wiki.sync()
    notion.edit(clients, title="Customers")
    wiki.sync()
    assert wiki.titles()[row] == "Handbook / Customers / Acme / Deals / Site"
    notion.move(acme, old)
    notion.trash(clients)
    wiki.sync()
    assert wiki.titles()[row] == "Handbook / Old / Acme / Deals / Site"
    assert clients not in wiki.titles()


@pytest.mark.parametrize("how", ["trash", "unshare", "move"])
def test_a_page_that_leaves_takes_its_subtree_with_it(wiki, notion, how):
    page = notion.add_page("Clients", parent=wiki.root)
    notion.add_row(notion.add_database("Deals", page), "Acme")
    wiki.sync()
    assert len(wiki.titles()) == 4
    getattr(notion, how)(page, *[notion.add_page("Elsewhere")] * (how == "move"))
    wiki.sync()
    assert list(wiki.titles()) == [wiki.root]


def test_a_trashed_row_goes_and_comes_back_when_restored(wiki, notion):
    row = notion.add_row(notion.add_database("Deals", wiki.root), "Acme")
    wiki.sync()
    notion.trash(row)
    wiki.sync()
    assert row not in wiki.titles()
    notion.restore(row)
    wiki.sync()
    assert row in wiki.titles()


@pytest.mark.parametrize("holder", ["database", "toggle"])
def test_what_is_unshared_and_shared_again_needs_no_sweep(wiki, notion, holder):
    if holder == "database":
        notion.add_row(unshared := notion.add_database("Deals", wiki.root), "Acme")
    else:
        unshared = notion.add_page("Acme", parent=notion.add_block(wiki.root))
    wiki.sync()
    before = wiki.titles()
    notion.unshare(unshared)
    wiki.sync()
    assert list(wiki.titles()) == [wiki.root]
    notion.share(unshared)
    wiki.sync()
    assert wiki.titles() == before
    assert wiki.requests_of_sync() == 2


def test_an_integration_that_may_not_read_content_is_told_so_once(wiki, notion):
    notion.add_page("Rates", parent=wiki.root)
    notion.capabilities.remove("content")
    [failure] = wiki.sync().failed
    assert "Read content" in failure.reason


def test_an_unshared_root_removes_everything_until_it_is_shared_again(wiki, notion):
    notion.add_page("Rates", parent=wiki.root)
    wiki.sync()
    before = wiki.titles()
    notion.unshare(wiki.root)
    assert "no longer shared" in wiki.sync().failed[0].reason
    assert wiki.titles() == {}
    notion.share(wiki.root)
    wiki.sync()
    assert wiki.titles() == before


def test_a_revoked_token_or_a_proxy_404_removes_nothing(wiki, notion):
    wiki.sync()
    notion.fail_next("/v1/", Reply(404, b"Not found"), times=8)
    assert "HTTP 404" in wiki.sync().failed[0].reason
    notion.token = "another"
    assert "NOTION_TOKEN" in wiki.sync().failed[0].reason
    assert list(wiki.titles()) == [wiki.root]


def test_a_lagging_search_loses_no_page_and_no_edit(wiki, notion):
    notion.search_lag = timedelta(minutes=20)
    page = notion.add_page("Rates", "Ten", wiki.root)
    wiki.sync()
    notion.edit(page, "Twelve")
    assert wiki.requests_of_sync() == 2
    assert wiki.text(page) == "Ten"
    wiki.sync(after=notion.search_lag)
    assert wiki.text(page) == "Twelve"


def test_the_sweep_finds_what_moves_no_edit_time(wiki, notion):
    page = notion.add_page("Rates", "Ten", wiki.root)
    comment = notion.add_comment(page, "Too low")
    wiki.sync()
    notion.edit(page, "Twelve", quietly=True)
    notion.resolve_comment(page, comment)
    notion.add_comment(page, "Better")
    wiki.sync(after=timedelta(hours=1))
    assert wiki.text(page) == "Twelve\nBetter"


def test_the_sweep_is_spread_over_runs(wiki, notion):
    pages = [notion.add_page("P", "Old", wiki.root) for _ in range(SWEEP_SIZE + 10)]
    wiki.sync()
    for page in pages:
        notion.edit(page, "New", quietly=True)
    wiki.sync(after=timedelta(hours=1))
    assert 0 < [wiki.text(page) for page in pages].count("New") <= SWEEP_SIZE
    wiki.sync()
    assert {wiki.text(page) for page in pages} == {"New"}
    assert wiki.requests_of_sync() == 2


def test_a_new_reader_version_rereads_every_page(wiki, notion, monkeypatch):
    page = notion.add_page("Rates", "Ten", wiki.root)
    wiki.sync()
    notion.edit(page, "Twelve", quietly=True)
    monkeypatch.setattr(stamps, "READER_VERSION", stamps.READER_VERSION + 1)
    wiki.sync()
    assert wiki.text(page) == "Twelve"


@pytest.mark.parametrize("seed", range(4))
def test_following_changes_ends_where_a_first_sync_does(wiki, notion, tmp_path, seed):
    chance = random.Random(seed)
    holders = [wiki.root, notion.add_page("Outside")]
    for step in range(80):
        one, other = chance.choice(holders), chance.choice(holders)
        movable = one != wiki.root and notion.items[one] not in notion.items[other].lineage()
        match chance.choice(["add", "add", "add", "nest", "edit", "move", "trash", "sync", "sync"]):
            case "add":
                holders.append(notion.add_page(f"P{step}", "Text", one))
            case "nest":
                holders.append(notion.add_page(f"N{step}", "Text", notion.add_block(one)))
                holders.append(notion.add_row(notion.add_database(f"D{step}", other), "Row"))
            case "edit":
                notion.edit(one, f"Text {step}", f"T{step}")
            case "move" if movable:
                notion.move(one, other)
            case "trash" if movable:
                (notion.restore if notion.items[one].trashed else notion.trash)(one)
            case "sync":
                wiki.sync(after=timedelta(seconds=chance.choice([1, 100])))
    wiki.sync()
    with Wiki(notion, wiki.root, tmp_path / "fresh") as fresh:
        fresh.sync()
        assert wiki.titles() == fresh.titles()
        assert [*map(wiki.text, fresh.titles())] == [*map(fresh.text, fresh.titles())]


@pytest.mark.parametrize(("comments", "outside", "budget"), [(True, 0, 2200), (False, 500, 1200)])
def test_a_thousand_pages_stay_within_the_request_budget(comments, outside, budget):
    runs = measure(comments, 1000, outside)
    (_, first), (_, routine) = next(runs), next(runs)
    runs.close()
    assert first.sources == 1000
    assert first.requests <= budget
    assert first.checkpoint_bytes < 1000
    assert (routine.requests, routine.sources) == (2, 0)


def test_pages_in_nested_folders_are_read_and_an_unreadable_folder_is_counted(wiki, notion):
    clients = notion.add_folder("Clients", wiki.root, '<file source="https://x.test/a.pdf" />')
    terms = notion.add_page("Terms", "Two rounds of changes.", notion.add_folder("Acme", clients))
    lost = f'<folder url="https://app.notion.com/p/{"a" * 32}">Salaries</folder>'
    notion.edit(wiki.root, f"Welcome.\n\n{lost}")
    report = wiki.sync()
    assert (wiki.text(wiki.root), wiki.text(terms)) == ("Welcome.", "Two rounds of changes.")
    assert report.omitted == {"binary_attachments": 1, "unreadable_blocks": 1}


def test_an_archived_row_is_no_longer_evidence(wiki, notion):
    rates = notion.add_database("Rates", wiki.root)
    old, new = (notion.add_row(rates, year, {"Rate": 100}) for year in ("2025", "2026"))
    wiki.sync()
    assert wiki.passages(old)
    notion.archive(old)
    wiki.sync()
    assert (len(wiki.passages(old)), len(wiki.passages(new))) == (0, 1)
