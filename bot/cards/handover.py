"""Finding out from Slack who has left, and passing on their notes and questions."""

from bot.blocks.elements import inline, notice
from bot.cards import destinations, outbox
from bot.context import Bot
from brain.cards import CardKind
from brain.jobs import kinds
from brain.jobs.queue import Job
from brain.notes import handover
from brain.questions import asking
from policies.text import counted


def hand_over(bot: Bot, job: Job) -> None:
    """It also runs on a schedule, since an event can be lost and a lead can be named later."""
    owners = handover.owners(bot.brain)
    bot.refresh_directory()
    bot.directory.expect(owners)
    if departed := [each for each in owners if (bot.directory.user(each) or {}).get("deleted")]:
        handover.hand_over(bot.brain, departed, bot.person)
    for holder in asking.holders(bot.brain):
        asking.take_back_from(bot.brain, bot.person(holder))


def tell_lead(bot: Bot, job: Job) -> None:
    passed = kinds.TELL_HANDOVER.payload_of(job)
    if dm := destinations.dm_of(bot, passed.lead):
        news = notice(
            f"{inline(bot.person(passed.owner).name)} has left, so as the project's lead you now "
            f"look after {counted(passed.notes, 'note')} of theirs. Who said what, and who may "
            "read it, has not changed. I will ask you when one needs checking."
        )
        outbox.post(bot, dm.card(f"handover:{job.key}", CardKind.MESSAGE), news)
