"""`/sayso brief` and "brief me on Acme", which answer only whoever asked."""

from dataclasses import replace
from typing import Any

from bot import channel_privacy, intents
from bot.blocks import brief
from bot.blocks.elements import Rendered
from bot.context import Bot
from bot.handlers import recall
from bot.requests import Request, Surface
from brain.briefs.gather import gather_brief
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.errors import NotFoundError


def show_brief(bot: Bot, request: Request[intents.ShowBrief], actor: Actor) -> Rendered | None:
    wanted = request.intent.again or plain_text(request.text, bot.directory)

    def build() -> Rendered:
        found = gather_brief(bot.brain, actor.clearance, wanted, bot.person, request.channel)
        return brief.screen(found, request.intent)

    try:
        return channel_privacy.render_checked(bot, build)
    except NotFoundError:
        if request.surface is not Surface.MESSAGE:
            raise
    # Agencies write briefs too, so "brief template?" is an ordinary question.
    asked: Request[Any] = request
    question = replace(asked, intent=intents.Recall(), text=request.message["text"])
    return recall.answer(bot, question, actor)
