"""Rule 7, afterwards: when a channel gains readers or a note loses them, its cards come down.

Those that still need an answer return when the channel is the team's alone again.
"""

from bot import channel_privacy
from bot.cards import home, outbox, prompt
from bot.context import Bot
from brain import workspace
from brain.cards import Card, CardKind, CardState, contents, delivery, lookup
from brain.jobs.queue import Job
from policies.access import Clearance


def recheck_all(bot: Bot, job: Job) -> None:
    """Events get lost, so every conversation that matters is also looked at on a schedule."""
    if job.key:
        workspace.recheck_everything(bot.brain)
    else:
        workspace.record_guests(bot.brain, bot.directory.guests())
        workspace.schedule_rechecks(bot.brain, bot.directory.channels())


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
    if readers:
        _bring_back(bot, channel, Clearance(readers))


def _bring_back(bot: Bot, channel: str, clearance: Clearance) -> None:
    """Post again the cards that came down for a guest, if their notes still wait."""
    threads: dict[int | None, str | None] = {}
    for card in lookup.in_channel(bot.brain, channel):
        if card.state is CardState.WITHHELD:
            waiting = contents.waiting_on(bot.brain, card, clearance)
            if not waiting:
                delivery.mark_removed(bot.brain, card, card.state)
                continue
            thread_ts = threads.get(card.note_id, card.thread_ts) if card.thread_ts else None
            delivery.reinstate(bot.brain, card, thread_ts)
        if card.state is not CardState.POSTED and card.kind in (CardKind.NOTE, CardKind.RUN):
            card = outbox.show(bot, card)
        if card.kind is CardKind.RUN:
            threads |= dict.fromkeys(card.details["notes"], card.ts)


def _show(bot: Bot, card: Card) -> None:
    if card.kind is CardKind.HOME and card.person_id:
        home.publish(bot, card.person_id)
    else:
        outbox.show(bot, card)
