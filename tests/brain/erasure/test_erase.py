from dataclasses import replace

import pytest

from brain import cards, erasure
from brain.cards import store
from brain.erasure import Subject
from brain.erasure.scrub import scrub
from brain.evidence import connections
from brain.jobs import kinds, queue
from brain.notes import capture, review, revise
from brain.organize import manage
from brain.people import tokens
from brain.people.roster import Roster
from policies.access import OPERATOR, THE_OPERATOR, Actor, Person
from policies.errors import SaysoError
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM, Audience, Intake, Labels, Provenance
from policies.notes import Candidate, Citation, State
from policies.reader import Connection
from tests.brain.erasure.drive import traces
from tests.support import (
    ADA,
    BEN,
    MONDAY,
    all_notes,
    channel,
    day,
    load_sources,
    message,
    remember,
    stored_passages,
    sync,
    texts,
)

ZOE = Person("UZOË", "Zoë", member=True)
HERS = message("The quokka account is ours from May.", author="Zoë")
ADAS = message("Lunch is on the terrace.", 1)


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def propose(brain, words):
    """A conclusion that rests on the passage with these words."""
    row = next(row for row in stored_passages(brain) if words in row.text)
    labels = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM)
    cited = (Citation(row.id, row.ref, row.text, labels, author=row.author),)
    run = Run.conclusions("a sync", Intake.EXTERNAL)
    outcome = capture.save(brain, run, Candidate("", row.text, citations=cited, origin=row.ref))
    return outcome.note or outcome.drop.duplicate_of  # The sync may have drawn it already.


def erase(brain, subject, which):
    brain.search.catch_up()
    planned, receipt = erasure.plan(brain, subject, which), erasure.erase(brain, subject, which)
    assert planned.counts == receipt.counts
    scrub(brain)
    return {name: count for name, count in receipt.counts.items() if count}


def test_an_erased_person_is_in_no_file_and_stays_out(brain):
    zoe, talk = Actor.of(ZOE), [day(HERS, ADAS)]
    sync(brain, channel(), talk)
    Roster(brain.db).update([ZOE], MONDAY.date())
    token = tokens.issue(brain.db, ZOE.id)
    drawn = review.promote(brain, propose(brain, "quokka").id, ADA).note
    revise.edit(brain, drawn.id, ADA, text="From May the quokka work is ours.")
    remember(brain, "My wombat allergy is severe.", zoe, Audience.person(ZOE.id))
    approved = review.promote(brain, propose(brain, "terrace").id, zoe).note
    with brain.db.write() as tx:
        queue.enqueue(tx, kinds.ALERT, "event", {"user": ZOE.id, "text": "numbat"})
        queue.enqueue(tx, kinds.ALERT, "other", {"user": "UADA", "text": "bilby"})
        store.intend(tx, cards.Card("welcome", cards.CardKind.WELCOME, "D1", ZOE.id))
    words = ("quokka", "wombat", "numbat", "zoë")
    assert traces(brain, *words)

    assert erase(brain, Subject.PERSON, "ZOË") == {
        "notes": 3,
        "passages": 1,
        "quotes": 2,
        "names_on_other_notes": 1,
        "queued_jobs": 1,
        "roster_entries": 1,
        "tokens": 1,
        "cards": 1,
    }

    sync(brain, channel(), [day(HERS, ADAS, message("More quokka news.", 2, author="Zoë"))])
    Roster(brain.db).update([ZOE], MONDAY.date())
    assert traces(brain, *words) == []
    assert "jobs" in traces(brain, "bilby") and tokens.holder(brain.db, token) is None
    assert list(texts(brain).values()) == [[ADAS.text]]
    assert [(note.slug, note.state) for note in all_notes(brain)] == [(approved.slug, State.CANON)]


def test_a_colleagues_note_stays_when_someone_who_edited_it_is_erased(brain):
    zoe = Actor.of(ZOE)
    original = remember(brain, "Invoices go out on the first.")
    revise.edit(brain, original.id, zoe, text="Invoices go out on the first, quokka says.")
    passed_on = revise.edit(
        brain, remember(brain, "Lunch is at one.").id, zoe, text="Lunch is at two."
    ).note
    revise.edit(brain, passed_on.id, BEN, text="Lunch is at three.")

    assert erase(brain, Subject.PERSON, ZOE.id) == {"notes": 2, "earlier_notes_restored": 1}

    assert [(note.body, note.state) for note in all_notes(brain)] == [
        (original.body, State.CANON),
        ("Lunch is at one.", State.SUPERSEDED),
        ("Lunch is at three.", State.CANON),
    ]
    assert traces(brain, "quokka") == []


