"""Telling a question that asks for a list of tasks from one about a task's subject."""

from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum, auto

from policies.language.gloss import gloss
from policies.language.periods import period_of
from policies.recall.query import STOP_WORDS, words
from policies.tasks import TaskStatus

_TASKS = frozenset(
    words("task tasks todo todos ticket tickets taak taken aufgabe aufgaben tâche tâches tareas")
)
_OVERDUE = frozenset(
    words("""overdue late past behind laat achterstallig achterstallige verlopen überfällig
    überfällige überfälligen retard atrasadas vencidas""")
)
_OPEN = frozenset(
    words("""open outstanding unfinished remaining remain pending left openstaande offen offene
    offenen ouvertes abiertas pendientes""")
)
_DUE = frozenset(words("due deadline fällig vencen"))
_FILLER = STOP_WORDS | frozenset(
    words("""s list show give tell many still now currently right today due date deadline running
    productive please welke wat zijn staan er nog te van welche sind noch gibt es ist quelles sont
    les de en qué cuáles las hay están""")
)
_NARROWER = frozenset(words("i my his her your were why when how"))
"""With these, the question is about one person's tasks or about the past."""
_OPEN_ENDED = frozenset(words("by before after until from"))
"""Left over beside a period, these change what it means."""


class TaskList(StrEnum):
    OPEN = auto()
    OVERDUE = auto()


@dataclass(frozen=True, slots=True)
class DueWithin:
    """The days, both included, on which the wanted tasks fall due."""

    first: date
    last: date

    def holds(self, task: TaskStatus) -> bool:
        return task.due is not None and self.first <= task.due <= self.last

    def __str__(self) -> str:
        return f"on {self.last}" if self.first == self.last else f"from {self.first} to {self.last}"


def due_days_asked(question: str, today: date) -> DueWithin | None:
    """For "which tasks are due this week?", given without its project's name."""
    english = gloss(question)
    if (at := english.text.find("tomorrow")) >= 0:
        tomorrow = today + timedelta(days=1)
        days, (start, end) = DueWithin(tomorrow, tomorrow), english.span(at, at + len("tomorrow"))
    elif (period := period_of(question, today)) and period.end and period.end >= today:
        # A month or date without a year is read as a past one, so only a period to come is safe.
        days, (start, end) = DueWithin(period.start or today, period.end), period.span
    else:
        return None
    said = set(words(f"{question[:start]} {question[end:]}".lower().replace("how many", "")))
    if not said & _DUE or said & _NARROWER or said - _TASKS - _OPEN - _DUE - _FILLER:
        return None
    return None if said & _OPEN_ENDED else days


def task_list_asked(question: str) -> TaskList | None:
    """Which list a question asks for, given without its project's name."""
    said = set(words(question.lower().replace("how many", "")))
    if said & _NARROWER or said - _TASKS - _OVERDUE - _OPEN - _FILLER:
        return None
    if said & _OVERDUE and (said & _TASKS or "overdue" in said):
        return TaskList.OVERDUE
    listable = said & _TASKS or said & {"outstanding"}
    return TaskList.OPEN if listable and not said & {"due", "today", "deadline"} else None
