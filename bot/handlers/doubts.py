""" "That's wrong" and "Out of date": a reader's doubt goes to whoever answers for the note."""

from bot import channel_privacy, intents
from bot.blocks.elements import Rendered, inline, notice
from bot.cards import destinations, outbox
from bot.context import Bot
from bot.requests import Request
from brain.cards import CardDetails, CardKind
from brain.notes.view import view_note
from policies.access import Actor
from policies.notes import State


def doubt(bot: Bot, request: Request[intents.Doubt], actor: Actor) -> Rendered:
    """The note stays as it is until a person decides (rule 8). They are asked once, by anyone."""
    note = channel_privacy.build_until_stable(
        bot, lambda: view_note(bot.brain, request.intent.note, actor.clearance), lambda n: [n]
    )
    if note.id != request.intent.note or note.state is not State.CANON:
        return notice("That note has changed since this answer. Ask again to see what holds now.")
    if not (keepers := destinations.for_keeper(bot, note)):
        return notice("This note has no owner that I can reach. *Says who?* lets you correct it.")
    details = CardDetails(about=request.intent.about, by=actor.id)
    since = note.last_step.act if note.last_step else 0
    for keeper in keepers:
        key = f"doubt:{note.id}:{since}:{keeper.channel}"
        outbox.post(bot, keeper.card(key, CardKind.CHECK, None, note.id, details))
    told = (
        inline(bot.person(each.person_id).name) if each.person_id else f"<#{each.channel}>"
        for each in keepers
    )
    return notice(f"Thank you. I asked {' and '.join(told)} to check it.")
