import errno
import json

import pytest

from tests.sayso.cli.exports import USERS, write_export
from tests.scenes import files_holding

NOTE = "---\nid: wal\nkind: memory\ntitle: Use WAL\ncreated: 2026-01-05\n---\nThe API uses WAL.\n"


@pytest.fixture(autouse=True)
def without_vectors(home, monkeypatch):
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "none")


def test_a_brain_needs_an_audience_and_a_bad_note_fails_the_command(sayso, tmp_path):
    (tmp_path / "in/memory").mkdir(parents=True)
    (tmp_path / "in/memory/wal.md").write_text(NOTE)
    (tmp_path / "in/memory/bad.md").write_text("No frontmatter.")
    assert "--audience" in sayso("import", "commonwealth", "in").err
    ran = sayso("import", "commonwealth", "in", "--audience", "channel:g1", "--json")
    assert (ran.code, ran.json["changed"]) == (1, 1)
    assert [each["item"] for each in ran.json["failed"]] == ["memory/bad.md"]
    assert sayso("export", "out", "--json").json["omitted"] == {"narrower_audience": 1}
    assert "Exported 1 note" in sayso("export", "out", "--audience", "channel:G1").out
    assert (tmp_path / "out/memory/wal.md").read_text() == NOTE


def test_a_restored_store_answers_as_the_old_one_did(sayso, tmp_path):
    saved = sayso("remember", "Invoices go out on the first.", "--json").json
    written = sayso("backup", "team.gz", "--json").json
    assert "not empty" in sayso("restore", "team.gz").err
    assert sayso("restore", "team.gz", "--json", SAYSO_HOME=str(tmp_path / "new")).json == written
    assert sayso("recall", "invoices", "--json").json["hits"][0]["id"] == saved["id"]


def test_erasing_waits_for_a_yes_and_then_leaves_no_file_with_the_words(sayso, home, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/plan.md").write_text("The quokka launch is in May.")
    reading = ("import", "folder", "docs", "--audience", "team", "--project", "Big Co")
    sayso(*reading)
    asked = sayso("erase", "project", "big", "co")
    assert asked.code == 1 and "passages: 1" in asked.err and "--yes" in asked.err
    assert not sayso("erase", "project", "Big Co", "--dry-run", "--json").json["erased"]
    receipt = sayso("erase", "project", "Big Co", "--yes", "--json").json
    assert (receipt["erased"], receipt["counts"]["passages"]) == (True, 1)
    assert sayso(*reading, "--json").json["omitted"] == {"erased": 1}
    assert not [p for p in home.rglob("*") if p.is_file() and b"quokka" in p.read_bytes()]


def test_an_erased_project_stays_out_and_what_is_newly_written_is_stored_as_promised(
    sayso, tmp_path
):
    (tmp_path / "docs").mkdir()
    file, old = tmp_path / "docs/handbook.md", "# Rates\n\nBorealis pays the quokka rate.\n\n"
    file.write_text(old)
    sayso("project", "add", "Borealis")
    sayso("connect", "folder", "docs", "--audience", "team")
    sayso("sync")
    assert "newly written about it" in sayso("erase", "project", "Borealis").err
    sayso("erase", "project", "Borealis", "--yes")

    file.write_text(f"{old}# Leads\n\nDo not pitch to Borealis before May.")
    sayso("sync")

    hits = sayso("recall", "Borealis", "--json").json["hits"]
    assert [hit["text"] for hit in hits] == ["# Leads\n\nDo not pitch to Borealis before May."]


def test_capture_drops_the_words_of_an_erased_person(sayso):
    def capture(body):
        given = json.dumps([{"body": body, "author": "Zoë Adler"}])
        return sayso("capture", "--json", stdin=given).json[0]["outcome"]

    assert capture("The quokka launch is in May.") == "canon"
    sayso("erase", "person", "zoë adler", "--yes")
    assert capture("Invoices go out on the first of the month.") == "dropped"


def test_forget_on_a_full_disk_reports_the_erasure_and_the_next_sync_clears_the_files(
    sayso, home, monkeypatch
):
    def full(self):
        raise OSError(errno.ENOSPC, "No space left on device")

    note = sayso("remember", "The quokka account is ours from May.", "--json").json["id"]
    with monkeypatch.context() as patch:
        patch.setattr("brain.search.index.shards.Shards.publish", full)
        ran = sayso("forget", note, "--json")

    assert (ran.code, ran.json["erased"], ran.json["scrubbed"]) == (0, True, False)
    assert "No space left" in ran.err
    assert sayso("recall", "quokka", "--json").json["hits"] == []
    sayso("sync")
    assert files_holding(home, "quokka") == []


def test_an_exports_admin_may_forget_what_another_member_may_not(sayso, tmp_path):
    admin = {"id": "UCY", "team_id": "T1", "name": "cy", "is_admin": True}
    sayso("import", "slack", write_export(tmp_path / "export.zip", {"users.json": [*USERS, admin]}))

    assert "Only its author" in sayso("forget", "p1", "--as", "UBEN").err
    assert sayso("forget", "p1", "--as", "UCY", "--json").json["erased"]
