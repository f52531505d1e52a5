"""What waits for someone: the queue, the Home tab, and deciding several notes at once.

A decided note keeps its place in the list, with its receipt where its buttons were. So nothing
moves under a second click, and the receipt is where its reader is looking.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot import intents
from bot.blocks import buttons, note_card, replacing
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
    divider,
    fitting,
    header,
    in_list,
    inline,
    joined,
    plain_section,
    quote,
    section,
)
from bot.blocks.labels import labels
from bot.blocks.lists import line
from bot.blocks.outcome import outcome
from bot.blocks.projects import within
from bot.intents import Choice, ConfirmAll
from brain.notes.shortlists import Backlog
from policies.actions import Action
from policies.notes import WAITING, Note, QuoteStatus
from policies.projects import EVERY_PROJECT
from policies.text import counted

_ON_HOME, _IN_QUEUE = 15, 8
_FRAME_BLOCKS, _FRAME_CHARACTERS = 7, 1_500
"""Room kept for a list's heading, a remark in it and the lines below."""


@dataclass(frozen=True, slots=True)
class Remark:
    """A brief reply. It stands under the note that it is `about`, or else above the list."""

    content: Rendered
    about: int | None = None


@dataclass(frozen=True, slots=True)
class Panel:
    """What Home says of Sayso itself: above someone's notes, and below them."""

    above: Sequence[Block]
    below: Sequence[Block]


def queue(backlog: Backlog, remark: Remark | None = None, *, held: bool = False) -> Rendered:
    """The best of what waits, or of what is `held`."""
    scope, pool = backlog.scope, backlog.held if held else backlog.waiting
    room = MESSAGE_BLOCKS - _FRAME_BLOCKS, MESSAGE_CHARACTERS - _FRAME_CHARACTERS
    notes = backlog.listed or pool[:_IN_QUEUE]
    notes = notes[: len(fitting(map(_item, notes), *room))]
    heading = f"*{counted(len(pool), 'note')} {'on hold' if held else 'waiting'}{within(scope)}*"
    if not pool:
        heading = f"Nothing is {'on hold' if held else 'waiting for you'}{within(scope)}."
    listing = scope.handle if scope else EVERY_PROJECT
    items = in_list(joined(_item(note, remark) for note in notes), notes, listing)
    blocks = [section(heading), *items, *in_list(_rest(backlog, notes), (), listing)]
    if scope and not scope.named:
        blocks.append(context_block(f"`/sayso pending {EVERY_PROJECT}` shows every project."))
    return _with_remark(Rendered("What is waiting", blocks, _shown(notes)), notes, remark)


def home(
    backlog: Backlog,
    unanswered: Rendered,
    decided: Sequence[Note],
    recent: Sequence[Note],
    panel: Panel,
    remark: Remark | None = None,
) -> Rendered:
    """What waits for someone by project, what they did lately, and how Sayso itself is doing."""
    waiting = backlog.waiting
    notes = list(backlog.listed or waiting[:_ON_HOME])
    decided = [note for note in decided if note.id not in {each.id for each in notes}]
    receipts = joined(note_card.receipt(note).blocks for note in decided)
    none = section("None yet. Try `/remember`, or react to a message with :brain:.")
    closing = [
        *unanswered.blocks,
        *([header("You decided today"), *receipts] if receipts else []),
        header("Your recent notes"),
        *(joined(map(line, recent)) or [none]),
        *panel.below,
    ]
    frame = _FRAME_BLOCKS + len(panel.above) + len(closing)
    room = VIEW_BLOCKS - frame, VIEW_CHARACTERS // 2
    while not fitting([groups := joined(_by_project(notes, remark))], *room):
        notes.pop()
    blocks = [
        *panel.above,
        header(f"Waiting for you ({len(waiting):,})" if waiting else "Waiting for you"),
        *(in_list(groups, notes) or [section("Nothing is waiting for you.")]),
        *_rest(backlog, notes, intents.ShowHome()),
        *closing,
    ]
    shown = [*_shown(notes), *unanswered.shows, *decided, *recent]
    return _with_remark(Rendered("Home", blocks, shown), notes, remark)


