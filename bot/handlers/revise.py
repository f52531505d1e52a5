"""A note's later life: edit, merge and share."""

from bot import channel_privacy, intents
from bot.blocks import lists
from bot.blocks.elements import Rendered, button, notice
from bot.cards import announce, destinations
from bot.cards.destinations import Destination
from bot.context import Bot
from bot.handlers.review import outcome
from bot.requests import Request, Surface
from brain.notes import revise, shortlists
from policies.access import Actor
from policies.notes import State

_TO_PICK_FROM = 6


def edit(bot: Bot, request: Request[intents.Edit], actor: Actor) -> Rendered | None:
    note_id, form = request.intent.note, request.intent.form
    note = revise.edit(
        bot.brain, note_id, actor, text=form.text, kind=form.kind, project=form.project
    ).note
    if request.surface is Surface.CARD and note.state is not State.CANON:
        return None  # A waiting note's card follows its edit.
    return outcome(bot, request, actor, note.id)


def show_similar(bot: Bot, request: Request[intents.ShowSimilar], actor: Actor) -> Rendered:
    """The notes that one could be merged with."""
    note_id = request.intent.note

    def build() -> Rendered:
        others = shortlists.similar(bot.brain, note_id, actor.clearance, _TO_PICK_FROM)
        if not others:
            return notice("I found no similar note with the same project and readers.")
        return lists.picker(
            "Which is the duplicate? The note you opened keeps its words and gains the quotes.",
            others,
            lambda other: button("Merge", intents.Merge(note_id, other.id)),
        )

    return channel_privacy.render_checked(bot, build)


def merge(bot: Bot, request: Request[intents.Merge], actor: Actor) -> Rendered:
    merged = revise.merge(bot.brain, [request.intent.note, request.intent.other], actor).note
    return outcome(bot, request, actor, merged.id)


def share(bot: Bot, request: Request[intents.Share], actor: Actor) -> Rendered:
    """Someone's own note is shared at once. A private channel's is put to that channel."""
    note = revise.graduate(bot.brain, request.intent.note, actor).note
    if note.state is State.PENDING and (
        channel := destinations.channel_for(bot, note.labels.audience)
    ):
        announce.show_note(bot, note, Destination(channel))
        return notice(f"I asked in <#{channel}>. It is shared once someone there approves.")
    return outcome(bot, request, actor, note.id)
