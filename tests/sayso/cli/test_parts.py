"""Choosing what a connection reads: the listing, exclusions and --since."""

import os
import shutil
import sys
from datetime import UTC, datetime, timedelta

import pytest

from connectors.files.birth import birth_time
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.slack import SlackSandbox
from tests.scenes import DECISION, files_holding


@pytest.fixture(autouse=True)
def no_model(home, monkeypatch):
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "none")


@pytest.fixture
def drive(tmp_path):
    (tmp_path / "Drive" / "HR").mkdir(parents=True)
    (tmp_path / "Drive" / "HR" / "Pay.md").write_text(DECISION)
    (tmp_path / "Drive" / "Yard.md").write_text("Bicycles go in the courtyard.")
    return tmp_path / "Drive"


@pytest.fixture(params=["folder", "notion"])
def tree(request, drive, monkeypatch):
    """The arguments that connect a tree with the parts HR, Pay inside it, and Yard."""
    if request.param == "folder":
        yield "connect", "folder", drive, "--audience", "team"
        return
    with NotionSandbox() as notion:
        root = notion.add_page("Handbook")
        notion.add_page("Pay", DECISION, parent=notion.add_page("HR", parent=root))
        notion.add_page("Yard", "Bicycles go in the courtyard.", parent=root)
        notion.add_page("Elsewhere")
        for name, value in notion.env.items():
            monkeypatch.setenv(name, value)
        yield "connect", "notion", root, "--audience", "team"


def finds(sayso, word):
    return any(word in hit["text"] for hit in sayso("recall", word, "--json").json["hits"])


def test_a_dry_run_lists_the_parts_and_connects_nothing(sayso, tree):
    listed = sayso(*tree, "--dry-run", "--json").json["parts"]
    names = [part["name"].removesuffix(".md").replace(" ", "") for part in listed]
    assert names == ["HR", "HR/Pay", "Yard"]
    assert sayso("status", "--json").json["connections"] == []


def test_a_part_left_out_is_never_stored_until_it_is_taken_back(sayso, tree, home):
    assert sayso(*tree, "--exclude", "HR").code == 0
    sayso(*tree)
    sayso("sync")
    assert (finds(sayso, "Bicycles"), files_holding(home, "invoices")) == (True, [])
    assert "Left out: HR" in sayso("status").out

    assert sayso("include", "1", "hr").code == 0
    sayso("sync")
    assert finds(sayso, "invoices")


def test_leaving_a_part_out_later_erases_it_and_its_notes(sayso, tree, home):
    sayso(*tree)
    sayso("sync")
    sayso("promote", sayso("pending", "--json").json[0]["id"])
    assert sayso("exclude", "1", "HR", "--dry-run", "--json").json["notes"] == 1
    assert finds(sayso, "invoices")

    assert sayso("exclude", "1", "HR").code == 0
    sayso("sync", "--full")
    assert (finds(sayso, "Bicycles"), files_holding(home, "invoices")) == (True, [])

    sayso("include", "1", "HR")
    assert sayso("sync", "--json").json["proposed"] == 1


def test_a_mistyped_exclusion_connects_nothing(sayso, tree):
    ran = sayso(*tree, "--exclude", "Elsewhere")
    assert (ran.code, "Elsewhere" in ran.err) == (1, True)
    assert sayso("status", "--json").json["connections"] == []


def test_at_a_terminal_parts_are_picked_by_number(sayso, tree, monkeypatch):
    terminal = type("Sys", (), {"stdin": type("In", (), {"isatty": lambda: True})})
    monkeypatch.setattr(sys.modules["sayso.cli.connect"], "sys", terminal)
    assert "Left out: HR\n" in sayso(*tree, stdin="9\n1\n").out


def test_an_excluded_folder_stays_out_when_renamed_or_covered_from_above(sayso, drive):
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", drive / "HR")
    (drive / "HR").rename(drive / "People")
    sayso("import", "folder", drive.parent / "Drive", "--audience", "team")
    (drive.parent / "All").mkdir()
    sayso("import", "folder", drive.rename(drive.parent / "All" / "D").parent, "--audience", "team")
    assert (finds(sayso, "Bicycles"), finds(sayso, "invoices")) == (True, False)


