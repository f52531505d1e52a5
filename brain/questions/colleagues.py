"""Who is likeliest to know, going only by what the asker may read, and who may be asked now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto

import sqlalchemy as sa

from brain.core import Brain
from brain.db import kv
from brain.db.database import Transaction
from brain.db.tables import passages
from brain.notes.filing import known_projects
from brain.people import mutes
from brain.recall.answers import recall
from policies.access import Clearance, Directory, Person, clearance_for
from policies.errors import RefusedError
from policies.evidence import Speaker
from policies.questions import ASKS_PER_DAY, OpenQuestion
from policies.recall.hits import Hit, passage_number

_OFFERED, _HITS_COUNTED = 3, 40
_DAY = timedelta(days=1)


class Grounds(Enum):
    """Why someone may know."""

    LEADS = auto()
    SPOKE_OF_IT = auto()
    WORKS_ON_IT = auto()
    """They wrote about the project, though not in the question's words."""


@dataclass(frozen=True, slots=True)
class Colleague:
    person: Person
    grounds: Grounds
    said: Sequence[Hit] = ()


def likeliest(
    brain: Brain, question: OpenQuestion, clearance: Clearance, people: Directory
) -> list[Colleague]:
    """A few members who may be asked: the project's lead, then whoever has said most."""
    found: dict[str, Colleague] = {}
    for person_id, grounds, said in _candidates(brain, question, clearance):
        if len(found) == _OFFERED:
            break
        person = people.person(person_id)
        with brain.db.read() as tx:
            if not _obstacle(tx, question, person):
                found.setdefault(person_id, Colleague(person, grounds, said))
    return list(found.values())


def count_ask(tx: Transaction, question: OpenQuestion, colleague: Person) -> None:
    """Count a question against someone's day, or refuse to put it to them."""
    if obstacle := _obstacle(tx, question, colleague):
        raise RefusedError(f"{colleague.name} {obstacle}. Choose someone else.")
    kv.put(tx, _key(colleague), [*_asked_lately(tx, colleague), tx.now.timestamp()], _DAY)


def _obstacle(tx: Transaction, question: OpenQuestion, person: Person) -> str | None:
    if not person.member:
        return "is not a full member"
    if person.id == question.asker_id:
        return "asked this question"
    if not clearance_for(person).allows(question.note_audience(person.id)):
        return "is not in the channel that this question came from"
    if mutes.is_muted(tx, person.id) or len(_asked_lately(tx, person)) >= ASKS_PER_DAY:
        return "is taking no more questions today"
    return None


def _asked_lately(tx: Transaction, person: Person) -> list[float]:
    return [at for at in kv.get(tx, _key(person)) or () if at > (tx.now - _DAY).timestamp()]


def _key(person: Person) -> str:
    return f"asked:{person.id}"


def _candidates(
    brain: Brain, question: OpenQuestion, clearance: Clearance
) -> Iterator[tuple[str, Grounds, Sequence[Hit]]]:
    projects = known_projects(brain, clearance).among(filter(None, [question.project_id]))
    if projects and projects[0].lead:
        yield projects[0].lead, Grounds.LEADS, ()
    hits = recall(brain, question.text, clearance, limit=_HITS_COUNTED, channel=question.channel)
    # Someone who asked the same thing before does not know either.
    on_subject = [
        hit
        for hit in hits.hits
        if (hit.relevant or hit.matched) and not hit.text.rstrip().endswith("?")
    ]
    yield from _speakers(brain, on_subject, Grounds.SPOKE_OF_IT)
    for project in projects:
        # A question that is only a project's name asks for the newest of it.
        hits = recall(brain, project.name, clearance, limit=_HITS_COUNTED)
        yield from _speakers(brain, hits.hits, Grounds.WORKS_ON_IT)


def _speakers(
    brain: Brain, hits: Sequence[Hit], grounds: Grounds
) -> Iterator[tuple[str, Grounds, Sequence[Hit]]]:
    """By how many of these hits are theirs, and then by who has the best one."""
    numbers = [passage_number(hit.id) for hit in hits if hit.speaker is Speaker.MEMBER]
    with brain.db.read() as tx:
        query = sa.select(passages.c.id, passages.c.author_id).where(passages.c.id.in_(numbers))
        authors = dict(tx.execute(query).all())
    said = defaultdict(list)
    for hit in hits:
        if author_id := hit.note.author_id if hit.note else authors.get(passage_number(hit.id)):
            said[author_id].append(hit)
    for author_id in sorted(said, key=lambda each: -len(said[each])):
        yield author_id, grounds, said[author_id]
