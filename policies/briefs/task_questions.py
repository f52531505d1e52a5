"""Telling a question that asks for a list of tasks from one about a task's subject."""

from enum import StrEnum, auto

from policies.recall.query import STOP_WORDS, words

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
_FILLER = STOP_WORDS | frozenset(
    words("""s list show give tell many still now currently right today due date deadline running
    productive please welke wat zijn staan er nog te van welche sind noch gibt es ist quelles sont
    les de en qué cuáles las hay están""")
)
_NARROWER = frozenset(words("i my his her your were why when how"))
"""With these, the question is about one person's tasks or about the past."""


class TaskList(StrEnum):
    OPEN = auto()
    OVERDUE = auto()


def task_list_asked(question: str) -> TaskList | None:
    """Which list a question asks for, given without its project's name."""
    said = set(words(question.lower().replace("how many", "")))
    if said & _NARROWER or said - _TASKS - _OVERDUE - _OPEN - _FILLER:
        return None
    if said & _OVERDUE and (said & _TASKS or "overdue" in said):
        return TaskList.OVERDUE
    listable = said & _TASKS or said & {"outstanding"}
    return TaskList.OPEN if listable and not said & {"due", "today", "deadline"} else None
