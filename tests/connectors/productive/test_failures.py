"""Inputs that broke other connectors, outages, and what a sync may cost."""

import json
from datetime import timedelta
from itertools import count

import pytest

from benchmarks.productive_requests import measure
from connectors.productive import ProductiveApi
from connectors.retry import Retry
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.server import Fault, Reply
from tests.connectors import productive_support
from tests.connectors.productive_support import NO_WAITING, linked
from tests.support import dump

agency, link = productive_support.agency, productive_support.link


def add_tasks(agency, number, **more):
    return [agency.add_task(agency.site, f"Task {n}", **more) for n in range(number)]


def rewrite(agency, path, change):
    """Pass the body of each reply for `path` through `change`."""

    def before(request):
        reply = ProductiveSandbox.handle(agency, request)
        if request.path.endswith(path) and reply.status == 200:
            change(reply.body, request)
        return reply

    agency.before = before


def test_a_comment_with_only_an_attachment_names_it(agency, link):
    agency.add_comment(agency.task, agency.ada, None, files=["brief.pdf"])
    agency.add_comment(agency.task, agency.ada, None)
    assert not link.sync().failed
    assert link.texts(agency.task)[2:] == ["Copy is ready.", "[attachment: brief.pdf]"]
    assert link.rows(agency.task)[0].omitted == {"binary_attachments": 1}


def test_a_person_with_no_name_or_type_is_an_unknown_speaker(agency, link):
    nameless = agency.add_person("", first_name=None, hrm_type_id=None)
    agency.add_comment(agency.task, nameless, "Hello")
    link.sync()
    last = link.rows(agency.task)[-1]
    assert (last.text, last.author, last.speaker) == ("Hello", None, "unknown")


def test_an_edited_page_under_an_unedited_parent_is_read(agency, link):
    child = agency.add_doc(agency.site, "Budget", "Ten days.", parent=agency.doc)
    link.sync()
    agency.edit(child, body="Twelve days.")
    assert link.sync().sources == 1
    assert link.texts(child) == ["Twelve days."]


@pytest.mark.parametrize("by_cursor", [True, False])
def test_long_listings_and_threads_are_read_to_the_end(brain, agency, by_cursor):
    agency.behave(pages_by_cursor=by_cursor)
    add_tasks(agency, 210)
    for number in range(210):
        agency.add_comment(agency.task, agency.ada, f"Note {number}")
    with linked(brain, agency) as link:
        assert link.sync().sources == 212
        agency.add_comment(agency.task, agency.ada, "Last")
        link.sync()
        assert link.texts(agency.task)[3:] == [*(f"Note {n}" for n in range(210)), "Last"]


def test_a_bulk_edit_with_one_timestamp_is_read_whole_and_cheaply(agency, link):
    tasks = add_tasks(agency, 250)
    link.sync()
    for task in tasks:
        agency.edit(task, closed=True, updated_at=agency.now + timedelta(seconds=5))
    assert link.sync().changed == 250
    assert agency.count() < 12
    assert (link.sync().sources, agency.count()) == (0, 4)


@pytest.mark.parametrize("late", [0, 90])
def test_a_change_stamped_at_or_before_the_last_one_seen_is_read(agency, link, late):
    at = agency.task.attributes["updated_at"] - timedelta(seconds=late)
    task = agency.add_task(agency.site, "Slow to commit", updated_at=at)
    agency.things["activities"].popitem()
    link.sync()
    assert task.ref in link.refs()


def test_a_next_link_gives_only_its_query(brain, agency):
    def elsewhere(body, request):
        if "next" in body["links"]:
            body["links"]["next"] = body["links"]["next"].replace(agency.api_url, other.api_url)

    add_tasks(agency, 210)
    rewrite(agency, "tasks", elsewhere)
    with ProductiveSandbox() as other, linked(brain, agency) as link:
        assert link.sync().sources == 212
        assert other.requests == []


