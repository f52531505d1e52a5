"""People answer Sayso's own questions by typing, as they would a colleague's."""

from bot import channel_privacy
from bot.blocks import questions
from bot.blocks.elements import notice
from bot.context import Bot
from bot.handlers import replies
from bot.intents import Intent
from bot.requests import Request
from brain.cards import Card, lookup
from brain.questions import asking
from connectors.slack.mrkdwn import plain_text
from connectors.slack.refs import thread_of
from policies.access import Actor
from policies.questions import OpenQuestion

_USE_A_BUTTON = notice("That changed nothing. To decide or correct this, use a button above.")


def intercept(bot: Bot, request: Request[Intent], actor: Actor) -> bool:
    """Show how to act on a DM that may be such a reply, and say whether it surely is one."""
    typed, thread_ts = plain_text(request.text, bot.directory).strip(), thread_of(request.message)
    if not (request.direct and typed) or "?" in typed:
        return False
    card = lookup.at(bot.brain, request.channel, thread_ts) if thread_ts else None
    if card and (card.note_id or card.details.get("about")):
        replies.whisper(bot, request, _USE_A_BUTTON)
        return True
    waiting = channel_privacy.build_until_stable(bot, lambda: _waiting(bot, actor, card), list)
    for question in waiting[:1]:
        replies.whisper(bot, request, questions.meant_as_answer(question, typed))
    return bool(card and waiting)


def _waiting(bot: Bot, actor: Actor, under: Card | None) -> list[OpenQuestion]:
    """The questions that wait for someone, newest first. Under a card, only the one on it."""
    theirs = (each for each in asking.unanswered(bot.brain, actor) if each.asked_id == actor.id)
    return [each for each in theirs if under is None or each.id in under.question_ids]
