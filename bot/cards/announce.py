"""What Sayso says unasked: review threads, alerts, questions to owners, and its welcome."""

from collections import defaultdict
from collections.abc import Sequence

from bot import channel_privacy
from bot.blocks import notices
from bot.cards import destinations, outbox
from bot.cards.destinations import Destination
from bot.context import Bot
from brain import cards
from brain.cards import Card, CardKind, CardState
from brain.evidence import connections
from brain.jobs.queue import Job
from brain.notes import review, shortlists
from brain.notes.queries import load_notes
from policies.access import OPERATOR, SAYSO, clearance_of
from policies.labels import TEAM
from policies.notes import Note, State


def announce_run(bot: Bot, job: Job) -> None:
    """One message wherever a run's notes may be shown, with the best of them in its thread."""
    run_id = int(job.key)
    channel_privacy.recheck(bot, _undecided(bot, run_id))
    placed: dict[Destination, list[Note]] = defaultdict(list)
    found = _undecided(bot, run_id)
    for audience in {note.labels.audience for note in found}:
        for place in destinations.for_audience(bot, audience):
            placed[place] += [note for note in found if note.labels.audience == audience]
    for place, here in placed.items():
        if len(here) == 1 and here[0].owner_id:  # One person's save needs no thread of its own.
            show_note(bot, here[0], place)
        else:
            _review_thread(bot, run_id, here, place)


def show_note(bot: Bot, note: Note, place: Destination, thread_ts: str | None = None) -> Card:
    """Post a note's card, unless that conversation has one."""
    return outbox.post(bot, _card(note, place, thread_ts))


def refresh_cards(bot: Bot, job: Job) -> None:
    """Redraw a note's cards, and then the openings of the review threads that hold them."""
    with bot.brain.db.read() as tx:
        found = cards.of_note(tx, int(job.key))
    for card in found:
        outbox.show(bot, card)
        with bot.brain.db.read() as tx:
            opening = cards.at(tx, card.channel, card.thread_ts) if card.thread_ts else None
        if opening and opening.kind is CardKind.RUN:
            outbox.show(bot, opening)


def tell_owner(bot: Bot, job: Job) -> None:
    """Ask a canon note's owner whether it is still true."""
    with bot.brain.db.read() as tx:
        found = load_notes(tx, [job.payload["note"]], OPERATOR)
    for note in found:
        if note.state is State.CANON and (place := destinations.dm_of(bot, note.owner_id)):
            about = {"about": job.payload["about"]}
            card = Card(f"owner:{job.key}", CardKind.CHECK, *place, None, note.id, about)
            outbox.post(bot, card)


def alert(bot: Bot, job: Job) -> None:
    """Say once that a connection needs a person. Its name goes only to those who may read it."""
    with bot.brain.db.read() as tx:
        stored = connections.get(tx, job.payload["connection"])
        connector_id = shortlists.connected_by(tx, stored.id)
    if not stored.error:
        return
    audience = stored.connection.audience
    found = destinations.for_audience(bot, audience) or destinations.for_audience(bot, TEAM)
    for place in found or filter(None, [destinations.dm_of(bot, connector_id)]):
        named = bot.readers(*place).allows(audience)
        content = notices.alert(stored.connection, stored.error) if named else notices.HIDDEN_ALERT
        outbox.post(bot, Card(f"alert:{job.key}:{place[0]}", CardKind.MESSAGE, *place), content)


def welcome(bot: Bot, job: Job) -> None:
    """Say once what Sayso would read in a channel: there, or to its inviter if guests are there."""
    channel = job.payload["channel"]
    place: Destination | None = channel, None
    if not (safe := bool(bot.readers(channel).audiences)):
        place = destinations.dm_of(bot, job.payload["inviter"])
    if place and channel == bot.options.review_channel:
        with bot.brain.db.read() as tx:
            waiting = len(review.queue(tx, clearance_of(TEAM), held=False))
        content = notices.review_welcome(waiting) if safe else notices.unfit_for_review(channel)
        outbox.post(bot, Card(f"review:{place[0]}", CardKind.MESSAGE, *place), content)
    elif place:
        outbox.post(
            bot, Card(f"welcome:{channel}", CardKind.WELCOME, *place, details={"channel": channel})
        )


def _undecided(bot: Bot, run_id: int) -> list[Note]:
    """A run's notes that no person has decided: waiting, or promoted automatically."""
    with bot.brain.db.read() as tx:
        found = shortlists.of_run(tx, run_id, OPERATOR)
    return [note for note in found if note.state is State.PENDING or note.decided_by_id == SAYSO.id]


def _review_thread(bot: Bot, run_id: int, found: Sequence[Note], place: Destination) -> None:
    details = {"run": run_id, "notes": [note.id for note in found]}
    opening = outbox.post(
        bot, Card(f"run:{run_id}:{place[0]}", CardKind.RUN, *place, details=details)
    )
    if opening.state is not CardState.POSTED:
        return
    with bot.brain.db.write() as tx:
        # A second pass finishes the thread that the first began, and adds nothing to it.
        thread = cards.in_thread(tx, opening) or [
            cards.intend(tx, _card(note, place, opening.ts))
            for note in found[: notices.CARDS_PER_RUN]
        ]
    for card in thread:
        outbox.show(bot, card)


def _card(note: Note, place: Destination, thread_ts: str | None) -> Card:
    return Card(f"note:{note.id}:{place[0]}", CardKind.NOTE, *place, thread_ts, note.id)