def test_a_listing_that_goes_in_a_circle_is_reported(agency, link):
    again = f"{agency.api_url}comments?filter[task_id]={agency.task.id}&include=task"
    rewrite(agency, "comments", lambda body, request: body["links"].update(next=again))
    assert "circle" in link.sweep().failed[0].reason
    assert link.holds("Copy is ready")


def test_a_cursor_refused_midway_falls_back_to_page_numbers(brain, agency):
    add_tasks(agency, 210)
    refusal = Reply(400, {"errors": [{"status": 400, "code": "keyset_invalid_cursor"}]})
    agency.before = lambda request: refusal if request.query.get("page[after]") else None
    with linked(brain, agency) as link:
        report = link.sync()
    assert (report.sources, report.failed) == (212, [])


def test_pages_shrink_when_large_ones_time_out(brain, agency):
    add_tasks(agency, 60)
    agency.before = lambda r: Reply(504) if int(r.query.get("page[size]", 0)) > 50 else None
    with linked(brain, agency) as link:
        report = link.sync()
    assert (report.sources, report.failed) == (62, [])


def test_a_listing_that_shifts_under_us_is_read_again(brain, agency):
    agency.behave(pages_by_cursor=False)
    first, *_ = add_tasks(agency, 210)

    def delete_once(request):
        if request.query.get("page[number]") == "2" and first.visible:
            agency.delete(first)

    agency.before = delete_once
    with linked(brain, agency) as link:
        assert "changed while being listed" in link.sync().failed[0].reason
        assert not link.sync().failed
        assert len(link.refs()) == 211 and first.ref not in link.refs()


@pytest.mark.parametrize("listing", ["tasks", "pages", "comments"])
def test_absence_from_a_listing_deletes_nothing(agency, link, listing):
    def empty(body, request):
        if "filter[project_id]" in request.query:
            body["data"].clear()

    rewrite(agency, listing, empty)
    report = link.sweep()
    assert (report.changed, report.failed) == (0, [])


@pytest.mark.parametrize(
    "reply",
    [Reply(500), Reply(404, b"nginx"), Reply(403, b"Blocked"), Reply(200, b"<html>"), Reply(400)],
)
def test_an_unreadable_task_keeps_its_evidence_and_is_retried(agency, link, reply):
    agency.edit(agency.task, description="Go live in May.")
    agency.edit(agency.doc, body="Short.")
    agency.before = lambda request: reply if request.path.endswith(agency.task.id) else None
    for _ in range(2):
        assert [failure.item for failure in link.sync().failed] == [agency.task.ref]
    assert (link.texts(agency.task)[1], link.texts(agency.doc)) == ("Go live.", ["Short."])
    agency.before = lambda request: None
    assert not link.sync().failed
    assert link.texts(agency.task)[1] == "Go live in May."
    assert (link.sync().sources, agency.count()) == (0, 4)


@pytest.mark.parametrize("broken", [1, 150])
def test_broken_pages_stop_nothing_and_keep_the_checkpoint_small(brain, agency, broken):
    docs = [agency.add_doc(agency.site, "Broken", ["not a tree"]) for _ in range(broken)]
    with linked(brain, agency) as link:
        assert len(link.sync().failed) == broken
        assert link.refs() == {agency.task.ref, agency.doc.ref}
        assert len(json.dumps(link.checkpoint())) < 2_500
        for doc in docs:
            doc.attributes["body"] = None  # mended without a trace
        report = link.sync()
        assert (report.sources, report.failed) == (broken, [])


@pytest.mark.parametrize(("listing", "flag"), [("tasks", "private"), ("comments", "hidden")])
def test_a_record_that_does_not_say_whether_it_is_private_is_not_stored(
    brain, agency, listing, flag
):
    rewrite(agency, listing, lambda body, _: [r["attributes"].pop(flag, 0) for r in body["data"]])
    with linked(brain, agency) as link:
        assert flag in link.sync().failed[0].reason
        assert link.refs() == {agency.doc.ref}


