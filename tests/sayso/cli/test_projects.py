import pytest

from tests.sayso.cli.exports import said, write_export

CHANNELS = {
    "channels.json": [
        {"id": f"C{name.upper()}", "name": name} for name in ("general", "acme", "bor")
    ],
    "acme/2026-03-02.json": [said("payments go through Stripe")],
    "bor/2026-03-02.json": [said("payments go through Adyen")],
}


@pytest.fixture(autouse=True)
def keywords_only(home, monkeypatch):
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "none")


def hits(sayso, *arguments):
    return [
        (hit["text"], hit["project"]) for hit in sayso("recall", *arguments, "--json").json["hits"]
    ]


def test_projects_are_set_up_around_an_import(sayso, tmp_path):
    sayso("project", "add", "Acme", "--alias", "ACM", "--channel", "CACME", "--lead", "UADA")
    sayso("import", "slack", write_export(tmp_path / "export.zip", CHANNELS))
    sayso("project", "add", "Borealis", "--channel", "CBOR")
    sayso("project", "add", "Zorblat", "--channel", "GLEADS")

    assert sayso("project", "list", "--as", "UBEN", "--json").json == [
        {"name": "Acme", "aliases": ["ACM"], "channels": ["CACME"], "lead": "UADA"},
        {"name": "Borealis", "aliases": [], "channels": ["CBOR"], "lead": None},
    ]
    assert hits(sayso, "payments?", "--in", "CACME") == [("payments go through Stripe", "Acme")]
    sayso("project", "rename", "Borealis", "Polaris")
    assert hits(sayso, "Borealis payments?", "--in", "CACME") == [
        ("payments go through Adyen", "Polaris")
    ]
    assert {note["project"] for note in sayso("pending", "acm", "--json").json} <= {"Acme"}
    assert sayso("pending", "Zorblat", "--as", "UBEN").code == 1


def test_a_suggestion_is_listed_and_accepted(sayso, tmp_path):
    sayso("import", "slack", write_export(tmp_path / "export.zip", CHANNELS))
    sayso("project", "add", "Acme")

    [suggestion] = sayso("project", "suggest", "--json").json
    assert "#acme now belongs to Acme" in sayso("project", "accept", suggestion["id"]).out
    assert sayso("project", "list", "--json").json[0]["channels"] == ["CACME"]
