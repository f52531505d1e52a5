"""The jobs that need Slack. Each may run twice, out of order, or be killed anywhere."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial

from bot import job_kinds
from bot.cards import announce, digest, revoke
from bot.context import Bot
from bot.handlers import dispatch, message_events, transcripts
from brain import cards
from brain.jobs import queue
from brain.jobs.queue import Job, JobKind

PERIODIC: Mapping[JobKind, timedelta] = {
    job_kinds.DIGEST: timedelta(minutes=1),
    job_kinds.RECHECK_ALL: timedelta(minutes=10),
    cards.RECHECK: timedelta(minutes=5),
}

_HANDLERS: Mapping[JobKind, Callable[[Bot, Job], None]] = {
    job_kinds.REQUEST: dispatch,
    job_kinds.TRANSCRIPT: partial(dispatch, handler=transcripts.receive),
    job_kinds.MESSAGE: message_events.on_message,
    job_kinds.FILES: message_events.on_files,
    job_kinds.INVITED: announce.welcome,
    job_kinds.DIGEST: digest.send_if_due,
    job_kinds.RECHECK_ALL: revoke.recheck_all,
    job_kinds.RECHECK_CHANNEL: revoke.recheck_channel,
    job_kinds.RECHECK_PERSON: revoke.recheck_person,
    cards.RECHECK: revoke.recheck_cards,
    queue.ANNOUNCE_RUN: announce.announce_run,
    queue.REFRESH_CARDS: announce.refresh_cards,
    queue.TELL_OWNER: announce.tell_owner,
    queue.ALERT: announce.alert,
}


def handlers(bot: Bot) -> Mapping[JobKind, Callable[[Job], None]]:
    return {kind: partial(handler, bot) for kind, handler in _HANDLERS.items()}
