"""Asking "Want me to remember that?", rarely."""

from dataclasses import replace
from functools import partial

from bot.cards import destinations, outbox
from bot.cards.destinations import Destination
from bot.context import Bot
from brain.cards import Card, CardDetails, CardKind, prompts, quiet
from brain.cards.prompts import PromptSubject
from brain.evidence.connections import StoredConnection
from brain.jobs.queue import Job
from brain.notes.view import find_note
from connectors.slack.refs import ref_of, thread_of
from connectors.slack.workspace import Record, time_zone_of
from policies import prompt_budget
from policies.access import OPERATOR, Privacy, audience_in
from policies.intake import Run
from policies.notes import State
from policies.refs import Ref


def consider(bot: Bot, stored: StoredConnection, message: Record) -> None:
    """Ask about a member's new message, if it earns that and the budgets allow.

    Otherwise nothing is stored, and the channel's next sync may propose it for the queue.
    """
    channel, parent = stored.connection.target, thread_of(message)
    ref = ref_of(channel, message["ts"])
    if not quiet.leave_to_model(bot.brain, ref) and (
        found := prompts.subject_in(bot.brain, stored, ref)
    ):
        _ask(bot, replace(found, thread=parent and ref_of(channel, parent)))


def consider_when_quiet(bot: Bot, job: Job) -> None:
    quiet.read_if_quiet(bot.brain, job.key, partial(_ask, bot))


def _ask(bot: Bot, subject: PromptSubject) -> None:
    channel, thread_ts = Ref.parse(subject.thread or subject.said.ref).parts
    speaker, conversation = subject.said.author_id or "", bot.conversation(channel)
    if conversation.privacy is Privacy.DIRECT or not bot.person(speaker).member:
        return
    run = Run.prompt(audience_in(conversation, speaker), channel)
    key = prompt_budget.key(channel, thread_ts)
    details = CardDetails(speaker=speaker, channel=channel)
    if bot.clearance_of(channel).allows(run.labels.audience):
        card = Destination(channel).card(key, CardKind.PROMPT, thread_ts, details=details)
    else:
        card = Destination(bot.dm(speaker), speaker).card(key, CardKind.PROMPT, details=details)
    zone = time_zone_of(bot.directory.user(speaker))
    if asked := prompts.ask(bot.brain, run, subject, card, zone):
        outbox.show(bot, asked)


def move_to_dm(bot: Bot, card: Card) -> None:
    """Ask an unanswered prompt again in private, because its thread now has other readers."""
    note = find_note(bot.brain, card.note_id or 0, OPERATOR)
    unanswered = note is not None and note.state is State.UNCONFIRMED
    if unanswered and (dm := destinations.dm_of(bot, card.details["speaker"])):
        details: CardDetails = {**card.details, "moved": True}
        outbox.post(bot, dm.card(f"{card.key}:dm", CardKind.PROMPT, None, card.note_id, details))
