"""What Sayso shows on Slack's agent surface."""

from collections.abc import Sequence
from dataclasses import replace

from bot import intents
from bot.blocks import buttons
from bot.blocks.elements import Block, Rendered, actions, button, notice, section
from connectors.slack.mrkdwn import escape
from policies.projects import Project
from policies.recall.hits import Hit, passage_number
from policies.text import shorten


def prompts(projects: Sequence[Project]) -> list[dict[str, str]]:
    """Up to four things to ask, about the first two of these projects."""
    names = [escape(each.name) for each in projects]
    questions = [f"What changed on {name} in two weeks?" for name in names[:1]]
    questions += [f"Brief me on {name}" for name in names[:2][-1:]]
    questions.append("What changed this week?")
    offered = [{"title": shorten(each, 75), "message": each} for each in questions]
    return [*offered, {"title": "What can you do?", "message": "help"}]


def with_feedback(answer: Rendered) -> Rendered:
    """An answer with Slack's thumbs, which are about the hit that leads it."""
    first = next(iter(answer.shows), None)
    unhelpful = intents.RateAnswer(helpful=False)
    if isinstance(first, Hit):
        note = first.note.id if first.note else None
        unhelpful = replace(unhelpful, note=note, passage=passage_number(first.id))
    thumbs = {
        "type": "feedback_buttons",
        "action_id": intents.RateAnswer.word,
        "positive_button": _thumb("Helpful", intents.RateAnswer(helpful=True)),
        "negative_button": _thumb("Not helpful", unhelpful),
    }
    feedback = {"type": "context_actions", "elements": [thumbs]}
    return replace(answer, blocks=[*answer.blocks, feedback])


def after_thumb_down(rating: intents.RateAnswer) -> Rendered:
    if not (rating.note or rating.passage):
        return notice(
            "Sorry. If you find the answer, tell me with `/remember`, and I will keep it."
        )
    asked = "Sorry. If the first thing that I showed is at fault, I can have it checked."
    return Rendered(asked, [section(asked), *actions(buttons.doubts(rating.note, rating.passage))])


def _thumb(label: str, intent: intents.RateAnswer) -> Block:
    plain_button = button(label, intent)
    return {"text": plain_button["text"], "value": plain_button["value"]}
