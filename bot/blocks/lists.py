"""Lists of notes: the queue, the Home tab, the digest, and those to pick from."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from bot.blocks import note_card as cards
from bot.blocks.elements import (
    MESSAGE_BLOCKS,
    MESSAGE_CHARACTERS,
    VIEW_BLOCKS,
    VIEW_CHARACTERS,
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    divider,
    fitting,
    header,
    inline,
    joined,
    plain_section,
    quote,
    section,
)
from bot.requests import Intent
from brain.erasure.forget_plan import ForgetPlan
from policies.notes import Note, QuoteStatus
from policies.recall.captions import note_label
from policies.text import counted, one_line

_NOTHING_WAITS = "Nothing is waiting for you."
_ON_HOME, _IN_QUEUE, _IN_DIGEST = 15, 8, 5
_FRAME_BLOCKS, _FRAME_CHARACTERS = 5, 1_500
"""Room kept for a list's heading, a receipt above it and a line below."""


def queue(waiting: Sequence[Note], held: int) -> Rendered:
    """The best of what waits. As these are decided, the next move up."""
    room = MESSAGE_BLOCKS - _FRAME_BLOCKS, MESSAGE_CHARACTERS - _FRAME_CHARACTERS
    items = fitting(([divider(), *_item(note, queue=True)] for note in waiting[:_IN_QUEUE]), *room)
    heading = f"*{counted(len(waiting), 'note')} waiting*" if waiting else _NOTHING_WAITS
    blocks = [section(heading), *joined(items), *_rest(len(waiting) - len(items), held)]
    return Rendered(heading, blocks, waiting[: len(items)])


def home(
    waiting: Sequence[Note], held: int, recent: Sequence[Note], health: Sequence[Block]
) -> Rendered:
    """What waits for someone by project, their recent notes, and the connections' health."""
    closing = [header("Your recent notes"), *_recent(recent), header("Connections"), *health]
    room = VIEW_BLOCKS - 2 * _FRAME_BLOCKS - len(closing), VIEW_CHARACTERS // 2
    best = list(waiting[:_ON_HOME])
    while not fitting([groups := joined(_by_project(best))], *room):
        best.pop()
    blocks = [
        header(f"Waiting for you ({len(waiting):,})" if waiting else "Waiting for you"),
        *(groups or [section(_NOTHING_WAITS)]),
        *_rest(len(waiting) - len(best), held),
        *closing,
    ]
    return Rendered("Home", blocks, [*best, *recent])


def digest(holds: Sequence[Note], conflicts: Sequence[Note], checks: Sequence[Note]) -> Rendered:
    """What is new since the last digest."""
    parts = {"New to review": holds, "In conflict": conflicts, "Due a check": checks}
    blocks = [section("*Today in Sayso*")]
    for heading, found in parts.items():
        if found:
            blocks.append(section(f"*{heading}* ({len(found):,})"))
            blocks += joined(map(_line, found[:_IN_DIGEST]))
    blocks += actions([button("Review what waits", Intent.PENDING)] if holds else [])
    shown = [note for found in parts.values() for note in found[:_IN_DIGEST]]
    return Rendered("Today in Sayso", blocks, shown)


def picker(heading: str, found: Sequence[Note], choose: Callable[[Note], Block]) -> Rendered:
    """A few notes, each with a button."""
    blocks = [section(heading)]
    for note in found:
        facts = context_block(inline(note_label(note), 200), note.state.value, day(note.created_at))
        blocks += [section(quote(note.text, 400), choose(note)), facts]
    return Rendered("Pick a note.", blocks, found)


def erasure(key: int, plan: ForgetPlan) -> Rendered:
    """What forgetting would erase, with the button that does it."""
    found, quotes = plan.notes, [citation.quote for citation in plan.quotes]
    blocks = [section("*Erase this for good?* There is no undo.")]
    for noun, texts in (("note", [note.text for note in found]), ("quoted passage", quotes)):
        if texts:
            blocks.append(context_block(counted(len(texts), noun)))
            blocks += [section(quote(text, 300)) for text in texts[:8]]
    if plan.spared:
        others = counted(len(plan.spared), "other note")
        blocks.append(
            context_block(f"The same words stay in {others}, which `/sayso forget` will list.")
        )
    blocks.append(context_block("No sync will bring it back. The originals stay where they are."))
    blocks += actions([button("Erase for good", Intent.ERASE, "danger", note=key)])
    return Rendered("Erase this for good?", blocks, found)


def _item(note: Note, **args: Any) -> list[Block]:
    """A waiting note. Its small print shares a block, since Slack allows few."""
    facts = [
        cards.labels(note),
        *cards.evidence(note, 1, 200),
        context_block(cards.outcome(note, cards.PROPOSED)),
    ]
    return [
        plain_section(note.text, 500),
        context_block("\n".join(block["elements"][0]["text"] for block in facts)),
        *cards.rivals(note, limit=200),
        *actions(cards.choices(note, **args)),
    ]


def _by_project(waiting: Sequence[Note]) -> Iterator[list[Block]]:
    ordered = sorted(waiting, key=lambda note: (not note.project, _project(note)))
    for _, members in groupby(ordered, _project):
        group = list(members)
        name = inline(group[0].project) if group[0].project else "No project"
        yield [section(f":file_folder: *{name}* ({len(group)})"), *actions(_all_at_once(group))]
        yield from ([divider(), *_item(note)] for note in group)
        yield [divider()]


def _project(note: Note) -> str:
    return (note.project or "").casefold()


def _all_at_once(group: Sequence[Note]) -> Iterator[Block]:
    """These act on the notes on show. One that needs a second look is never promoted so."""
    if len(group) < 2:
        return
    keys = [note.id for note in group]
    simple = [n.id for n in group if not n.conflicts_with and n.quote_status is QuoteStatus.INTACT]
    if simple == keys:
        yield button(f"Promote all {len(keys)}", Intent.PROMOTE, notes=keys)
    elif simple:
        yield button(f"Promote the {len(simple)} undisputed", Intent.PROMOTE, notes=simple)
    yield button(f"Hold all {len(keys)}", Intent.HOLD, notes=keys)
    yield button(f"Reject all {len(keys)}", Intent.REJECT, notes=keys)


def _rest(more: int, held: int) -> list[Block]:
    facts = [
        f"{more:,} more will move up as you decide." if more else "",
        f"{held:,} on hold." if held else "",
    ]
    return [context_block(*facts)] if more or held else []


def _recent(recent: Sequence[Note]) -> list[Block]:
    none = section("None yet. Try `/remember`, or react to a message with :brain:.")
    return joined(map(_line, recent)) or [none]


def _line(note: Note) -> list[Block]:
    opening = button("Open", Intent.SAYS_WHO, note=note.id)
    return [
        plain_section(one_line(note.text, 160), 200) | {"accessory": opening},
        cards.credit(note),
    ]
