"""The jobs that need Slack. Each may run twice, out of order, or be killed anywhere."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from bot import job_kinds
from bot.cards import (
    announce,
    destroyed,
    digest,
    handover,
    prompt,
    questions,
    review_threads,
    revoke,
)
from bot.context import Bot
from bot.handlers import agent, dispatch, message_events, transcripts
from brain.jobs import kinds
from brain.jobs.queue import Job, JobKind

PERIODIC: Mapping[JobKind[Any], timedelta] = {
    job_kinds.DIGEST: timedelta(minutes=1),
    job_kinds.WAITING: timedelta(minutes=30),
    kinds.HAND_OVER: timedelta(hours=1),
    kinds.RECHECK_ALL: timedelta(minutes=10),
    kinds.RECHECK_CARDS: timedelta(minutes=5),
}

_HANDLERS: Mapping[JobKind[Any], Callable[[Bot, Job], None]] = {
    job_kinds.REQUEST: dispatch,
    job_kinds.TRANSCRIPT: partial(dispatch, handler=transcripts.receive),
    job_kinds.MESSAGE: message_events.on_message,
    job_kinds.FILES: message_events.on_files,
    kinds.QUIET: prompt.consider_when_quiet,
    kinds.INVITED: announce.welcome,
    job_kinds.DIGEST: digest.send_if_due,
    kinds.RECHECK_ALL: revoke.recheck_all,
    kinds.RECHECK_CHANNEL: revoke.recheck_channel,
    kinds.RECHECK_PERSON: revoke.recheck_person,
    kinds.RECHECK_CARDS: revoke.recheck_cards,
    kinds.ANNOUNCE_RUN: review_threads.announce_run,
    job_kinds.WAITING: review_threads.announce_waiting,
    kinds.REFRESH_CARDS: announce.refresh_cards,
    kinds.REFRESH_RUN: announce.refresh_run,
    kinds.TELL_OWNER: announce.tell_owner,
    kinds.TELL_FORGOTTEN: destroyed.tell_forgotten,
    kinds.TELL_DISCONNECTED: destroyed.tell_disconnected,
    kinds.PUT_QUESTION: questions.put_question,
    kinds.HAND_OVER: handover.hand_over,
    kinds.TELL_HANDOVER: handover.tell_lead,
    job_kinds.SUGGEST_PROMPTS: agent.suggest_prompts,
    kinds.ALERT: announce.alert,
}


def handlers(bot: Bot) -> Mapping[JobKind[Any], Callable[[Job], None]]:
    return {kind: partial(handler, bot) for kind, handler in _HANDLERS.items()}
