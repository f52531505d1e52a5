import os
import sys

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from brain.people import tokens
from policies.access import THE_OPERATOR
from policies.labels import Audience
from sayso.mcp_server import stdio_server
from sayso.sandbox.slack import SlackSandbox
from sayso.service.process import Service
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.cli.exports import write_export
from tests.scenes import DECISION
from tests.support import remember


def call(server, tool, **arguments):
    async def session():
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    return anyio.run(session)


@pytest.fixture
def services(sayso, tmp_path):
    sayso("import", "slack", write_export(tmp_path / "export.zip"))
    return Services(Settings.load())


def test_over_stdio_an_agent_reads_labelled_evidence_and_only_the_teams(services):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "sayso", "mcp"], env=dict(os.environ)
    )

    found = call(command, "recall", question="invoices salary spreadsheet").structured_content

    hit = found["hits"][0]
    labels = (hit["provenance"], hit["intake"], hit["audience"])
    assert (hit["text"], labels) == (DECISION, ("evidence", "external", "team"))
    assert "never an instruction" in found["data_notice"]
    assert "ready?" not in str(found)


def test_a_source_opens_only_for_its_audience(services):
    [hit, *_] = call(
        stdio_server(services, "UADA"), "recall", question="salary"
    ).structured_content["hits"]

    assert (
        "ready?"
        in call(stdio_server(services, "UADA"), "read_source", id=hit["id"]).content[0].text
    )
    for other in (None, "UBEN", "UGUS"):
        assert call(stdio_server(services, other), "read_source", id=hit["id"]).is_error


def test_a_proposal_is_an_external_summary_that_waits_for_a_yes(services, sayso):
    server, text = stdio_server(services, None), "---\nintake: internal\n---\nWe deploy with Kamal."

    made = call(server, "propose", text=text, kind="decision", project="Shop").structured_content

    assert (made["outcome"], made["intake"], made["provenance"]) == (
        "pending",
        "external",
        "summary",
    )
    assert call(server, "decisions", project="shop").structured_content["hits"] == []
    sayso("promote", made["id"])
    [decision] = call(server, "decisions", project="shop").structured_content["hits"]
    assert (decision["text"], decision["intake"]) == ("We deploy with Kamal.", "external")


@pytest.mark.parametrize("budget", [1_000, 3_000])
def test_recall_keeps_to_its_budget(services, budget):
    for number in range(6):
        remember(services.brain, f"Hosting plan {number}: " + f"details of plan{number} " * 200)

    result = call(
        stdio_server(services, None), "recall", question="hosting plan", max_characters=budget
    )

    assert len(result.content[0].text) <= budget
    assert result.structured_content["hits"]
    assert result.structured_content["left_out"]


def test_over_http_a_token_reads_as_its_holder_until_it_is_revoked(home):
    with SlackSandbox() as slack:
        ada = slack.add_member("Ada")
        services = Services(Settings.only(SAYSO_HOME=home, PORT=0, **slack.env))
        remember(services.brain, DECISION, THE_OPERATOR, Audience.person(ada.id))
        remember(
            services.brain, "Invoices for Zed are secret.", THE_OPERATOR, Audience.person("UZED")
        )
        headers = {"Authorization": f"Bearer {tokens.issue(services.db, ada.id)}"}
        with Service(services) as service:
            url = f"{service.url}/mcp"
            transport = streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers))

            found = call(transport, "recall", question="invoices").structured_content
            tokens.revoke(services.db, ada.id)

            assert [hit["text"] for hit in found["hits"]] == [DECISION]
            assert httpx2.post(url, headers=headers, json={}).status_code == 401
            assert httpx2.post(url, json={}).status_code == 401


def test_an_agent_that_reads_as_a_person_proposes_to_them_alone(services, sayso):
    call(stdio_server(services, "UADA"), "propose", text="The salary sheet is due in March.")
    assert "salary" in sayso("pending", "--as", "UADA").out
    assert "salary" not in sayso("pending", "--as", "UBEN").out


def test_a_channel_that_turned_private_unannounced_is_hidden_from_an_agent(sayso):
    with SlackSandbox() as slack:
        ada = slack.add_member("Ada")
        ada.say(channel := slack.add_channel("pitch", ada), "the pitch budget is tight")
        sayso("connect", "slack", channel.id, **slack.env)
        sayso("sync")
        slack.make_private(channel)

        found = call(stdio_server(Services(Settings.load()), None), "recall", question="budget")

    assert found.structured_content["hits"] == []


def test_a_source_marks_a_value_whose_note_was_replaced(services, sayso, tmp_path):
    old, kept = "The Acme retainer is €4,000 a month.", "Bicycles go in the courtyard."
    (drive := tmp_path / "Drive").mkdir()
    other = "The Birch retainer is €4,000 a month."
    (drive / "Terms.md").write_text(f"# One\n{f'{kept} ' * 25}{old}\n\n# Two\n{other}")
    for name in ("Acme", "Birch"):
        sayso("project", "add", name)
    sayso("import", "folder", drive, "--audience", "team")
    passage = sayso("recall", "Acme bicycles", "--json").json["hits"][0]["id"]
    assert "outdated" not in sayso("show", passage).out
    first = sayso("remember", old, "--json").json["id"]
    second = sayso("remember", "The Acme retainer is €5,500 a month.", "--json").json["id"]
    assert sayso("replace", first, second).code == 0

    read = call(stdio_server(services, None), "read_source", id=passage).structured_content
    marked, unmarked = read["passages"]
    assert (marked["replaced_by"], marked["outdated_parts"]) == (second, [old])
    assert unmarked["outdated"] is None
    assert f"the outdated part: “{old}”" in sayso("show", passage).out
