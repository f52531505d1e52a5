"""What waits for someone: in the Home tab, and in `/sayso pending`."""

from bot import channel_privacy
from bot.blocks import lists, notices
from bot.blocks.elements import Rendered
from bot.context import Bot
from brain.cards import Card, CardKind, delivery, lookup
from brain.notes import shortlists
from brain.notes.filing import requested_scope
from brain.status import status
from policies.access import Actor

_RECENT = 5


def queue(bot: Bot, actor: Actor, project: str, channel: str) -> Rendered:
    scope = requested_scope(bot.brain, actor.clearance, project, channel)
    return channel_privacy.render_checked(
        bot, lambda: lists.queue(shortlists.backlog(bot.brain, actor, scope))
    )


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
    key = f"home:{person_id}"
    if person.member:
        card = Card(key, CardKind.HOME, bot.dm(person_id), person_id)
        delivery.record_home(bot.brain, card, content.shows)
    elif published := lookup.by_key(bot.brain, key):
        delivery.mark_removed(bot.brain, published)


def _home(bot: Bot, actor: Actor) -> Rendered:
    recent = shortlists.owned_by(bot.brain, actor, _RECENT)
    health = notices.health(status(bot.brain, actor.clearance).connections)
    return lists.home(shortlists.backlog(bot.brain, actor), recent, health)
