"""Forgetting, erasing and disconnecting, through Slack."""

from dataclasses import replace

import pytest

from brain import erasure
from brain.jobs import kinds
from brain.organize import manage
from brain.people import freelancers
from policies.access import THE_OPERATOR
from tests.brain.erasure.drive import traces
from tests.support import stored_passages

FACT = "The quokka retainer is forty hours a month."


def stored(office):
    return sorted(row.text for row in stored_passages(office.brain))


def forget(office, person, words):
    plan = office.command(person, f"/sayso forget {words}")
    if "Which one?" in plan.words:
        plan = office.click(person, plan, "Forget…")
    return office.click(person, plan, "Erase for good")


def empower(office, person, role):
    if role == "admin":
        person.data["is_admin"] = True
    elif role == "reviewer":
        office.bot.brain = replace(office.brain, reviewers=frozenset({person.id}))
    else:
        manage.add(office.brain, "Birch", THE_OPERATOR, lead=person.id)
    office.bot.directory.drop()


@pytest.mark.parametrize("role", ["admin", "reviewer", "lead"])
def test_a_colleague_needs_a_role_to_forget_or_disconnect_and_the_team_is_told(office, role):
    office.connect(office.general, "Birch")
    office.command(office.ana, f"/remember {FACT}")
    office.command(office.ben, "/sayso connect")

    assert "Only its author" in office.command(office.ben, "/sayso forget quokka").words
    assert "Only whoever connected" in office.command(office.ben, "/sayso disconnect").words
    empower(office, office.ben, role)
    forget(office, office.ben, "quokka")
    office.command(office.ben, "/sayso disconnect")

    lines = [post.words for post in office.posts(office.review)]
    assert office.notes() == [] and "quokka" not in str(lines)
    assert "Ben Okafor had me forget 1 note." in lines[-2]
    assert "Ben Okafor disconnected #general." in lines[-1]


def test_a_lead_whom_a_member_named_may_forget_only_once_appointed(office):
    office.connect(office.general, "Birch")
    office.command(office.ana, f"/remember {FACT}")
    for line in (f"add Birch <@{office.ben.id}>", f"add Elm <@{office.ben.id}>"):
        office.command(office.ben, f"/sayso project {line}")
    manage.add(office.brain, "Elm", THE_OPERATOR, lead=office.ben.id)
    manage.merge(office.brain, "Elm", "Birch", THE_OPERATOR)

    assert "Only its author" in office.command(office.ben, "/sayso forget quokka").words
    assert "Only whoever connected" in office.command(office.ben, "/sayso disconnect").words
    empower(office, office.cy, "admin")
    for person in (office.cy, office.ana):
        office.command(person, f"/sayso project add Birch <@{office.ben.id}>")
    forget(office, office.ben, "quokka")

    assert office.notes() == []


def test_a_private_channel_alone_is_told_of_its_own(office):
    office.command(office.ana, f"/remember {FACT}", office.leads)
    forget(office, office.ana, "quokka")

    assert "Ana Ruiz had me forget" in office.posts(office.leads)[-1].words
    assert office.posts(office.review) == []


def test_a_message_is_forgotten_with_its_file_and_its_forwards(office):
    office.connect(office.general)
    file = office.slack.add_file("wombat.txt", b"The numbat figures.")
    said = office.say(office.ana, office.general, "quokka77", files=[file])
    office.say(office.ben, office.general, "Is this right?", forward=said)
    office.say(office.ben, office.general, "Lunch is late.")
    [number] = [row.id for row in stored_passages(office.brain) if row.key == said.ts]

    assert "Only its author" in office.command(office.cy, f"/sayso forget p{number}").words
    forget(office, office.ana, f"p{number}")
    office.run(kinds.SYNC, 1)

    assert stored(office) == [
        "Is this right?\nForwarded from Ana Ruiz: [forgotten]",
        "Lunch is late.",
    ]
    assert traces(office.brain, "quokka", "wombat", "numbat") == []


