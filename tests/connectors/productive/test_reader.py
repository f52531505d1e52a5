"""What is read from Productive, and how the store follows it."""

from dataclasses import replace
from datetime import timedelta

import pytest

from connectors.productive import ProductiveApi, describe
from connectors.productive.changes import WATCHED_COMMENTS
from connectors.productive.reader import SWEEP_ARCHIVED_EVERY
from policies.errors import AccessError, NotFoundError, SaysoError
from policies.labels import TEAM
from tests.connectors import productive_support
from tests.connectors.productive_support import linked
from tests.support import all_notes

agency, link = productive_support.agency, productive_support.link


def test_connecting_says_what_will_be_read(agency):
    agency.archive(agency.add_project("Old shop"))
    address = f"https://app.productive.io/10-agency/projects/{agency.site.id}/tasks"
    with agency.api() as api:
        one, every = describe(api, address, TEAM, "Relaunch"), describe(api, "ALL", TEAM)
    assert (one.connector, one.target, one.project) == ("productive", agency.site.id, "Relaunch")
    assert one.name == "Tasks and docs of Website (Acme)"
    assert every.name == "Tasks and docs of all projects (2 projects when connected)"


@pytest.mark.parametrize(
    ("change", "error", "fix"),
    [
        ({"token": "revoked"}, AccessError, "refused the token"),
        ({"token": " "}, AccessError, "Set PRODUCTIVE_TOKEN"),
        ({"org_id": "11"}, AccessError, "Check PRODUCTIVE_ORG_ID"),
        ({"org_id": "acme"}, AccessError, "Set PRODUCTIVE_ORG_ID"),
        ({"path": "/"}, SaysoError, "PRODUCTIVE_API_URL"),
        ({"target": "7"}, NotFoundError, "does not show project 7"),
        ({"target": "../people"}, SaysoError, "number or address"),
    ],
)
def test_connecting_names_the_fix(agency, change, error, fix):
    given = {"token": agency.token, "org_id": "10", "path": "/api/v2/", "target": "all"} | change
    with (
        pytest.raises(error, match=fix),
        ProductiveApi(given["token"], given["org_id"], agency.url + given["path"]) as api,
    ):
        describe(api, given["target"], TEAM)


def test_a_task_has_its_status_description_and_attributed_comments(agency, link):
    agency.edit(agency.task, status="In review", assignee=agency.ada, due_date="2026-11-20")
    changed_at = agency.task.attributes["updated_at"]
    agency.add_comment(agency.task, agency.add_person("Cleo", client=True), "<p>Make it red.</p>")
    agency.add_comment(agency.task, agency.add_person("Robo", agent=True), "<p>Reminder.</p>")
    agency.add_comment(agency.task, None, "<p>By mail.</p>")
    link.sync()
    status, *rest = rows = link.rows(agency.task)
    assert status.text == "Launch\nStatus: In review (open). Assignee: Ada Lind. Due: 2026-11-20."
    assert (status.kind, status.at, status.form) == ("status", changed_at, "task")
    assert [(row.kind, row.text, row.author, row.speaker) for row in rest] == [
        ("section", "Go live.", "Ada Lind", "member"),
        ("message", "Copy is ready.", "Ada Lind", "member"),
        ("message", "Make it red.", "Cleo", "outsider"),
        ("message", "Reminder.", "Robo", "machine"),
        ("message", "By mail.", None, "unknown"),
    ]
    url = f"https://app.productive.io/10/tasks/{agency.task.id}"
    assert {(row.project, row.client, row.link) for row in rows} == {("Acme", "Acme", url)}


@pytest.mark.parametrize("names_page", [True, False])
def test_a_doc_has_its_sections_and_discussions(agency, link, names_page):
    agency.behave(activity_names_page=names_page)
    link.reader = replace(link.reader, doc_url="https://docs.example/{id}")
    agency.edit(
        agency.add_discussion(agency.doc, agency.ada, "<p>Who?</p>"), resolved_at=agency.now
    )
    agency.add_discussion(agency.doc, agency.ada, "<p>How much?</p>")
    link.sync()
    assert [(row.place, row.text) for row in link.rows(agency.doc)] == [
        ("Goals", "# Goals\n\nSell more."),
        ("Tone", "# Tone\n\nFriendly."),
        ("Resolved discussion", "Who?"),
        ("Discussion", "How much?"),
    ]
    assert link.rows(agency.doc)[0].link == f"https://docs.example/{agency.doc.id}"
    assert link.sweep().sources == 0


