"""Overlapping folders, Notion trees and Productive projects, read by the real readers."""

from itertools import permutations

import pytest

from brain.db import tables
from brain.erasure import erase
from brain.erasure.erase_plan import Subject
from brain.evidence import connections, health, ingest
from brain.notes import review
from brain.organize import manage
from connectors.files import FolderReader, folder_feed
from connectors.notion import export_feed
from policies.access import THE_OPERATOR
from policies.labels import TEAM, Audience
from tests.brain.evidence.places import Team
from tests.scenes import DECISION, LEADS, fresh, recalled
from tests.support import ADA, all_notes, load

pytestmark = pytest.mark.sqlite_only
HR = Audience.channel("GHR")


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


@pytest.fixture
def team(brain, service):
    return Team(brain, service)


only_folders = pytest.mark.parametrize("service", ["folder"], indirect=True)
only_notion = pytest.mark.parametrize("service", ["notion"], indirect=True)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize(
    ("outer", "inner", "wins"), [(TEAM, LEADS, LEADS), (LEADS, TEAM, LEADS), (LEADS, HR, HR)]
)
def test_the_narrowest_wins_from_the_first_byte(team, service, outer, inner, wins, first):
    ids = [team.connect(service.outer, outer), team.connect(service.inner, inner, "Acme")]
    service.add(service.inner, DECISION)
    service.add(service.outer, "Bicycles go in the yard.")

    team.sync(ids[first])
    assert team.shown("invoices") in ([], [wins])
    team.sync(ids[1 - first])

    assert (team.shown("invoices"), team.shown("Bicycles")) == ([wins], [outer])
    assert team.shown("invoices", tables.sources.c.project) == ["Acme"]
    assert team.shown("Bicycles", tables.sources.c.project) != ["Acme"]
    assert [note.labels.audience for note in all_notes(team.brain)] == [wins]
    assert [team.sync(each).changed for each in ids] == [0, 0]


def test_connecting_a_part_later_narrows_its_evidence_and_notes_at_once(team, service):
    service.add(service.inner, DECISION)
    team.sync(outer := team.connect(service.outer, TEAM))
    [note] = all_notes(team.brain)
    review.promote(team.brain, note.slug, ADA)

    inner = team.connect(service.inner, LEADS, "Acme")

    note = fresh(team.brain, note)
    assert (team.shown("invoices"), note.labels.audience, note.project) == ([LEADS], LEADS, "Acme")
    team.sync(outer, inner, outer)
    assert (team.shown("invoices"), fresh(team.brain, note).quote_status) == ([LEADS], "intact")


@pytest.mark.parametrize("first", [0, 1])
def test_an_item_that_moves_into_a_private_part_takes_its_note_along(team, service, first):
    ids = [team.connect(service.outer, TEAM), team.connect(service.inner, LEADS)]
    item = service.add(service.outer, DECISION)
    team.sync(*ids)
    note = review.promote(team.brain, all_notes(team.brain)[0].slug, ADA).note

    service.move(item, service.inner)
    team.sync(ids[first], ids[1 - first])

    assert (team.shown("invoices"), fresh(team.brain, note).labels.audience) == ([LEADS], LEADS)


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.parametrize("private", ["inner", "outer"])
def test_ending_the_private_connection_widens_nothing(team, service, private, erased):
    places = [service.inner, service.outer][:: 1 if private == "inner" else -1]
    narrow, wide = team.connect(places[0], LEADS), team.connect(places[1], TEAM)
    service.add(service.inner, "Salaries rise in May.")
    team.sync(narrow, wide)

    if erased:
        erase(team.brain, Subject.CONNECTION, str(narrow))
    else:
        connections.disconnect(team.brain, narrow, THE_OPERATOR)
    service.add(service.inner, "Bonuses are paid in June.")
    connections.rewind(team.brain, wide)
    team.sync(wide)
    assert team.shown("Salaries") == team.shown("Bonuses") == []

    team.sync(team.connect(places[0], LEADS), wide)
    assert team.shown("Salaries") == team.shown("Bonuses") == [LEADS]


def test_disconnecting_what_was_once_erased_only_hides_it(team, service):
    service.add(service.inner, DECISION)
    team.connect(service.outer, TEAM)
    erase(team.brain, Subject.CONNECTION, str(team.connect(service.inner, LEADS)))
    team.sync(inner := team.connect(service.inner, LEADS))
    note = review.promote(team.brain, all_notes(team.brain)[0].slug, ADA).note

    connections.disconnect(team.brain, inner, THE_OPERATOR)
    team.connect(service.inner, LEADS)

    assert (team.shown("invoices"), fresh(team.brain, note).labels.audience) == ([LEADS], LEADS)


def test_an_item_moved_into_a_disconnected_part_does_not_bring_its_old_place_along(team, service):
    item = service.add(service.outer, "Salaries rise in May.")
    service.add(service.outer, "Bicycles go in the yard.")
    outer, inner = team.connect(service.outer, TEAM), team.connect(service.inner, LEADS)
    team.sync(outer, inner)
    connections.disconnect(team.brain, inner, THE_OPERATOR)
    service.move(item, service.inner)
    team.sync(outer)

    team.sync(team.connect(service.inner, LEADS))

    assert (team.shown("Salaries"), team.shown("Bicycles")) == ([LEADS], [TEAM])


def test_a_disconnected_part_of_the_same_audience_is_read_by_the_whole(team, service):
    outer, inner = team.connect(service.outer, TEAM), team.connect(service.inner, TEAM)
    service.add(service.inner, "Salaries rise in May.")
    team.sync(outer, inner)

    connections.disconnect(team.brain, inner, THE_OPERATOR)
    service.add(service.inner, "Bonuses are paid in June.")
    team.sync(outer)

    assert team.shown("Salaries") == team.shown("Bonuses") == [TEAM]