def test_evidence_is_found_by_its_words_and_an_answer_that_showed_them_comes_down(office):
    office.connect(office.general)
    office.say(office.ben, office.general, f"Two things about billing. {FACT}")
    office.mention(office.ben, office.general, "what is the quokka retainer?")
    assert "forty" in office.posts(office.general)[-1].words
    office.command(office.ana, f"/remember {FACT}")

    assert "Masked the words in 1 excerpt" in forget(office, office.ana, "forty hours").words
    assert not any("forty" in post.words for post in office.posts(office.general))
    forget(office, office.ben, "two things")
    assert stored(office) == []


def test_a_confirmation_erases_no_more_than_it_showed(office):
    office.connect(office.general)
    office.command(office.ana, f"/remember {FACT}")
    plan = office.command(office.ana, "/sayso forget quokka")
    office.say(office.ben, office.general, f"Fyi. {FACT}")

    again = office.click(office.ana, plan, "Erase for good")

    assert "Nothing was erased" in again.words and "Fyi. [forgotten]" in again.words
    assert "canon" in office.states()


def test_an_erased_person_loses_their_files_and_their_words_in_forwards(office):
    office.connect(office.general)
    file = office.slack.add_file("wombat.txt", b"The numbat figures.")
    said = office.say(office.ben, office.general, "The quokka is ill.", files=[file])
    office.say(office.ana, office.general, "Is this right?", forward=said)

    counts = erasure.erase(office.brain, erasure.Subject.PERSON, office.ben.id).counts
    later = office.slack.add_file("bilby.txt", b"More bilby figures.")
    office.say(
        office.ana,
        office.general,
        "Again.",
        forward=office.say(office.ben, office.general, files=[later]),
    )
    office.run(kinds.SYNC, 1)

    assert (counts["shared_files"], counts["passages_with_words_masked"]) == (2, 1)
    assert stored(office) == ["Again.\n[forgotten]", "Is this right?\n[forgotten]"]
    assert traces(office.brain, "quokka", "wombat", "numbat", "bilby") == []


@pytest.mark.parametrize("way", ["reaction", "forward", "shortcut", "open form", "reply"])
def test_nobody_else_can_save_an_erased_persons_words_again(office, way):
    office.command(office.ben, "/remember The bicycles go in the yard.")
    said = office.say(office.ben, office.general, "Shall we keep the quokka retainer?")
    if way == "open form":
        office.ana.shortcut(said, "remember_this")
        office.work()
    erasure.erase(office.brain, erasure.Subject.PERSON, office.ben.id)

    if way == "shortcut":
        office.ana.shortcut(said, "remember_this")
    elif way == "open form":
        office.ana.submit({"Wording": "We keep the retainer."})
    elif way == "forward":
        office.say(office.ana, office.ana.dm, forward=said)
    else:
        reply = office.say(office.cy, said, "Yes, let's do that") if way == "reply" else None
        office.react(office.ana, reply or said, "brain")
    office.work()

    assert [note.author for note in office.notes()] == (["Cy Tan"] if way == "reply" else [])
    assert traces(office.brain, "quokka") == []
    if way == "reaction":
        assert "was erased" in office.ana.ephemerals(office.general)[-1].words


def test_erasing_a_guest_takes_their_mark_as_a_freelancer(office):
    office.connect(office.client)
    office.say(office.gus, office.client, FACT)
    office.command(office.ana, f"/sayso freelancer <@{office.gus.id}>")
    erasure.erase(office.brain, erasure.Subject.PERSON, office.gus.id)
    with office.brain.db.read() as tx:
        assert freelancers.is_marked(tx, office.gus.id) is None


def test_an_erased_person_may_save_their_own_words(office):
    office.command(office.ben, "/remember The bicycles go in the yard.")
    erasure.erase(office.brain, erasure.Subject.PERSON, office.ben.id)
    office.react(office.ben, office.say(office.ben, office.general, FACT), "brain")
    assert [note.body for note in office.notes()] == [FACT]


def test_an_archived_private_channels_notes_stay_with_its_last_members(office):
    office.command(office.ana, f"/remember {FACT}", office.leads)
    office.cy.leave(office.leads)
    office.slack.archive(office.leads)
    office.work()
    office.clock.advance(minutes=2)

    people = office.ana, office.ben, office.cy
    answers = [office.command(each, "/recall quokka retainer").words for each in people]

    assert ["forty" in answer for answer in answers] == [True, False, False]
