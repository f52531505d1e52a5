"""Posting, redrawing and removing cards. Any of it can be repeated or interrupted (rule 10)."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.blocks.elements import Rendered
from bot.cards import render
from bot.context import Bot
from brain.cards import WRITTEN_ONCE, Card, CardKind, CardState, contents, delivery, lookup
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackApi, SlackError, SlackNotFoundError, SlackUnavailableError
from connectors.slack.messages import is_sent_by
from connectors.slack.refs import time_of
from connectors.slack.workspace import Record
from policies.errors import UnavailableError
from policies.text import digest

EVENT_TYPE = "sayso_card"
NO_UNFURLING = {"unfurl_links": False, "unfurl_media": False}

_IN_FLIGHT = timedelta(seconds=TIMEOUT_SECONDS + 5)
_CLOCK_SKEW = timedelta(hours=1)
_OUT_OF_REACH = frozenset({"not_in_channel", "edit_window_closed", "cant_delete_message"})


def post(bot: Bot, card: Card, content: Rendered | None = None) -> Card:
    """Post a card, once for its key. Give `content` if its kind is written once.

    Where Sayso may not post, it comes back as removed. A note then waits in the queue.
    """
    return show(bot, delivery.intend(bot.brain, card), content)


def show(bot: Bot, card: Card, content: Rendered | None = None) -> Card:
    """Make Slack show what the card should.

    It looks again after each write, because the note or its readers may have changed meanwhile,
    and another worker's write may have crossed ours.
    """
    written = None
    while (card := _settled(bot, card)).state not in (CardState.REMOVED, CardState.WITHHELD):
        if card.kind in WRITTEN_ONCE:
            if content and card.state is CardState.INTENDED:
                card = replace(card, shows=contents.ids_in(content.shows))
            if not _readable(bot, card):
                _remove(bot, card)
            elif content and card.state is CardState.INTENDED:
                _send(bot, card, content)
            else:
                break
        elif (drawn := render.draw(bot, card)) is None:
            _remove(bot, card)
        elif card.state is CardState.INTENDED:
            _send(bot, card, drawn)
        elif _fingerprint(drawn) != (written or card.drawn):
            written = _redraw(bot, card, drawn)
        else:
            break
    return card


def rewrite(bot: Bot, card: Card, content: Rendered) -> None:
    """Replace the content of a card that is otherwise written once."""
    if (card := _settled(bot, card)).state is CardState.POSTED:
        _redraw(bot, card, content)
        show(bot, card)


def send_message(
    api: SlackApi, channel: str, thread_ts: str | None, key: str, content: Rendered
) -> str:
    """The call that posts a card, without the record of it. Returns its timestamp."""
    posted = api.send(
        "chat.postMessage",
        channel=channel,
        thread_ts=thread_ts,
        text=content.text,
        blocks=content.blocks,
        metadata={"event_type": EVENT_TYPE, "event_payload": {"card": key}},
        **NO_UNFURLING,
    )
    return str(posted["ts"])


def key_of(message: Record) -> str | None:
    """The key of the card that a message is."""
    metadata = message.get("metadata") or {}
    ours = metadata.get("event_type") == EVENT_TYPE
    return (metadata.get("event_payload") or {}).get("card") if ours else None


def _readable(bot: Bot, card: Card) -> bool:
    return contents.is_readable(bot.brain, card, bot.clearance_of(card.channel, card.person_id))


def _settled(bot: Bot, known: Card) -> Card:
    """The card as stored, once it is known whether an unfinished post reached Slack."""
    while True:
        card, now = lookup.by_key(bot.brain, known.key), bot.brain.db.clock()
        if card is None:  # Erasing a person deletes their cards.
            return replace(known, state=CardState.REMOVED)
        if card.state is not CardState.SENDING:
            return card
        found_at = _look_for(bot, card)
        if not found_at and card.tried_at and now - card.tried_at < _IN_FLIGHT:
            raise UnavailableError("Another worker may be posting this card.", retry_after=2)
        delivery.settle_post(bot.brain, card, found_at)


def _look_for(bot: Bot, card: Card) -> str | None:
    identity = bot.directory.identity
    try:
        ours = (each for each in _messages_near(bot, card) if is_sent_by(each, identity))
        return next((message["ts"] for message in ours if key_of(message) == card.key), None)
    except SlackError as error:
        if isinstance(error, SlackNotFoundError) or _is_out_of_reach(error):
            return None
        raise


def _messages_near(bot: Bot, card: Card) -> Iterator[Record]:
    where = {"channel": card.channel, "include_all_metadata": True, "limit": 200}
    if card.thread_ts:
        yield from bot.api.items("conversations.replies", "messages", ts=card.thread_ts, **where)
        return
    for page in bot.api.pages("conversations.history", **where):
        yield from page["messages"]
        times = [time_of(message["ts"]) for message in page["messages"]]
        if times and card.created_at and min(times) < card.created_at - _CLOCK_SKEW:
            return


def _send(bot: Bot, card: Card, content: Rendered) -> None:
    if not delivery.begin_post(bot.brain, card, _fingerprint(content), content.shows):
        return
    try:
        ts = send_message(bot.api, card.channel, card.thread_ts, card.key, content)
    except (SlackError, UnavailableError) as error:
        if isinstance(error, SlackUnavailableError) and not error.retry_after:
            delivery.doubt_post(bot.brain, card)
            raise
        closed = isinstance(error, SlackError) and error.is_closed
        delivery.fail_post(bot.brain, card, for_good=closed)
        if not closed:
            raise
    else:
        delivery.finish_post(bot.brain, card, ts)


def _redraw(bot: Bot, card: Card, content: Rendered) -> str:
    """A refused update never falls back to a new post, which would leave two."""
    delivery.begin_redraw(bot.brain, card)
    _alter(bot, card, "chat.update", text=content.text, blocks=content.blocks)
    fingerprint = _fingerprint(content)
    delivery.finish_redraw(bot.brain, card, fingerprint, content.shows)
    return fingerprint


def _remove(bot: Bot, card: Card) -> None:
    if card.ts:
        _alter(bot, card, "chat.delete")
    for_now = not card.person_id and not bot.clearance_of(card.channel).audiences
    if for_now and card.kind in (CardKind.NOTE, CardKind.RUN):
        delivery.withhold(bot.brain, card)
    else:
        delivery.mark_removed(bot.brain, card, card.state)


def _alter(bot: Bot, card: Card, method: str, **args: Any) -> None:
    try:
        bot.api.call(method, channel=card.channel, ts=card.ts, **args)
    except SlackNotFoundError:
        delivery.mark_removed(bot.brain, card)
    except SlackError as error:
        if not _is_out_of_reach(error):
            raise


def _is_out_of_reach(error: SlackError) -> bool:
    return error.is_closed or error.code in _OUT_OF_REACH


def _fingerprint(content: Rendered) -> str:
    return digest(json.dumps(content.blocks))
