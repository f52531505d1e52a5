"""Which buttons a note offers, in each state and on each kind of message."""

from collections.abc import Iterator

from bot import intents
from bot.blocks.elements import Block, button
from policies.labels import Intake
from policies.notes import WAITING, Note, QuoteStatus, State, Verdict


def on_card(note: Note, *, can_undo: bool) -> Iterator[Block]:
    yield from choices(note)
    yield from undo(note, can_undo=can_undo)
    if note.state is State.CANON:
        yield _edit(note)
        yield from _share(note)


def on_check(note: Note) -> Iterator[Block]:
    """The answers to "Is it still true?"."""
    yield button("Still true", intents.Confirm(note.id), "primary")
    yield _edit(note)
    yield button("No longer true", intents.Retire(note.id))


def on_history(note: Note) -> Iterator[Block]:
    """Everything that can be done with a note, under the answer to "Says who?"."""
    yield from choices(note)
    if note.state is State.CANON:
        if note.check_on is None:
            yield button("Still true", intents.Confirm(note.id))
        yield _edit(note)
        yield button("Merge…", intents.ShowSimilar(note.id))
        yield from _share(note)
        yield button("No longer true", intents.Retire(note.id))
    yield button("Forget…", intents.Forget(note.id))


def choices(note: Note) -> Iterator[Block]:
    """The buttons that settle whatever is open about a note."""
    if note.state in WAITING:
        yield from _verdicts(note)
    elif note.state is State.CANON and note.conflicts_with:
        yield button("Replace", intents.Promote(note.id, replacing=True))
        yield button("Keep both", intents.KeepBoth(note.id))


def undo(note: Note, *, can_undo: bool) -> Iterator[Block]:
    """Undo, if the note has been decided and its log holds something to take back."""
    if can_undo and note.state in (State.CANON, State.REJECTED, State.ENDED):
        yield button("Undo", intents.Undo(note.id))


def _verdicts(note: Note) -> Iterator[Block]:
    asked, edited = note.state is State.UNCONFIRMED, note.quote_status is QuoteStatus.EDITED
    anyway = " anyway" if edited else ""
    if note.conflicts_with:
        yield button(f"Replace{anyway}", intents.Promote(note.id, replacing=True, anyway=edited))
        yield button(f"Keep both{anyway}", intents.KeepBoth(note.id, anyway=edited))
    else:
        label = "Yes" if asked and not edited else f"Promote{anyway}"
        advised = asked or note.verdict is Verdict.PROMOTE
        yield button(label, intents.Promote(note.id, anyway=edited), "primary" if advised else None)
    yield _edit(note)
    if not asked and not note.held_until:
        yield button("Hold", intents.Hold(note.id))
    yield button("No" if asked else "Reject", intents.Reject(note.id))


def _edit(note: Note) -> Block:
    return button("Edit", intents.OpenEditForm(note.id))


def _share(note: Note) -> Iterator[Block]:
    scope = note.labels.audience.scope
    if scope == "person" or (scope == "channel" and note.labels.intake is Intake.INTERNAL):
        yield button("Share with the team", intents.Share(note.id))
