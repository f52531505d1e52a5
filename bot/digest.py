"""One message a day in the review channel, and none if there is no news."""

from collections.abc import Sequence
from dataclasses import replace

from bot import outbox, places, privacy
from bot.blocks import lists
from bot.blocks.kit import Content
from bot.context import Bot
from brain import cards, review, shortlists
from brain.cards import Card, Purpose, Stage
from brain.database import Transaction
from brain.jobs import Job
from policies.access import Clearance
from policies.labels import TEAM
from policies.notes import Note


def send_if_due(bot: Bot, job: Job) -> None:
    now = bot.brain.db.clock().astimezone(bot.options.timezone)
    key = f"digest:{now.date()}"
    if now.time() < bot.options.digest_at:
        return
    with bot.brain.db.read() as tx:
        card = cards.find(tx, key)
    if card and card.state in (Stage.POSTED, Stage.REMOVED):
        return
    if not (channel := places.channel_for(bot, TEAM)):
        return
    clearance = bot.readers(channel)
    if not card:
        with bot.brain.db.write() as tx:
            card = _plan(tx, Card(key, Purpose.DIGEST, channel), clearance)
    content = privacy.checked(bot, lambda: _content(bot, card.details["new"], clearance))
    if content.shows:
        outbox.show(bot, card, content)
    else:
        with bot.brain.db.write() as tx:
            cards.update(tx, key, Stage.INTENDED, state=Stage.REMOVED)


def _plan(tx: Transaction, card: Card, clearance: Clearance) -> Card:
    """Record what is open today, and which of it was not open at the last digest."""
    last = cards.latest(tx, Purpose.DIGEST)
    known = set(last.details["open"]) if last else set()
    still_open = [tag for part in _open(tx, clearance) for tag in part]
    new = [tag for tag in still_open if tag not in known]
    return cards.intend(tx, replace(card, details={"open": still_open, "new": new}))


def _content(bot: Bot, new: Sequence[str], clearance: Clearance) -> Content:
    wanted = set(new)
    with bot.brain.db.read() as tx:
        parts = _open(tx, clearance)
    return lists.digest(*([note for tag, note in p.items() if tag in wanted] for p in parts))


def _open(tx: Transaction, clearance: Clearance) -> list[dict[str, Note]]:
    waiting = review.queue(tx, clearance, held=False)
    parts = {
        "hold": [note for note in waiting if not note.conflicts_with],
        "conflict": [n for n in waiting if n.conflicts_with] + shortlists.disputed(tx, clearance),
        "check": shortlists.due_a_check(tx, clearance),
    }
    return [{f"{name}:{note.key}": note for note in found} for name, found in parts.items()]
