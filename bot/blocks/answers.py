"""Answers: hits, the chain behind a note, the source around a passage, and what changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot import intents
from bot.blocks import buttons, labels, note_card, questions, replacing
from bot.blocks.elements import (
    MESSAGE_BLOCKS,
    MESSAGE_CHARACTERS,
    TEXT_LIMIT,
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    divider,
    fitting,
    inline,
    joined,
    link,
    notice,
    plain_section,
    quote,
    section,
)
from bot.blocks.outcome import outcome
from bot.blocks.projects import within
from brain.evidence.snapshots import Page
from brain.notes.history import NoteHistory
from brain.notes.recent import Changes
from policies.evidence import Form, PassageKind
from policies.labels import TEAM
from policies.notes import WAITING, Note
from policies.recall.captions import headline, label
from policies.recall.hits import Answer, Hit, passage_number
from policies.text import split

_ROOM = MESSAGE_BLOCKS - 6, MESSAGE_CHARACTERS - 2_200
_HEADING = re.compile(r"\A#+ .*\n(?=\s*\S)")
"""A section opens with its heading, which a hit's small print already gives."""
_STEPS, _VERSIONS, _CHANGES = 8, 3, 10


def answer(found: Answer) -> Rendered:
    """How much is known, then the hits that bear on the question. A model's summary leads."""
    hits, summary = found.worth_showing(), found.summary
    beside = {hit.note.id for hit in hits if hit.note}
    numbered = ((hit, n if summary else None) for n, hit in enumerate(hits, 1))
    groups = fitting(
        ([divider(), *_hit(hit, n, beside), *_doubts(hit, found)] for hit, n in numbered), *_ROOM
    )
    blocks = [
        *(
            [context_block(f"*{summary.label}*"), plain_section(summary.text, 1_000)]
            if summary
            else []
        ),
        plain_section(headline(found), 300),
        *joined(groups),
        *questions.offer(found),
        *([context_block(f":warning: {inline(found.notice, 500)}")] if found.notice else []),
    ]
    return Rendered(headline(replace(found, rivals=())), blocks, hits)


def while_reading(found: Answer) -> Rendered:
    """The local result, while a model reads on. It vouches for nothing but an approved note."""
    known = found.confident and found.hits[0].note is not None
    local = answer(replace(found, confident=known))
    if not local.shows:
        return notice("Nothing stands out. A model is taking a closer look…")
    return replace(local, blocks=[*local.blocks, context_block("A model is taking a closer look…")])


def says_who(chain: NoteHistory) -> Rendered:
    """A note's quotes, speakers, approver and history, and what can be done with it."""
    note, earlier = chain.note, chain.earlier[:_VERSIONS]
    history = (
        f"{day(step.at)}: {step.action.history} by {inline(step.actor)}"
        for step in chain.steps[-_STEPS:]
    )
    noted = {old.id for old in replacing.replaced(note)}
    others = [
        ("It used to say" if old.id in chain.version_ids else "It replaced", old)
        for old in earlier
        if old.id not in noted and old.text != note.text
    ]
    others += [("It is out of date. In its place is", chain.later)] if chain.later else []
    blocks = [
        *note_card.share_request(note),
        plain_section(note.text, 1_500),
        labels.labels(note),
        *note_card.evidence(note, limit=400),
        *([] if note.citations else [context_block("It quotes no message or document.")]),
        *replacing.offers(note, 300),
        *(section(f"*{what}:*\n{quote(other.text, 300)}") for what, other in others),
        *([context_block(outcome(note))] if note.state in WAITING and outcome(note) else []),
        context_block("\n".join(["*History*", *history])),
        *actions(buttons.on_history(note)),
    ]
    return Rendered(
        "Says who", blocks, [note, *replacing.shown(note), *(other for _, other in others)]
    )


def source(page: Page) -> Rendered:
    """A page of a source, with buttons that stay on the same version of it."""
    title = f"*{link(page.url, inline(page.title, 150))}*"
    facts = (f"Evidence, page {page.number} of {page.pages}", labels.AS_FOUND)
    passages = (block for hit in page.passages for block in _passage(hit, page))
    shown = joined(fitting(([block] for block in passages), _ROOM[0], MESSAGE_CHARACTERS))
    turns = (("Previous", page.number - 1), ("Next", page.number + 1))
    focus = passage_number(page.focus) or 0
    blocks = [
        section(title),
        context_block(*facts, *(inline(each, 200) for each in page.notices)),
        *shown,
        *actions(
            button(name, intents.TurnPage(focus, number, page.version))
            for name, number in turns
            if 1 <= number <= page.pages
        ),
    ]
    return Rendered("The source", blocks, page.passages)


