"""Carrying out an ask. Each verb calls one use case and returns what to tell the asker."""

from collections.abc import Callable

from bot.blocks import notices
from bot.blocks.elements import Rendered, refusal
from bot.cards import home
from bot.context import Bot
from bot.handlers import admin, capture, recall, replies, review, revise
from bot.requests import Intent, Request, Surface
from brain.jobs.queue import Job
from policies.access import Actor
from policies.errors import SaysoError, UnavailableError

Handler = Callable[[Bot, Request, Actor], Rendered | None]

_HANDLERS: dict[Intent, Handler] = {
    Intent.REMEMBER: capture.remember,
    Intent.SAVE_MESSAGE: capture.save_message,
    Intent.SAVE_FORM: capture.save_form,
    Intent.RECALL: recall.answer,
    Intent.SAYS_WHO: recall.says_who,
    Intent.SOURCE: recall.source,
    Intent.PAGE: recall.source,
    Intent.CHANGES: recall.what_changed,
    Intent.PENDING: lambda bot, ask, actor: home.queue(bot, actor),
    Intent.HOME: lambda bot, ask, actor: home.publish(bot, actor.id),
    **dict.fromkeys(review.VERBS, review.decide),
    Intent.TAKE_BACK: review.take_back,
    Intent.EDIT: revise.edit,
    Intent.SIMILAR: revise.similar,
    Intent.MERGE: revise.merge,
    Intent.SHARE: revise.share,
    Intent.FORGET: revise.forget,
    Intent.ERASE: revise.erase,
    Intent.CONNECT: admin.connect,
    Intent.DISCONNECT: admin.disconnect,
    Intent.STATUS: admin.show_status,
    Intent.MUTE: admin.mute,
    Intent.UNMUTE: admin.mute,
    Intent.TOKEN: admin.token,
    Intent.HELP: admin.guide,
}


def dispatch(bot: Bot, job: Job, handler: Handler | None = None) -> None:
    """Every ask passes through here, and only a member's goes further (rule 7)."""
    ask = Request.load(job.payload)
    person = bot.person(ask.person_id)
    if not person.member:
        # A client's reaction was not meant for Sayso, and gets no answer.
        if ask.surface is not Surface.REACTION:
            replies.reply(bot, ask, notices.MEMBERS_ONLY, refused=True)
        return
    try:
        content = (handler or _HANDLERS[ask.verb])(bot, ask, Actor.of(person))
    except UnavailableError:
        raise
    except SaysoError as error:
        replies.reply(bot, ask, refusal(error), refused=True)
    else:
        if content:
            replies.reply(bot, ask, content)
