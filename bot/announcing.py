"""What Sayso says unasked: review threads, alerts, questions to owners, and its welcome."""

from collections import defaultdict
from collections.abc import Sequence

from bot import outbox, places, privacy
from bot.blocks import notices
from bot.context import Bot
from bot.places import Place
from brain import cards, connections, notes, review, shortlists
from brain.cards import Card, Purpose, Stage
from brain.jobs import Job
from policies.access import OPERATOR, SAYSO, clearance_of
from policies.labels import TEAM
from policies.notes import Note, State


def announce_run(bot: Bot, job: Job) -> None:
    """One message wherever a run's notes may be shown, with the best of them in its thread."""
    run_id = int(job.key)
    privacy.recheck(bot, _undecided(bot, run_id))
    placed: dict[Place, list[Note]] = defaultdict(list)
    found = _undecided(bot, run_id)
    for audience in {note.labels.audience for note in found}:
        for place in places.for_audience(bot, audience):
            placed[place] += [note for note in found if note.labels.audience == audience]
    for place, here in placed.items():
        if len(here) == 1 and here[0].owner_id:  # One person's save needs no thread of its own.
            show_note(bot, here[0], place)
        else:
            _review_thread(bot, run_id, here, place)


def show_note(bot: Bot, note: Note, place: Place, thread_ts: str | None = None) -> Card:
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
        if opening and opening.purpose is Purpose.RUN:
            outbox.show(bot, opening)


def tell_owner(bot: Bot, job: Job) -> None:
    """Ask a canon note's owner whether it is still true."""
    with bot.brain.db.read() as tx:
        found = notes.load(tx, [job.payload["note"]], OPERATOR)
    for note in found:
        if note.state is State.CANON and (place := places.dm_of(bot, note.owner_id)):
            about = {"about": job.payload["about"]}
            card = Card(f"owner:{job.key}", Purpose.CHECK, *place, None, note.key, about)
            outbox.post(bot, card)


def alert(bot: Bot, job: Job) -> None:
    """Say once that a connection needs a person. Its name goes only to those who may read it."""
    with bot.brain.db.read() as tx:
        stored = connections.get(tx, job.payload["connection"])
        connector_id = shortlists.connected_by(tx, stored.id)
    if not stored.error:
        return
    audience = stored.connection.audience
    found = places.for_audience(bot, audience) or places.for_audience(bot, TEAM)
    for place in found or filter(None, [places.dm_of(bot, connector_id)]):
        named = bot.readers(*place).allows(audience)
        content = notices.alert(stored.connection, stored.error) if named else notices.HIDDEN_ALERT
        outbox.post(bot, Card(f"alert:{job.key}:{place[0]}", Purpose.MESSAGE, *place), content)


def welcome(bot: Bot, job: Job) -> None:
    """Say once what Sayso would read in a channel: there, or to its inviter if guests are there."""
    channel = job.payload["channel"]
    place: Place | None = channel, None
    if not (safe := bool(bot.readers(channel).audiences)):
        place = places.dm_of(bot, job.payload["inviter"])
    if place and channel == bot.options.review_channel:
        with bot.brain.db.read() as tx:
            waiting = len(review.queue(tx, clearance_of(TEAM), held=False))
        content = notices.review_welcome(waiting) if safe else notices.unfit_for_review(channel)
        outbox.post(bot, Card(f"review:{place[0]}", Purpose.MESSAGE, *place), content)
    elif place:
        outbox.post(
            bot, Card(f"welcome:{channel}", Purpose.WELCOME, *place, details={"channel": channel})
        )


def _undecided(bot: Bot, run_id: int) -> list[Note]:
    """A run's notes that no person has decided: waiting, or promoted automatically."""
    with bot.brain.db.read() as tx:
        found = shortlists.of_run(tx, run_id, OPERATOR)
    return [note for note in found if note.state is State.PENDING or note.decided_by_id == SAYSO.id]


def _review_thread(bot: Bot, run_id: int, found: Sequence[Note], place: Place) -> None:
    details = {"run": run_id, "notes": [note.key for note in found]}
    opening = outbox.post(
        bot, Card(f"run:{run_id}:{place[0]}", Purpose.RUN, *place, details=details)
    )
    if opening.state is not Stage.POSTED:
        return
    with bot.brain.db.write() as tx:
        # A second pass finishes the thread that the first began, and adds nothing to it.
        thread = cards.in_thread(tx, opening) or [
            cards.intend(tx, _card(note, place, opening.ts))
            for note in found[: notices.CARDS_PER_RUN]
        ]
    for card in thread:
        outbox.show(bot, card)


def _card(note: Note, place: Place, thread_ts: str | None) -> Card:
    return Card(f"note:{note.key}:{place[0]}", Purpose.NOTE, *place, thread_ts, note.key)
