"""The line that says where a note stands, and on whose word. Undo takes back what it names."""

from bot.blocks.elements import day, inline
from policies.access import SAYSO
from policies.actions import Action
from policies.log import LogLine
from policies.notes import WAITING, Note, State, Verdict

_ADVICE = {Verdict.HOLD: "check it before you say yes", Verdict.PROMOTE: "it looks safe to keep"}
_LEFT_FOR = {State.WITHDRAWN: "Withdrawn", State.SUPERSEDED: "Replaced with a newer note"}
"""A note enters these states by an action on another note, whose headline would not fit."""


def outcome(note: Note, promoted: str = Action.PROMOTE.headline) -> str:
    """`promoted` words a person's yes."""
    return "\n".join(filter(None, [_undone(note), *_standing(note, promoted)]))


def _undone(note: Note) -> str | None:
    """What was just taken back, if the latest thing done was an undo."""
    for undo in note.log[-1:]:
        for line in note.log:
            if line.act == undo.undoes and line.can_undo:
                what = _step_undone(note, line.action)
                return f":leftwards_arrow_with_hook: {_name(undo)} undid {what}."
    return None


def _step_undone(note: Note, action: Action) -> str | None:
    """A yes or a no to a request to share is named after its button."""
    answers = {Action.PROMOTE: "sharing it", Action.REJECT: "keeping it private"}
    return answers.get(action, action.undone) if note.is_share_request else action.undone


def _standing(note: Note, promoted: str) -> list[str | None]:
    step = note.last_step if note.last_step and note.last_step.after is note.state else None
    if note.state in WAITING:
        if not (step and step.can_undo) or step.action is Action.HOLD:
            return [_waiting(note)]
        done = "Sent for review" if step.action is Action.SAVE else step.action.headline
        return [_waiting(note), f"{done}{_by(step)}."]
    if note.state is State.EXPIRED:
        return ["Nobody decided in time. What it quotes can still be found."]
    if step is None:
        return ["It is not saved." if note.state is State.WITHDRAWN else None]
    if note.state is State.REJECTED and note.graduates_to:
        return [f"Kept private{_by(step)}. The note that it was made from is unchanged."]
    if note.state is not State.CANON:
        left = None if step.action is Action.SET_ASIDE else _LEFT_FOR.get(note.state)
        return [f"{left or step.action.headline}{_by(step)}."]
    if step.action is Action.PROPOSE:
        return [f":white_check_mark: {step.action.headline}. {inline(note.reason, 400)}"]
    headline = promoted if step.action is Action.PROMOTE else step.action.headline
    if note.graduates_to and step.before in WAITING:
        headline = "Shared with the whole team"
    return [f":white_check_mark: {headline}{_by(step)}."]


def _waiting(note: Note) -> str | None:
    if note.held_until:
        held = f"Held by {inline(note.account.held_by)}" if note.account.held_by else "Held"
        return f":double_vertical_bar: {held}. It comes back on {day(note.held_until)}."
    if note.is_share_request or note.state is State.UNCONFIRMED:
        return None
    return f"Curator says *{note.verdict}*: {_ADVICE[note.verdict]}. {inline(note.reason, 400)}"


def _by(step: LogLine) -> str:
    return "" if step.actor_id == SAYSO.id else f" by {_name(step)}"


def _name(step: LogLine) -> str:
    return inline(step.actor)