@pytest.mark.parametrize("connector", ["folder", "notion", "productive", "slack"])
def test_since_reads_only_what_changed_after_it_and_can_be_moved_back(sayso, drive, connector):
    now = datetime.now(UTC)
    times = [now - timedelta(days=200)]
    with (
        NotionSandbox(lambda: times[-1]) as notion,
        ProductiveSandbox(lambda: times[-1]) as productive,
        SlackSandbox() as slack,
    ):
        ada, root = slack.add_member("Ada"), notion.add_page("Handbook")
        general, project = slack.add_channel("general", ada), productive.add_project("Site")
        for word in ("walrus", "heron"):
            at = times[-1].timestamp()
            (drive / f"{word}.md").write_text(word)
            os.utime(drive / f"{word}.md", (at, at))
            notion.add_page("Page", word, parent=root)
            productive.add_task(project, word)
            general.add({"type": "message", "user": ada.id, "text": word, "ts": f"{at:.6f}"})
            times.append(now - timedelta(days=2))
        target = {"folder": drive, "notion": root, "productive": "all", "slack": general.id}
        connect = ["connect", connector, target[connector]]
        connect += [] if connector == "slack" else ["--audience", "team"]

        sayso(*connect, "--since", "90d", **slack.env, **notion.env, **productive.env)
        sayso("sync")
        assert (finds(sayso, "walrus"), finds(sayso, "heron")) == (False, True)

        sayso(*connect, "--since", "all")
        sayso("sync")
        assert finds(sayso, "walrus")


def test_productive_projects_are_left_out_by_name_or_number_and_taken_back(sayso):
    with ProductiveSandbox(lambda: datetime.now(UTC) - timedelta(days=2)) as productive:
        site, shop = productive.add_project("Site"), productive.add_project("Shop")
        productive.add_task(site, "walrus")
        productive.add_task(shop, "heron")
        connect = "connect", "productive", "all", "--audience", "team"
        assert sayso(*connect, "--exclude", "Nothing", **productive.env).code == 1
        sayso(*connect, "--exclude", "site", **productive.env)
        sayso("sync")
        assert (finds(sayso, "walrus"), finds(sayso, "heron")) == (False, True)

        sayso("exclude", "1", shop.id)
        assert sayso("include", "1", f"{site.id}{shop.id}").code == 1
        sayso("include", "1", site.id)
        sayso("sync")
        assert (finds(sayso, "walrus"), finds(sayso, "heron")) == (True, False)


@pytest.mark.parametrize("when", ["soon", "2999-01-01", ""])
def test_a_since_that_means_nothing_is_refused(sayso, drive, when):
    assert sayso("connect", "folder", drive, "--audience", "team", "--since", when).code == 1


def test_disconnecting_says_what_another_connection_goes_on_showing(sayso, drive):
    sayso("connect", "folder", drive, "--audience", "team")
    sayso("connect", "folder", drive / "HR", "--audience", "team")
    sayso("sync")
    assert "cover 1 source" in sayso("disconnect", "2").out
    assert "hidden" in sayso("disconnect", "1").out


def test_a_file_stays_left_out_through_renames_and_edits_until_taken_back(sayso, drive, home):
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", "HR/Pay.md")
    file = drive / "HR" / "Pay.md"
    for name in ("Pay 2.md", "Pay 3.md"):
        file = file.rename(drive / name)
        sayso("sync")
        file.write_text(f"{DECISION} See {name}")
        sayso("sync")
    assert files_holding(home, "invoices") == []

    assert sayso("include", "1", drive / "HR" / "Pay.md.old").code == 1
    assert sayso("include", "1", drive / "HR" / "Pay.md").code == 0
    sayso("sync")
    assert finds(sayso, "invoices")


def test_a_secret_in_the_name_of_an_excluded_file_is_not_stored(sayso, drive, home):
    file = drive / "wifi password Zx9-kkLm22.txt"
    file.write_text("The router is in the cupboard.")
    for text in ("The router is upstairs.", "The router is downstairs."):
        sayso("connect", "folder", drive, "--audience", "team", "--exclude", file.name)
        file.write_text(text)
        sayso("sync")
    assert files_holding(home, "router") == files_holding(home, "kklm22") == []
    assert sayso("status").out.count("Left out:") == 1

    sayso("include", "1", file.name)
    sayso("sync")
    assert finds(sayso, "router")


