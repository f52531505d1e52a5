"""What waits for someone: in the Home tab, and in `/sayso pending`."""

from collections.abc import Sequence

from bot import channel_privacy
from bot.blocks import backlog, notices, questions
from bot.blocks.backlog import Panel, Remark
from bot.blocks.elements import Rendered
from bot.cards import setup
from bot.context import Bot
from brain.cards import Card, CardKind, delivery, lookup
from brain.notes import shortlists
from brain.notes.filing import requested_scope
from brain.questions import asking
from policies.access import Actor, clearance_for

_RECENT = 5


def queue(
    bot: Bot,
    actor: Actor,
    project: str,
    channel: str,
    listed: Sequence[int] = (),
    remark: Remark | None = None,
    *,
    held: bool = False,
) -> Rendered:
    """The queue afresh or, with `listed`, the same notes as before."""
    scope = requested_scope(bot.brain, actor.clearance, project, channel)

    def build() -> Rendered:
        waiting = shortlists.backlog(bot.brain, actor, scope, listed)
        return backlog.queue(waiting, remark, held=held)

    return channel_privacy.render_checked(bot, build)


def publish(
    bot: Bot, person_id: str, remark: Remark | None = None, listed: Sequence[int] = ()
) -> None:
    """Publish someone's Home tab. A brief remark stands in it, and a longer takes its place."""
    person = bot.person(person_id)
    if not person.member:
        content = notices.MEMBERS_ONLY
    elif remark and not remark.content.brief:
        content = notices.with_way_home(remark.content)
    else:
        actor = Actor.of(person)
        panel = setup.panel(bot, actor)
        content = channel_privacy.render_checked(
            bot, lambda: _home(bot, actor, panel, listed, remark)
        )
    bot.api.call(
        "views.publish", user_id=person_id, view={"type": "home", "blocks": content.blocks}
    )
    key = f"home:{person_id}"
    if person.member:
        card = Card(key, CardKind.HOME, bot.dm(person_id), person_id)
        delivery.record_home(bot.brain, card, content.shows, clearance_for(person))
    elif published := lookup.by_key(bot.brain, key):
        delivery.mark_removed(bot.brain, published)


def _home(
    bot: Bot, actor: Actor, panel: Panel, listed: Sequence[int], remark: Remark | None
) -> Rendered:
    recent = shortlists.owned_by(bot.brain, actor, _RECENT)
    waiting = shortlists.backlog(bot.brain, actor, listed=listed)
    decided = shortlists.decided_by(bot.brain, actor, _RECENT)
    open_questions = asking.unanswered(bot.brain, actor)
    asked = questions.unanswered(open_questions, actor.id, lambda each: bot.person(each).name)
    return backlog.home(waiting, asked, decided, recent, panel, remark)
