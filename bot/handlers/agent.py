"""Slack's agent surface: suggested prompts, a working indicator and feedback buttons.

None of it is needed for an answer, so none of it can fail one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from bot import intents
from bot.blocks import agent
from bot.blocks.elements import Rendered
from bot.context import Bot
from bot.handlers.recall import is_question
from bot.intents import Intent
from bot.requests import Request, Surface
from brain import usage
from brain.jobs.queue import Job
from brain.organize import manage
from brain.usage import Use
from policies.access import Actor, clearance_of
from policies.labels import TEAM


def suggest_prompts(bot: Bot, job: Job) -> None:
    """Slack keeps the prompts, so they name only projects that the whole team knows of."""
    if bot.agent_surface.available and bot.person(job.key).member:
        known = manage.listed(bot.brain, clearance_of(TEAM))
        theirs_first = sorted(known, key=lambda project: project.lead != job.key)
        bot.agent_surface.suggest(bot.dm(job.key), agent.prompts(theirs_first))


@contextmanager
def working(bot: Bot, request: Request[Intent]) -> Iterator[Request[Intent]]:
    """Show that a question is being worked on, and give the request to answer in its place.

    The indicator stands in the question's thread, so that is where the answer then goes.
    """
    surface, channel = bot.agent_surface, request.channel
    thread_ts = request.thread_ts or request.message.get("ts", "")
    if not (
        request.surface is Surface.MESSAGE
        and is_question(request)
        and surface.available
        and (request.direct or bot.clearance_of(channel).audiences)  # Guests would see it.
        and surface.indicate(channel, thread_ts, working=True)
    ):
        yield request
        return
    try:
        answered_in = thread_ts if request.direct else request.thread_ts
        yield replace(request, thread_ts=answered_in, on_agent_surface=True)
    finally:
        surface.indicate(channel, thread_ts, working=False)


def rate(bot: Bot, request: Request[intents.RateAnswer], actor: Actor) -> Rendered | None:
    """Count a rating. After a thumb down, offer to have the first hit checked."""
    helpful = request.intent.helpful
    usage.record(bot.brain, Use.HELPFUL if helpful else Use.UNHELPFUL)
    return None if helpful else agent.after_thumb_down(request.intent)
