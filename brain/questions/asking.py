"""Putting a question to a colleague, passing it on, and taking it back."""

from dataclasses import replace

from brain.cards import store as cards
from brain.core import Brain
from brain.db import questions
from brain.db.database import Transaction
from brain.db.tables import questions as table
from brain.jobs import kinds, maintenance, queue
from brain.notes.filing import known_projects
from brain.questions import colleagues
from brain.recall.scope import scoped
from brain.redaction import redact
from policies.access import (
    OPERATOR,
    Actor,
    Clearance,
    Conversation,
    Person,
    audience_in,
    clearance_for,
    clearance_of,
)
from policies.errors import NotFoundError, RefusedError
from policies.labels import TEAM, Audience
from policies.questions import OPEN_FOR, OpenQuestion, as_passed_on
from policies.recall.query import parse


def draft(
    brain: Brain, text: str, asker: Actor, place: Conversation, *, shared: bool = False
) -> OpenQuestion:
    """A question as it would be sent, with its conversation's audience. Nothing is stored.

    One about a project that the team does not know of stays the asker's, as one from a DM does,
    unless they have `shared` it.
    """
    if not asker.clearance.audiences:
        raise RefusedError("Only a full member can ask the team.")
    now = brain.db.clock()
    query = parse(as_passed_on(redact(text)), now.date())
    if not query.text:
        raise RefusedError("There is no question in that to pass on.")
    scope = scoped(query, known_projects(brain, asker.clearance), place.id).filters.scope
    about = [project.id for project in scope.projects] if scope else []
    audience, own = audience_in(place, asker.id), Audience.person(asker.id)
    in_channel = audience != own and asker.clearance.allows(audience)
    is_secret = len(known_projects(brain, clearance_of(TEAM)).among(about)) < len(about)
    if not in_channel or (audience == TEAM and is_secret):
        audience = TEAM if shared else own
    return OpenQuestion(
        text=query.text,
        asker_id=asker.id,
        audience=audience,
        created_at=now,
        channel=place.id if in_channel else None,
        project_id=about[0] if len(about) == 1 else None,
    )


def send(brain: Brain, drafted: OpenQuestion, colleague: Person | None) -> OpenQuestion:
    """Store a draft that its asker confirmed. Confirming it again sends nothing more."""
    with brain.db.write() as tx:
        same = table.c.asker_id == drafted.asker_id, table.c.text == drafted.text
        same_readers = table.c.audience == drafted.audience
        sent = questions.readable(tx, clearance_of(drafted.audience), *same, same_readers)
        question = sent[0] if sent else questions.add(tx, drafted)
        return _hand_to(tx, question, colleague) if colleague else question


def pass_on(brain: Brain, question_id: int, actor: Actor, colleague: Person | None) -> OpenQuestion:
    """Put it to someone else or, to decline it, to nobody."""
    with brain.db.write() as tx:
        question = _get(tx, question_id, actor.clearance)
        check_holder(question, actor)
        return _hand_to(tx, question, colleague)


def holders(brain: Brain) -> set[str]:
    """The ids of everyone whose answer a question waits for."""
    with brain.db.read() as tx:
        return {each.asked_id for each in questions.readable(tx, OPERATOR) if each.asked_id}


def take_back_from(brain: Brain, holder: Person) -> None:
    """Decline for someone each question that they can no longer read, so that its asker hears."""
    with brain.db.write() as tx:
        for question in questions.readable(tx, OPERATOR, table.c.asked_id == holder.id):
            if not question.is_readable(clearance_for(holder)):
                _hand_to(tx, question, None)


def check_holder(question: OpenQuestion, actor: Actor) -> None:
    if actor.id not in (question.asker_id, question.asked_id):
        raise RefusedError("That question is no longer with you.")


def withdraw(brain: Brain, question_id: int, actor: Actor) -> None:
    if get(brain, question_id, actor.clearance).asker_id != actor.id:
        raise RefusedError("Only whoever asked a question can withdraw it.")
    close(brain, question_id)


def close(brain: Brain, question_id: int) -> None:
    """Keep nothing of it, and take down the messages that ask it."""
    with brain.db.write() as tx:
        if questions.delete(tx, table.c.id == question_id):
            _clear_away(tx)


def prune(brain: Brain) -> None:
    """Drop the questions that nobody answered in time."""
    with brain.db.write() as tx:
        if questions.delete(tx, table.c.created_at <= tx.now - OPEN_FOR):
            _clear_away(tx)


def get(brain: Brain, question_id: int, clearance: Clearance) -> OpenQuestion:
    with brain.db.read() as tx:
        return _get(tx, question_id, clearance)


def unanswered(brain: Brain, reader: Actor) -> list[OpenQuestion]:
    """Those that someone may read: first any that wait for them, then the newest."""
    with brain.db.read() as tx:
        found = questions.readable(tx, reader.clearance)
    return sorted(found, key=lambda question: question.asked_id != reader.id)


def _get(tx: Transaction, question_id: int, clearance: Clearance) -> OpenQuestion:
    if found := questions.readable(tx, clearance, table.c.id == question_id):
        return found[0]
    raise NotFoundError("That question is no longer open.")


def _hand_to(tx: Transaction, question: OpenQuestion, colleague: Person | None) -> OpenQuestion:
    asked_id = colleague.id if colleague else None
    if asked_id == question.asked_id:
        return question
    if colleague:
        colleagues.count_ask(tx, question, colleague)
    moved = replace(question, asked_id=asked_id, turn=question.turn + 1)
    questions.update(tx, table.c.id == question.id, asked_id=asked_id, turn=moved.turn)
    if question.asked_id:
        cards.mark_outdated(tx, [question.id], "questions")
        queue.enqueue(tx, kinds.RECHECK_CARDS)
    queue.enqueue(tx, kinds.PUT_QUESTION, question.id)
    return moved


def _clear_away(tx: Transaction) -> None:
    queue.enqueue(tx, kinds.RECHECK_CARDS)
    maintenance.scrub_soon(tx)
