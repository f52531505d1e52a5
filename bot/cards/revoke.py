"""Rule 7, afterwards: when a channel gains readers or a note loses them, its cards come down."""

from bot import channel_privacy
from bot.cards import home, outbox, prompt
from bot.context import Bot
from brain import workspace
from brain.cards import Card, CardKind, contents, lookup
from brain.jobs.queue import Job


def recheck_all(bot: Bot, job: Job) -> None:
    """Events get lost, so every conversation that matters is also looked at on a schedule."""
    workspace.schedule_rechecks(bot.brain, at_once=bool(job.key))


def recheck_channel(bot: Bot, job: Job) -> None:
    channel_privacy.narrow_if_private(bot, job.key)
    _recheck_conversation(bot, job.key, None)


def recheck_person(bot: Bot, job: Job) -> None:
    for channel in lookup.dms_of(bot.brain, job.key):
        _recheck_conversation(bot, channel, job.key)


def recheck_cards(bot: Bot, job: Job) -> None:
    """Take down answers and digests that show something since erased or made private."""
    for card in contents.outdated(bot.brain):
        _show(bot, card)


def _recheck_conversation(bot: Bot, channel: str, person_id: str | None) -> None:
    """Look again at each card of a conversation that shows more than its readers may now see."""
    readers = bot.clearance_of(channel, person_id).audiences
    # Replies go first, because Slack leaves a stub where a message with replies is deleted.
    for card in reversed(lookup.in_channel(bot.brain, channel)):
        if card.kind is CardKind.PROMPT and not person_id and not readers:
            prompt.move_to_dm(bot, card)
        if not readers or not card.audiences <= readers:
            _show(bot, card)


def _show(bot: Bot, card: Card) -> None:
    if card.kind is CardKind.HOME and card.person_id:
        home.publish(bot, card.person_id)
    else:
        outbox.show(bot, card)
