"""Review threads: a run's best notes, and on later days those that there was no room for."""

from collections.abc import Sequence
from datetime import time

from bot import channel_privacy
from bot.cards import destinations, digest, outbox
from bot.cards.announce import note_card, show_note
from bot.cards.destinations import Destination
from bot.context import Bot
from brain.cards import CARDS_PER_THREAD, CardDetails, CardKind, CardState, delivery, lookup
from brain.evidence import announcing
from brain.jobs.queue import Job
from brain.notes import shortlists
from policies.notes import Note
from policies.working_hours import is_at_work


def announce_run(bot: Bot, job: Job) -> None:
    """One message wherever a run's notes may be shown, with the best of them in its thread.

    What a routine sync finds outside its readers' working hours is left to `announce_waiting`.
    """
    run_id, now = int(job.key), bot.brain.db.clock()
    routine = announcing.is_routine(bot.brain, run_id)
    channel_privacy.recheck(bot, shortlists.undecided_in_run(bot.brain, run_id))
    undecided = shortlists.undecided_in_run(bot.brain, run_id)
    for destination, notes in destinations.for_notes(bot, undecided).items():
        begun = lookup.by_key(bot.brain, f"run:{run_id}:{destination.channel}")
        if routine and not begun and not is_at_work(now, destination.zone(bot)):
            continue
        if len(notes) == 1 and notes[0].owner_id:  # One person's save needs no thread of its own.
            show_note(bot, notes[0], destination)
        else:
            _post(bot, f"run:{run_id}", {"run": run_id}, notes, destination)


def announce_waiting(bot: Bot, job: Job) -> None:
    """Once a working day in each place, the best of the earlier notes that have had no card."""
    if waiting := lookup.never_shown(bot.brain):
        channel_privacy.recheck(bot, waiting)
        _open_waiting_threads(bot)
    for card in lookup.unposted_replies(bot.brain):
        outbox.show(bot, card)


def _open_waiting_threads(bot: Bot) -> None:
    for destination, notes in destinations.for_notes(bot, lookup.never_shown(bot.brain)).items():
        due = digest.due_since(bot, destination.zone(bot))
        if not due or not (best := [n for n in notes if n.created_at < due][:CARDS_PER_THREAD]):
            continue
        details: CardDetails = {"runs": sorted({note.run_id for note in best if note.run_id})}
        _post(bot, f"waiting:{due.date()}", details, best, destination)


def _post(
    bot: Bot, name: str, details: CardDetails, notes: Sequence[Note], destination: Destination
) -> None:
    details = {**details, "notes": [note.id for note in notes]}
    wanted = destination.card(f"{name}:{destination.channel}", CardKind.RUN, details=details)
    if not (planned := delivery.intend_opening(bot.brain, wanted, bot.today_at(time()))):
        return
    opening = outbox.post(bot, planned)
    if opening.state is CardState.POSTED:
        replies = [note_card(note, destination, opening.ts) for note in notes]
        for card in delivery.intend_thread(bot.brain, opening, replies):
            outbox.show(bot, card)
