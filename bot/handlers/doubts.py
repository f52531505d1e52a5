""" "That's wrong" and "Out of date": a reader's doubt goes to whoever answers for the hit."""

from collections.abc import Sequence
from dataclasses import replace

from bot import channel_privacy, intents
from bot.blocks import doubts
from bot.blocks.elements import Rendered, inline, notice
from bot.cards import destinations, outbox
from bot.cards.destinations import Destination
from bot.context import Bot
from bot.handlers import capture, replies
from bot.requests import Request, form_metadata
from brain.cards import CardDetails, CardKind, CardState
from brain.notes.view import view_note
from brain.questions import corrections
from brain.questions.corrections import Doubted
from policies.access import Actor
from policies.notes import Kind, State
from policies.text import digest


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
    return notice(_asked(bot, keepers, actor))


def doubt_evidence(bot: Bot, request: Request[intents.DoubtEvidence], actor: Actor) -> Rendered:
    """Evidence cannot be changed, so its author or the lead is asked, once, for a note instead."""
    found = _doubted(bot, request.intent.passage, actor)
    hit = found.hit
    keepers = [each for each in _keepers(bot, found) if each.person_id != actor.id]
    details = CardDetails(about=request.intent.about)
    content, reached = doubts.put(hit, actor.name, request.intent.about), []
    for keeper in keepers:
        # An edited passage keeps its id, and its new words have not been asked about.
        key = f"doubt:{hit.id}:{digest(hit.text)}:{keeper.channel}"
        card = keeper.card(key, CardKind.MESSAGE, details=details)
        if outbox.post(bot, card, content).state is CardState.POSTED:
            reached.append(keeper)
    return doubts.thanks(hit, _asked(bot, reached, actor))


def open_correction(bot: Bot, request: Request[intents.OpenCorrectionForm], actor: Actor) -> None:
    found = _doubted(bot, request.intent.passage, actor)
    fields = intents.NoteFields(Kind.MEMORY, found.project.name if found.project else "")
    metadata = form_metadata(request, intents.SaveCorrection(request.intent.passage, fields))
    replies.show_form(bot, request, doubts.correction_form(found.hit, metadata, fields))


def save_correction(
    bot: Bot, request: Request[intents.SaveCorrection], actor: Actor
) -> Rendered | None:
    hit, form = _doubted(bot, request.intent.passage, actor).hit, request.intent.form
    candidate = capture.as_entered(capture.worded(bot, form.text or "", request.at), form)
    candidate = replace(candidate, origin=f"correction:{request.id}")
    outcome = corrections.save_correction(bot.brain, hit, candidate, actor, request.at)
    return capture.saved(bot, request, actor, outcome)


def _doubted(bot: Bot, passage: int, actor: Actor) -> Doubted:
    return channel_privacy.build_until_stable(
        bot, lambda: corrections.doubted(bot.brain, passage, actor.clearance), lambda d: [d.hit]
    )


def _keepers(bot: Bot, found: Doubted) -> list[Destination]:
    audience = found.hit.labels.audience
    for person_id in found.keeper_ids:
        if (dm := destinations.dm_of(bot, person_id)) and dm.clearance(bot).allows(audience):
            return [dm]
    return destinations.for_audience(bot, audience)


def _asked(bot: Bot, keepers: Sequence[Destination], doubter: Actor) -> str:
    if not keepers:
        return "Thank you. I asked nobody else."
    if [each.person_id for each in keepers] == [doubter.id]:
        return "That note is yours to decide, so I put the choices in our DM."
    told = (
        inline(bot.person(each.person_id).name) if each.person_id else f"<#{each.channel}>"
        for each in keepers
    )
    return f"Thank you. I asked {' and '.join(told)} to check it."
