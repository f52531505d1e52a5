"""Questions: in private, or in the open when everyone there may read the answer."""

import re
from dataclasses import replace

from bot import drawing, outbox, privacy
from bot.asks import Ask, Surface
from bot.blocks import answers
from bot.blocks.kit import Content, notice
from bot.context import Bot
from brain import answering, snapshots
from brain.cards import Card, Purpose
from brain.chain import chain
from brain.changes import changes
from brain.recall import recall
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Clearance
from policies.hits import Answer

HITS = 5

_PICKED = re.compile(r"\b((?:in|from):) ?(<[#@][^<>]*>)", re.I)
_ONLY_YOURS = notice("Only you can see this. It draws on things that not everyone here can read.")


def answer(bot: Bot, ask: Ask, actor: Actor) -> Content | None:
    """A mention gets an open answer from what all there may read, and the rest in private."""
    question = _question(bot, ask.text)
    if not question:
        return notice("Ask me a question, such as `/recall when do we invoice Acme?`")
    own = _found(bot, question, actor.clearance)
    in_channel = ask.surface is Surface.MESSAGE and not ask.args.get("direct")
    if not in_channel or not (shared := bot.readers(ask.channel)).audiences:
        return _answer(bot, own)
    thread_ts = ask.thread_ts or ask.args["message"]["ts"]
    card = Card(f"answer:{ask.id}", Purpose.MESSAGE, ask.channel, None, thread_ts)
    outbox.post(bot, card, _answer(bot, _found(bot, question, shared)))
    hidden = any(not shared.allows(hit.labels.audience) for hit in own.hits)
    return _answer(bot, own).under(_ONLY_YOURS) if hidden else None


def says_who(bot: Bot, ask: Ask, actor: Actor) -> Content:
    def build() -> Content:
        found = chain(bot.brain, ask.args["note"], actor.clearance)
        names = {step.actor_id: drawing.name_of(bot, step.actor_id) for step in found.steps}
        return answers.says_who(found, names)

    return privacy.checked(bot, build)


def source(bot: Bot, ask: Ask, actor: Actor) -> Content:
    which = {name: ask.args.get(name) for name in ("page", "version")}
    number = ask.args["passage"]
    return privacy.checked(
        bot, lambda: answers.source(snapshots.read(bot.brain, number, actor.clearance, **which))
    )


def what_changed(bot: Bot, ask: Ask, actor: Actor) -> Content:
    request = plain_text(ask.text, bot.directory)
    return privacy.checked(
        bot, lambda: answers.changes(changes(bot.brain, actor.clearance, request))
    )


def _found(bot: Bot, question: str, clearance: Clearance) -> Answer:
    """Only the hits that are worth showing."""
    found = privacy.settled(
        bot, lambda: recall(bot.brain, question, clearance, limit=HITS), lambda found: found.hits
    )
    return replace(found, hits=found.worth_showing())


def _answer(bot: Bot, found: Answer) -> Content:
    return answers.answer(found, answering.answer(bot.brain, found))


def _question(bot: Bot, mrkdwn: str) -> str:
    """As it reads, except that a channel or person picked for a filter keeps its id."""
    filters = [name + picked for name, picked in _PICKED.findall(mrkdwn)]
    return " ".join([plain_text(_PICKED.sub("", mrkdwn), bot.directory), *filters]).strip()
