"""What Sayso says unasked: review threads, alerts, questions to owners, and its welcome."""

from collections import defaultdict
from collections.abc import Sequence

from bot import outbox, privacy
from bot.blocks import notices
from bot.context import Bot
from brain import cards, connections, notes, shortlists
from brain.cards import Card, Purpose, Stage
from brain.jobs import Job
from policies.access import OPERATOR, SAYSO
from policies.labels import Audience
from policies.notes import Note, State

CARDS_PER_RUN = 10

Place = tuple[str, str | None]
"""A conversation and, for a DM, whose it is."""


def announce_run(bot: Bot, job: Job) -> None:
    """One message wherever a run's notes may be shown, with the best of them in its thread."""
    run_id = int(job.key)
    for channel in set(privacy.public_channels(_undecided(bot, run_id))):
        privacy.follow(bot, channel)
    placed: dict[Place, list[Note]] = defaultdict(list)
    found = _undecided(bot, run_id)
    places = {audience: place_for(bot, audience) for audience in {n.labels.audience for n in found}}
    for note in found:
        if place := places[note.labels.audience]:
            placed[place].append(note)
    for place, here in placed.items():
        if len(here) == 1 and here[0].owner_id:  # One person's save needs no thread of its own.
            show_note(bot, here[0], place)
        else:
            _review_thread(bot, run_id, here, place)


def show_note(bot: Bot, note: Note, place: Place, thread_ts: str | None = None) -> Card:
    """Post a note's card, unless that conversation has one."""
    return outbox.post(bot, _card(note, place, thread_ts))


def place_for(bot: Bot, audience: Audience) -> Place | None:
    """Where every reader belongs to an audience. If nowhere, its notes wait in the queue."""
    if audience.scope == "person":
        return dm_of(bot, audience.id)
    channel = audience.id if audience.scope == "channel" else bot.options.review_channel
    return (channel, None) if channel and bot.readers(channel).allows(audience) else None


def dm_of(bot: Bot, person_id: str | None) -> Place | None:
    """Someone's DM, if they are a member."""
    return (bot.dm(person_id), person_id) if person_id and bot.person(person_id).member else None


def refresh_cards(bot: Bot, job: Job) -> None:
    with bot.brain.db.read() as tx:
        found = cards.of_note(tx, int(job.key))
    for card in found:
        outbox.show(bot, card)


def tell_owner(bot: Bot, job: Job) -> None:
    """Ask a canon note's owner whether it is still true."""
    with bot.brain.db.read() as tx:
        found = notes.load(tx, [job.payload["note"]], OPERATOR)
    for note in found:
        if note.state is State.CANON and (place := dm_of(bot, note.owner_id)):
            about = {"about": job.payload["about"]}
            card = Card(f"owner:{job.key}", Purpose.CHECK, *place, None, note.key, about)
            outbox.post(bot, card)


def alert(bot: Bot, job: Job) -> None:
    """Say once that a connection needs a person, unless it has mended since."""
    with bot.brain.db.read() as tx:
        stored = connections.get(tx, job.payload["connection"])
    if stored.error and (place := place_for(bot, stored.connection.audience)):
        content = notices.alert(stored.connection, stored.error)
        outbox.post(bot, Card(f"alert:{job.key}", Purpose.MESSAGE, *place), content)


def welcome(bot: Bot, job: Job) -> None:
    """Say once what Sayso would read in a channel: there, or to its inviter if guests are there."""
    channel = job.payload["channel"]
    if channel == bot.options.review_channel:
        return
    place: Place | None = channel, None
    if not bot.readers(channel).audiences:
        place = dm_of(bot, job.payload["inviter"])
    if place:
        about = {"channel": channel}
        outbox.post(bot, Card(f"welcome:{channel}", Purpose.WELCOME, *place, None, None, about))


def _undecided(bot: Bot, run_id: int) -> list[Note]:
    """A run's notes that no person has decided: waiting, or promoted automatically."""
    with bot.brain.db.read() as tx:
        found = shortlists.of_run(tx, run_id, OPERATOR)
    return [note for note in found if note.state is State.PENDING or note.decided_by_id == SAYSO.id]


def _review_thread(bot: Bot, run_id: int, found: Sequence[Note], place: Place) -> None:
    with bot.brain.db.read() as tx:
        name = shortlists.run_name(tx, run_id)
    opening = Card(f"run:{run_id}:{place[0]}", Purpose.MESSAGE, *place)
    opening = outbox.post(bot, opening, notices.run(name, found, CARDS_PER_RUN))
    if opening.state is not Stage.POSTED:
        return
    with bot.brain.db.write() as tx:
        # A second pass finishes the thread that the first began, and adds nothing to it.
        thread = cards.in_thread(tx, opening) or [
            cards.intend(tx, _card(note, place, opening.ts)) for note in found[:CARDS_PER_RUN]
        ]
    for card in thread:
        outbox.show(bot, card)


def _card(note: Note, place: Place, thread_ts: str | None) -> Card:
    return Card(f"note:{note.key}:{place[0]}", Purpose.NOTE, *place, thread_ts, note.key)
