"""A note's later life: edit, merge and share."""

from datetime import date

from bot import channel_privacy, intents
from bot.blocks import lists
from bot.blocks.elements import Rendered, button, notice
from bot.cards import announce, destinations
from bot.cards.destinations import Destination
from bot.context import Bot
from bot.handlers.review import answer, card
from bot.requests import Request
from brain.notes import review, revise, sharing, shortlists
from policies.access import Actor
from policies.actions import Action

_TO_PICK_FROM = 6


def edit(bot: Bot, request: Request[intents.Edit], actor: Actor) -> Rendered | None:
    form = request.intent.form
    done = revise.edit(
        bot.brain,
        request.intent.note,
        actor,
        text=form.text,
        kind=form.kind,
        project=form.project,
        ends_on=date.fromisoformat(form.ends_on) if form.ends_on else None,
        endless=form.ends_on == "",
        asked_at=request.at,
    )
    return answer(bot, request, actor, done)


def show_similar(bot: Bot, request: Request[intents.ShowSimilar], actor: Actor) -> Rendered:
    """The notes that one could be merged with."""
    note_id = request.intent.note

    def build() -> Rendered:
        others = shortlists.similar(bot.brain, note_id, actor.clearance, _TO_PICK_FROM)
        if not others:
            return notice("No note with the same project and readers says much the same.")
        return lists.picker(
            "Which is the duplicate? The note you opened keeps its words and gains the quotes.",
            others,
            lambda other: button("Merge…", intents.Merge(note_id, other.id)),
        )

    return channel_privacy.render_checked(bot, build)


def merge(bot: Bot, request: Request[intents.Merge], actor: Actor) -> Rendered | None:
    both = [request.intent.note, request.intent.other]
    if request.intent.confirmed:
        return answer(
            bot, request, actor, revise.merge(bot.brain, both, actor, asked_at=request.at)
        )
    return channel_privacy.render_checked(
        bot, lambda: lists.merger(*(review.note_to_decide(bot.brain, each, actor) for each in both))
    )


def share(bot: Bot, request: Request[intents.Share], actor: Actor) -> Rendered | None:
    """Someone's own note is shared at once. A private channel's is put to that channel."""
    intent = request.intent
    done = sharing.graduate(
        bot.brain, intent.note, actor, replacing=intent.replacing, asked_at=request.at
    )
    note = done.note
    if not note.is_share_request:
        return answer(bot, request, actor, done)
    if not (channel := destinations.channel_for(bot, note.labels.audience)):
        return card(bot, actor, note.id)
    if note.log[0].action is Action.GRADUATE:  # An edited request has its first version's card.
        announce.show_note(bot, note, Destination(channel))
    return notice(f"I asked in <#{channel}>. It is shared once someone there approves.")
