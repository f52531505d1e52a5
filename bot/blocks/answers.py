"""Answers: hits, the chain behind a note, the source around a passage, and what changed."""

import re
from collections.abc import Iterator, Mapping, Sequence

from bot.asks import Verb
from bot.blocks import notes as cards
from bot.blocks.kit import (
    MESSAGE_BLOCKS,
    MESSAGE_CHARACTERS,
    TEXT_LIMIT,
    Block,
    Content,
    actions,
    button,
    day,
    divider,
    fitting,
    inline,
    joined,
    link,
    quote,
    section,
    small,
    words,
)
from brain.answering import Written
from brain.chain import Chain
from brain.changes import Changes
from brain.snapshots import Page
from policies.evidence import Form, PassageKind
from policies.hits import Answer, Hit, label, passage_number
from policies.notes import WAITING, Note, State
from policies.text import split

KNOWN = "Here is what I know."

_ROOM = MESSAGE_BLOCKS - 5, MESSAGE_CHARACTERS - 2_000
_HEADING = re.compile(r"\A#+ .*\n(?=\s*\S)")
"""A section opens with its heading, which a hit's small print already gives."""
_STEPS, _VERSIONS, _CHANGES = 8, 3, 10
_ACTIONS = {
    "save": "saved",
    "propose": "proposed",
    "promote": "approved",
    "reject": "rejected",
    "hold": "held",
    "release": "back from hold",
    "replace": "replacement approved",
    "keep both": "kept beside another note",
    "confirm": "confirmed",
    "retire": "marked as no longer true",
    "undo": "last decision undone",
    "edit": "edited",
    "reclassify": "reclassified",
    "merge": "merged",
    "graduate": "offered to the team",
    "lapse": "left unanswered",
    "expire": "expired",
    "end": "ended",
}


def answer(found: Answer, written: Written | None) -> Content:
    """Hits, best first, each saying what it is and on whose say-so. A model's summary leads."""
    beside = {hit.note.key for hit in found.hits if hit.note}
    numbered = ((hit, n if written else None) for n, hit in enumerate(found.hits, 1))
    groups = fitting(([divider(), *_hit(hit, n, beside)] for hit, n in numbered), *_ROOM)
    text = KNOWN
    if not found.confident:
        text = "I know nothing that answers this." + " This is the nearest I have." * bool(groups)
    opening = (
        [small(f"*{written.label}*"), words(written.text, 1_500)] if written else [section(text)]
    )
    blocks = [*opening, *joined(groups), *([small(found.notice)] if found.notice else [])]
    return Content(text, blocks, found.hits)


def says_who(chain: Chain, names: Mapping[str, str | None]) -> Content:
    """A note's quotes, speakers, approver and history, and what can be done with it."""
    note, earlier = chain.note, chain.earlier[:_VERSIONS]
    history = (
        f"{day(step.at)}: {_ACTIONS.get(step.action, step.action)}"
        f" by {inline(names.get(step.actor_id) or 'Sayso')}"
        for step in chain.steps[-_STEPS:]
    )
    others = [("It replaced", old) for old in earlier]
    others += [("It is out of date. In its place is", chain.later)] if chain.later else []
    blocks = [
        words(note.text, 1_500),
        cards.labels(note),
        *cards.evidence(note, limit=400),
        *([] if note.citations else [small("It quotes no message or document.")]),
        *cards.rivals(note, 1),
        *(section(f"*{what}:*\n{quote(other.text, 300)}") for what, other in others),
        *([small(cards.outcome(note, cards.PROPOSED))] if note.state in WAITING else []),
        small("\n".join(["*History*", *history])),
        *actions(_upkeep(note)),
    ]
    return Content("Says who", blocks, [note, *(other for _, other in others)])


def source(page: Page) -> Content:
    """A page of a source, with buttons that stay on the same version of it."""
    title = f"*{link(page.url, inline(page.title, 150))}*"
    facts = (f"Evidence, page {page.number} of {page.pages}", cards.intake(page.labels.intake))
    passages = (block for hit in page.passages for block in _passage(hit, hit.id == page.focus))
    shown = joined(fitting(([block] for block in passages), _ROOM[0], MESSAGE_CHARACTERS))
    turns = (("Previous", page.number - 1), ("Next", page.number + 1))
    pinned = {"passage": passage_number(page.focus), "version": page.version}
    blocks = [
        section(title),
        small(*facts, *(inline(each, 200) for each in page.notices)),
        *shown,
        *actions(
            button(name, Verb.PAGE, page=number, **pinned)
            for name, number in turns
            if 1 <= number <= page.pages
        ),
    ]
    return Content("The source", blocks, page.passages)