def test_a_retired_endpoint_is_reported_and_the_rest_is_read(agency, link):
    gone = Reply(404, {"errors": [{"status": "404", "code": "route_not_found"}]})
    agency.before = lambda request: gone if request.path.endswith("activities") else None
    agency.add_comment(agency.task, agency.ada, "Meanwhile")
    assert [failure.item for failure in link.sweep().failed] == ["Productive's activity list"]
    assert link.texts(agency.task)[-1] == "Meanwhile"


@pytest.mark.parametrize("setting", ["token", "org_id"])
def test_a_refused_credential_deletes_nothing(agency, link, setting):
    setattr(agency, setting, "99")
    report = link.sweep()
    assert report.changed == 0 and len(report.failed) == 1
    assert "PRODUCTIVE_TOKEN" in report.failed[0].reason


def test_pointing_at_another_organisation_deletes_nothing(brain, agency, link):
    with (
        ProductiveSandbox() as other,
        ProductiveApi(other.token, "11", other.api_url, NO_WAITING) as api,
    ):
        other.org_id = "11"
        link.reader = type(link.reader)(api, link.reader.connection)
        report = link.sync()
    assert report.changed == 0 and "organisation 10" in report.failed[0].reason


def test_an_outage_ends_the_run_and_is_not_blamed_on_each_item(agency, link):
    add_tasks(agency, 20)
    calls = count()
    agency.before = lambda request: Reply(503) if next(calls) >= 4 else None
    assert len(link.sync().failed) == 1
    assert agency.count() == 4 + 2 * NO_WAITING.attempts
    agency.before = lambda request: None
    assert link.sync().changed == 20


def test_a_short_rate_limit_is_sat_out_and_a_long_one_ends_the_run(brain, agency):
    waits = []
    with linked(brain, agency, retry=Retry(sleep=waits.append)) as link:
        agency.retry_after = 7
        agency.fail_next("tasks", Fault.RATE_LIMIT)
        assert link.sync().sources == 2
        assert 1 < max(waits) <= 7
        agency.retry_after = 3_600
        agency.fail_next("tasks", Fault.RATE_LIMIT)
        report = link.sync()
        assert report.failed == [] and 3_000 < report.retry_after <= 3_600


def test_ten_thousand_tasks_with_comments_take_under_five_hundred_requests():
    runs = measure(10_000, 1)
    _, requests, sources = next(runs)
    assert requests < 500 and sources == 10_000
    assert next(runs) == ("nothing changed", 4, 0)


class Killed(BaseException):
    pass


def kill_after(items):
    seen = count()

    def watch(connection, progress):
        if next(seen) == items:
            raise Killed

    return watch


@pytest.mark.parametrize("seed", [1, 2])
def test_faults_and_two_kills_leave_the_same_store_as_a_clean_run(make_brain, agency, seed):
    shop = agency.add_project("Shop", "Bolt")
    tasks = add_tasks(agency, 220, description="To do")
    notes = [agency.add_comment(task, agency.ada, f"On {task.id}") for task in tasks]
    agency.add_discussion(agency.add_doc(shop, "Plan", "Soon."), agency.ada, "When?")

    def compare(kills):
        agency.fail_randomly(0)
        assert not clean.sync().failed
        agency.fail_randomly(0.2, seed)
        for items in kills:
            with pytest.raises(Killed):
                rough.sync(watch=kill_after(items))
        assert not rough.sync().failed
        assert dump(rough.brain) == dump(clean.brain)

    with linked(make_brain(), agency, "all") as clean, linked(make_brain(), agency, "all") as rough:
        compare(kills=(150, 90))
        for task, note in zip(tasks[:4], notes[4:], strict=False):
            agency.edit(task, project=shop, closed=True)
            agency.edit(note, hidden=True)
        agency.delete(tasks[20])
        agency.hide(tasks[21])
        agency.edit(tasks[22], private=True)
        compare(kills=(3, 8))
        assert len(rough.refs()) == 220