@pytest.mark.parametrize("target", [None, "all"])
@pytest.mark.parametrize("first_sync", [True, False])
def test_private_things_are_never_stored(brain, agency, target, first_sync):
    with linked(brain, agency, target) as link:
        if not first_sync:
            link.sync()
        private = agency.add_task(agency.site, "Unsaid title", "<p>Unsaid</p>", private=True)
        agency.add_comment(private, agency.ada, "<p>Unsaid</p>")
        agency.add_comment(agency.task, agency.ada, "<p>Unsaid</p>", hidden=True)
        agency.add_comment(agency.task, agency.ada, "<p>Unsaid</p>", draft=True)
        agency.edit(agency.comment, body="<p>Copy is final.</p>")
        agency.add_discussion(agency.add_doc(None, "Unsaid", "Unsaid"), agency.ada, "Unsaid")
        agency.add_leave(agency.ada, "Unsaid")
        report = link.sync()
        assert (report.failed, report.omitted["private_tasks"]) == ([], 1)
        link.sweep()
        assert link.refs() == {agency.task.ref, agency.doc.ref}
        assert link.holds("Copy is final") and not link.holds("Unsaid")


def test_other_projects_are_stored_only_when_all_are_connected(brain, agency, link):
    other = agency.add_task(agency.add_project("Payroll"), "Raises")
    link.sync(), link.sweep()
    assert not link.holds("Raises")
    with linked(brain, agency, "all") as everything:
        everything.sync()
        assert [(row.project, row.client) for row in everything.rows(other)] == [("Payroll", None)]


def test_a_project_shared_later_is_read_with_its_history(brain, agency):
    old = agency.add_task(shop := agency.add_project("Shop", "Bolt"), "Checkout")
    agency.hide(shop)
    agency.now += timedelta(days=30)
    agency.edit(agency.task, title="Launch day")
    with linked(brain, agency, "all") as link:
        link.sync()
        agency.hide(shop, False)
        link.sync()
        assert old.ref in link.refs()


def test_an_edit_reuses_unchanged_passages(agency, link):
    goals, _ = link.rows(agency.doc)
    agency.edit(agency.doc, body="# Goals\nSell more.\n# Tone\nFormal.")
    assert link.sync().changed == 1
    kept, tone = link.rows(agency.doc)
    assert (kept.id, kept.seq, tone.text) == (goals.id, goals.seq, "# Tone\n\nFormal.")


def test_a_renamed_project_or_person_relabels_what_is_stored(agency, link):
    agency.edit(agency.site, name="Relaunch")
    link.sync()
    assert {row.project for row in link.rows()} == {"Acme"}
    assert link.rows(agency.task)[0].place == "Relaunch"
    agency.edit(agency.ada, last_name="Berg")
    link.sweep()
    assert link.rows(agency.task)[-1].author == "Ada Berg"


REMOVALS = {
    "deleted": lambda agency, thing: agency.delete(thing),
    "unshared": lambda agency, thing: agency.hide(thing),
    "moved": lambda agency, thing: agency.edit(thing, project=agency.add_project("Other")),
    "private": lambda agency, thing: agency.edit(
        thing, **({"private": True} if thing.type == "tasks" else {"project": None})
    ),
}


@pytest.mark.parametrize("how", REMOVALS)
@pytest.mark.parametrize(
    "ways", [{"delete_event": "destroy"}, {"edits_leave_activity": False, "hidden_status": 403}]
)
def test_a_task_or_doc_that_goes_is_retracted_by_the_next_run(agency, link, how, ways):
    agency.behave(**ways)
    REMOVALS[how](agency, agency.task)
    REMOVALS[how](agency, agency.doc)
    new = agency.add_task(agency.site, "Keeps the count the same")
    assert not link.sync().failed
    assert link.refs() == {new.ref}
    assert not any(map(link.holds, ["Go live", "Launch", "Copy is ready", "Sell more"]))


def test_a_task_made_public_again_comes_back_whole(agency, link):
    before = link.texts(agency.task)
    agency.edit(agency.task, private=True)
    link.sync()
    agency.edit(agency.task, private=False)
    link.sync()
    assert link.texts(agency.task) == before


@pytest.mark.parametrize("change", [{"hidden": True}, {"draft": True}, {"body": "New"}, None])
@pytest.mark.parametrize("trace", ["edits_leave_activity", "comments_touch_task", None])
def test_a_comment_is_followed_whatever_trace_its_change_leaves(agency, link, change, trace):
    agency.behave(**{"edits_leave_activity": False} | ({trace: True} if trace else {}))
    if change:
        agency.edit(agency.comment, **change)
    else:
        agency.delete(agency.comment)
    link.sync()
    assert link.texts(agency.task)[2:] == (["New"] if change == {"body": "New"} else [])
    assert not link.holds("Copy is ready")


def test_an_old_comment_that_is_hidden_without_a_trace_goes_in_the_sweep(agency, link):
    agency.behave(edits_leave_activity=False)
    busy = agency.add_task(agency.site, "Busy")
    for number in range(WATCHED_COMMENTS):
        agency.add_comment(busy, agency.ada, f"Note {number}")
    link.sync()
    agency.edit(agency.comment, hidden=True)
    link.sweep()
    assert not link.holds("Copy is ready")


