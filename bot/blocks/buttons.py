"""Which buttons a note offers, in each state and on each kind of message."""

from collections.abc import Iterator

from bot import intents
from bot.blocks.elements import Block, button
from policies.labels import Intake
from policies.notes import MAY_REPLACE, WAITING, Note, QuoteStatus, State, Verdict
from policies.recall.hits import Hit, passage_number

_DOUBTS: dict[str, intents.Fault] = {"That's wrong": "wrong", "Out of date": "outdated"}


def on_card(note: Note) -> Iterator[Block]:
    yield from choices(note)
    yield from undo(note)
    if note.state is State.CANON:
        yield edit(note)
        yield from _share(note)


def on_check(note: Note) -> Iterator[Block]:
    """The answers to "Is it still true?"."""
    yield button("Still true", intents.Confirm(note.id), "primary")
    yield edit(note)
    yield button("No longer true", intents.Retire(note.id))


def on_answer(hit: Hit) -> Iterator[Block]:
    """For a reader who knows better. Whoever answers for the hit is then asked about it."""
    if not hit.note and not hit.outdated:
        yield from doubts(passage=passage_number(hit.id))
    elif hit.note and hit.note.state is State.CANON:
        yield from doubts(hit.note.id)


def doubts(note: int | None = None, passage: int | None = None) -> Iterator[Block]:
    """About a note or, without one, about a passage."""
    for label, fault in _DOUBTS.items():
        about = intents.Doubt(note, fault) if note else intents.DoubtEvidence(passage or 0, fault)
        yield button(label, about)


def on_history(note: Note) -> Iterator[Block]:
    """Everything that can be done with a note, under the answer to "Says who?"."""
    yield from choices(note)
    if note.state is State.CANON:
        if note.check_on is None:
            yield button("Still true", intents.Confirm(note.id))
        yield edit(note)
        yield button("Merge…", intents.ShowSimilar(note.id))
        yield from _share(note)
        yield button("No longer true", intents.Retire(note.id))
    yield button("Forget…", intents.Forget(note.id))


def choices(note: Note) -> Iterator[Block]:
    """The buttons that settle whatever is open about a note, other than by replacing another."""
    if note.state in WAITING:
        yield _yes(note)
        yield edit(note)
        if note.state is State.PENDING and not note.held_until:
            yield button("Hold", intents.Hold(note.id))
        no = "No" if note.state is State.UNCONFIRMED else "Reject"
        yield button("Keep private" if note.is_share_request else no, intents.Reject(note.id))
    elif note.state is State.CANON and note.conflicts_with:
        yield button("Keep both", intents.KeepBoth(note.id, others=_rivals(note)))


def undo(note: Note) -> Iterator[Block]:
    """Undo for the step that the note's outcome names, if that can be taken back."""
    step = note.last_step
    if step and step.can_undo and step.after is note.state:
        yield button("Undo", intents.Undo(note.id, step.act))


def edit(note: Note) -> Block:
    return button("Edit", intents.OpenEditForm(note.id))


def is_shareable(note: Note) -> bool:
    scope, internal = note.labels.audience.scope, note.labels.intake is Intake.INTERNAL
    return note.state is State.CANON and (scope == "person" or (scope == "channel" and internal))


def _yes(note: Note) -> Block:
    if note.is_share_request:
        return button("Share with the team", intents.Promote(note.id, sharing=True))
    asked, edited = note.state is State.UNCONFIRMED, note.quote_status is QuoteStatus.EDITED
    anyway = " anyway" if edited else ""
    if note.conflicts_with:
        return button(f"Keep both{anyway}", intents.KeepBoth(note.id, edited, _rivals(note)))
    label = "Yes" if asked and not edited else f"Promote{anyway}"
    advised = asked or note.verdict is Verdict.PROMOTE
    return button(label, intents.Promote(note.id, anyway=edited), "primary" if advised else None)


def _rivals(note: Note) -> tuple[int, ...]:
    """Those that its card shows."""
    return tuple(rival.id for rival in note.conflicts_with[:MAY_REPLACE])


def _share(note: Note) -> Iterator[Block]:
    if is_shareable(note):
        yield button("Share with the team", intents.Share(note.id))
