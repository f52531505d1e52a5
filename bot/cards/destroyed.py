"""The line that says who forgot or disconnected something, where its audience's cards go."""

from bot.blocks import forgetting
from bot.blocks.elements import Rendered
from bot.cards import destinations, outbox
from bot.context import Bot
from brain.cards import CardKind
from brain.evidence import connections
from brain.jobs import kinds
from brain.jobs.queue import Job
from policies.access import THE_OPERATOR
from policies.labels import Audience


def tell_forgotten(bot: Bot, job: Job) -> None:
    told = kinds.TELL_FORGOTTEN.payload_of(job)
    line = forgetting.forgotten(_name(bot, told.actor), told.notes, told.passages)
    _post(bot, job, Audience.parse(told.audience), line)


def tell_disconnected(bot: Bot, job: Job) -> None:
    told = kinds.TELL_DISCONNECTED.payload_of(job)
    if connection := connections.described(bot.brain, told.connection):
        line = forgetting.disconnected(_name(bot, told.actor), connection.name)
        _post(bot, job, connection.audience, line)


def _name(bot: Bot, actor_id: str) -> str:
    return bot.person(actor_id).name if actor_id != THE_OPERATOR.id else "The operator"


def _post(bot: Bot, job: Job, audience: Audience, line: Rendered) -> None:
    for destination in destinations.for_audience(bot, audience):
        key = f"{job.kind}:{job.key}:{destination.channel}"
        outbox.post(bot, destination.card(key, CardKind.MESSAGE), line)
