"""Decisions by button, and the lists of what waits for one. Every click gets an answer."""

from collections.abc import Callable
from datetime import datetime
from functools import partial

from bot import channel_privacy, intents
from bot.blocks import backlog, note_card
from bot.blocks.elements import REDRAW, Rendered, notice
from bot.cards import home
from bot.context import Bot
from bot.handlers import message_events
from bot.intents import Choice, Intent
from bot.requests import Request, Surface
from brain.core import Brain
from brain.notes import bulk, review
from brain.notes.review import Decider, Decision, EvidenceChangedError
from brain.notes.undo import BuiltUponError
from brain.notes.view import view_note
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.errors import NotFoundError
from policies.notes import WAITING, Note
from policies.text import counted

UNCHANGED = "Nothing changed. This is how the note stands now."
_EDITED = "What this note quotes has been edited since. Look again before you approve it."
_UNCLEAR = "That button did not say exactly what it would do, so I did nothing. Use one of these."


def show_pending(bot: Bot, request: Request[intents.ShowPending], actor: Actor) -> Rendered:
    project = plain_text(request.text).strip()
    held = request.intent.held or project.lower() == "held"
    project = "" if project.lower() == "held" else project
    return home.queue(bot, actor, project, request.channel, held=held)


def show_home(bot: Bot, request: Request[intents.ShowHome], actor: Actor) -> None:
    home.publish(bot, actor.id)


def promote(bot: Bot, request: Request[intents.Promote], actor: Actor) -> Rendered | None:
    intent = request.intent
    note = _note(bot, intent.note, actor)
    rival = review.only_rival(note) if intent.replacing else None
    if (note.is_share_request and not intent.sharing) or (intent.replacing and not rival):
        return card(bot, actor, note.id, _UNCLEAR)
    approve = _replacer(rival.id) if rival else review.promote
    approve = _after_recheck(bot, partial(approve, anyway=intent.anyway))
    return decide(bot, request, actor, approve, note.id)


def replace(bot: Bot, request: Request[intents.Replace], actor: Actor) -> Rendered | None:
    approve = partial(_replacer(request.intent.old), anyway=request.intent.anyway)
    return decide(bot, request, actor, _after_recheck(bot, approve), request.intent.note)


def keep_both(bot: Bot, request: Request[intents.KeepBoth], actor: Actor) -> Rendered | None:
    intent = request.intent
    approve = partial(review.keep_both, others=intent.others, anyway=intent.anyway)
    return decide(bot, request, actor, _after_recheck(bot, approve), intent.note)


def reject(bot: Bot, request: Request[intents.Reject], actor: Actor) -> Rendered | None:
    return decide(bot, request, actor, review.reject, request.intent.note)


def hold(bot: Bot, request: Request[intents.Hold], actor: Actor) -> Rendered | None:
    return decide(bot, request, actor, review.hold, request.intent.note)


def confirm(bot: Bot, request: Request[intents.Confirm], actor: Actor) -> Rendered | None:
    return decide(bot, request, actor, review.confirm, request.intent.note)


def retire(bot: Bot, request: Request[intents.Retire], actor: Actor) -> Rendered | None:
    return decide(bot, request, actor, review.retire, request.intent.note)


def undo(bot: Bot, request: Request[intents.Undo], actor: Actor) -> Rendered | None:
    """A button that names no step is obeyed only where there is just one that it can mean."""
    intent = request.intent
    if intent.act is None:
        steps = {line.act for line in _note(bot, intent.note, actor).log if line.can_undo}
        if len(steps) > 1:
            return card(bot, actor, intent.note, _UNCLEAR)
    return decide(bot, request, actor, partial(review.undo, act=intent.act), intent.note)


