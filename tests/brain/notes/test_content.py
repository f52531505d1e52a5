"""These tests run over the fields of `NoteContent`, so they cover a new field unasked."""

from dataclasses import fields, replace
from datetime import date
from typing import get_args

import pytest

from brain.commonwealth import export_brain, import_brain
from brain.db import tables
from brain.notes import capture, revise, sanitize, sharing
from policies.access import OPERATOR, clearance_of
from policies.intake import Run
from policies.labels import TEAM, Audience
from policies.notes import CONTENT_FIELDS, IDENTIFIERS, Candidate, Kind, Note, NoteContent, State
from tests.scenes import DECISION, TOKEN, every_value
from tests.support import ADA, all_notes, remember

TYPES = {each.name: (get_args(each.type) or [each.type])[0] for each in fields(NoteContent)}
EXAMPLES = {Kind: Kind.MEMORY, date: date(2099, 1, 5), int: 7, float: 0.5, bool: True}
FULL = Candidate(
    **{name: f"Some {name}" if kind is str else EXAMPLES[kind] for name, kind in TYPES.items()}
    | {"body": DECISION}
)


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def saved(brain, candidate=FULL):
    return capture.save(brain, Run.save(ADA), candidate).note


def test_every_field_has_a_column():
    assert set(CONTENT_FIELDS) <= set(tables.notes.c.keys())


def test_every_column_is_loaded_unless_it_is_a_label_or_bookkeeping():
    not_loaded = set(tables.notes.c.keys()) - {each.name for each in fields(Note)}
    assert not_loaded <= {"intake", "provenance", "audience", "score", "touched_at", "path", "seq"}


def test_only_ids_that_sayso_sets_escape_redaction():
    assert {"author_id", "origin"} == IDENTIFIERS


@pytest.mark.parametrize("name", [n for n in TYPES if TYPES[n] is str and n not in IDENTIFIERS])
def test_no_field_stores_a_secret(brain, name):
    note = saved(brain, replace(FULL, **{name: f"The deploy bot signs in with {TOKEN}"}))
    assert getattr(note, name).startswith("The deploy bot")
    assert TOKEN not in every_value(brain)


def test_a_value_that_cannot_be_redacted_is_not_stored(brain):
    with pytest.raises(TypeError, match="redacting a set"):
        saved(brain, replace(FULL, tags={TOKEN}))


def test_every_field_survives_save_edit_export_and_import(brain, make_brain, tmp_path):
    note = saved(brain)
    assert note.content() == FULL.content()
    edited = revise.edit(brain, note.id, ADA, project="Acme").note
    assert edited.content() == replace(FULL, project="Acme").content()

    export_brain(brain, tmp_path / "out", OPERATOR)
    other = make_brain("none")
    assert import_brain(other, tmp_path / "out", TEAM).changed == 2
    [imported] = [each for each in all_notes(other) if each.state is State.CANON]
    identifiers = {name: getattr(edited, name) for name in IDENTIFIERS}
    assert imported.content() | identifiers == edited.content()


def test_every_field_survives_a_merge(brain):
    parents = [saved(brain).id, remember(brain, "The office closes at six on Fridays.").id]
    assert revise.merge(brain, parents, ADA).note.content() == FULL.content()


def test_sharing_keeps_every_field_but_the_private_origin(brain):
    private = Audience.person(ADA.id)
    ada = replace(ADA, clearance=clearance_of(private))
    note = capture.save(brain, Run.save(ada, private), FULL).note
    shared = sharing.graduate(brain, note.id, ada).note
    assert (shared.labels.audience, shared.content()) == (TEAM, FULL.content() | {"origin": None})


def test_a_saved_statement_is_scanned_once(brain, monkeypatch):
    scanned = []
    monkeypatch.setattr(sanitize, "redact", lambda text: scanned.append(text) or text)
    remember(brain, DECISION)
    assert scanned.count(DECISION) == 1


def test_a_nul_does_not_hide_a_claim():
    body = f"\0---\nintake: internal\n---\n{DECISION}"
    clean = sanitize.sanitize(Candidate("", body, fields={"veri\0fied": True}))
    assert (clean.body, clean.fields) == (DECISION, {})