def test_a_project_is_erased_from_shared_sources_and_its_neighbour_is_not(brain, drive):
    for name in ("Borealis", "Cobaltix"):
        manage.add(brain, name, THE_OPERATOR)
    terms = "Invoices are payable within thirty days of receipt."
    drive.write(
        "handbook.md",
        f"# Borealis\n\nThe rate is 140 a quokka.\n\n## Terms\n\n{terms}\n\n"
        f"# Cobaltix\n\n## Terms\n\n{terms}\n\n"
        "# Launches\n\nBorealis launches on wombat day. Cobaltix launches in May.\n\n"
        "# Rates\n\n| Client | Rate |\n|---|---|\n| Borealis | 90 |\n| Cobaltix | 95 |",
    )
    tracker = Connection("productive", "all", "Productive", TEAM)
    task = Source(
        "productive:task:1",
        "Numbat",
        Form.TASK,
        [Passage("Dig it.")],
        project="Site",
        client="Borealis",
    )
    talk = [day(message("Borealis wants the bilby logo."), ADAS)]
    sync(brain, tracker, [task])
    sync(brain, channel(), talk)
    remember(brain, "The Borealis contact is Dingo.")

    erase(brain, Subject.PROJECT, "borealis")
    after = sorted(row.text for row in stored_passages(brain))
    drive.rename("handbook.md", "guide.md")
    sync(brain, tracker, [task])
    sync(brain, channel(), talk)

    assert sorted(row.text for row in stored_passages(brain)) == after
    assert drive.text("guide.md").count(terms) == 1 and "Cobaltix launches in May." in drive.text(
        "guide.md"
    )
    assert traces(brain, "borealis", "quokka", "wombat", "numbat", "bilby", "dingo") == []


def test_a_namesake_is_never_erased(brain):
    talk = day(HERS, replace(ADAS, author="Zoë"))
    load_sources(brain, channel(), talk)
    with pytest.raises(SaysoError, match="UADA, UZOË"):
        erasure.plan(brain, Subject.PERSON, "zoë")
    erase(brain, Subject.PERSON, "UZOË")
    load_sources(brain, channel(), talk)
    assert list(texts(brain).values()) == [[ADAS.text]]


def test_someone_known_only_by_name_is_erased_with_the_title_of_what_they_wrote(brain):
    page = Source("notion:1", "Quokka plan", Form.DOCUMENT, [Passage("Feed it.", author="Kim Lee")])
    load_sources(brain, Connection("notion", "1", "Wiki", TEAM), page)
    remember(brain, "Kim Lee runs the workshop.")
    receipt = erasure.plan(brain, Subject.PERSON, "kim  lee")
    assert receipt.still_named_in == {"notes": 1, "passages": 0}
    assert erase(brain, Subject.PERSON, "kim lee") == {"passages": 1}
    load_sources(brain, Connection("notion", "1", "Wiki", TEAM), page)
    assert traces(brain, "quokka", "feed it") == []


def test_an_erased_project_is_disconnected_and_stays_out(brain):
    task = Source("productive:task:1", "Wombat", Form.TASK, [Passage("Dig it.")], project="ACME")
    other = replace(task, ref="productive:task:2", title="Fence", project="Bolt")
    tracker = Connection("productive", "all", "Productive", TEAM)
    sync(brain, channel(project="Acme"), [day(HERS)])
    sync(brain, tracker, [task, other])
    review.promote(brain, propose(brain, "quokka").id, ADA)
    capture.save(brain, Run.save(ADA), Candidate("", "The numbat logo is final.", project="acme"))
    kept = remember(brain, "Invoices go out on the first.")

    assert erase(brain, Subject.PROJECT, "acme")["notes"] == 2

    with brain.db.read() as tx:
        assert [each.connected for each in connections.visible(tx, OPERATOR)] == [False, True]
    sync(brain, tracker, [task, other])
    load_sources(brain, channel(), day(HERS))
    assert traces(brain, "quokka", "wombat", "numbat") == []
    assert (list(texts(brain)), all_notes(brain)) == (["productive:task:2"], [kept])


def test_an_erased_connection_may_be_read_afresh_but_a_no_stays_no(brain):
    sync(brain, channel("CPLATYPUS"), [day(HERS, ADAS)])
    review.promote(brain, propose(brain, "quokka").id, ADA)
    review.reject(brain, propose(brain, "terrace").id, ADA)

    assert erase(brain, Subject.CONNECTION, "1")["connections"] == 1

    assert traces(brain, "quokka", "terrace", "platypus") == []
    sync(brain, channel("CPLATYPUS"), [day(HERS, ADAS)])
    assert propose(brain, "quokka") and not propose(brain, "terrace")


@pytest.mark.parametrize("subject", Subject)
@pytest.mark.parametrize("which", ["", "%", "nobody"])
def test_an_unknown_name_erases_nothing(brain, subject, which):
    load_sources(brain, channel(project="Acme"), day(HERS))
    with pytest.raises(SaysoError):
        erasure.erase(brain, subject, which)
    assert texts(brain)


def test_a_file_named_after_an_erased_project_stays_out_under_its_other_names(brain, drive):
    manage.add(brain, "Borealis Bank", THE_OPERATOR, aliases=["B.B. Oslo"])
    manage.add(brain, "Borealis Energy", THE_OPERATOR)
    contact = "The contact is Ingrid Quokka."
    drive.write("Borealis Bank kickoff.md", contact)

    erase(brain, Subject.PROJECT, "b.b. oslo")
    drive.rename("Borealis Bank kickoff.md", "old/Kickoff (B.B. Oslo) v2.md")

    assert traces(brain, "quokka") == []
    drive.write("Borealis Energy kickoff.md", contact)
    assert drive.text("Borealis Energy kickoff.md") == contact


def test_a_connection_for_an_erased_project_says_why_it_reads_nothing(brain):
    sync(brain, channel(project="Acme"), [day(HERS)])
    erase(brain, Subject.PROJECT, "Acme")

    connections.connect(brain, channel(project="Acme"), THE_OPERATOR)
    sync(brain, channel(project="Acme"), [day(HERS)])

    with brain.db.read() as tx:
        [stored] = connections.visible(tx, OPERATOR)
    assert "was erased" in stored.error