def changes(found: Changes) -> Rendered:
    """What was reversed, retired, edited, disputed and decided, newest first."""
    since = f"{within(found.scope)} since {day(found.since)}"
    parts = (
        ("Reversed", found.reversals, "Before"),
        ("No longer true", found.retired, ""),
        ("Edited", found.edits, "Before"),
        ("Still in conflict", found.conflicts, "Against"),
        ("New", found.decisions, ""),
    )
    groups = fitting((group for part in parts for group in _changed(*part)), *_ROOM)
    heading = f"*What changed{since}*" if groups else f"Nothing has changed{since}."
    shown = [note for _, notes, _ in parts for note in notes[:_CHANGES]]
    return Rendered("What changed", [section(heading), *joined(groups)], shown)


def _hit(hit: Hit, number: int | None, beside: set[int]) -> Iterator[Block]:
    """`beside` holds the ids of the notes in the same answer."""
    text = hit.excerpt(600)
    if hit.note:
        yield plain_section(text, 700) | {
            "accessory": button("Says who?", intents.SaysWho(hit.note.id))
        }
    else:
        yield section(
            quote(_HEADING.sub("", text) if hit.form is Form.DOCUMENT else text, 700),
            button("Show source", intents.ShowSource(passage_number(hit.id) or 0)),
        )
    yield context_block(
        f"[{number}]" if number else None,
        labels.outdated(hit.outdated) if hit.outdated else None,
        f"*{labels.kind(hit.note)}*" if hit.note else "*Evidence*",
        inline(label(hit), 200),
        hit.project and f"*{inline(hit.project)}*",
        labels.intake(hit.note) if hit.note else labels.AS_FOUND,
        note_card.place(
            hit.ref if hit.note or hit.kind is PassageKind.MESSAGE else None, hit.where
        ),
        link(hit.url, f"{'as of ' if hit.as_of else ''}{day(hit.date) or 'open'}")
        if hit.date or hit.url
        else None,
        None if hit.ocr_confidence is None else f"scanned, {hit.ocr_confidence:.0%} sure",
        None if hit.labels.audience == TEAM else f":lock: {labels.audience(hit.labels.audience)}",
        inline(hit.why, 120),
    )
    if hit.note:
        yield from note_card.evidence(hit.note, 1, 250)
        rivals = {rival.id for rival in hit.note.conflicts_with}
        if rivals and rivals <= beside:
            yield context_block(":warning: *It disagrees with another note in this answer.*")
        else:
            yield from note_card.rivals(hit.note, 1, 200)


def _doubts(hit: Hit, found: Answer) -> list[Block]:
    """Evidence in a list, such as one of overdue tasks, is not put forward as an answer."""
    return actions(buttons.on_answer(hit)) if hit.note or not found.listing else []


def _passage(hit: Hit, page: Page) -> Iterator[Block]:
    """The mark comes first and in the same block, so that no cut can part it from the words."""
    who = "" if hit.kind is PassageKind.SECTION else inline(label(hit), 100)
    heading = f"*{who or 'This part'}* :point_left:" if hit.id == page.focus else who
    if hit.outdated:
        parts = " … ".join(page.outdated_parts.get(hit.id, ()))
        which = f": “{inline(parts, 500)}”" if parts else ""
        heading += f"\n{labels.outdated(hit.outdated)}{which}"
    for piece in split(hit.text, TEXT_LIMIT // 2):
        yield section(f"{heading}\n{quote(piece, TEXT_LIMIT - len(heading) - 10)}".lstrip())
        heading = ""


def _changed(heading: str, notes: Sequence[Note], relation: str) -> Iterator[list[Block]]:
    if notes:
        more = f", the latest {_CHANGES}" if len(notes) > _CHANGES else ""
        yield [divider(), context_block(f"*{heading}* ({len(notes):,}{more})")]
    for note in notes[:_CHANGES]:
        others = {"Before": note.supersedes, "Against": note.conflicts_with}.get(relation, ())
        against = [context_block(f"{relation}:\n{quote(other.text, 200)}") for other in others[:1]]
        asking = button("Says who?", intents.SaysWho(note.id))
        yield [
            plain_section(note.text, 300) | {"accessory": asking},
            labels.credit(note),
            *against,
        ]