@only_folders
@pytest.mark.parametrize(
    "order", [*permutations(["import inner", "connect outer", "import outer"])]
)
def test_a_private_import_holds_against_what_is_around_it(team, service, order):
    pay = service.add(service.inner, "Salaries rise in May.")
    steps = {
        "import inner": lambda: load(team.brain, folder_feed(service.inner, LEADS)),
        "import outer": lambda: load(team.brain, folder_feed(service.outer, TEAM)),
        "connect outer": lambda: team.sync(team.connect(service.outer, TEAM)),
    }
    for step in order:
        steps[step]()
    assert team.shown("Salaries") == [LEADS]

    pay.write_text("Bonuses are paid in June.")
    steps["connect outer"]()
    assert (team.shown("Salaries"), team.shown("Bonuses")) == ([], [LEADS])


@only_folders
def test_an_import_does_not_widen_the_connection_of_the_same_folder(team, service):
    service.add(service.inner, "Salaries rise in May.")
    team.connect(service.inner, LEADS)
    load(team.brain, folder_feed(service.inner, TEAM))
    assert team.shown("Salaries") == [LEADS]


@only_folders
@pytest.mark.parametrize("link", [False, True])
def test_a_private_folder_stays_private_under_another_name(team, service, link, tmp_path):
    (tmp_path / "shortcut").symlink_to(service.inner)
    outer, inner = team.connect(service.outer, TEAM), team.connect(tmp_path / "shortcut", LEADS)
    service.add(service.inner, "Salaries rise in May.")
    team.sync(outer, inner)

    renamed = service.inner.rename(service.outer / "People")
    service.add(renamed, "Bonuses are paid in June.")
    if link:
        service.inner.symlink_to(renamed)
        team.sync(inner)
    team.sync(outer)

    assert team.shown("Salaries") == team.shown("Bonuses") == [LEADS]


@only_folders
def test_the_health_of_a_team_folder_names_no_private_file(team, service):
    outer, _ = team.connect(service.outer, TEAM), team.connect(service.inner, LEADS)
    (service.inner / "layoffs.pdf").write_text("not a PDF")
    with team.brain.db.read() as tx:
        stored = connections.get(tx, outer)

    [failed] = ingest.sync(team.brain, stored, FolderReader(stored.connection)).failed

    assert "layoffs" in failed.item
    assert "layoffs" not in health.current_failure(team.brain, outer).error


@only_notion
@pytest.mark.parametrize("disconnected", [False, True])
def test_an_export_for_the_team_keeps_to_a_private_tree(team, service, tmp_path, disconnected):
    inner = team.connect(service.inner, LEADS)
    export = tmp_path / "export"
    (export / "HR").mkdir(parents=True)
    (export / f"HR {service.inner.replace('-', '')}.md").write_text("# HR")
    (export / "HR" / f"Pay {'a' * 32}.md").write_text("# Pay\n\nSalaries rise in May.")
    (export / f"Yard {'b' * 32}.md").write_text("# Yard\n\nBicycles go in the yard.")
    if disconnected:
        connections.disconnect(team.brain, inner, THE_OPERATOR)

    load(team.brain, export_feed(export, TEAM))

    assert team.shown("Salaries") == ([] if disconnected else [LEADS])
    assert team.shown("Bicycles") == [TEAM]


@only_notion
@pytest.mark.parametrize("first", [0, 1])
def test_a_connected_tree_that_moves_under_a_private_one_turns_private(team, service, first):
    acme = service.sandbox.add_page("Acme")
    service.add(acme, "Salaries rise in May.")
    ids = [team.connect(acme, TEAM), team.connect(service.inner, LEADS)]
    team.sync(*ids)

    service.move(acme, service.inner)
    team.sync(ids[first])

    assert team.shown("Salaries") == [LEADS]


def test_a_part_connected_to_give_it_a_project_is_found_once(team, service):
    service.add(service.inner, "Bicycles go in the yard.")
    whole = team.connect(service.outer, TEAM)
    team.sync(whole)
    part = team.connect(service.inner, TEAM, "Acme")
    team.sync(part, whole)
    manage.rename(team.brain, "Acme", "Anvil Works", THE_OPERATOR)
    team.sync(whole, part)

    hits = recalled(team.brain, "bicycles")
    assert [hit.project for hit in hits if "Bicycles" in hit.text] == ["Anvil Works"]


@only_folders
@pytest.mark.parametrize("disconnected", [False, True])
def test_a_private_file_stays_private_through_renames_and_saves(team, service, disconnected):
    file = service.add(service.outer, "Salaries rise in May.")
    outer, inner = team.connect(service.outer, TEAM), team.connect(file, LEADS)
    team.sync(outer, inner)
    if disconnected:
        connections.disconnect(team.brain, inner, THE_OPERATOR)

    for name in ("Pay.md", "Pay 2.md"):
        file = file.rename(service.outer / name)
        team.sync(outer)
        service.add(service.outer, f"Bonuses are in {name}").replace(file)  # As editors save.
        team.sync(outer)
        assert team.shown("Bonuses") == ([] if disconnected else [LEADS])


@only_notion
def test_an_export_from_below_a_private_tree_keeps_its_new_pages_private(team, service, tmp_path):
    pay = service.add(service.inner, "All about pay.")
    team.sync(team.connect(service.inner, LEADS))
    export = tmp_path / "export"
    (export / "Page").mkdir(parents=True)
    (export / f"Page {pay.replace('-', '')}.md").write_text("# Page")
    (export / "Page" / f"Rises {'a' * 32}.md").write_text("# Rises\n\nSalaries rise in May.")

    load(team.brain, export_feed(export, TEAM))

    assert team.shown("Salaries") == [LEADS]
