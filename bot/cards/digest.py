"""One message a day in the review channel, and none if there is no news."""

from bot import channel_privacy
from bot.blocks import lists
from bot.cards import destinations, outbox
from bot.context import Bot
from brain.cards import Card, CardKind, CardState, delivery, digest, lookup
from brain.jobs.queue import Job
from policies.labels import TEAM


def send_if_due(bot: Bot, job: Job) -> None:
    now = bot.brain.db.clock().astimezone(bot.options.timezone)
    key = f"digest:{now.date()}"
    if now.time() < bot.options.digest_at:
        return
    card = lookup.by_key(bot.brain, key)
    if card and card.state in (CardState.POSTED, CardState.REMOVED):
        return
    if not (channel := destinations.channel_for(bot, TEAM)):
        return
    clearance = bot.clearance_of(channel)
    planned = card or digest.plan(bot.brain, Card(key, CardKind.DIGEST, channel), clearance)
    content = channel_privacy.render_checked(
        bot, lambda: lists.digest(digest.news(bot.brain, planned, clearance))
    )
    if content.shows:
        outbox.show(bot, planned, content)
    else:
        delivery.mark_removed(bot.brain, planned, CardState.INTENDED)
