"""What waits for someone: in the Home tab, and in `/sayso pending`."""

from bot import channel_privacy
from bot.blocks import lists, notices
from bot.blocks.elements import Rendered
from bot.cards import outbox
from bot.context import Bot
from brain import cards
from brain.cards import Card, CardKind, CardState
from brain.notes import review, shortlists
from brain.status import status
from policies.access import Actor, may_decide
from policies.notes import Note

_RECENT = 5


def queue(bot: Bot, actor: Actor) -> Rendered:
    return channel_privacy.render_checked(bot, lambda: lists.queue(*_waiting(bot, actor)))


def publish(bot: Bot, person_id: str, news: Rendered | None = None) -> None:
    """Publish someone's Home tab. Brief `news` stands above it, and longer takes its place."""
    person = bot.person(person_id)
    if not person.member:
        content = notices.MEMBERS_ONLY
    elif news and not news.brief:
        content = notices.with_way_home(news)
    else:
        content = channel_privacy.render_checked(bot, lambda: _home(bot, Actor.of(person)))
        content = content.under(news) if news else content
    bot.api.call(
        "views.publish", user_id=person_id, view={"type": "home", "blocks": content.blocks}
    )
    card = (
        Card(f"home:{person_id}", CardKind.HOME, bot.dm(person_id), person_id)
        if person.member
        else None
    )
    with bot.brain.db.write() as tx:
        if card:
            cards.intend(tx, card)
        stage = CardState.POSTED if card else CardState.REMOVED
        cards.update(tx, f"home:{person_id}", state=stage, shows=outbox.keys_in(content))


def _home(bot: Bot, actor: Actor) -> Rendered:
    with bot.brain.db.read() as tx:
        recent = shortlists.owned_by(tx, actor.id, actor.clearance, _RECENT)
    health = notices.health(status(bot.brain, actor.clearance).connections)
    return lists.home(*_waiting(bot, actor), recent, health)


def _waiting(bot: Bot, actor: Actor) -> tuple[list[Note], int]:
    """The notes that someone may decide now, best first, and how many more are on hold."""
    with bot.brain.db.read() as tx:
        pending = review.queue(tx, actor.clearance)
    theirs = [n for n in pending if may_decide(actor, n.labels.audience, bot.brain.reviewers)]
    waiting = [note for note in theirs if not note.held_until]
    return waiting, len(theirs) - len(waiting)
