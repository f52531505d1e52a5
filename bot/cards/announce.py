"""What Sayso says unasked: cards, alerts, questions to owners, and its welcome."""

from bot.blocks import notices
from bot.cards import destinations, outbox
from bot.cards.destinations import Destination
from bot.context import Bot
from brain.cards import Card, CardDetails, CardKind, lookup
from brain.evidence import health
from brain.jobs import kinds, queue
from brain.jobs.queue import Job
from brain.notes import shortlists
from brain.notes.view import find_note
from connectors.slack.workspace import time_zone_of
from policies.access import OPERATOR, clearance_of
from policies.labels import TEAM
from policies.notes import Note, State
from policies.working_hours import until_work


def show_note(bot: Bot, note: Note, destination: Destination, thread_ts: str | None = None) -> Card:
    """Post a note's card, unless that conversation has one."""
    return outbox.post(bot, note_card(note, destination, thread_ts))


def refresh_cards(bot: Bot, job: Job) -> None:
    for card in lookup.showing_note(bot.brain, int(job.key)):
        outbox.show(bot, card)


def refresh_run(bot: Bot, job: Job) -> None:
    for card in lookup.openings_of(bot.brain, int(job.key)):
        outbox.show(bot, card)


def tell_owner(bot: Bot, job: Job) -> None:
    """Ask a canon note's owner whether it is still true, in their working hours."""
    question = kinds.TELL_OWNER.payload_of(job)
    note = find_note(bot.brain, question.note, OPERATOR)
    if not (note and note.state is State.CANON and (dm := destinations.dm_of(bot, note.owner_id))):
        return
    zone = time_zone_of(bot.directory.user(dm.person_id or ""))
    if zone and (wait := until_work(bot.brain.db.clock(), zone)):
        queue.postpone(bot.brain.db, job, wait.total_seconds())
    else:
        details = CardDetails(about=question.about)
        outbox.post(bot, dm.card(f"owner:{job.key}", CardKind.CHECK, None, note.id, details))


def alert(bot: Bot, job: Job) -> None:
    """Say once that a connection needs a person. Its name goes only to those who may read it."""
    failure = health.current_failure(bot.brain, kinds.ALERT.payload_of(job).connection)
    if failure is None:
        return
    audience, named = failure.connection.audience, notices.alert(failure.connection, failure.error)
    found = destinations.for_audience(bot, audience) or destinations.for_audience(bot, TEAM)
    for destination in found or filter(None, [destinations.dm_of(bot, failure.connected_by)]):
        content = named if destination.clearance(bot).allows(audience) else notices.HIDDEN_ALERT
        card = destination.card(f"alert:{job.key}:{destination.channel}", CardKind.MESSAGE)
        outbox.post(bot, card, content)


def welcome(bot: Bot, job: Job) -> None:
    """Say once what Sayso would read in a channel: there, or to its inviter if guests are there."""
    invitation = kinds.INVITED.payload_of(job)
    channel = invitation.channel
    safe = bool(bot.clearance_of(channel).audiences)
    destination = Destination(channel) if safe else destinations.dm_of(bot, invitation.inviter)
    if destination is None:
        return
    if channel == bot.review_channel:
        waiting = len(shortlists.pending(bot.brain, clearance_of(TEAM), held=False))
        content = notices.review_welcome(waiting) if safe else notices.unfit_for_review(channel)
        card = destination.card(f"review:{destination.channel}", CardKind.MESSAGE)
        outbox.post(bot, card, content)
    else:
        details = CardDetails(channel=channel)
        outbox.post(bot, destination.card(_welcome_key(channel), CardKind.WELCOME, details=details))


def redraw_welcome(bot: Bot, channel: str | None) -> None:
    """Have a channel's welcome say whether it is read now."""
    if channel and (card := lookup.by_key(bot.brain, _welcome_key(channel))):
        outbox.show(bot, card)


def _welcome_key(channel: str) -> str:
    return f"welcome:{channel}"


def note_card(note: Note, destination: Destination, thread_ts: str | None) -> Card:
    key = f"note:{note.id}:{destination.channel}"
    return destination.card(key, CardKind.NOTE, thread_ts, note.id)
