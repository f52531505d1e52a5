"""Posting, redrawing and removing cards. Any of it can be repeated or interrupted (rule 10)."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.blocks.elements import Rendered
from bot.cards import render
from bot.context import Bot
from brain import cards
from brain.cards import WRITTEN_ONCE, Card, CardState
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackError, SlackNotFoundError, SlackUnavailableError
from connectors.slack.messages import is_own
from connectors.slack.refs import time_of
from connectors.slack.workspace import Record
from policies.errors import UnavailableError
from policies.notes import QuoteStatus
from policies.recall.hits import Hit, passage_number
from policies.text import digest

EVENT_TYPE = "sayso_card"
NO_UNFURLING = {"unfurl_links": False, "unfurl_media": False}

_IN_FLIGHT = timedelta(seconds=TIMEOUT_SECONDS + 5)
_CLOCK_SKEW = timedelta(hours=1)
_CLOSED = frozenset(
    "is_archived channel_not_found cannot_reply_to_message messages_tab_disabled"
    " restricted_action_read_only_channel restricted_action_thread_locked".split()
)
"""The place takes no more posts. A note that cannot have its card waits in the queue."""
_OUT_OF_REACH = _CLOSED | {"not_in_channel", "edit_window_closed", "cant_delete_message"}


def post(bot: Bot, card: Card, content: Rendered | None = None) -> Card:
    """Post a card, once for its key. Give `content` if its purpose is written once."""
    with bot.brain.db.write() as tx:
        card = cards.intend(tx, card)
    return show(bot, card, content)


def show(bot: Bot, card: Card, content: Rendered | None = None) -> Card:
    """Make Slack show what the card should. It looks again after each write, since the note or
    its readers may have changed meanwhile, and another worker's write may have crossed ours.
    """
    written = None
    while (card := _settled(bot, card)).state is not CardState.REMOVED:
        if card.kind in WRITTEN_ONCE:
            if content and card.state is CardState.INTENDED:
                card = replace(card, shows=keys_in(content))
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


def keys_in(content: Rendered) -> dict[str, list[Any]]:
    """The notes and passages whose words are in some content, as `Card.shows` holds them."""
    passages = [item for item in content.shows if isinstance(item, Hit) and not item.note]
    shown = [
        note for item in content.shows if (note := item.note if isinstance(item, Hit) else item)
    ]
    notes = [each for note in shown for each in (note, *note.conflicts_with)]
    quoted = [citation for note in shown for citation in note.citations if citation.quote]
    numbers = {passage_number(hit.id) for hit in passages}
    numbers |= {each.passage_id for each in quoted if each.quote_status is QuoteStatus.INTACT}
    labels = [each.labels for kind in (passages, notes, quoted) for each in kind]
    return {
        "notes": sorted({note.id for note in notes}),
        "passages": sorted(filter(None, numbers)),
        "audiences": sorted({str(each.audience) for each in labels}),
    }


def key_of(message: Record) -> str | None:
    """The key of the card that a message is."""
    metadata = message.get("metadata") or {}
    ours = metadata.get("event_type") == EVENT_TYPE
    return (metadata.get("event_payload") or {}).get("card") if ours else None


def _readable(bot: Bot, card: Card) -> bool:
    clearance = bot.readers(card.channel, card.person_id)
    with bot.brain.db.read() as tx:
        return cards.readable(tx, card, clearance)


def _settled(bot: Bot, known: Card) -> Card:
    """The card as stored, once it is known whether an unfinished post reached Slack."""
    while True:
        with bot.brain.db.read() as tx:
            card, now = cards.find(tx, known.key), tx.now
        if card is None:  # It went with an erased person.
            return replace(known, state=CardState.REMOVED)
        if card.state is not CardState.SENDING:
            return card
        if ts := _look_for(bot, card):
            _update(bot, card, CardState.SENDING, state=CardState.POSTED, ts=ts)
        elif card.tried_at and now - card.tried_at < _IN_FLIGHT:
            raise UnavailableError("Another worker may be posting this card.", retry_after=2)
        else:
            with bot.brain.db.write() as tx:
                if cards.find(tx, card.key) == card:
                    cards.update(tx, card.key, state=CardState.INTENDED)


def _look_for(bot: Bot, card: Card) -> str | None:
    try:
        ours = (each for each in _messages_near(bot, card) if _is_ours(bot, each))
        return next((message["ts"] for message in ours if key_of(message) == card.key), None)
    except SlackError as error:
        if isinstance(error, SlackNotFoundError) or error.code in _OUT_OF_REACH:
            return None
        raise


def _is_ours(bot: Bot, message: Record) -> bool:
    """Any app can copy a card's metadata, so only the sender tells."""
    sender = {key: message.get(key) for key in ("user", "bot_id")}
    return is_own(sender, bot.directory.identity)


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
    sending = {
        "state": CardState.SENDING,
        "drawn": _fingerprint(content),
        "shows": keys_in(content),
    }
    if not _update(bot, card, CardState.INTENDED, tried_at=bot.brain.db.clock(), **sending):
        return
    try:
        posted = bot.api.send(
            "chat.postMessage",
            channel=card.channel,
            thread_ts=card.thread_ts,
            text=content.text,
            blocks=content.blocks,
            metadata={"event_type": EVENT_TYPE, "event_payload": {"card": card.key}},
            **NO_UNFURLING,
        )
    except (SlackError, UnavailableError) as error:
        if isinstance(error, SlackUnavailableError) and not error.retry_after:
            _update(
                bot, card, CardState.SENDING, tried_at=None
            )  # It may have arrived all the same.
            raise
        closed = isinstance(error, SlackError) and error.code in _CLOSED
        _update(
            bot, card, CardState.SENDING, state=CardState.REMOVED if closed else CardState.INTENDED
        )
        if not closed:
            raise
    else:
        _update(bot, card, state=CardState.POSTED, ts=posted["ts"])


def _redraw(bot: Bot, card: Card, content: Rendered) -> str:
    """A refused update never falls back to a new post, which would leave two."""
    _update(bot, card, drawn=None)
    _alter(bot, card, "chat.update", text=content.text, blocks=content.blocks)
    _update(bot, card, drawn=(drawn := _fingerprint(content)), shows=keys_in(content))
    return drawn


def _remove(bot: Bot, card: Card) -> None:
    if card.ts:
        _alter(bot, card, "chat.delete")
    _update(bot, card, card.state, state=CardState.REMOVED)


def _alter(bot: Bot, card: Card, method: str, **args: Any) -> None:
    try:
        bot.api.call(method, channel=card.channel, ts=card.ts, **args)
    except SlackNotFoundError:
        _update(bot, card, state=CardState.REMOVED)
    except SlackError as error:
        if error.code not in _OUT_OF_REACH:
            raise


def _update(bot: Bot, card: Card, expected: CardState | None = None, **columns: Any) -> bool:
    with bot.brain.db.write() as tx:
        return cards.update(tx, card.key, expected, **columns)


def _fingerprint(content: Rendered) -> str:
    return digest(json.dumps(content.blocks))
