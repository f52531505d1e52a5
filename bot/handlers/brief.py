"""`/sayso brief`, which answers only whoever asked."""

from bot import channel_privacy, intents
from bot.blocks import brief
from bot.blocks.elements import Rendered
from bot.context import Bot
from bot.requests import Request
from brain.briefs.gather import gather_brief
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor


def show_brief(bot: Bot, request: Request[intents.ShowBrief], actor: Actor) -> Rendered:
    wanted = request.intent.again or plain_text(request.text, bot.directory)

    def build() -> Rendered:
        found = gather_brief(
            bot.brain, actor.clearance, wanted, lambda lead: bot.person(lead).name, request.channel
        )
        return brief.screen(found, request.intent)

    return channel_privacy.render_checked(bot, build)
