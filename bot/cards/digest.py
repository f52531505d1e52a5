"""One message each working day in the review channel, and none if there is no news."""

from datetime import datetime, tzinfo

from bot import channel_privacy
from bot.blocks import lists
from bot.cards import destinations, outbox
from bot.context import Bot
from brain.cards import Card, CardKind, CardState, delivery, digest, lookup
from brain.jobs.queue import Job
from policies.labels import TEAM
from policies.working_hours import is_daily_post_due


def due_since(bot: Bot, zone: tzinfo | None) -> datetime | None:
    """Today's time for the digest in a zone, if it may be posted now."""
    chosen = bot.today_at(bot.options.digest_at, zone)
    return chosen if is_daily_post_due(bot.brain.db.clock(), chosen, zone) else None


def send_if_due(bot: Bot, job: Job) -> None:
    if not (due := due_since(bot, bot.known_timezone)):
        return
    key = f"digest:{due.date()}"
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
