import json

import pytest
from notion_client import APIResponseError, Client

from sayso.sandbox.notion import NotionSandbox


@pytest.fixture
def notion():
    with NotionSandbox() as sandbox:
        yield sandbox


@pytest.fixture
def client(notion):
    env = notion.env
    return Client(auth=env["NOTION_TOKEN"], base_url=env["NOTION_API_URL"], retry=False)


def test_writes_are_refused_and_recorded(notion, client):
    page = notion.add_page("Rates")
    with pytest.raises(APIResponseError):
        client.pages.update(page, in_trash=True)
    assert [request.method for request in notion.writes] == ["PATCH"]
    assert client.pages.retrieve(page)["in_trash"] is False


def test_unsharing_hides_a_subtree_and_trashing_marks_it(notion, client):
    top = notion.add_page("Top")
    child = notion.add_page("Child", parent=top)
    notion.trash(top)
    assert client.pages.retrieve(child)["in_trash"] is True
    assert client.search()["results"] == []
    notion.unshare(top)
    with pytest.raises(APIResponseError) as raised:
        client.pages.retrieve(child)
    assert (raised.value.status, raised.value.code) == (404, "object_not_found")


def test_edit_times_are_whole_minutes(notion, client):
    assert client.pages.retrieve(notion.add_page("A"))["last_edited_time"].endswith(":00.000Z")


def test_a_capped_query_says_so_only_in_its_status(notion, client):
    notion.query_cap = 2
    database = notion.add_database("Leads")
    for title in "abc":
        notion.add_row(database, title)
    answer = client.data_sources.query(client.databases.retrieve(database)["data_sources"][0]["id"])
    assert (len(answer["results"]), answer["has_more"]) == (2, False)
    assert answer["request_status"]["type"] == "incomplete"


def shapes(value):
    """For each object inside: what sort it is, and its keys with the types of their values."""
    if isinstance(value, list):
        for item in value:
            yield from shapes(item)
    elif isinstance(value, dict):
        if "object" in value or "type" in value:
            # `archived` left with version 2026-03-11, and `request_id` is only at the top.
            keys = value.keys() - {"archived", "request_id"}
            sort = (value.get("object"), value.get("type"))
            yield sort, {key: type(value[key]) for key in keys}
        yield from shapes(list(value.values()))


def agree(ours, theirs):
    return ours.keys() == theirs.keys() and all(
        type(None) in (ours[key], theirs[key]) or ours[key] is theirs[key] for key in ours
    )


def test_every_shape_matches_recorded_traffic(notion, client, shared_data):
    recorded = [
        shape
        for folder in ("notion-sdk-py", "ultimate-notion")
        for path in (shared_data / "notion" / folder).glob("*.json")
        for call in json.loads(path.read_text())
        for shape in shapes(call["response"])
    ]
    page = notion.add_page("Top", "Text")
    child = notion.add_page("Child", parent=page)
    database = notion.add_database("Leads", page)
    values = {"N": 1, "T": "text", "C": True, "M": ["a"], "R": {"relation": [{"id": page}]}}
    row = notion.add_row(database, "Acme", values)
    notion.add_comment(page, "Fine")
    with pytest.raises(APIResponseError) as raised:
        client.pages.retrieve("0" * 32)
    answers = [
        json.loads(raised.value.body),
        client.search(),
        client.users.me(),
        client.users.list(),
        client.pages.retrieve_markdown(page),
        client.pages.properties.retrieve(row, "p4")["results"],
        client.blocks.retrieve(child),
        client.comments.list(block_id=page),
        answer := client.databases.retrieve(database),
        client.data_sources.query(answer["data_sources"][0]["id"]),
    ]
    unmatched = [
        (sort, keys)
        for sort, keys in shapes(answers)
        if not any(sort == known and agree(keys, theirs) for known, theirs in recorded)
    ]
    assert unmatched == []
