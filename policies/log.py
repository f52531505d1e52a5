"""A note's log, and which of its steps still stand."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from policies.actions import Action
from policies.states import State

_NO_STEPS = (Action.UNDO, Action.HAND_OVER)


@dataclass(frozen=True, slots=True)
class LogLine:
    """What one act did to one note. An act that touches several notes has a line for each."""

    act: int
    action: Action
    actor_id: str
    actor: str
    at: datetime
    before: State | None
    """None if the act made the note."""
    after: State | None
    undoes: int | None = None
    """For an undo, the act that it took back."""

    @property
    def can_undo(self) -> bool:
        """A proposal decided something only if it made the note canon."""
        undecided = self.action is Action.PROPOSE and self.after is not State.CANON
        return self.action.undone is not None and not undecided


def standing(log: Sequence[LogLine]) -> list[LogLine]:
    """The steps that nobody has undone, oldest first. A change of owner is no step."""
    undone = {line.undoes for line in log}
    return [line for line in log if line.act not in undone and line.action not in _NO_STEPS]
