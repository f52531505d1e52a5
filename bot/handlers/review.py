"""Decisions, by button or by reaction, and the lists of what waits for one."""

from dataclasses import replace
from functools import partial

from bot import channel_privacy, intents
from bot.blocks import note_card
from bot.blocks.elements import Rendered, notice
from bot.cards import home, outbox, render
from bot.context import Bot
from bot.handlers import message_events, replies
from bot.intents import Choice, Intent
from bot.requests import Request, Surface
from brain.cards import Card, CardKind, contents, reactions
from brain.core import Brain
from brain.notes import deferred, review
from brain.notes.deferred import Decider
from brain.notes.review import Decision, EvidenceChangedError
from brain.notes.view import view_note
from connectors.slack.channels import fetch_message
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.actions import Action
from policies.errors import NotFoundError
from policies.notes import WAITING, State
from policies.text import counted

_ANSWERS_TO_A_CHECK: dict[Choice, Decider] = {
    Choice.PROMOTE: review.confirm,
    Choice.REJECT: review.retire,
}
"""What yes and no mean on a card that asks whether a note is still true."""
_CHANGED = "What this note quotes has been edited since. Look again before you approve it."


def show_pending(bot: Bot, request: Request[intents.ShowPending], actor: Actor) -> Rendered:
    return home.queue(bot, actor, plain_text(request.text), request.channel)


def show_home(bot: Bot, request: Request[intents.ShowHome], actor: Actor) -> None:
    home.publish(bot, actor.id)


def promote(bot: Bot, request: Request[intents.Promote], actor: Actor) -> Rendered | None:
    intent = request.intent
    approve = partial(review.promote, replacing=intent.replacing, anyway=intent.anyway)
    return _decide(bot, request, actor, _after_recheck(bot, approve), intent.note)


def keep_both(bot: Bot, request: Request[intents.KeepBoth], actor: Actor) -> Rendered | None:
    approve = partial(review.keep_both, anyway=request.intent.anyway)
    return _decide(bot, request, actor, _after_recheck(bot, approve), request.intent.note)


def reject(bot: Bot, request: Request[intents.Reject], actor: Actor) -> Rendered | None:
    return _decide(bot, request, actor, review.reject, request.intent.note)


def hold(bot: Bot, request: Request[intents.Hold], actor: Actor) -> Rendered | None:
    return _decide(bot, request, actor, review.hold, request.intent.note)


def confirm(bot: Bot, request: Request[intents.Confirm], actor: Actor) -> Rendered | None:
    return _decide(bot, request, actor, review.confirm, request.intent.note)


def retire(bot: Bot, request: Request[intents.Retire], actor: Actor) -> Rendered | None:
    return _decide(bot, request, actor, review.retire, request.intent.note)


def undo(bot: Bot, request: Request[intents.Undo], actor: Actor) -> Rendered | None:
    return _decide(bot, request, actor, review.undo, request.intent.note)


def decide_all(bot: Bot, request: Request[intents.DecideAll], actor: Actor) -> Rendered:
    choice, note_ids = request.intent.choice, request.intent.notes
    done = deferred.decide_all(bot.brain, _decider(bot, choice), note_ids, actor, request.at)
    left = len(note_ids) - done
    rest = f" I left {left:,} that had changed in the meantime." if left else ""
    return notice(f"{Action.parse(choice).headline} {counted(done, 'note')}.{rest}")


def react(bot: Bot, request: Request[intents.React], actor: Actor) -> None:
    if not (card := _card_meant(bot, request)):
        return
    note = contents.note_on(bot.brain, card, actor.clearance).note
    decider = _decider(bot, request.intent.choice)
    if card.kind is CardKind.CHECK and note.state is State.CANON:
        decider = _ANSWERS_TO_A_CHECK.get(request.intent.choice, decider)
    if content := _decide(bot, request, actor, decider, note.id):
        replies.reply(bot, replace(request, thread_ts=card.thread_ts), content)


def take_back(bot: Bot, request: Request[intents.TakeBack], actor: Actor) -> None:
    if card := _card_meant(bot, request):
        note = contents.note_on(bot.brain, card, actor.clearance).note
        deferred.take_back(bot.brain, note.id, actor, request.at)


def outcome(
    bot: Bot, request: Request[Intent], actor: Actor, note_id: int, opening: str | None = None
) -> Rendered:
    """A note as it now stands, in the form that suits where it was decided."""

    def build() -> Rendered:
        view = view_note(bot.brain, note_id, actor.clearance)
        if request.surface not in (Surface.HOME, Surface.QUEUE):
            return render.note_card(bot, view, opening)
        if opening:
            return notice(opening)
        return note_card.receipt(view.note, render.last_action(bot, view))

    return channel_privacy.render_checked(bot, build)


def _decide(
    bot: Bot, request: Request[Intent], actor: Actor, decider: Decider, note_id: int
) -> Rendered | None:
    try:
        decision = deferred.decide(bot.brain, decider, note_id, actor, request.at)
    except EvidenceChangedError:
        return outcome(bot, request, actor, note_id, _CHANGED)
    except NotFoundError:
        raise NotFoundError("That note is not there any more, so nothing changed.") from None
    on_card = request.surface is Surface.CARD
    if request.surface is Surface.REACTION or (on_card and decision.changed):
        return None  # The card itself shows what happened.
    if on_card:
        view = view_note(bot.brain, note_id, actor.clearance)
        stands = note_card.outcome(view.note, render.last_action(bot, view))
        return notice(f"Nothing changed. {stands}")
    return outcome(bot, request, actor, note_id)


def _decider(bot: Bot, choice: Choice) -> Decider:
    match choice:
        case Choice.PROMOTE:
            return _after_recheck(bot, review.promote)
        case Choice.REJECT:
            return review.reject
        case Choice.HOLD:
            return review.hold


def _after_recheck(bot: Bot, approve: Decider) -> Decider:
    """Before a waiting note is approved, ask Slack if its channel or its quotes have changed."""

    def recheck_and_approve(brain: Brain, note_id: int, actor: Actor) -> Decision:
        note = review.note_to_decide(brain, note_id, actor)
        if note.state in WAITING:
            channel_privacy.recheck(bot, [note])
            message_events.recheck_evidence(bot, note)
        return approve(brain, note_id, actor)

    return recheck_and_approve


def _card_meant(bot: Bot, request: Request[intents.OnReaction]) -> Card | None:
    channel, on = request.channel, request.intent
    reaction = reactions.Reaction(channel, on.ts, request.person_id, on.emoji, on.event_ts)
    return reactions.card_meant(
        bot.brain, reaction, lambda: outbox.key_of(fetch_message(bot.api, channel, on.ts) or {})
    )
