"""Decisions. A button and a reaction arrive here alike."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from bot import channel_privacy
from bot.blocks import note_card as note_blocks
from bot.blocks.elements import Rendered, notice
from bot.cards import outbox, render
from bot.context import Bot
from bot.handlers import message_events, replies
from bot.requests import Intent, Request, Surface
from brain import cards
from brain.cards import CardKind
from brain.core import Brain
from brain.db import kv
from brain.notes import review
from brain.notes.queries import get_note, log_of
from brain.notes.review import Decision, EvidenceChangedError
from connectors.slack.channels import fetch_message
from policies.access import Actor
from policies.errors import NotFoundError, RefusedError
from policies.notes import WAITING, Note, State
from policies.text import counted

TAKE_BACK_WITHIN = timedelta(minutes=10)

_SIMPLE: dict[Intent, Callable[[Brain, int, Actor], Decision]] = {
    Intent.REJECT: review.reject,
    Intent.HOLD: review.hold,
    Intent.CONFIRM: review.confirm,
    Intent.RETIRE: review.retire,
    Intent.UNDO: review.undo,
}
VERBS = (Intent.PROMOTE, Intent.KEEP_BOTH, *_SIMPLE)
_ON_A_CHECK = {Intent.PROMOTE: Intent.CONFIRM, Intent.REJECT: Intent.RETIRE}
_DONE = {Intent.PROMOTE: "Promoted", Intent.HOLD: "Held", Intent.REJECT: "Rejected"}
_CHANGED = "What this note quotes has been edited since. Look again before you approve it."


def decide(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    if "notes" in ask.args:
        return _decide_all(bot, ask, actor)
    if ask.surface is not Surface.REACTION:
        return _decide_one(bot, ask, actor)
    if (meant := _meaning(bot, ask, actor)) and (content := _decide_one(bot, meant, actor)):
        replies.reply(bot, meant, content)
    return None


def take_back(bot: Bot, ask: Request, actor: Actor) -> None:
    """Someone removed an approving reaction. If it made a recent decision, that is undone."""
    if meant := _meaning(bot, ask, actor):
        with bot.brain.db.read() as tx:
            steps = log_of(tx, meant.args["note"])
        for last in steps[-1:]:
            theirs = (last.action, last.actor_id) == ("promote", actor.id)
            if theirs and ask.at - last.at < TAKE_BACK_WITHIN:
                review.undo(bot.brain, last.note_id, actor)


def reaction_mark(channel: str, ts: str, person_id: str, emoji: str) -> str:
    """Where the time of the latest event about one reaction is kept. Events arrive in any order."""
    return f"reaction:{channel}:{ts}:{person_id}:{emoji}"


def outcome(bot: Bot, ask: Request, actor: Actor, key: int, opening: str | None = None) -> Rendered:
    """A note as it now stands, in the form that suits where it was decided."""

    def build() -> Rendered:
        with bot.brain.db.read() as tx:
            note = get_note(tx, key, actor.clearance)
        act = render.last_act(bot, note)
        if ask.surface not in (Surface.HOME, Surface.QUEUE):
            return note_blocks.card(note, act, opening)
        return notice(opening) if opening else note_blocks.receipt(note, act, queue=True)

    return channel_privacy.render_checked(bot, build)


def _decide_one(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    key = ask.args["note"]
    try:
        decision = _apply(bot, ask, actor, key)
    except EvidenceChangedError:
        return outcome(bot, ask, actor, key, _CHANGED)
    except NotFoundError:
        raise NotFoundError("That note is not there any more, so nothing changed.") from None
    if ask.surface is Surface.REACTION or (ask.surface is Surface.CARD and decision.changed):
        return None  # The card itself shows what happened.
    if ask.surface is Surface.CARD:
        stands = note_blocks.outcome(decision.note, render.last_act(bot, decision.note))
        return notice(f"Nothing changed. {stands}")
    return outcome(bot, ask, actor, key)


def _decide_all(bot: Bot, ask: Request, actor: Actor) -> Rendered:
    done = 0
    for key in ask.args["notes"]:
        try:
            done += _apply(bot, ask, actor, key).changed
        except (NotFoundError, RefusedError):
            continue
    left = len(ask.args["notes"]) - done
    rest = f" I left {left:,} that had changed in the meantime." if left else ""
    return notice(f"{_DONE[ask.verb]} {counted(done, 'note')}.{rest}")


def _apply(bot: Bot, ask: Request, actor: Actor, key: int) -> Decision:
    with bot.brain.db.read() as tx:
        note = review.decidable(bot.brain, tx, key, actor)
        # An ask that is run late, or again, must not reverse what a person undid after it.
        stale = any(step.action == "undo" and step.at > ask.at for step in log_of(tx, key))
    if stale:
        return Decision(note, changed=False)
    if ask.verb in _SIMPLE:
        return _SIMPLE[ask.verb](bot.brain, key, actor)
    return _approve(bot, ask, actor, note)


def _approve(bot: Bot, ask: Request, actor: Actor, note: Note) -> Decision:
    if note.state in WAITING:
        channel_privacy.recheck(bot, [note])
        message_events.recheck_evidence(bot, note)
    choices = {name: bool(ask.args.get(name)) for name in ("replacing", "anyway")}
    promoted = review.promote(bot.brain, note.id, actor, **choices)
    if ask.verb is not Intent.KEEP_BOTH:
        return promoted
    kept = review.keep_both(bot.brain, note.id, actor)
    return replace(kept, changed=kept.changed or promoted.changed)


def _meaning(bot: Bot, ask: Request, actor: Actor) -> Request | None:
    """A reaction as an ask about its card's note, unless it is on no card or was overtaken."""
    ts = ask.args["ts"]
    with bot.brain.db.read() as tx:
        latest = kv.get(tx, reaction_mark(ask.channel, ts, actor.id, ask.args["emoji"]))
        card = cards.at(tx, ask.channel, ts)
    if latest not in (None, ask.args["event_ts"]):
        return None
    if card is None:  # Its post is not recorded yet.
        key = outbox.key_of(fetch_message(bot.api, ask.channel, ts) or {})
        with bot.brain.db.read() as tx:
            card = cards.find(tx, key) if key else None
    if card is None or card.note_id is None:
        return None
    with bot.brain.db.read() as tx:
        note = render.shown_on(tx, card, actor.clearance)
    checking = card.kind is CardKind.CHECK and note.state is State.CANON
    verb = _ON_A_CHECK.get(ask.verb, ask.verb) if checking else ask.verb
    return replace(ask, verb=verb, thread_ts=card.thread_ts, args={"note": note.id})
