"""No rename, move or way of saving takes something from a private or left-out place to the team."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from brain.db import tables
from brain.erasure import Subject, erase, exclusions
from brain.evidence import connections, health
from connectors.files import folder_feed
from connectors.files.outline import find_part
from policies.access import THE_OPERATOR
from policies.labels import TEAM
from policies.reader import ConnectionPart
from tests.brain.erasure.drive import traces
from tests.brain.evidence.places import Folders, Notion, Team
from tests.scenes import LEADS
from tests.support import load

pytestmark = pytest.mark.sqlite_only
only_folders = pytest.mark.parametrize("service", ["folder"], indirect=True)
only_notion = pytest.mark.parametrize("service", ["notion"], indirect=True)
either_way = pytest.mark.parametrize("how", ["private", "left out"])
PAY = "Salaries rise in May."


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


@pytest.fixture
def team(brain, service):
    return Team(brain, service)


def guard(team, place, how):
    """Connect the whole for the team, less one place, and read it. Returns the whole's id."""
    whole = team.service.connection(team.service.outer, TEAM)
    if how == "private":
        team.connect(place, LEADS)
    elif isinstance(team.service, Notion):
        whole = replace(whole, excluded=(ConnectionPart(f"notion:{place}", "HR"),))
    else:
        whole = replace(whole, excluded=(find_part(whole, str(place)),))
    outer = connections.connect(team.brain, whole, THE_OPERATOR).id
    team.sync(*range(1, outer + 1))
    return outer


def include(team, connection_id, item):
    ref = f"file:{item}" if item.startswith("/") else item
    exclusions.include(team.brain, connection_id, [ConnectionPart(ref, item)], THE_OPERATOR)


@pytest.mark.parametrize("first", [0, 1])
def test_what_leaves_a_private_part_is_withheld_until_a_person_includes_it(team, service, first):
    ids = [team.connect(service.outer, TEAM), team.connect(service.inner, LEADS)]
    item = service.add(service.inner, PAY)
    team.sync(*ids)

    service.move(item, service.outer)
    team.sync(ids[first], ids[1 - first])
    [withheld] = team.sync(ids[0]).skipped

    assert team.shown("Salaries") == []
    assert "sayso include 1" in withheld.reason
    assert ("See https://" in withheld.reason) != isinstance(service, Folders)
    error = health.current_failure(team.brain, ids[0]).error
    assert "1 item withheld" in error and "Salaries" not in error

    include(team, ids[0], withheld.item)
    assert team.sync(*ids, ids[0]).skipped == []
    assert team.shown("Salaries") == [TEAM]
    assert health.current_failure(team.brain, ids[0]) is None


def test_what_is_moved_back_is_private_again_without_being_included(team, service):
    item = service.add(service.inner, PAY)
    outer = guard(team, service.inner, "private")
    item = service.move(item, service.outer)
    team.sync(1, outer)

    service.move(item, service.inner)

    assert team.sync(1, outer).skipped == []
    assert team.shown("Salaries") == [LEADS]


def test_publishing_the_private_part_publishes_what_had_left_it(team, service):
    item = service.add(service.inner, PAY)
    outer = guard(team, service.inner, "private")
    service.move(item, service.outer)
    team.sync(1, outer)

    team.sync(team.connect(service.inner, TEAM), outer)

    assert team.shown("Salaries") == [TEAM]


@only_folders
@either_way
@pytest.mark.parametrize("guarded", ["file", "folder"])
@pytest.mark.parametrize("in_place", [True, False])
def test_a_file_that_is_edited_renamed_and_moved_stays_from_the_team(
    team, service, how, guarded, in_place
):
    file = service.add(service.inner, PAY)
    outer = guard(team, file if guarded == "file" else service.inner, how)

    for name in ("Figures.md", "Figures 2.md"):
        (Path.write_text if in_place else service.write)(file, f"Bonuses are listed in {name}")
        file = file.rename(service.outer / name)
        team.sync(outer, outer)
        assert TEAM not in team.shown("Bonuses")

    service.add(service.outer, "Bicycles go in the yard.")
    team.sync(outer)
    assert team.shown("Bicycles") == [TEAM]
    if how == "left out":
        assert traces(team.brain, "rise in may", "bonuses") == []


@only_folders
@either_way
def test_a_folder_that_is_renamed_by_copying_stays_from_the_team_with_its_later_files(
    team, service, how
):
    service.add(service.inner, PAY)
    outer = guard(team, service.inner, how)

    people = shutil.copytree(service.inner, service.outer / "People")
    shutil.rmtree(service.inner)
    team.sync(outer)
    service.add(people, "Bonuses are paid in June.")
    team.sync(outer)
    assert team.shown("Salaries") == team.shown("Bonuses") == []

    include(team, outer, str(people / "Bonuses.md"))
    team.sync(outer)
    assert (team.shown("Salaries"), team.shown("Bonuses")) == ([], [TEAM])
    include(team, outer, str(people))
    team.sync(outer)
    assert team.shown("Salaries") == [TEAM]