@pytest.mark.parametrize("name", ["password Zx9-kkLm22.md", "password Zx9-kkLm22/router.md"])
def test_a_file_with_a_secret_in_its_path_is_removed_only_when_gone(sayso, drive, name):
    file = drive / name
    file.parent.mkdir(exist_ok=True)
    (file.parent / "blank.md").touch()
    file.write_text("The router is in the cupboard.")
    sayso("connect", "folder", file.parent, "--audience", "team")
    sayso("sync")
    assert sayso("sync", "--json").json["passages"] == 0

    os.truncate(file, 1 << 33)
    assert sayso("sync").code == 1
    assert finds(sayso, "router")

    file.unlink()
    sayso("sync")
    assert not finds(sayso, "router")


def test_a_folder_that_appears_as_an_excluded_one_goes_waits_to_be_included(sayso, drive):
    if not birth_time(drive, drive.stat()):
        pytest.skip("without birth times, the new folder may get the old one's alias")
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", "HR")
    shutil.rmtree(drive / "HR")
    (drive / "Acme").mkdir()
    (drive / "Acme" / "Kickoff.md").write_text("The kickoff is in May.")

    sayso("sync")

    # It may be the same folder, renamed by copying, so a person has to say.
    assert not finds(sayso, "kickoff")
    assert "1 item withheld" in sayso("status").out
    assert "Kickoff.md: It may have come from" in sayso("sync").out
    assert sayso("include", "1", "Yard.md").code == 1
    assert sayso("include", "1", "Acme").code == 0
    sayso("sync")
    assert finds(sayso, "kickoff")


@pytest.mark.parametrize("name", ["Pay.md", "Old"])
def test_what_was_withheld_and_then_left_out_is_read_after_one_include(sayso, drive, name):
    (drive / "HR" / "Old").mkdir()
    (drive / "HR" / "Old" / "Pay.md").write_text(DECISION)
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", "HR")
    (drive / "HR" / name).rename(drive / name)
    assert "may have come from" in sayso("sync").out
    sayso("exclude", "1", name)

    assert sayso("include", "1", name).out == f"{name} will be read at the next sync.\n"
    sayso("sync")
    assert finds(sayso, "invoices")


@pytest.mark.parametrize("included", ["Old", "Old/Pay.md"])
def test_include_admits_it_when_something_stays_unread(sayso, drive, included):
    (drive / "Old").mkdir()
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", "Old")
    sayso("connect", "folder", drive / "HR", "--audience", "person:UADA")
    sayso("sync")
    (drive / "HR" / "Pay.md").rename(drive / "Old" / "Pay.md")
    sayso("sync")

    assert "still left out or withheld" in sayso("include", "1", included).out
    sayso("sync")
    assert not finds(sayso, "invoices")


def test_a_sync_says_when_its_cards_will_come(sayso, drive, monkeypatch):
    sayso("connect", "folder", drive, "--audience", "team")
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-unused")
    assert "wait for the next digest" in sayso("sync").out
    assert "digest" not in sayso("sync").out


def test_a_left_out_folder_that_was_renamed_is_included_by_its_new_name(sayso, drive):
    sayso("connect", "folder", drive, "--audience", "team", "--exclude", "HR")
    (drive / "HR").rename(drive / "People")
    sayso("sync")
    assert not finds(sayso, "invoices")

    assert sayso("include", "1", "People").code == 0
    sayso("sync")
    assert finds(sayso, "invoices")
    assert "Left out" not in sayso("status").out


def test_a_file_under_two_connections_is_reported_once(sayso, drive):
    (drive / "HR" / "Old.doc").write_text("x")
    (drive / "HR" / "Torn.docx").write_text("x")
    for folder in (drive, drive / "HR"):
        sayso("connect", "folder", folder, "--audience", "team")
    report = sayso("sync", "--json").json
    assert (len(report["skipped"]), len(report["failed"])) == (1, 1)