def test_an_old_task_that_is_shared_again_comes_back_on_the_next_run(agency, link):
    before = link.texts(agency.task)
    agency.now += timedelta(days=1)
    agency.add_task(agency.site, "Newer")
    agency.hide(agency.task)
    link.sync()
    assert link.texts(agency.task) == []
    agency.hide(agency.task, False)
    link.sync()
    assert link.texts(agency.task) == before
    link.sync()
    assert agency.count() == 4


@pytest.mark.parametrize("status", [403, 404])
def test_an_unshared_project_loses_its_evidence_until_it_is_shared_again(agency, link, status):
    agency.behave(hidden_status=status)
    before = link.texts()
    agency.hide(agency.site)
    assert "add the token's user" in link.sync().failed[0].reason
    assert link.texts() == []
    agency.hide(agency.site, False)
    assert not link.sync().failed
    assert link.texts() == before


def test_a_task_moved_out_of_a_deleted_project_keeps_its_passages(brain, agency):
    shop = agency.add_project("Shop", "Bolt")
    with linked(brain, agency, "all") as link:
        link.sync()
        agency.edit(agency.task, project=shop)
        agency.delete(agency.site)
        assert link.sync().changed == 2
        assert {(row.ref, row.client) for row in link.rows()} == {(agency.task.ref, "Bolt")}


@pytest.mark.parametrize("listed", [True, False])
def test_an_archived_project_keeps_its_evidence(agency, link, listed):
    agency.behave(lists_archived=listed)
    before = link.texts()
    agency.archive(agency.site)
    link.sync(), link.sync(SWEEP_ARCHIVED_EVERY)
    assert link.texts() == before
    assert agency.count(f"tasks/{agency.task.id}") == 0
    agency.edit(agency.site, archived_at=None)
    assert link.sync().changed == 0


def test_a_comment_is_found_when_filter_times_are_cut_to_dates(agency, link):
    agency.behave(keeps_filter_times=False)
    for text in ("At night", "Later that night"):
        agency.now += timedelta(hours=1, minutes=30)
        agency.add_comment(agency.task, agency.ada, text)
        link.sync()
        assert link.texts(agency.task)[-1] == text


def test_a_new_reader_version_reads_everything_again(link, monkeypatch):
    for module in ("sources", "reader"):
        monkeypatch.setattr(f"connectors.productive.{module}.VERSION", "next")
    report = link.sync()
    assert (report.sources, report.changed) == (2, 0)


def test_a_decision_waits_for_review_and_is_withdrawn_when_its_task_turns_private(agency, link):
    decision = "We agreed with the client that all invoices go out on the first of the month."
    agency.add_comment(agency.task, agency.ada, decision)
    link.sync()
    (note,) = [note for note in all_notes(link.brain) if "invoices" in note.body]
    assert (note.state, note.labels.intake) == ("pending", "external")
    assert (note.project, note.client) == ("Acme", "Acme")
    agency.edit(agency.task, private=True)
    link.sync()
    assert not [note for note in all_notes(link.brain) if note.state == "pending"]


def test_sub_pages_take_their_roots_project_and_follow_it_when_it_moves(agency, link):
    child = agency.add_doc(None, "Budget", "Ten days.", parent=agency.doc)
    other = agency.add_project("Shop", "Borealis")
    theirs = agency.add_doc(None, "Rates", "Secret.", parent=agency.add_doc(other, "Their brief"))
    link.sync()
    assert link.texts(child) == ["Ten days."] and theirs.ref not in link.refs()
    agency.edit(child, body="Twelve days.")
    link.sync()
    assert link.texts(child) == ["Twelve days."]
    agency.edit(agency.doc, project=other)
    link.sync()
    assert link.texts(child) == []


def test_a_backfill_reads_sub_pages_at_any_depth(brain, agency):
    child = agency.add_doc(None, "Budget", "Ten days.", parent=agency.doc)
    grandchild = agency.add_doc(None, "Travel", "By train.", parent=child)
    with linked(brain, agency) as link:
        link.sync()
        assert [(row.text, row.client) for row in link.rows(grandchild)] == [("By train.", "Acme")]


def test_hidden_comments_are_counted_and_read_only_while_the_connection_opts_in(agency, link):
    agency.add_comment(agency.task, agency.ada, "<p>They pay late.</p>", hidden=True)
    assert link.sync().omitted == {"hidden_comments": 1}
    plain = link.reader
    link.reader = replace(plain, connection=replace(plain.connection, extras=("hidden-comments",)))
    link.sync()
    assert "They pay late." in link.texts(agency.task)
    link.reader = plain
    link.sync()
    assert "They pay late." not in link.texts(agency.task)
