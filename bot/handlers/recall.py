"""Questions: in private, or in the open when everyone there may read the answer."""

import re
from dataclasses import replace

from bot import channel_privacy, intents
from bot.blocks import answers
from bot.blocks.elements import Rendered, notice
from bot.cards import outbox
from bot.context import Bot
from bot.requests import Request, Surface
from brain.cards import Card, CardKind
from brain.evidence import snapshots
from brain.notes.history import note_history
from brain.notes.recent import changes
from brain.recall import llm_answer
from brain.recall.answers import recall
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Clearance
from policies.recall.hits import Answer

HITS = 5

_PICKED = re.compile(r"\b((?:in|from):) ?(<[#@][^<>]*>)", re.I)
_ONLY_YOURS = notice("Only you can see this. It draws on things that not everyone here can read.")


def answer(bot: Bot, request: Request[intents.Recall], actor: Actor) -> Rendered | None:
    """A mention gets an open answer from what all there may read, and the rest in private."""
    question = _question(bot, request.text)
    if not question:
        return notice("Ask me a question, such as `/recall when do we invoice Acme?`")
    own = _found(bot, question, actor.clearance, request.channel)
    in_channel = request.surface is Surface.MESSAGE and not request.direct
    if not in_channel or not (shared := bot.clearance_of(request.channel)).audiences:
        return _answer(bot, own)
    thread_ts = request.thread_ts or request.message["ts"]
    card = Card(f"answer:{request.id}", CardKind.MESSAGE, request.channel, None, thread_ts)
    outbox.post(bot, card, _answer(bot, _found(bot, question, shared, request.channel)))
    hidden = any(not shared.allows(hit.labels.audience) for hit in own.hits)
    return _answer(bot, own).under(_ONLY_YOURS) if hidden else None


def says_who(bot: Bot, request: Request[intents.SaysWho], actor: Actor) -> Rendered:
    def build() -> Rendered:
        return answers.says_who(note_history(bot.brain, request.intent.note, actor.clearance))

    return channel_privacy.render_checked(bot, build)


def show_source(bot: Bot, request: Request[intents.ShowSource], actor: Actor) -> Rendered:
    return _source(bot, actor, request.intent.passage)


def turn_page(bot: Bot, request: Request[intents.TurnPage], actor: Actor) -> Rendered:
    turn = request.intent
    return _source(bot, actor, turn.passage, turn.page, turn.version)


def show_changes(bot: Bot, request: Request[intents.ShowChanges], actor: Actor) -> Rendered:
    wanted = plain_text(request.text, bot.directory)
    return channel_privacy.render_checked(
        bot, lambda: answers.changes(changes(bot.brain, actor.clearance, wanted, request.channel))
    )


def _source(
    bot: Bot, actor: Actor, passage: int, page: int | None = None, version: int | None = None
) -> Rendered:
    def build() -> Rendered:
        read = snapshots.read(bot.brain, passage, actor.clearance, page=page, version=version)
        return answers.source(read)

    return channel_privacy.render_checked(bot, build)


def _found(bot: Bot, question: str, clearance: Clearance, channel: str) -> Answer:
    """Only the hits that are worth showing."""
    found = channel_privacy.build_until_stable(
        bot,
        lambda: recall(bot.brain, question, clearance, limit=HITS, channel=channel),
        lambda found: found.hits,
    )
    return replace(found, hits=found.worth_showing())


def _answer(bot: Bot, found: Answer) -> Rendered:
    return answers.answer(found, llm_answer.answer(bot.brain, found))


def _question(bot: Bot, mrkdwn: str) -> str:
    """As it reads, except that a channel or person picked for a filter keeps its id."""
    filters = [name + picked for name, picked in _PICKED.findall(mrkdwn)]
    return " ".join([plain_text(_PICKED.sub("", mrkdwn), bot.directory), *filters]).strip()
