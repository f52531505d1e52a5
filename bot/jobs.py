"""The jobs that need Slack. Each may run twice, out of order, or be killed anywhere."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial

from bot import announcing, digest, kinds, messages, tidying, verbs
from bot.context import Bot
from bot.verbs import transcripts
from brain import cards, jobs
from brain.jobs import Job, JobKind

PERIODIC: Mapping[JobKind, timedelta] = {
    kinds.DIGEST: timedelta(minutes=1),
    kinds.SURVEY: timedelta(minutes=10),
    cards.RECHECK: timedelta(minutes=5),
}

_HANDLERS: Mapping[JobKind, Callable[[Bot, Job], None]] = {
    kinds.ASK: verbs.carry_out,
    kinds.TRANSCRIPT: partial(verbs.carry_out, doer=transcripts.receive),
    kinds.MESSAGE: messages.on_message,
    kinds.FILES: messages.on_files,
    kinds.INVITED: announcing.welcome,
    kinds.DIGEST: digest.send_if_due,
    kinds.SURVEY: tidying.survey,
    kinds.RECHECK_CHANNEL: tidying.recheck_channel,
    kinds.RECHECK_PERSON: tidying.recheck_person,
    cards.RECHECK: tidying.recheck_cards,
    jobs.ANNOUNCE_RUN: announcing.announce_run,
    jobs.REFRESH_CARDS: announcing.refresh_cards,
    jobs.TELL_OWNER: announcing.tell_owner,
    jobs.ALERT: announcing.alert,
}


def handlers(bot: Bot) -> Mapping[JobKind, Callable[[Job], None]]:
    return {kind: partial(handler, bot) for kind, handler in _HANDLERS.items()}
