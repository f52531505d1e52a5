"""The lines of a brief about people outside the team: who they are, and their latest words."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import sqlalchemy as sa

from brain.briefs.evidence import readable
from brain.db.database import Transaction
from brain.db.tables import passages, sources
from brain.evidence import snapshots
from brain.notes.outdated import successions
from brain.people import freelancers
from brain.projects import belongings
from brain.projects.directory import Directory
from policies.access import Clearance
from policies.briefs.brief import BriefLine
from policies.erasure.messages import as_forwarded
from policies.evidence import Speaker
from policies.projects import Project
from policies.recall.cues import is_small_talk
from policies.recall.hits import Hit
from policies.recall.query import words

MOST_PEOPLE, LATEST_WORDS = 10, 5

_EMOJI = re.compile(r":[\w+'-]+:")
_OWN_WORDS = sa.and_(
    passages.c.speaker == Speaker.OUTSIDER,
    # A forward counts as an outsider's words, but its author is whoever forwarded it.
    ~passages.c.text.contains(as_forwarded("%", "")),
)


@dataclass(frozen=True, slots=True)
class Outsiders:
    contacts: list[BriefLine]
    freelancers: list[BriefLine]
    latest: list[BriefLine]
    """What the contacts said last. A freelancer does not speak for the client."""


def outsiders(
    tx: Transaction, project: Project, clearance: Clearance, known: Directory
) -> Outsiders:
    """Those who have written in a project's own places, the latest first."""
    query = readable(clearance, *passages.c["id", "author", "author_id"]).where(
        belongings.sources(project),
        passages.c.about.is_(None) | belongings.naming(passages, project),
        passages.c.at.is_not(None),
        _OWN_WORDS,
    )
    said = tx.execute(query.order_by(passages.c.at.desc(), passages.c.id.desc())).all()
    hired = _freelancers(tx, {guest for _, _, guest in said if guest}, project, clearance)
    # A Productive comment has a name and no Slack id.
    elsewhere = {author: hired[guest] for _, author, guest in said if guest in hired}
    last_of: dict[str, int] = {}
    for number, author, _ in said:
        if author:
            last_of.setdefault(author, number)
    contacts = [name for name in last_of if name not in elsewhere][:MOST_PEOPLE]
    others = [name for name in last_of if name in elsewhere][:MOST_PEOPLE]
    by_contacts = [number for number, author, _ in said if author not in elsewhere]
    latest = _with_substance(tx, by_contacts[: 10 * LATEST_WORDS])
    numbers = {*latest, *(last_of[name] for name in (*contacts, *others))}
    hits = snapshots.load(tx, numbers, clearance, known)
    for number, followed in successions(tx, hits, clearance).items():
        hits[number] = replace(hits[number], outdated=followed.outdated)

    def people(names: Sequence[str]) -> list[BriefLine]:
        found = (name for name in names if last_of[name] in hits)
        return [_person(hits[last_of[name]], name, elsewhere.get(name, ())) for name in found]

    words_of = [BriefLine(hits[each], hits[each].text) for each in latest if each in hits]
    return Outsiders(people(contacts), people(others), words_of)


def _freelancers(
    tx: Transaction, guests: Collection[str], project: Project, clearance: Clearance
) -> Mapping[str, Sequence[str]]:
    """Those marked as freelancers, and the unmarked who also write in other clients' places.

    Each of the latter has those clients' names. "Acme Shop" and "Acme App" count as one client.
    """
    marks = {each: freelancers.is_marked(tx, each) for each in guests}
    unmarked = [each for each in guests if marks[each] is None]
    found: dict[str, list[str]] = defaultdict(list, {each: [] for each in guests if marks[each]})
    query = readable(clearance, passages.c.author_id, sources.c.project).where(
        passages.c.author_id.in_(unmarked), sources.c.project != project.name, _OWN_WORDS
    )
    for guest, other in sorted(tx.execute(query.distinct())) if unmarked else ():
        if words(other)[:1] != words(project.name)[:1]:
            found[guest].append(other)
    return found


def _person(last: Hit, name: str, also_on: Sequence[str]) -> BriefLine:
    if not also_on:
        return BriefLine(last, name, "their last message")
    remark = f"it seems, as they also write for {' and '.join(also_on)}"
    return BriefLine(last, name, remark, facts={"also_on": list(also_on)})


def _with_substance(tx: Transaction, numbers: Sequence[int]) -> list[int]:
    """The first few of these passages that are more than a greeting, a thank-you or an emoji."""
    query = sa.select(passages.c.id, passages.c.text).where(passages.c.id.in_(numbers))
    texts = {number: _EMOJI.sub("", text) for number, text in tx.execute(query)}
    worded = (each for each in numbers if words(texts[each]) and not is_small_talk(texts[each]))
    return list(islice(worded, LATEST_WORDS))