@only_folders
def test_a_vanished_private_file_withholds_only_new_files_of_its_kind(team, service):
    private = service.add(service.inner, PAY)
    edited, renamed = (service.add(service.outer, each) for each in ("Desks", "Lamps"))
    outer = guard(team, service.inner, "private")

    private.unlink()
    service.write(edited, "Desks are oak.")
    renamed.rename(service.outer / "Lights.md")
    (service.outer / "Yard.txt").write_text("Bicycles go in the yard.")
    suspect = service.add(service.outer, "Kettles are descaled.")

    assert [each.item for each in team.sync(1, outer).skipped] == [str(suspect)]
    assert [team.shown(word) for word in ("oak", "Lamps", "Bicycles")] == [[TEAM]] * 3


@pytest.mark.parametrize("service", ["folder", "notion"], indirect=True)
@pytest.mark.parametrize("first", [0, 1])
def test_a_connected_neighbour_withholds_it_too(team, service, first):
    acme, item = service.add_place(service.outer, "Acme"), service.add(service.inner, PAY)
    ids = [team.connect(acme, TEAM, "Acme"), guard(team, service.inner, "private")]
    team.sync(2, *ids)

    service.write(item, "Salaries rise in June.")
    service.move(item, acme)

    for each in (ids[first], ids[1 - first], 2):
        team.sync(each)
        assert TEAM not in team.shown("Salaries")


@only_folders
@pytest.mark.parametrize("how", ["erased", "left out"])
@pytest.mark.parametrize("audience", [TEAM, LEADS])
def test_a_closed_folder_that_is_connected_again_is_kept_up_to_date(team, service, how, audience):
    file = service.add(service.inner, PAY)
    guard(team, service.inner, "private" if how == "erased" else how)
    if how == "erased":
        erase(team.brain, Subject.CONNECTION, "1")

    team.sync(inner := team.connect(service.inner, audience))
    assert team.shown("Salaries") == [audience]
    file.unlink()
    team.sync(inner)
    assert team.shown("Salaries") == []


@pytest.mark.parametrize("service", ["folder", "notion"], indirect=True)
def test_an_erased_projects_item_stays_gone_when_it_is_edited_and_moved(team, service):
    item = service.add(service.inner, PAY)
    team.sync(outer := team.connect(service.outer, TEAM), team.connect(service.inner, TEAM, "Acme"))
    erase(team.brain, Subject.PROJECT, "Acme")

    write = service.write if isinstance(service, Notion) else Path.write_text
    write(item, f"{PAY} So do bonuses.")
    service.move(item, service.outer)
    team.sync(outer)

    assert team.shown("Salaries") == []


@only_folders
@pytest.mark.parametrize("archive", [Path.rename, shutil.copytree])
def test_an_erased_projects_folder_stays_gone_when_it_is_archived(team, service, archive):
    service.add(service.inner, PAY)
    _, terms = (
        service.add(each, "Terms are net thirty.") for each in (service.inner, service.outer)
    )
    team.sync(outer := team.connect(service.outer, TEAM), team.connect(service.inner, TEAM, "Acme"))
    erase(team.brain, Subject.PROJECT, "Acme")

    archive(service.inner, service.outer / "Archive")
    terms.rename(service.outer / "Conditions.md")
    team.sync(outer)
    assert team.shown("Salaries") == []
    assert f"file:{service.outer}/Conditions.md" in team.shown("Terms", tables.sources.c.ref)

    team.sync(team.connect(service.outer / "Archive", TEAM, "Bolt"))
    assert team.shown("Salaries", tables.sources.c.project) == ["Bolt"]


@only_folders
def test_an_import_withholds_it_too(team, service):
    file = service.add(service.inner, PAY)
    load(team.brain, folder_feed(service.inner, LEADS))
    load(team.brain, folder_feed(service.outer, TEAM))

    service.write(file, "Bonuses are paid in June.")
    file.rename(service.outer / "Figures.md")
    load(team.brain, folder_feed(service.inner, LEADS))
    load(team.brain, folder_feed(service.outer, TEAM))

    assert team.shown("Bonuses") == []


@only_folders
def test_a_move_between_folders_that_do_not_overlap_publishes(team, service, tmp_path):
    drafts = service.add_place(tmp_path, "Drafts")
    file = service.add(drafts, PAY)
    team.sync(*(ids := [team.connect(drafts, LEADS), team.connect(service.outer, TEAM)]))

    service.move(file, service.outer)
    team.sync(*ids)

    assert team.shown("Salaries") == [TEAM]


@only_notion
@either_way
@pytest.mark.parametrize("made", ["before", "after"])
def test_a_page_that_moves_out_keeps_its_subpages_from_the_team(team, service, how, made):
    outer = guard(team, service.inner, how) if made == "after" else None
    page = service.add(service.inner, PAY)
    service.add(page, "Bonuses are paid in June.")
    outer = outer or guard(team, service.inner, how)
    team.sync(outer)

    service.move(page, service.outer)
    service.add(page, "Pensions rise too.")
    team.sync(outer, outer)
    assert [team.shown(word) for word in ("Salaries", "Bonuses", "Pensions")] == [[]] * 3

    include(team, outer, f"notion:{page}")
    team.sync(outer)
    assert [team.shown(word) for word in ("Salaries", "Bonuses", "Pensions")] == [[TEAM]] * 3
