"""Lists of notes: the queue, the Home tab, the digest, and those to pick from."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from bot import intents
from bot.blocks import buttons, note_card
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
    in_queue,
    inline,
    joined,
    plain_section,
    quote,
    section,
)
from bot.blocks.projects import within
from bot.intents import Choice, DecideAll
from brain.cards.digest import Digest
from brain.notes.shortlists import Backlog
from policies.notes import Note, QuoteStatus
from policies.projects import EVERY_PROJECT
from policies.recall.captions import note_label
from policies.text import counted, one_line

_NOTHING_WAITS = "Nothing is waiting for you."
_ON_HOME, _IN_QUEUE, _IN_DIGEST = 15, 8, 5
_FRAME_BLOCKS, _FRAME_CHARACTERS = 5, 1_500
"""Room kept for a list's heading, a receipt above it and a line below."""


def queue(backlog: Backlog) -> Rendered:
    """The best of what waits. As these are decided, the next move up."""
    waiting = backlog.waiting
    room = MESSAGE_BLOCKS - _FRAME_BLOCKS, MESSAGE_CHARACTERS - _FRAME_CHARACTERS
    scope = backlog.scope
    listing = scope.handle if scope else EVERY_PROJECT
    items = fitting(([divider(), *_item(note, listing)] for note in waiting[:_IN_QUEUE]), *room)
    heading = f"*{counted(len(waiting), 'note')} waiting{within(scope)}*"
    if not waiting:
        heading = f"Nothing is waiting for you{within(scope)}."
    blocks = [section(heading), *joined(items), *_rest(len(waiting) - len(items), backlog.held)]
    if scope and not scope.named:
        blocks.append(context_block(f"`/sayso pending {EVERY_PROJECT}` shows every project."))
    return Rendered("What is waiting", blocks, waiting[: len(items)])


def home(backlog: Backlog, recent: Sequence[Note], health: Sequence[Block]) -> Rendered:
    """What waits for someone by project, their recent notes, and the connections' health."""
    waiting = backlog.waiting
    closing = [header("Your recent notes"), *_recent(recent), header("Connections"), *health]
    room = VIEW_BLOCKS - 2 * _FRAME_BLOCKS - len(closing), VIEW_CHARACTERS // 2
    best = list(waiting[:_ON_HOME])
    while not fitting([groups := joined(_by_project(best))], *room):
        best.pop()
    blocks = [
        header(f"Waiting for you ({len(waiting):,})" if waiting else "Waiting for you"),
        *(groups or [section(_NOTHING_WAITS)]),
        *_rest(len(waiting) - len(best), backlog.held),
        *closing,
    ]
    return Rendered("Home", blocks, [*best, *recent])


def digest(news: Digest) -> Rendered:
    """What is new since the last digest."""
    parts = {"New to review": news.holds, "In conflict": news.conflicts, "Due a check": news.checks}
    blocks = [section("*Today in Sayso*")]
    for heading, found in parts.items():
        if found:
            blocks.append(section(f"*{heading}* ({len(found):,})"))
            blocks += joined(map(_line, found[:_IN_DIGEST]))
    blocks += actions([button("Review what waits", intents.ShowPending())] if news.holds else [])
    shown = [note for found in parts.values() for note in found[:_IN_DIGEST]]
    return Rendered("Today in Sayso", blocks, shown)


def picker(heading: str, found: Sequence[Note], choose: Callable[[Note], Block]) -> Rendered:
    """A few notes, each with a button."""
    blocks = [section(heading)]
    for note in found:
        facts = context_block(inline(note_label(note), 200), note.state.value, day(note.created_at))
        blocks += [section(quote(note.text, 400), choose(note)), facts]
    return Rendered("Pick a note.", blocks, found)


def _item(note: Note, listing: str | None = None) -> list[Block]:
    """A waiting note. Its small print shares a block, since Slack allows few.

    In a queue, `listing` is what asks for that queue again.
    """
    facts = [
        note_card.labels(note),
        *note_card.evidence(note, 1, 200),
        context_block(note_card.outcome(note, note_card.PROPOSED)),
    ]
    choices = buttons.choices(note)
    return [
        plain_section(note.text, 500),
        context_block("\n".join(block["elements"][0]["text"] for block in facts)),
        *note_card.rivals(note, limit=200),
        *actions(choices if listing is None else (in_queue(each, listing) for each in choices)),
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
    """Buttons for the notes on show. One that needs a second look is never promoted in bulk."""
    if len(group) < 2:
        return
    ids = [note.id for note in group]
    simple = [n.id for n in group if not n.conflicts_with and n.quote_status is QuoteStatus.INTACT]
    if simple == ids:
        yield button(f"Promote all {len(ids)}", DecideAll(Choice.PROMOTE, ids))
    elif simple:
        yield button(f"Promote the {len(simple)} undisputed", DecideAll(Choice.PROMOTE, simple))
    yield button(f"Hold all {len(ids)}", DecideAll(Choice.HOLD, ids))
    yield button(f"Reject all {len(ids)}", DecideAll(Choice.REJECT, ids))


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
    opening = button("Open", intents.SaysWho(note.id))
    return [
        plain_section(one_line(note.text, 160), 200) | {"accessory": opening},
        note_card.credit(note),
    ]
