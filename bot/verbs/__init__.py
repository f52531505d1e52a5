"""Carrying out an ask. Each verb calls one use case and returns what to tell the asker."""

from collections.abc import Callable

from bot import home, replies
from bot.asks import Ask, Surface, Verb
from bot.blocks import notices
from bot.blocks.kit import Content, refusal
from bot.context import Bot
from bot.verbs import deciding, recalling, revising, saving, settings
from brain.jobs import Job
from policies.access import Actor
from policies.errors import SaysoError, UnavailableError

Doer = Callable[[Bot, Ask, Actor], Content | None]

_DOERS: dict[Verb, Doer] = {
    Verb.REMEMBER: saving.remember,
    Verb.SAVE_MESSAGE: saving.save_message,
    Verb.SAVE_FORM: saving.save_form,
    Verb.RECALL: recalling.answer,
    Verb.SAYS_WHO: recalling.says_who,
    Verb.SOURCE: recalling.source,
    Verb.PAGE: recalling.source,
    Verb.CHANGES: recalling.what_changed,
    Verb.PENDING: lambda bot, ask, actor: home.queue(bot, actor),
    Verb.HOME: lambda bot, ask, actor: home.publish(bot, actor.id),
    **dict.fromkeys(deciding.VERBS, deciding.decide),
    Verb.TAKE_BACK: deciding.take_back,
    Verb.EDIT: revising.edit,
    Verb.SIMILAR: revising.similar,
    Verb.MERGE: revising.merge,
    Verb.SHARE: revising.share,
    Verb.FORGET: revising.forget,
    Verb.ERASE: revising.erase,
    Verb.CONNECT: settings.connect,
    Verb.DISCONNECT: settings.disconnect,
    Verb.STATUS: settings.show_status,
    Verb.MUTE: settings.mute,
    Verb.UNMUTE: settings.mute,
    Verb.TOKEN: settings.token,
    Verb.HELP: settings.guide,
}


def carry_out(bot: Bot, job: Job, doer: Doer | None = None) -> None:
    """Every ask passes through here, and only a member's goes further (rule 7)."""
    ask = Ask.load(job.payload)
    person = bot.person(ask.person_id)
    if not person.member:
        # A client's reaction was not meant for Sayso, and gets no answer.
        if ask.surface is not Surface.REACTION:
            replies.reply(bot, ask, notices.MEMBERS_ONLY, refused=True)
        return
    try:
        content = (doer or _DOERS[ask.verb])(bot, ask, Actor.of(person))
    except UnavailableError:
        raise
    except SaysoError as error:
        replies.reply(bot, ask, refusal(error), refused=True)
    else:
        if content:
            replies.reply(bot, ask, content)
