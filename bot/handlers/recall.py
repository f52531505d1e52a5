"""Questions: in private, or in the open when everyone there may read the answer."""

import re
from collections.abc import Callable, Iterable

from bot import channel_privacy, intents
from bot.blocks import agent, answers
from bot.blocks.elements import Rendered, notice
from bot.cards import outbox
from bot.context import Bot
from bot.handlers import replies, typed_replies
from bot.requests import Request, Surface
from brain.cards import Card, CardKind, CardState
from brain.evidence import snapshots
from brain.notes.history import note_history
from brain.notes.recent import changes
from brain.recall import llm_answer
from brain.recall.answers import recall
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Clearance
from policies.recall.cues import is_small_talk, is_thanks
from policies.recall.hits import Answer, Hit

HITS = 5

_PICKED = re.compile(r"\b((?:in|from):) ?(<[#@][^<>]*>)", re.I)
_ONLY_YOURS = notice("Only you can see this. It draws on things that not everyone here can read.")


def answer(bot: Bot, request: Request[intents.Recall], actor: Actor) -> Rendered | None:
    """A mention gets an open answer from what all there may read, and the rest in private."""
    question = _question(bot, request.text)
    said = request.surface is Surface.MESSAGE
    if said and (is_thanks(question) or typed_replies.intercept(bot, request, actor)):
        return None
    if not question or is_small_talk(question):
        return notice("Ask me a question, such as `/recall when do we invoice Acme?`")

    def own() -> Answer:
        return _found(bot, question, Actor.of(bot.person(actor.id)).clearance, request.channel)

    def shared() -> Answer:
        return _found(bot, question, bot.clearance_of(request.channel), request.channel)

    if said and request.direct:
        card = Card(
            f"reply:{request.id}", CardKind.MESSAGE, request.channel, actor.id, request.thread_ts
        )
        _post(bot, request, card, own)
        return None
    local = own()
    if said and (everyone := bot.clearance_of(request.channel)).audiences:
        thread_ts = request.thread_ts or request.message["ts"]
        card = Card(f"answer:{request.id}", CardKind.MESSAGE, request.channel, None, thread_ts)
        if not _post(bot, request, card, shared):
            return answers.answer(_read(bot, local, own))
        if _goes_beyond(everyone, local.hits):
            private = _read(bot, local, own)
            if _goes_beyond(everyone, private.worth_showing()):
                return answers.answer(private).under(_ONLY_YOURS)
        return None
    if local.to_read and request.response_url:
        # Slack ignores `replace_original` after a slash command (slackapi/bolt-python#1268), so
        # the model's reading follows the local result.
        replies.reply(bot, request, answers.while_reading(local))
    return answers.answer(_read(bot, local, own))


def is_question(request: Request[intents.Intent]) -> bool:
    """Whether a request looks something up, unlike a thank-you or a greeting."""
    text = request.text
    chat = not text or is_thanks(text) or is_small_talk(text)
    return isinstance(request.intent, intents.Recall) and not chat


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
    def name_of(person_id: str) -> str:
        return bot.person(person_id).name

    return channel_privacy.build_until_stable(
        bot,
        lambda: recall(
            bot.brain, question, clearance, limit=HITS, channel=channel, name_of=name_of
        ),
        lambda found: found.drawn_on,
    )


def _goes_beyond(clearance: Clearance, hits: Iterable[Hit]) -> bool:
    return any(not clearance.allows(hit.labels.audience) for hit in hits)


def _post(
    bot: Bot, request: Request[intents.Recall], card: Card, find: Callable[[], Answer]
) -> bool:
    """Post the local result at once, update it when a model has read on, and say if it is up."""

    def final(found: Answer) -> Rendered:
        content = answers.answer(found)
        return agent.with_feedback(content) if request.on_agent_surface else content

    local = find()
    first = answers.while_reading(local) if local.to_read else final(local)
    if (card := outbox.post(bot, card, first)).state is not CardState.POSTED:
        return False
    if local.to_read:
        outbox.rewrite(bot, card, final(_read(bot, local, find)))
    return True


def _read(bot: Bot, local: Answer, find: Callable[[], Answer]) -> Answer:
    """The model's reading, unless what it shows was erased or hidden while the model read."""
    if not local.to_read:
        return local
    read, fresh = llm_answer.read(bot.brain, local), find()
    readable = {(hit.id, hit.labels.audience, hit.evidence) for hit in fresh.drawn_on}
    shown = {(hit.id, hit.labels.audience, hit.evidence) for hit in read.worth_showing()}
    return read if shown <= readable else fresh


def _question(bot: Bot, mrkdwn: str) -> str:
    """As it reads, except that a channel or person picked for a filter keeps its id."""
    filters = [name + picked for name, picked in _PICKED.findall(mrkdwn)]
    return " ".join([plain_text(_PICKED.sub("", mrkdwn), bot.directory), *filters]).strip()
