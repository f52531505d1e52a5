"""Keeping a colleague's answer as a note."""

from dataclasses import replace
from datetime import date, datetime

from brain.core import Brain
from brain.notes import capture, deferred
from brain.notes.capture import Outcome
from brain.notes.filing import known_projects
from policies.access import Actor, clearance_of
from policies.intake import Run
from policies.language.dates import pin_relative_dates
from policies.questions import OpenQuestion


def save_answer(
    brain: Brain,
    question: OpenQuestion,
    answer: str,
    answerer: Actor,
    answered_at: datetime,
    said_on: date,
) -> Outcome:
    """Save it under its question, since "Tuesdays" says nothing alone. The asker is not named."""
    audience = question.note_audience(answerer.id)
    known = known_projects(brain, clearance_of(audience))
    projects = known.among(filter(None, [question.project_id]))
    said = capture.in_own_words(brain, answer, said_on)
    asked = pin_relative_dates(question.text, question.created_at.date()).rstrip("?")
    candidate = replace(
        said,
        body=f"{asked}?\n{said.body}",
        project=projects[0].name if projects else None,
        author=answerer.name,
        author_id=answerer.id,
        origin=f"answer:{question.id}:{answerer.id}",
    )
    channel = None if audience.scope == "person" else question.channel
    return deferred.save(brain, Run.save(answerer, audience, channel), candidate, answered_at)
