"""The DMs that carry a question to a colleague, and word of it back to its asker."""

from contextlib import suppress

from bot import channel_privacy
from bot.blocks import questions
from bot.blocks.elements import Rendered
from bot.cards import destinations, outbox
from bot.context import Bot
from brain.cards import CardKind, CardState
from brain.jobs.queue import Job
from brain.questions import asking
from policies.access import OPERATOR, Clearance
from policies.errors import NotFoundError
from policies.questions import OpenQuestion


def load(bot: Bot, question_id: int, clearance: Clearance) -> OpenQuestion:
    """A question, once Slack confirms that its channel is as open as it was."""
    return channel_privacy.build_until_stable(
        bot, lambda: asking.get(bot.brain, question_id, clearance), lambda found: [found]
    )


def put_question(bot: Bot, job: Job) -> None:
    """Send a question to whoever it now waits for. If that is nobody, it was declined."""
    with suppress(NotFoundError):  # It was answered or withdrawn meanwhile.
        question = load(bot, int(job.key), OPERATOR)
        key = f"question:{question.id}:{question.turn}"
        if question.asked_id is None:
            tell_asker(bot, question, key, questions.declined(question))
        elif dm := destinations.dm_of(bot, question.asked_id):
            card = dm.card(key, CardKind.MESSAGE)
            outbox.post(bot, card, questions.put(question, bot.person(question.asker_id).name))


def tell_asker(bot: Bot, question: OpenQuestion, key: str, content: Rendered) -> bool:
    """Says whether it reached them. They may have left since, or left the question's channel."""
    dm = destinations.dm_of(bot, question.asker_id)
    if dm is None or not question.is_readable(dm.clearance(bot)):
        return False
    return outbox.post(bot, dm.card(key, CardKind.MESSAGE), content).state is CardState.POSTED
