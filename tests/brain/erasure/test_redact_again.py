import os
from contextlib import contextmanager

import pytest

from brain.db import tables, tombstones
from brain.erasure import redact_again
from brain.erasure.redact_again import redact_stored
from connectors.files.folder import folder_feed
from policies.commonwealth.frontmatter import split_note
from policies.labels import TEAM
from tests.scenes import every_value, files_holding, recalled, rows
from tests.support import all_notes, channel, day, dump, load, load_sources, message, remember

PASSWORD = "Tul1p-Garden42"
DECISION = f"We decided that from now on we use {PASSWORD} as the password for staging."


@pytest.fixture
def old_rules(monkeypatch):
    """Store things as a release did whose rules missed them."""

    @contextmanager
    def missing():
        with monkeypatch.context() as patch:
            patch.setattr("brain.redaction.texts.typed_secrets", lambda text: ())
            yield

    return missing


@pytest.fixture
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drive")
    (folder / "logins.md").write_text(f"| Site | Password |\n|---|---|\n| Shop | {PASSWORD} |")
    (folder / f"wifi password {PASSWORD}.md").write_text(DECISION)
    return folder


def fill(brain, folder):
    load(brain, folder_feed(folder, TEAM))
    load_sources(brain, channel(), day(message(f"het wachtwoord voor de winkel is {PASSWORD}")))
    remember(brain, f"I changed the password to {PASSWORD}")
    return remember(brain, "Invoices go out on the first Monday of the month.")


def test_what_old_rules_missed_leaves_every_table_and_file(brain, folder, old_rules, tmp_path):
    with old_rules():
        untouched = fill(brain, folder)
        assert recalled(brain, "Garden42")

    redact_stored(brain)

    assert "tul1p" not in every_value(brain).lower()
    assert not [name for word in ("Tul1p", "garden42") for name in files_holding(tmp_path, word)]
    notes = {note.title: note for note in all_notes(brain)}
    changed = notes["I changed the password to [redacted]"]
    assert split_note(changed.markdown)[0]["id"] == changed.slug
    assert notes[untouched.title].markdown == untouched.markdown
    assert recalled(brain, "wachtwoord winkel")[0].text.endswith("is [redacted]")


def test_a_later_sync_doubles_nothing(brain, folder, old_rules):
    with old_rules():
        fill(brain, folder)
    redact_stored(brain)
    before = dump(brain)

    for file in folder.iterdir():
        os.utime(file)
    for _ in range(2):
        load(brain, folder_feed(folder, TEAM))

    assert dump(brain) == before


def test_it_resumes_and_then_runs_no_more(brain, folder, old_rules, monkeypatch):
    with old_rules():
        fill(brain, folder)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setitem(redact_again._STEPS, tables.notes, lambda tx, rows: 1 / 0)
        redact_stored(brain)

    redact_stored(brain)
    assert "tul1p" not in every_value(brain).lower()

    with old_rules():
        remember(brain, f"The shop's password is now {PASSWORD}")
    before = rows(brain, tables.notes)
    redact_stored(brain)
    assert rows(brain, tables.notes) == before


def test_a_secret_in_a_files_name_is_never_stored(brain, folder):
    load(brain, folder_feed(folder, TEAM))
    assert "tul1p" not in every_value(brain).lower()


def test_what_was_forgotten_under_old_rules_stays_gone(brain, folder):
    with brain.db.write() as tx:
        tombstones.add(tx, [("sentence", DECISION)])

    load(brain, folder_feed(folder, TEAM))

    assert "for staging" not in every_value(brain)
    assert "Shop" in every_value(brain)
