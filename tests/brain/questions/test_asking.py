import pytest

from brain.erasure.erase import erase
from brain.erasure.erase_plan import Subject
from brain.organize import manage
from brain.questions import answering, asking
from policies.access import THE_OPERATOR, Actor, Conversation, Person, Privacy
from policies.errors import RefusedError
from policies.labels import TEAM, Audience
from tests.scenes import LEADS
from tests.support import ADA, BEN, remember

GENERAL = Conversation("CGEN", "general", Privacy.PUBLIC, outsiders=False)
CY = Person("UCY", "Cy", member=True)


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def test_a_question_about_a_hidden_project_stays_private_and_never_names_it(brain, clock):
    manage.add(brain, "Falcon Bank", THE_OPERATOR, aliases=["Kestrel"], audience=LEADS)
    question = "when does Kestrel sign?"
    assert asking.draft(brain, question, ADA, GENERAL).audience == Audience.person(ADA.id)

    sent = asking.send(brain, asking.draft(brain, question, ADA, GENERAL, shared=True), CY)
    note = answering.save_answer(brain, sent, "In May", Actor.of(CY), clock(), clock().date()).note

    assert (note.labels.audience, note.project) == (TEAM, None)
    assert "Falcon" not in note.markdown


def test_saving_an_answer_twice_makes_one_note(brain, clock):
    sent, at = (
        asking.send(brain, asking.draft(brain, "who has the van?", BEN, GENERAL), CY),
        clock(),
    )

    notes = [answering.save_answer(brain, sent, "Reception", ADA, at, at.date()) for _ in "12"]

    assert notes[0].note.id == notes[1].note.id


def test_only_its_asker_or_holder_moves_a_question(brain):
    sent = asking.send(brain, asking.draft(brain, "who has the van?", BEN, GENERAL), CY)

    with pytest.raises(RefusedError):
        asking.pass_on(brain, sent.id, ADA, None)
    with pytest.raises(RefusedError):
        asking.withdraw(brain, sent.id, Actor.of(CY))


def test_a_question_outlives_the_erasure_of_whoever_was_asked(brain):
    remember(brain, "The van is parked behind the studio.", Actor.of(CY))
    asking.send(brain, asking.draft(brain, "who has the van?", BEN, GENERAL), CY)

    erase(brain, Subject.PERSON, CY.id)

    assert [each.asked_id for each in asking.unanswered(brain, BEN)] == [None]


def test_a_question_is_taken_back_only_from_someone_who_can_no_longer_read_it(brain):
    asking.send(brain, asking.draft(brain, "who has the van?", BEN, GENERAL), CY)

    asking.take_back_from(brain, CY)
    assert asking.holders(brain) == {CY.id}
    asking.take_back_from(brain, Person(CY.id, CY.name, member=False))
    assert asking.holders(brain) == set()