def confirmation(choice: Choice, notes: Sequence[Note]) -> Rendered:
    """Exactly the notes that a bulk decision will touch, with the button that makes it."""
    asked = (
        f"{choice.capitalize()} {'these' if notes[1:] else 'this'} {counted(len(notes), 'note')}"
    )
    decide = intents.DecideAll(choice, [note.id for note in notes])
    style = "danger" if choice is Choice.REJECT else "primary"
    blocks = [
        section(f"*{asked}?*"),
        *joined([section(quote(note.text, 300)), labels(note)] for note in notes),
        *actions([button(f"Yes, {choice} {len(notes)}", decide, style)]),
    ]
    return Rendered(f"{asked}?", blocks, notes)


def bulk_receipt(choice: Choice, acts: Mapping[int, int], left: int) -> Rendered:
    rest = f" I left {left:,} that had changed in the meantime." if left else ""
    done = f"{Action.parse(choice).headline} {counted(len(acts), 'note')}.{rest}"
    undo = button("Undo all", intents.UndoAll(dict(acts))) if acts else None
    return Rendered(done, [section(done, undo)], brief=True)


def _item(note: Note, remark: Remark | None = None) -> list[Block]:
    """A note in a list. Its small print shares a block, since Slack allows few."""
    is_open, undo = note.state in WAITING, next(buttons.undo(note), None)
    facts = [labels(note), *note_card.evidence(note, 1, 200)]
    facts += [context_block(outcome(note))] if is_open and outcome(note) and not undo else []
    return [
        divider(),
        *note_card.share_request(note),
        plain_section(note.text, 500),
        context_block("\n".join(block["elements"][0]["text"] for block in facts)),
        *([section(outcome(note), undo)] if undo or not is_open else []),
        *actions(buttons.choices(note)),
        *(remark.content.blocks if remark and remark.about == note.id else ()),
        *replacing.offers(note, 300),
    ]


def _shown(notes: Sequence[Note]) -> list[Note]:
    return [each for note in notes for each in (note, *replacing.shown(note))]


def _with_remark(content: Rendered, notes: Sequence[Note], remark: Remark | None) -> Rendered:
    placed = remark is None or remark.about in {note.id for note in notes}
    return content.under(remark.content) if remark and not placed else content


def _by_project(notes: Sequence[Note], remark: Remark | None) -> Iterator[list[Block]]:
    ordered = sorted(notes, key=lambda note: (not note.project, _project(note)))
    for _, members in groupby(ordered, _project):
        group = list(members)
        name = inline(group[0].project) if group[0].project else "No project"
        yield [section(f":file_folder: *{name}* ({sum(map(_is_open, group))})")]
        yield from (_item(note, remark) for note in group)
        yield [divider(), *actions(_all_at_once(group))]


def _project(note: Note) -> str:
    return (note.project or "").casefold()


def _is_open(note: Note) -> bool:
    return note.state in WAITING and not note.held_until


def _all_at_once(group: Sequence[Note]) -> Iterator[Block]:
    """A request to share is in no bulk action, and one that needs a second look in no promotion."""
    notes = [note for note in group if _is_open(note) and not note.is_share_request]
    if len(notes) < 2:
        return
    ids = [note.id for note in notes]
    simple = [n.id for n in notes if not n.conflicts_with and n.quote_status is QuoteStatus.INTACT]
    if simple == ids:
        yield button(f"Promote all {len(ids)}", ConfirmAll(Choice.PROMOTE, ids))
    elif simple:
        yield button(f"Promote the {len(simple)} undisputed", ConfirmAll(Choice.PROMOTE, simple))
    yield button(f"Hold all {len(ids)}", ConfirmAll(Choice.HOLD, ids))
    yield button(f"Reject all {len(ids)}", ConfirmAll(Choice.REJECT, ids))


def _rest(
    backlog: Backlog, notes: Sequence[Note], again: intents.Intent | None = None
) -> list[Block]:
    """How much the list leaves out, and the way to it."""
    listed = {note.id for note in notes}
    more, held = (
        sum(note.id not in listed for note in pool) for pool in (backlog.waiting, backlog.held)
    )
    blocks = []
    if more:
        moved_on = not all(map(_is_open, notes))
        onward = button("Show what waits", again or intents.ShowPending()) if moved_on else None
        blocks.append(section(f"{more:,} more waiting.", onward))
    if held:
        blocks.append(section(f"{held:,} on hold.", button("Show held", intents.ShowPending(True))))
    return blocks
