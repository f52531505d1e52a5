import json
from urllib.parse import urlsplit

import httpx
import pytest

from connectors.productive import sources
from connectors.productive.bodies import from_prosemirror
from connectors.productive.records import Document
from sayso.sandbox.productive import Behaviour, ProductiveSandbox


@pytest.fixture
def sandbox():
    with ProductiveSandbox() as sandbox:
        project, ada = sandbox.add_project("Website", "Acme"), sandbox.add_person("Ada Lind")
        for number in range(31):
            task = sandbox.add_task(project, f"Task {number}", assignee=ada, status="Open")
            sandbox.add_project(f"Project {number}")
            sandbox.add_person(f"Person {number}")
            doc = sandbox.add_doc(project, f"Doc {number}", "Text")
        sandbox.add_comment(task, ada, "<p>Done</p>")
        sandbox.add_discussion(doc, ada, "<p>Why?</p>")
        yield sandbox


@pytest.fixture
def http(sandbox):
    headers = {
        "X-Auth-Token": sandbox.token,
        "X-Organization-Id": sandbox.org_id,
        "Content-Type": "application/vnd.api+json",
    }
    with httpx.Client(base_url=sandbox.env["PRODUCTIVE_API_URL"], headers=headers) as client:
        yield client


@pytest.mark.parametrize(
    ("path", "status", "title"),
    [
        ("comments?filter[updated_at][gt]=2026-01-01", 400, "Unsupported Filter"),
        ("pages?filter[updated_at][gt]=2026-01-01", 400, "Unsupported Filter"),
        ("tasks?filter[updated_at][gt]=2026-01-01T00:00:00+01:00", 400, "Unsupported Filter Value"),
        ("comments?sort=updated_at", 400, "Unsupported Sort"),
        ("comments?include=project", 400, "Unsupported Include"),
        ("tasks?page[after]=&page[number]=1", 400, "Keyset Conflict"),
        ("tasks?page[after]=stale", 400, "Keyset Invalid Cursor"),
        ("tasks/1", 404, "Record Not Found"),
        ("boards", 404, "Route Not Found"),
    ],
)
def test_refuses_what_productive_refuses(http, path, status, title):
    reply = http.get(path)
    assert (reply.status_code, reply.json()["errors"][0]["title"]) == (status, title)


@pytest.mark.parametrize(
    ("header", "status"), [("X-Auth-Token", 401), ("X-Organization-Id", 403), ("Content-Type", 415)]
)
def test_checks_each_header(http, header, status):
    assert http.get("tasks", headers={header: "wrong"}).status_code == status


def test_refuses_and_records_writes(sandbox, http):
    assert http.post("tasks", json={}).status_code == 403
    assert [write.method for write in sandbox.writes] == ["POST"]


def test_a_relationship_has_an_id_only_if_included_and_listed(http):
    def links(query):
        return http.get(f"tasks?{query}").json()["data"][0]["relationships"]

    assert links("sort=id")["project"] == {"meta": {"included": False}}
    assert links("include=project,creator")["project"]["data"]["type"] == "projects"
    assert links("include=project,creator")["creator"] == {"data": None}
    assert links("include=project&fields[tasks]=title") == {}


@pytest.mark.parametrize("start", ["page[number]=1", "page[after]="])
def test_pages_hold_thirty_by_default(http, start):
    first = http.get(f"tasks?{start}").json()
    second = http.get(first["links"]["next"]).json()
    assert (len(first["data"]), len(second["data"]), "next" in second["links"]) == (30, 1, False)
    assert ("total_count" in first["meta"]) == (start == "page[number]=1")


def test_a_time_is_cut_to_its_date_unless_the_flag_is_sent_and_honoured(sandbox, http):
    for task in sandbox.things["tasks"].values():
        sandbox.edit(task, updated_at=sandbox.changed_at.replace(2026, 3, 23, 12))

    def count(**headers):
        query = {"filter[updated_at][gt_eq]": "2026-03-23T18:00:00Z"}
        return http.get("tasks", params=query, headers=headers).json()["meta"]["total_count"]

    flag = {"X-Feature-Flags": "filteringSkipDatetimeCastToDate"}
    assert (count(), count(**flag)) == (31, 0)
    sandbox.behaviour = Behaviour(keeps_filter_times=False)
    assert count(**flag) == 31


@pytest.fixture
def recorded(shared_data):
    files = sorted((shared_data / "productive/cli-toolbox").glob("*.json"))
    calls = [c for f in files if "schema" not in f.name for c in json.loads(f.read_bytes())]
    return [call for call in calls if call["method"] == "GET"]


def shapes(value, path=""):
    """Every path in a body with the type found there. Records are told apart by their type."""
    if isinstance(value, list):
        return {shape for item in value for shape in shapes(item, path)}
    if not isinstance(value, dict):
        return {(path, type(value).__name__)}
    path = value["type"] if "attributes" in value else path
    return {shape for key, item in value.items() for shape in shapes(item, f"{path}.{key}")}


def test_recorded_requests_get_replies_of_the_recorded_shape(sandbox, http, recorded):
    real = shapes([call["response"] for call in recorded])
    paths = {path for path, _ in real}
    replayed = [call for call in recorded if "$op]=and" not in call["url"]]  # no nested groups
    assert len(replayed) >= 8
    for call in replayed:
        url = urlsplit(call["url"].replace("530356", next(iter(sandbox.things["projects"]))))
        reply = http.get(f"{sandbox.url}{url.path}?{url.query}")
        assert reply.status_code == call["status"]
        assert reply.headers["content-type"] == call["response_headers"]["content-type"]
        body = reply.json()
        assert body.keys() == call["response"].keys()
        assert body.get("meta", {}).keys() == call["response"].get("meta", {}).keys()
        unreal = {
            (path, kind)
            for path, kind in shapes(body) - real
            if not (kind == "NoneType" and path in paths)
        }
        assert not unreal, call["url"]


def test_resources_with_no_recording_use_the_names_in_the_vendors_schema(http, shared_data):
    schema = json.loads((shared_data / "productive/cli-toolbox/schema-subset.json").read_bytes())
    for resource in ("activities", "discussions"):
        fields = schema["resources"][resource]["fields"].values()
        names = {field.get("attribute") or field["param"] for field in fields}
        ours = http.get(resource).json()["data"][0]["attributes"].keys()
        assert ours - names <= {"page_id", "discussion_id"}  # these two are in the OpenAPI file


def test_recorded_replies_are_readable_and_hold_each_field_we_ask_for(recorded):
    replies = [call["response"] for call in recorded if call["status"] == 200]
    records = [record for reply in replies for record in Document(**reply).records()]
    bodies = [from_prosemirror(record.get("body")) for record in records]
    assert any("@Person" in body for body in bodies)
    assert any("| --- |" in body for body in bodies)
    assert not any("files.productive.io/attachments" in body for body in bodies)
    first = {reply["data"][0]["type"]: reply["data"][0] for reply in replies}
    asked = sources.FIELDS[sources.ItemKind.TASK] | sources.FIELDS[sources.ItemKind.PAGE]
    for resource, record in first.items():
        has = {*record["attributes"], *record["relationships"]}
        assert set(asked[f"fields[{resource}]"].split(",")) <= has