def confirm_all(bot: Bot, request: Request[intents.ConfirmAll], actor: Actor) -> Rendered:
    def build() -> Rendered:
        if notes := bulk.still_open(bot.brain, request.intent.notes, actor):
            return backlog.confirmation(request.intent.choice, notes)
        return notice("Those notes have all been decided or changed in the meantime.")

    return channel_privacy.render_checked(bot, build)


def decide_all(bot: Bot, request: Request[intents.DecideAll], actor: Actor) -> Rendered:
    choice, note_ids = request.intent.choice, request.intent.notes
    acts = bulk.decide_all(bot.brain, decider_for(bot, choice), note_ids, actor, request.at)
    return backlog.bulk_receipt(choice, acts, len(note_ids) - len(acts))


def undo_all(bot: Bot, request: Request[intents.UndoAll], actor: Actor) -> Rendered:
    undone = bulk.undo_all(bot.brain, request.intent.acts, actor)
    left = len(request.intent.acts) - undone
    rest = f" I left {left:,} that someone has changed since." if left else ""
    return notice(f"Undid that for {counted(undone, 'note')}.{rest}")


def decide(
    bot: Bot, request: Request[Intent], actor: Actor, decider: Decider, note_id: int
) -> Rendered | None:
    try:
        decision = decider(bot.brain, note_id, actor, asked_at=request.at)
    except EvidenceChangedError:
        return notice(_EDITED) if request.listed else card(bot, actor, note_id, _EDITED)
    except BuiltUponError as error:
        return notice(str(error)) if request.listed else card(bot, actor, note_id, str(error))
    except NotFoundError:
        raise _gone() from None
    return answer(bot, request, actor, decision)


def answer(bot: Bot, request: Request[Intent], actor: Actor, done: Decision) -> Rendered | None:
    """Show a note as it now stands, in the form that suits where it was decided."""
    opening = None if done.changed else UNCHANGED
    if request.listed:
        return notice(UNCHANGED) if opening else REDRAW
    if request.surface in (Surface.CARD, Surface.REACTION) and done.changed:
        return None  # The card itself shows what happened.
    if request.surface in (Surface.REPLY, Surface.COMMAND):
        return card(bot, actor, done.note.id, opening)
    return receipt(bot, actor, done.note.id, opening)


def card(bot: Bot, actor: Actor, note_id: int, opening: str | None = None) -> Rendered:
    return channel_privacy.render_checked(
        bot, lambda: note_card.card(view_note(bot.brain, note_id, actor.clearance), opening)
    )


def receipt(bot: Bot, actor: Actor, note_id: int, opening: str | None = None) -> Rendered:
    return channel_privacy.render_checked(
        bot, lambda: note_card.receipt(view_note(bot.brain, note_id, actor.clearance), opening)
    )


def decider_for(bot: Bot, choice: Choice) -> Decider:
    match choice:
        case Choice.PROMOTE:
            return _after_recheck(bot, review.promote)
        case Choice.REJECT:
            return review.reject
        case Choice.HOLD:
            return review.hold


def _replacer(old: int) -> Callable[..., Decision]:
    return lambda brain, which, actor, **options: review.replace(
        brain, old, which, actor, **options
    )


def _after_recheck(bot: Bot, approve: Decider) -> Decider:
    """Before a waiting note is approved, ask Slack if its channel or its quotes have changed."""

    def recheck_and_approve(
        brain: Brain, which: int | str, actor: Actor, *, asked_at: datetime | None = None
    ) -> Decision:
        note = review.note_to_decide(brain, which, actor)
        if note.state in WAITING:
            channel_privacy.recheck(bot, [note])
            message_events.recheck_evidence(bot, note)
        return approve(brain, which, actor, asked_at=asked_at)

    return recheck_and_approve


def _note(bot: Bot, note_id: int, actor: Actor) -> Note:
    try:
        return review.note_to_decide(bot.brain, note_id, actor)
    except NotFoundError:
        raise _gone() from None


def _gone() -> NotFoundError:
    return NotFoundError("That note is not there any more, so nothing changed.")
