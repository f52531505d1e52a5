"""The things to try that the browser demo offers."""

from sayso.demo import agency
from sayso.demo.stage import Stage
from sayso.sandbox.web import Suggestion

DECISION = "We decided that design reviews move to Thursday mornings from now on."
QUESTION = "when are design reviews?"


def suggestions(stage: Stage) -> list[Suggestion]:
    studio = stage.studio.id
    question = agency.QUESTIONS[0] if stage.questions else QUESTION
    return [
        Suggestion("State a decision", studio, DECISION),
        Suggestion("Ask a question", studio, f"/recall {question}"),
        *(
            Suggestion("Ask about a client", channel.id, f"/recall {agency.RATE_QUESTION}")
            for channel in stage.accounts[:1]
        ),
        *(_covering(studio) if stage.accounts else ()),
        Suggestion("Save a fact", studio, "/remember The studio closes at four on Fridays."),
        Suggestion("Review what Sayso found", stage.review.id),
    ]


def _covering(channel: str) -> list[Suggestion]:
    return [
        Suggestion("Get a brief", channel, "/sayso brief Harbour"),
        Suggestion("Pass a question on", channel, f"/recall {agency.HARBOUR_QUESTION}"),
    ]
