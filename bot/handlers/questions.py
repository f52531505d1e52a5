"""Finding the question that a saved reply answers, so that the note makes sense alone."""

from dataclasses import replace
from itertools import islice

from bot.context import Bot
from brain.evidence import channels
from brain.redaction import redact
from connectors.slack.api import SlackAccessError, SlackNotFoundError
from connectors.slack.messages import Channel
from connectors.slack.refs import ref_of
from policies.evidence import Passage, Speaker
from policies.language.replies import context_needed, leans_on_context

_EARLIER = 10


def question_answered(
    bot: Bot, channel: str, thread_ts: str | None, ts: str, reply: str
) -> Passage | None:
    """A stored channel is asked in the store, which leaves out whatever was erased from it."""
    if not leans_on_context(reply):
        return None
    earlier = channels.said_before(bot.brain, ref_of(channel, ts), _EARLIER)
    if earlier is None:
        earlier = _fetch_before(bot, channel, thread_ts, ts)
    earlier = [each for each in earlier if each.speaker is not Speaker.MACHINE]
    needed = context_needed(reply, [each.text for each in earlier])
    return None if needed is None else earlier[needed]


def _fetch_before(bot: Bot, channel: str, thread_ts: str | None, ts: str) -> list[Passage]:
    where = {"channel": channel, "latest": ts}
    try:
        if thread_ts:
            thread = bot.api.items("conversations.replies", "messages", ts=thread_ts, **where)
            found = [each for each in thread if each["ts"] < ts][-_EARLIER:]
        else:
            history = bot.api.items("conversations.history", "messages", limit=_EARLIER, **where)
            found = [*islice(history, _EARLIER)][::-1]
    except (SlackAccessError, SlackNotFoundError):
        return []  # The shortcut works in conversations that Sayso cannot read.
    said = filter(None, map(Channel(channel, "", bot.directory).passage, found))
    return [replace(each, text=redact(each.text)) for each in said]
