import pytest

from sayso.mcp_server import stdio_server
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.cli.exports import write_export
from tests.sayso.cli.test_mcp import call

RATE = "The day rate for Acme is 900 euros."


@pytest.fixture
def acme(sayso, tmp_path):
    sayso("import", "slack", write_export(tmp_path / "export.zip"))
    sayso("project", "add", "Acme", "--lead", "UADA")
    sayso("remember", RATE)
    return sayso


def test_a_brief_comes_as_text_json_and_markdown(acme):
    found = acme("brief", "acme", "2", "weeks", "--json", "--as", "UBEN").json

    assert (found["project"], found["lead"]) == ("Acme", "UADA")
    assert [(n["text"], n["provenance"]) for n in found["notes"]] == [(RATE, "assertion")]
    assert f"Money and contract\n  │ {RATE}" in acme("brief", "Acme").out
    assert acme("brief", "Acme", "--markdown").out.startswith("# Acme\n\nLed by Ada")


@pytest.mark.parametrize("arguments", [("Acme", "--as", "UGUS"), ("Birch",), ()])
def test_a_guest_or_an_unknown_project_gets_an_error(acme, arguments):
    ran = acme("brief", *arguments, "--json")

    assert (ran.code, list(ran.json)) == (1, ["error"])


def test_an_agent_gets_as_much_as_its_budget_holds(acme):
    server = stdio_server(Services(Settings.load()), None)

    whole = call(server, "brief", project="Acme").structured_content
    cut = call(server, "brief", project="Acme", max_characters=1_200)

    assert (whole["notes"][0]["text"], whole["left_out"]) == (RATE, 0)
    assert len(cut.content[0].text) <= 1_200 and cut.structured_content["left_out"] == 1
