"""What teams stored with an earlier release opens whole, after every migration since.

The `upgraded` fixture runs each test on a database and on a backup, on SQLite and on PostgreSQL.
"""

import gzip
import json
from hashlib import sha256

import pytest
import sqlalchemy as sa

from brain.db import backup, schema, tables
from brain.db.database import REVISION
from brain.notes import review
from brain.notes.accounts import logs_of
from brain.people import tokens
from brain.people.roster import Roster
from policies.access import Actor
from policies.errors import SaysoError
from tests.bot.office import opened
from tests.scenes import captured, every_value, recalled, recalled_notes, rows
from tests.support import all_notes, remember, stored_passages

STORED_SLACK_URL = "http://slack.invalid"


def described(tx, note):
    return {
        "id": note.id,
        "slug": note.slug,
        "markdown": note.markdown,
        "state": note.state,
        "audience": str(note.labels.audience),
        "intake": note.labels.intake,
        "provenance": note.labels.provenance,
        "project": note.project,
        "author": note.author,
        "decided_by": note.decided_by,
        "citations": [[each.ref, each.quote, each.quote_status] for each in note.citations],
        "supersedes": [each.id for each in note.supersedes],
        "conflicts_with": [each.id for each in note.conflicts_with],
        "log": [line.action for line in logs_of(tx, [note.id])[note.id]],
    }


def latest(brain, words):
    return [note for note in all_notes(brain) if words in note.body][-1]


def test_everything_reads_back_as_the_release_read_it(upgraded, expected):
    with upgraded.db.read() as tx:
        assert [described(tx, note) for note in all_notes(upgraded)] == expected["notes"]
    assert sorted(row.text for row in stored_passages(upgraded)) == sorted(expected["passages"])
    vectors = {row.digest: sha256(row.vector).hexdigest() for row in rows(upgraded, tables.vectors)}
    assert vectors == expected["vectors"]
    assert tokens.holder(upgraded.db, expected["token"]) == expected["slack"]["ana"]


def test_people_recall_what_they_may_and_go_on_deciding(upgraded, expected):
    roster = Roster(upgraded.db)
    ana, ben, cy = (Actor.of(roster.person(expected["slack"][n])) for n in ("ana", "ben", "cy"))
    for words, readers in [
        ("retainer is 60", [ana, ben, cy]),
        ("Salary reviews", [ana, cy]),
        ("desk key", [ana]),
        ("retainer is 40", []),
        ("Timesheets", []),
    ]:
        slug = latest(upgraded, words).slug
        finders = [
            p for p in (ana, ben, cy) if slug in recalled_notes(upgraded, words, p.clearance)
        ]
        assert finders == readers, words
    assert "behind the bakery" in recalled(upgraded, "where do visitors park?")[0].text

    assert remember(upgraded, "The office closes at six.").id > expected["last_note_id"]
    review.undo(upgraded, latest(upgraded, "retainer is 60").id, ben)
    assert latest(upgraded, "retainer is 40").state == "canon"
    captured(upgraded, "The axolotl tank is cleaned on alternate Thursdays.")
    assert "axolotl" not in every_value(upgraded)


@pytest.fixture
def office(upgraded, release, clock):
    """Today's bot, in the workspace that the release left behind."""
    with opened(upgraded, clock) as office:
        slack, jobs = office.slack, tables.jobs

        def readdressed(text):
            return json.loads(text.replace(STORED_SLACK_URL, slack.url))

        left = readdressed(gzip.decompress((release / "slack.json.gz").read_bytes()).decode())
        # The store was made on a Saturday, when nobody whose time zone is known is prompted.
        slack.workspace.users |= {user["id"]: user | {"tz": None} for user in left["users"]}
        slack.workspace.files |= {f["id"]: (f, text.encode()) for f, text in left["files"]}
        for each in left["channels"]:
            channel = slack.add_channel(each["name"], private=each["private"], id=each["id"])
            channel.members, channel.direct = each["members"], each["direct"]
            for message in each["messages"]:
                channel.add(message)
        with upgraded.db.write() as tx:
            for job_id, payload in tx.execute(sa.select(jobs.c.id, jobs.c.payload)).all():
                moved = jobs.update().values(payload=readdressed(json.dumps(payload)))
                tx.execute(moved.where(jobs.c.id == job_id))
        yield office


def test_queued_jobs_run_and_posted_cards_still_work(upgraded, office, expected):
    slack, ids = office.slack, expected["slack"]
    ana, ben, cy = (slack.person(ids[name]) for name in ("ana", "ben", "cy"))
    general = slack.channel(ids["general"])
    queued = {job.id for job in rows(upgraded, tables.jobs) if job.state == "due"}

    office.runner.drain()
    office.work()

    left = [job for job in rows(upgraded, tables.jobs) if job.id in queued and job.state != "done"]
    assert [job.kind for job in left if job.payload or job.error] == []
    for words, state in {
        "within thirty days": "canon",
        "get a laptop": "canon",
        "Press enquiries": "rejected",
        "tested every month": "pending",
        "teal outline": "canon",
        "in Ghent": "canon",
    }.items():
        assert latest(upgraded, words).state == state, words
    assert any("60 hours" in reply.words for reply in ben.ephemerals(general))
    assert any("ninth of May" in card.words for card in office.posts(ana.dm))
    assert "Timesheets" in ana.home.words
    evidence = "\n".join(row.text for row in stored_passages(upgraded))
    for words in ("projector cable", "needs scaffolding", "checkout total"):
        assert words in evidence

    # The sync read the channel again, where the forgotten messages still stand.
    assert not [word for word in expected["forgotten"] if word in every_value(upgraded)]

    [card] = [c for c in office.posts(slack.channel(ids["review"])) if "Timesheets" in c.words]
    office.click(ben, card, "Promote")
    assert "Promoted by Ben Okafor" in card.words
    decision = "We decided to use Postgres for all new client projects going forward."
    assert not office.say(cy, general, decision).replies, "Cy had muted prompts."
    assert office.say(ana, general, "We agreed that deploys always need a second approver.").replies


def test_a_restore_whose_migration_fails_leaves_the_store_as_it_was(db, release, monkeypatch):
    upgrade = schema.upgrade

    def fail_at_the_end(connection, revision):
        upgrade(connection, revision)
        if revision == REVISION:
            raise SaysoError("The last migration failed.")

    with monkeypatch.context() as patch, pytest.raises(SaysoError, match="migration failed"):
        patch.setattr(schema, "upgrade", fail_at_the_end)
        backup.restore(db, release / "backup.gz")
    assert backup.restore(db, release / "backup.gz")["notes"]


def test_sources_are_read_again_where_tombstones_may_have_dropped_too_much(upgraded):
    assert {"quote", "sentence"} & {row.kind for row in rows(upgraded, tables.tombstones)}
    assert {row.stamp for row in rows(upgraded, tables.sources)} == {None}
    assert {row.checkpoint for row in rows(upgraded, tables.connections)} == {None}
