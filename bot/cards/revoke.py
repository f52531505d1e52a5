"""Rule 7, afterwards: when a place gains readers or a note loses them, its cards come down."""

from datetime import timedelta

from bot import channel_privacy, job_kinds
from bot.blocks.notices import CARDS_PER_RUN
from bot.cards import home, outbox, prompt
from bot.context import Bot
from brain import cards
from brain.cards import Card, CardKind
from brain.evidence import chat
from brain.jobs import queue
from brain.jobs.queue import Job

_APART = timedelta(seconds=3)
"""A routine survey is spread out, to leave Slack's rate limits to people who are waiting."""


def recheck_all(bot: Bot, job: Job) -> None:
    """Events get lost, so every conversation that matters is also looked at on a schedule."""
    with bot.brain.db.write() as tx:
        places = cards.places(tx)
        channels = {channel for channel, person_id in places.items() if person_id is None}
        due = [(job_kinds.RECHECK_CHANNEL, each) for each in channels | chat.public_channels(tx)]
        due += [(job_kinds.RECHECK_PERSON, each) for each in set(places.values()) if each]
        for turn, (kind, key) in enumerate(due):
            queue.enqueue(tx, kind, key, due_at=None if job.key else tx.now + turn * _APART)


def recheck_channel(bot: Bot, job: Job) -> None:
    channel_privacy.narrow_if_private(bot, job.key)
    _tidy(bot, job.key, None)


def recheck_person(bot: Bot, job: Job) -> None:
    with bot.brain.db.read() as tx:
        places = cards.places(tx)
    for channel, person_id in places.items():
        if person_id == job.key:
            _tidy(bot, channel, person_id)


def recheck_cards(bot: Bot, job: Job) -> None:
    """Take down answers and digests that show something since erased or made private."""
    with bot.brain.db.read() as tx:
        outdated, openings = cards.outdated(tx), cards.of_kind(tx, CardKind.RUN)
    # A note beyond a thread's best has no card whose redrawing would correct the opening's count.
    outdated += [card for card in openings if len(card.details["notes"]) > CARDS_PER_RUN]
    for card in outdated:
        _show(bot, card)


def _tidy(bot: Bot, channel: str, person_id: str | None) -> None:
    """Look again at each card of a place that shows more than its readers may now see."""
    readers = bot.readers(channel, person_id).audiences
    with bot.brain.db.read() as tx:
        found = cards.in_channel(tx, channel)
    for card in reversed(found):  # Replies first, or their parent leaves a stub.
        if card.kind is CardKind.PROMPT and not person_id and not readers:
            prompt.move_to_dm(bot, card)
        if not readers or not card.audiences <= readers:
            _show(bot, card)


def _show(bot: Bot, card: Card) -> None:
    if card.kind is CardKind.HOME and card.person_id:
        home.publish(bot, card.person_id)
    else:
        outbox.show(bot, card)
