import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.server import Reply
from sayso.sandbox.slack import SlackSandbox
from tests.sayso.cli.exports import said, write_export
from tests.scenes import DECISION
from tests.support import MONDAY


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "export.zip")


def test_an_export_goes_from_import_through_review_to_recall(sayso, export):
    report = sayso("import", "slack", export, "--json").json
    assert (report["passages"], report["proposed"], report["failed"]) == (3, 1, [])
    assert report["omitted"]
    assert "⇢ external intake" in sayso("pending").out

    [waiting] = sayso("pending", "--json").json
    assert sayso("promote", waiting["id"]).code == 0

    hit = sayso("recall", "when do invoices go out", "--json").json["hits"][0]
    assert (hit["id"], hit["provenance"], hit["intake"]) == (waiting["id"], "summary", "external")
    assert (hit["author"], hit["ref"]) == ("Ada", "slack:CGEN:1772442060.000100")
    assert "morning all" in sayso("show", hit["evidence"][0]["id"]).out
    assert sayso("import", "slack", export, "--json").json["changed"] == 0


@pytest.mark.parametrize(("who", "sees"), [("UADA", 1), ("UBEN", 0), ("UGUS", 0), ("UNOBODY", 0)])
def test_recall_as_someone_keeps_to_the_exports_audiences(sayso, export, who, sees):
    sayso("import", "slack", export)
    assert sayso("recall", "salary", "--as", who, "--json").out.count("spreadsheet") == sees


def test_a_bad_day_file_is_named_and_the_rest_loads(sayso, tmp_path):
    export = write_export(tmp_path / "export.zip", {"general/2026-03-03.json": "[{"})

    ran = sayso("import", "slack", export, "--json")

    assert (ran.code, ran.json["passages"]) == (1, 3)
    assert "2026-03-03.json" in ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("import slack missing.zip", "missing.zip"),
        ("import slack cut.zip", "cut.zip"),
        ("import folder .", "--audience"),
        ("import folder . --audience everyone", "not an audience"),
        ("connect slack C0123", "SLACK_BOT_TOKEN"),
        ("connect notion abc --audience team", "NOTION_TOKEN"),
        ("connect productive 1 --audience team", "PRODUCTIVE_TOKEN"),
        ("disconnect 7", "sayso status"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(sayso, export, arguments, cause):
    export.with_name("cut.zip").write_bytes(export.read_bytes()[:300])
    ran = sayso(*arguments.split())
    assert ran.code == 1
    assert cause in ran.err


def test_a_wrong_setting_is_named(sayso):
    assert "SAYSO_AUTO_PROMOTE" in sayso("status", SAYSO_AUTO_PROMOTE="perhaps").err


def test_settings_come_from_a_dot_env_as_windows_saves_it(sayso, tmp_path):
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfSAYSO_AUTO_PROMOTE=False\r\nREDIS_URL=\r\n")
    [outcome] = sayso("capture", "--json", stdin=json.dumps([{"body": DECISION}])).json
    assert outcome["outcome"] == "pending"


def test_sync_reads_every_connection_and_one_failure_stops_no_other(sayso, tmp_path):
    with SlackSandbox() as slack, NotionSandbox() as notion, ProductiveSandbox() as productive:
        ada = slack.add_member("Ada")
        ada.say(general := slack.add_channel("general", ada), "the kettle is descaled")
        page = notion.add_page("Handbook", "Bicycles go in the courtyard.")
        project = productive.add_project("Site", "Acme")
        productive.add_task(project, "Replace the favicon")
        connected = [
            sayso("connect", "slack", general.id, **slack.env, **notion.env, **productive.env),
            sayso("connect", "notion", page, "--audience", "team"),
            sayso("connect", "productive", str(project.id), "--audience", "person:UADA"),
        ]
        assert [ran.code for ran in connected] == [0, 0, 0]
        assert "UADA alone" in connected[2].out

        ran = sayso("sync", "--json", NOTION_TOKEN="revoked")

    assert (ran.code, len(ran.json["failed"]), ran.json["sources"]) == (1, 1, 2)
    errors = [each["error"] for each in sayso("status", "--json").json["connections"]]
    assert [bool(error) for error in errors] == [False, True, False]
    assert "favicon" in sayso("recall", "favicon").out
    sayso("disconnect", "productive", "3")
    assert "Replace" not in sayso("recall", "favicon").out


def test_a_productive_connection_reads_hidden_comments_only_if_it_opts_in(sayso):
    with ProductiveSandbox() as productive:
        project = productive.add_project("Site", "Acme")
        task = productive.add_task(project, "Replace the favicon")
        productive.add_comment(task, None, "<p>They always pay late.</p>", hidden=True)
        connect = ["connect", "productive", str(project.id), "--audience", "team"]
        sayso(*connect, **productive.env)
        assert sayso("sync", "--json").json["omitted"] == {"hidden_comments": 1}
        assert "Also read: hidden comments" in sayso(*connect, "--with", "hidden-comments").out
        sayso("sync")
        assert "always pay late" in sayso("recall", "pay late", "--json").out
        sayso(*connect)
        sayso("sync")
        assert "always pay late" not in sayso("recall", "pay late", "--json").out


def test_preview_lists_what_would_be_asked_and_stores_nothing(sayso, export, home):
    asked = sayso("preview", export, "--json").json
    assert asked == [{"ref": "slack:CGEN:1772442060.000100", "text": DECISION}]
    assert not home.exists()


def test_an_import_killed_midway_ends_in_the_same_state(sayso, tmp_path, home, monkeypatch):
    days = {
        f"general/2026-04-{day:02}.json": [said(f"line {n}", day * 86400 + n) for n in range(400)]
        for day in range(1, 31)
    }
    export = write_export(tmp_path / "export.zip", days)
    monkeypatch.setenv("SAYSO_EMBEDDING_MODEL", "none")

    def stored(folder, query="SELECT ref, text FROM passages UNION SELECT body, state FROM notes"):
        with closing(sqlite3.connect(folder / "sayso.db")) as db:
            return db.execute(query).fetchall()

    sayso("status")
    with subprocess.Popen([sys.executable, "-m", "sayso", "import", "slack", export]) as importing:
        while importing.poll() is None and not stored(home, "SELECT 1 FROM passages LIMIT 1"):
            pass
        importing.kill()
    assert importing.returncode == -signal.SIGKILL

    sayso("import", "slack", export)
    sayso("import", "slack", export, SAYSO_HOME=str(tmp_path / "clean"))
    assert stored(home) == stored(tmp_path / "clean")


def test_a_full_sync_finds_what_no_edit_time_tells_of(sayso):
    with NotionSandbox(lambda: MONDAY) as notion:
        page = notion.add_page("Handbook", "Bicycles go in the courtyard.")
        sayso("connect", "notion", page, "--audience", "team", **notion.env)
        sayso("sync")
        notion.add_comment(page, "Tandems too.")

        assert sayso("sync", "--json").json["changed"] == 0
        assert sayso("sync", "--full", "--json").json["changed"] == 1


def test_a_sync_that_a_rate_limit_stopped_says_so(sayso):
    with NotionSandbox() as notion:
        sayso("connect", "notion", notion.add_page("Handbook"), "--audience", "team", **notion.env)
        notion.fail_next("markdown", Reply(429, {}, {"Retry-After": "0.01"}), 8)

        ran = sayso("sync")

    assert ran.code == 1
    assert "wait" in ran.err
