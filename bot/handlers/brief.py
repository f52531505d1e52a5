"""`/sayso brief` and "brief me on Acme", which answer only whoever asked, and who is who there."""

import re
from dataclasses import replace
from typing import Any

from bot import channel_privacy, intents
from bot.blocks import brief
from bot.blocks.elements import Rendered, inline, notice
from bot.context import Bot
from bot.handlers import recall
from bot.requests import Request, Surface
from brain.briefs.gather import gather_brief
from brain.people import freelancers
from connectors.slack.mrkdwn import plain_text
from connectors.slack.workspace import role_of
from policies.access import Actor
from policies.errors import NotFoundError, RefusedError
from policies.evidence import Speaker

_REQUEST = re.compile(
    r"\s*(?:(?:me )?(?:on|for|about) )?(?:<#(?P<channel>\w+)(?:\|[^<>]*)?>)?(?P<rest>.*)", re.S
)
"""A channel that is picked stands for its project. "On Running" keeps its name, by its capital."""
_PICKED = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_NOT_GUESTS = {
    Speaker.MEMBER: "a full member",
    Speaker.MACHINE: "an app",
    Speaker.UNKNOWN: "deactivated, and not listed as a guest",
}


def show_brief(bot: Bot, request: Request[intents.ShowBrief], actor: Actor) -> Rendered | None:
    typed = _REQUEST.fullmatch(request.text)
    assert typed, "The pattern matches any text."
    wanted = request.intent.again or plain_text(typed["rest"], bot.directory)
    channel = typed["channel"] or request.channel

    def build() -> Rendered:
        found = gather_brief(bot.brain, actor.clearance, wanted, bot.person, channel)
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


def mark_guests(
    bot: Bot, request: Request[intents.MarkFreelancer | intents.MarkContact], actor: Actor
) -> Rendered:
    """`/sayso freelancer` and `/sayso contact`. They change briefs, and nobody's access."""
    guests = [bot.person(each) for each in dict.fromkeys(_PICKED.findall(request.text))]
    if not guests:
        raise RefusedError(f"Pick a guest from Slack's menu: /sayso {request.intent.word} @name")
    for each in guests:
        if not (user := bot.directory.user(each.id)):
            raise RefusedError(f"Slack does not know of {each.id}, so nothing changed.")
        if what := _NOT_GUESTS.get(role_of(user, bot.directory.identity)):
            raise RefusedError(f"{each.name} is {what}, so nothing changed.")
    freelancer = isinstance(request.intent, intents.MarkFreelancer)
    freelancers.mark(bot.brain.db, (each.id for each in guests), freelancer=freelancer)
    names = " and ".join(inline(each.name) for each in guests)
    listed, back = ("freelancers", "contact") if freelancer else ("contacts", "freelancer")
    return notice(f"Briefs now list {names} under {listed}. `/sayso {back}` changes that.")
