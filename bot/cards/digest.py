"""One message a day in the review channel, and none if there is no news."""

from collections.abc import Sequence
from dataclasses import replace

from bot import channel_privacy
from bot.blocks import lists
from bot.blocks.elements import Rendered
from bot.cards import destinations, outbox
from bot.context import Bot
from brain import cards
from brain.cards import Card, CardKind, CardState
from brain.db.database import Transaction
from brain.jobs.queue import Job
from brain.notes import review, shortlists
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
    if card and card.state in (CardState.POSTED, CardState.REMOVED):
        return
    if not (channel := destinations.channel_for(bot, TEAM)):
        return
    clearance = bot.readers(channel)
    if not card:
        with bot.brain.db.write() as tx:
            card = _plan(tx, Card(key, CardKind.DIGEST, channel), clearance)
    content = channel_privacy.render_checked(
        bot, lambda: _content(bot, card.details["new"], clearance)
    )
    if content.shows:
        outbox.show(bot, card, content)
    else:
        with bot.brain.db.write() as tx:
            cards.update(tx, key, CardState.INTENDED, state=CardState.REMOVED)


def _plan(tx: Transaction, card: Card, clearance: Clearance) -> Card:
    """Record what is open today, and which of it was not open at the last digest."""
    last = cards.latest(tx, CardKind.DIGEST)
    known = set(last.details["open"]) if last else set()
    still_open = [tag for part in _open(tx, clearance) for tag in part]
    new = [tag for tag in still_open if tag not in known]
    return cards.intend(tx, replace(card, details={"open": still_open, "new": new}))


def _content(bot: Bot, new: Sequence[str], clearance: Clearance) -> Rendered:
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
    return [{f"{name}:{note.id}": note for note in found} for name, found in parts.items()]
