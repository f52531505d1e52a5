"""Answering the person who asked, where only they can read it."""

from contextlib import suppress
from datetime import timedelta
from http.client import HTTPException

from slack_sdk.webhook import WebhookClient

from bot import intents
from bot.blocks.backlog import Remark
from bot.blocks.elements import Block, Rendered, notice
from bot.blocks.forms import notice_view
from bot.cards import destinations, home, outbox
from bot.context import Bot
from bot.intents import Intent
from bot.requests import Request, Surface
from brain.cards import CardKind
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackAccessError, SlackError
from policies.access import Actor
from policies.errors import NotFoundError, UnavailableError

_KEEP_THEIR_ORIGIN = (intents.SaysWho, intents.ShowSource, intents.Doubt, intents.DoubtEvidence)
"""These are about an item of a list, so their reply must not replace the list."""
_VIEW_APPEARS_WITHIN = timedelta(seconds=5)
_NOT_OPENED = notice("Slack did not open the form. Please try again.")


def reply(bot: Bot, request: Request[Intent], content: Rendered, *, refused: bool = False) -> None:
    """Show the asker alone. Unless `refused`, it replaces the private reply that was clicked."""
    if request.form_id and isinstance(request.intent, intents.OpensForm):
        show_form(bot, request, notice_view(request.intent.title, content.blocks))
        return
    about = request.intent.note if isinstance(request.intent, intents.OnNote) else None
    remark = Remark(content, about)
    if request.surface is Surface.HOME:
        home.publish(bot, request.person_id, remark, request.listed)
        return
    keeps_origin = refused or isinstance(request.intent, _KEEP_THEIR_ORIGIN)
    replacing = request.surface is Surface.REPLY and not keeps_origin
    if request.surface is Surface.QUEUE and content.brief:
        actor = Actor.of(bot.person(request.person_id))
        with suppress(NotFoundError):  # The queue's project went with its last note.
            content = home.queue(bot, actor, request.text, request.channel, request.listed, remark)
        content, replacing = content if content.blocks else notice(content.text), True
    elif request.surface is Surface.QUEUE:
        replacing = isinstance(request.intent, intents.ShowPending)
    # Slack is reported to ignore the thread that a reply through a response URL names.
    in_thread = request.response_url and request.thread_ts and not replacing
    if in_thread and _post_ephemeral(bot, request, content):
        return
    if request.response_url and _respond(request, content, replacing):
        return
    if request.direct and bot.person(request.person_id).member:
        _by_dm(bot, request, content)
    else:
        whisper(bot, request, content)


def show_form(bot: Bot, request: Request[Intent], view: Block) -> bool:
    """Put a view in place of the one that an `OpensForm` intent opened. False if that is gone."""
    if not request.form_id:
        reply(bot, request, _NOT_OPENED, refused=True)
        return False
    try:
        bot.api.call("views.update", external_id=request.form_id, view=view)
    except SlackError as error:
        if error.code != "not_found":
            raise
        # Either the person closed the form, or this job ran before Slack had opened it.
        if bot.brain.db.clock() - request.at < _VIEW_APPEARS_WITHIN:
            raise UnavailableError("The form is not open yet.", retry_after=0.5) from None
        return False
    return True


def whisper(bot: Bot, request: Request[Intent], content: Rendered) -> None:
    """An ephemeral message or, where the bot cannot send one, a DM."""
    if not _post_ephemeral(bot, request, content):
        _by_dm(bot, request, content)


def _post_ephemeral(bot: Bot, request: Request[Intent], content: Rendered) -> bool:
    try:
        bot.api.send(
            "chat.postEphemeral",
            channel=request.channel,
            user=request.person_id,
            thread_ts=request.thread_ts,
            text=content.text,
            blocks=content.blocks,
        )
    except SlackError as error:
        barred = isinstance(error, SlackAccessError) or error.is_closed
        if barred or error.code == "user_not_in_channel":
            return False
        raise
    return True


def _by_dm(bot: Bot, request: Request[Intent], content: Rendered) -> None:
    if dm := destinations.dm_of(bot, request.person_id):
        thread_ts = request.thread_ts if dm.channel == request.channel else None
        outbox.post(bot, dm.card(f"reply:{request.id}", CardKind.MESSAGE, thread_ts), content)


def _respond(request: Request[Intent], content: Rendered, replacing: bool) -> bool:
    """A response URL works where the bot is no member, but only for half an hour."""
    client = WebhookClient(request.response_url or "", TIMEOUT_SECONDS, retry_handlers=[])
    client.proxy = None  # The SDK ignores NO_PROXY. Left alone, urllib honours it.
    body = {"text": content.text, "blocks": content.blocks, **outbox.NO_UNFURLING}
    body |= {"response_type": "ephemeral", "replace_original": replacing}
    with suppress(OSError, HTTPException):
        status = client.send_dict(body | {"thread_ts": request.thread_ts}).status_code
        if status != 429 and status < 500:
            return status == 200
    raise UnavailableError("Slack did not take a reply.")
