"""A question that someone chose to pass to the team. Sayso keeps it only while it is open."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from policies.access import Clearance
from policies.labels import Audience
from policies.text import one_line

MAX_CHARACTERS = 500
ASKS_PER_DAY = 3
OPEN_FOR = timedelta(days=30)


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenQuestion:
    id: int = 0
    """It has none until its asker confirms."""
    text: str
    asker_id: str
    audience: Audience
    created_at: datetime
    channel: str | None = None
    """The channel that it came from. Its audience follows that if it turns private."""
    project_id: int | None = None
    asked_id: str | None = None
    """Whose answer it waits for. With nobody, it is only in the list of unanswered questions."""
    turn: int = 0
    """How many times it has changed hands."""

    def is_readable(self, clearance: Clearance) -> bool:
        """One that is its asker's alone may also be read by whoever it is put to."""
        confided = self.audience.scope == "person" and self.asked_id
        return clearance.allows(self.audience) or bool(
            confided and clearance.allows(Audience.person(confided))
        )

    def note_audience(self, answerer_id: str) -> Audience:
        """A note holds the question too, so it goes no further than that does."""
        return Audience.person(answerer_id) if self.audience.scope == "person" else self.audience


def as_passed_on(question: str) -> str:
    """On one line, and short enough for a button to carry."""
    printable = "".join(each if each >= " " else " " for each in question)
    return one_line(printable, MAX_CHARACTERS)
