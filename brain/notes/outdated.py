"""Marking what was replaced, retired or corrected, and finding the note that holds now."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from heapq import nlargest

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import citations, links, notes, readable_notes
from brain.notes.queries import Link, load_notes
from policies.access import Clearance
from policies.actions import Action
from policies.evidence import Form
from policies.log import standing
from policies.notes import ONCE_CANON, Note, State
from policies.recall import supersession
from policies.recall.hits import Hit, Outdated
from policies.recall.query import STOP_WORDS, words
from policies.text import sentences

_REWORDINGS = frozenset({Action.EDIT, Action.RECLASSIFY, Action.MERGE, Action.GRADUATE})

_COMPARED = 5
"""How many former notes a sentence is compared with, besides those that cite its passage."""

_MAY_OUTDATE = (
    notes.c.state.in_([State.SUPERSEDED, State.ENDED])
    | ((notes.c.state == State.CANON) & (notes.c.ends_on < sa.bindparam("today")))
    | ((notes.c.state == State.CANON) & citations.c.corrected)
)
_CITING = (
    sa.select(*citations.c["note_id", "passage_id", "ref"])
    .join(notes)
    .where(citations.c.ref.in_(sa.bindparam("refs", expanding=True)))
    .where(_MAY_OUTDATE)
)
_SUCCESSOR = (
    sa.select(sa.func.max(links.c.note_id))
    .join(notes, notes.c.id == links.c.note_id)
    .where(links.c.other_id == sa.bindparam("old"), links.c.relation == Link.SUPERSEDES)
    .where(notes.c.state.in_(sorted(ONCE_CANON)))
)


@dataclass(frozen=True, slots=True)
class Succession:
    """A note that has left canon, and the one in its place today, if the reader may see any."""

    old: Note
    """Corrected evidence stands here as a note that held just the corrected words."""
    current: Note | None
    outdated: Outdated | None
    """None if the note was only reworded, refiled or merged, and so still holds."""


def is_current(tx: Transaction, note: Note) -> bool:
    return note.state is State.CANON and not note.is_over(tx.now.date())


def successions(
    tx: Transaction,
    hits: Mapping[int, Hit],
    clearance: Clearance,
    by_meaning: Callable[[Sequence[str]], Sequence[str]] = list,
) -> dict[int, Succession]:
    """For each hit that is a former note, its evidence or a repeat of its value: what followed.

    Corrected evidence counts as a former note's. `hits` are by their keys in the index.
    `by_meaning` picks what a question is about among sentences that its words fit equally.
    """
    found = {
        key: follow(tx, hit.note, clearance)
        for key, hit in hits.items()
        if hit.note and not is_current(tx, hit.note)
    }
    former = {each.old.id: each for each in found.values()}
    passages = {key: hit for key, hit in hits.items() if not hit.note}
    citing = _citing(tx, passages)
    cited = {note_id for note_ids in citing.values() for note_id in note_ids}
    shown = [hit.note for hit in hits.values() if hit.note]
    replaced = {
        old.id
        for note in shown
        for old in (*note.supersedes, *note.replaced)
        if old.state is State.SUPERSEDED
    }
    correcting = {note.id for note in shown if note.corrects}
    for note in load_notes(tx, sorted((cited | replaced | correcting) - former.keys()), clearance):
        former[note.id] = follow(tx, note, clearance)
    changed = [each for _, followed in sorted(former.items()) for each in _changes(followed)]
    for key, hit in passages.items() if changed else ():
        asked = hit.asked_about()
        stale = [each for each in changed if _is_stale(hit, asked, each, citing[key])]
        if stale and asked[1:]:
            asked = list(by_meaning(asked))
            stale = [each for each in stale if _is_stale(hit, asked, each, citing[key])]
        if stale:
            found[key] = stale[0]
    return found


def outdated_sentences(
    tx: Transaction, passages: Mapping[int, Hit], clearance: Clearance
) -> dict[int, dict[str, Outdated]]:
    """Every outdated sentence of each passage, for when they are read whole and not searched for.

    No search has found the notes that bear on them, so those that share most words stand in.
    """
    corrected = sa.and_(citations.c.note_id == notes.c.id, citations.c.corrected)
    query = sa.select(notes.c.id, notes.c.body, citations.c.quote).outerjoin(citations, corrected)
    query = query.where(_MAY_OUTDATE, readable_notes(clearance))
    holding = defaultdict(set)
    for note_id, body, quote in tx.execute(query, {"today": tx.now.date()}):
        for word in set(words(f"{body} {quote or ''}")) - STOP_WORDS:
            holding[word].add(note_id)
    citing = _citing(tx, passages)

    @cache
    def changes(note_id: int) -> list[Succession]:
        loaded = load_notes(tx, [note_id], clearance)
        return [each for note in loaded for each in _changes(follow(tx, note, clearance))]

    found: dict[int, dict[str, Outdated]] = defaultdict(dict)
    for key, hit in passages.items():
        for said in (each for each in sentences(hit.text) if not each.startswith("#")):
            shared: dict[int, float] = defaultdict(float)
            for word in sorted(holding.keys() & words(said)):
                for note_id in holding[word]:
                    shared[note_id] += 1 / len(holding[word])
            nearest = nlargest(_COMPARED, sorted(shared), key=shared.__getitem__)
            for note_id in sorted({*nearest, *citing[key]}):
                for each in changes(note_id):
                    if each.outdated and _is_stale(hit, [said], each, citing[key]):
                        found[key].setdefault(said, each.outdated)
    return dict(found)


def _citing(tx: Transaction, passages: Mapping[int, Hit]) -> dict[int, set[int]]:
    """The ids of the former notes that cite each passage, and of the notes that correct it."""
    refs = list({hit.ref for hit in passages.values() if hit.ref})
    citing = defaultdict(set)
    for row in tx.execute(_CITING, {"refs": refs, "today": tx.now.date()}):
        for key, hit in passages.items():
            if key == row.passage_id if row.passage_id else hit.ref == row.ref:
                citing[key].add(row.note_id)
    return citing


def follow(tx: Transaction, old: Note, clearance: Clearance) -> Succession:
    """What became of a note, through every edit and replacement."""
    note, since, seen = old, None, set()
    while note.state is State.SUPERSEDED and note.id not in seen:
        seen.add(note.id)
        newer_id = tx.execute(_SUCCESSOR, {"old": note.id}).scalar()
        if not (found := load_notes(tx, [newer_id] if newer_id else [], clearance)):
            break
        if since is None and not _only_rewords(found[0], note):
            since = found[0].dated if found[0].dated > note.dated else note.left_canon_at
        note = found[0]
    if is_current(tx, note):
        return Succession(old, note, Outdated(since, note.slug) if since else None)
    return Succession(old, None, Outdated(since or note.left_canon_at))


def _changes(followed: Succession) -> Iterator[Succession]:
    """What a note made outdated by correcting it, and the note itself if that is outdated now."""
    note, current = followed.old, followed.current
    given = [line.at for line in standing(note.log) if line.action is Action.CORRECT]
    outdated = Outdated(max([note.dated, *given]), current.slug if current else None)
    for wrong in note.corrects:
        if wrong.quote:
            yield Succession(replace(note, body=wrong.quote, citations=(wrong,)), current, outdated)
    if followed.outdated:
        yield followed


def _only_rewords(new: Note, old: Note) -> bool:
    action = new.log[0].action if new.log else None
    corrects = action is Action.EDIT and supersession.corrects(old.body, new.body)
    return new.body == old.body or (action in _REWORDINGS and not corrects)


def _is_stale(
    hit: Hit, asked_about: Sequence[str], succession: Succession, citing: Collection[int]
) -> bool:
    """Only the sentences that the question is about count, since a page holds many facts."""
    old, current, outdated = succession.old, succession.current, succession.outdated
    cited = old.id in citing
    quotes = [each.quote for each in old.citations if each.ref == hit.ref] if cited else []
    if any(quote in said or said in quote for quote in quotes if quote for said in asked_about):
        return True
    # The question may be put in the words of the note that holds now, and not in the quote's.
    if current and any(quote and quote in hit.text for quote in quotes):
        with_new = replace(hit, text=f"{hit.text}\n{current.body}").asked_about()
        if set(with_new).isdisjoint(sentences(hit.text)):
            return True
    # A page may have been edited since for other reasons. A later message may be a real reversal.
    later = hit.form is not Form.DOCUMENT and hit.date and outdated and hit.date > outdated.since
    if later or hit.event or (old.project and hit.projects and old.project not in hit.projects):
        return False
    if hit.projects and not old.project and not old.about:
        return False
    new = current.body if current else ""
    names = (*hit.projects, old.project or "")
    return any(supersession.repeats(said, hit.where, old.body, new, names) for said in asked_about)