def changes(found: Changes) -> Content:
    """Decisions, reversals and open conflicts, newest first."""
    scope = f" in {inline(found.project)}" if found.project else ""
    since = f"{scope} since {day(found.since)}"
    parts = (
        ("Reversed", found.reversals, "Before"),
        ("Still in conflict", found.conflicts, "Against"),
        ("New", found.decisions, ""),
    )
    groups = fitting((group for part in parts for group in _changed(*part)), *_ROOM)
    heading = f"*What changed{since}*" if groups else f"Nothing has changed{since}."
    shown = [note for _, notes, _ in parts for note in notes[:_CHANGES]]
    return Content("What changed", [section(heading), *joined(groups)], shown)


def _hit(hit: Hit, number: int | None, beside: set[int]) -> Iterator[Block]:
    """`beside` holds the keys of the notes in the same answer."""
    text = hit.excerpt(600)
    if hit.note:
        yield words(text, 700) | {
            "accessory": button("Says who?", Verb.SAYS_WHO, note=hit.note.key)
        }
    else:
        yield section(
            quote(_HEADING.sub("", text) if hit.form is Form.DOCUMENT else text, 700),
            button("Show source", Verb.SOURCE, passage=passage_number(hit.id)),
        )
    yield small(
        f"[{number}]" if number else None,
        f"*{hit.note.kind.capitalize()}*" if hit.note else "*Evidence*",
        inline(label(hit), 200),
        cards.intake(hit.labels.intake),
        cards.place(hit.ref if hit.note or hit.kind is PassageKind.MESSAGE else None, hit.where),
        link(hit.url, f"{'as of ' if hit.as_of else ''}{day(hit.date) or 'open'}")
        if hit.date or hit.url
        else None,
        None if hit.ocr_confidence is None else f"scanned, {hit.ocr_confidence:.0%} sure",
        inline(hit.why, 120),
    )
    if hit.note:
        yield from cards.evidence(hit.note, 1, 250)
        rivals = {rival.key for rival in hit.note.conflicts_with}
        if rivals and rivals <= beside:
            yield small(":warning: *It disagrees with another note in this answer.*")
        else:
            yield from cards.rivals(hit.note, 1, 200)


def _upkeep(note: Note) -> Iterator[Block]:
    yield from cards.choices(note)
    if note.state is State.CANON:
        if note.check_on is None:
            yield button("Still true", Verb.CONFIRM, note=note.key)
        yield button("Edit", Verb.EDIT_FORM, note=note.key)
        yield button("Merge…", Verb.SIMILAR, note=note.key)
        yield from cards.sharing(note)
        yield button("No longer true", Verb.RETIRE, note=note.key)
    yield button("Forget…", Verb.FORGET, note=note.key)


def _passage(hit: Hit, focus: bool) -> Iterator[Block]:
    who = "" if hit.kind is PassageKind.SECTION else inline(label(hit), 100)
    heading = f"*{who or 'This part'}* :point_left:" if focus else who
    for piece in split(hit.text, TEXT_LIMIT // 2):
        yield section(f"{heading}\n{quote(piece, TEXT_LIMIT - 200)}".lstrip())
        heading = ""


def _changed(heading: str, notes: Sequence[Note], relation: str) -> Iterator[list[Block]]:
    if notes:
        more = f", the latest {_CHANGES}" if len(notes) > _CHANGES else ""
        yield [divider(), small(f"*{heading}* ({len(notes):,}{more})")]
    for note in notes[:_CHANGES]:
        others = {"Before": note.supersedes, "Against": note.conflicts_with}.get(relation, ())
        against = [small(f"{relation}:\n{quote(other.text, 200)}") for other in others[:1]]
        asking = button("Says who?", Verb.SAYS_WHO, note=note.key)
        yield [words(note.text, 300) | {"accessory": asking}, cards.credit(note), *against]
