"""Connecting from Home: say what to read, confirm it, and watch it being read."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from bot import channel_privacy, intents, requests
from bot.blocks import setup as setup_blocks
from bot.blocks import setup_forms
from bot.blocks.elements import Block, Rendered, notice
from bot.blocks.forms import modal, notice_view
from bot.blocks.setup_forms import Options
from bot.cards import announce, home
from bot.cards.setup import all_connections
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.setup import channel_options
from bot.intents import ConnectFields, PartFields
from bot.requests import Request, form_metadata
from brain import setup
from brain.erasure import exclusions
from brain.evidence import connections
from brain.evidence.llm_reading import cost
from brain.organize.manage import checked_name
from brain.setup import ConnectionDraft
from brain.status import Health, health_of
from connectors.slack.channels import memberships
from policies.access import Actor
from policies.connectors import Connector
from policies.errors import RefusedError, SaysoError, UnavailableError
from policies.labels import TEAM, Audience
from policies.reader import Connection, Outline
from policies.refs import Ref
from policies.since import BEGINNING, parse_since

_REDRAWN_AFTER_SECONDS = 3
_WATCHED_FOR = timedelta(minutes=15)


def open_connect(
    bot: Bot, request: Request[intents.OpenConnectForm], actor: Actor
) -> Rendered | None:
    known = request.intent.connection
    fields = _fields_of(_health(bot, known, actor).stored.connection) if known else ConnectFields()
    return _ask_what(bot, request, actor, fields)


def preview(bot: Bot, request: Request[intents.PreviewConnection], actor: Actor) -> Rendered | None:
    """Ask the service about it, and store nothing. After a mistake, the form keeps its answers."""
    intent = request.intent
    try:
        drafted = _draft(bot, intent.connector, intent.form, actor)
        outline = setup.outline(bot.catalog, drafted)
    except SaysoError as error:
        return _ask_what(bot, request, actor, intent.form, setup_forms.problem(error))
    fields = PartFields(extras=drafted.known.connection.extras if drafted.known else ())
    confirming = intents.ConfirmConnection(intent.connector, intent.form)
    _ask_to_confirm(bot, request, confirming, drafted, outline, fields)
    return None


def confirm(bot: Bot, request: Request[intents.ConfirmConnection], actor: Actor) -> None:
    """Connect it, unless that would erase something of which the form did not warn."""
    intent, form = request.intent, request.intent.form
    drafted = _draft(bot, intent.connector, intent.chosen, actor, form.extras)
    picked = (Ref.parse(ref).path for ref in form.leave_out)
    named = [*picked, *filter(str.strip, form.links.splitlines())]

    def ask_again(warning: Block, erasing: tuple[int, int] = (0, 0)) -> None:
        again = replace(intent, form=PartFields(), erasing=erasing)
        outline = setup.outline(bot.catalog, drafted)
        _ask_to_confirm(bot, request, again, drafted, outline, form, [warning])

    try:
        reduced = setup.leaving_out(bot.catalog, drafted, named)
        loss = setup.loss(bot.brain, reduced, actor)
    except SaysoError as error:
        ask_again(setup_forms.problem(error))
        return
    if loss.sources and (loss.sources, loss.notes) != intent.erasing:
        ask_again(setup_forms.erasing(loss), (loss.sources, loss.notes))
        return
    _watch(bot, request, setup.authorise(bot.brain, reduced, form.include, actor))
    announce.redraw_welcome(bot, drafted.connection.channel)
    home.publish(bot, actor.id)


def show(bot: Bot, request: Request[intents.ShowConnection], actor: Actor) -> None:
    """Show a connection, and again every few seconds while it is read and the view is open."""
    health = _health(bot, request.intent.connection, actor)
    if not _show(bot, request, health, actor):
        return
    if health.syncing and bot.brain.db.clock() - request.at < _WATCHED_FOR:
        raise UnavailableError("It is still being read.", retry_after=_REDRAWN_AFTER_SECONDS)
    home.publish(bot, actor.id)


def close(bot: Bot, request: Request[intents.CloseConnection], actor: Actor) -> None:
    stored = _health(bot, request.intent.connection, actor).stored
    if stored.connected:
        connections.disconnect(bot.brain, stored.id, actor)
    announce.redraw_welcome(bot, stored.connection.channel)
    home.publish(bot, actor.id)
    _show(bot, request, _health(bot, stored.id, actor), actor)


def open_withheld(
    bot: Bot, request: Request[intents.OpenWithheldForm], actor: Actor
) -> Rendered | None:
    stored = _health(bot, request.intent.connection, actor).stored
    if not (items := exclusions.includable(bot.brain, stored.id, actor)):
        return notice("Nothing that you may see is withheld now.")
    audience = stored.connection.audience
    metadata = form_metadata(request, intents.IncludeWithheld(stored.id, str(audience)))
    blocks = setup_forms.withheld(items, audience)
    replies.show_form(bot, request, modal("Withheld", "Include", metadata, blocks))
    return None


def include_withheld(bot: Bot, request: Request[intents.IncludeWithheld], actor: Actor) -> None:
    intent = request.intent
    ids, readers = set(map(int, intent.form.include)), Audience.parse(intent.audience)
    exclusions.include_withheld(bot.brain, intent.connection, ids, readers, actor)
    _watch(bot, request, intent.connection)


def show_all(bot: Bot, request: Request[intents.ShowConnections], actor: Actor) -> Rendered:
    return Rendered("Connections", all_connections(bot, actor))


def _ask_what(
    bot: Bot,
    request: Request[intents.OnConnector],
    actor: Actor,
    fields: ConnectFields,
    *above: Block,
) -> Rendered | None:
    connector = _connector(bot, request.intent.connector)
    if connector.knows_audience:
        choices = channel_options(bot, actor, first=fields.target)
    else:
        choices = _audiences(bot, actor)
    if not choices:
        return notice(setup_forms.NO_CHANNELS)
    blocks = [*above, *setup_forms.connect(connector, fields, choices)]
    metadata = form_metadata(request, intents.PreviewConnection(connector.name))
    replies.show_form(bot, request, modal(f"Connect {connector.title}", "Next", metadata, blocks))
    return None


def _ask_to_confirm(
    bot: Bot,
    request: Request[intents.OnConnector],
    confirming: intents.ConfirmConnection,
    drafted: ConnectionDraft,
    outline: Outline,
    fields: PartFields,
    above: Sequence[Block] = (),
) -> None:
    connector = _connector(bot, confirming.connector)
    blocks = setup_forms.confirm(connector, drafted, outline, fields, cost.rate(bot.brain))
    metadata = form_metadata(request, confirming)
    form = modal(f"Connect {connector.title}", "Connect", metadata, [*above, *blocks])
    replies.show_form(bot, request, form)


def _watch(bot: Bot, request: Request[intents.SetsUp], connection_id: int) -> None:
    """Have the form's window show the connection while it is read."""
    watching = intents.ShowConnection(connection_id)
    watch = Request(f"{request.id}:watch", watching, request.person_id, request.surface)
    requests.store(bot.brain, replace(watch, form_id=request.form_id))


def _show(bot: Bot, request: Request[intents.OnConnection], health: Health, actor: Actor) -> bool:
    names = [each.name for each in bot.catalog.available]
    changeable = health.stored.connection.connector in names
    withheld = len(exclusions.includable(bot.brain, health.stored.id, actor))
    blocks = setup_blocks.details(health, changeable=changeable, withheld=withheld)
    view = notice_view(request.intent.title, blocks) | {"external_id": request.form_id}
    return replies.show_form(bot, request, view)


def _draft(
    bot: Bot, name: str, fields: ConnectFields, actor: Actor, extras: Sequence[str] = ()
) -> ConnectionDraft:
    connector = _connector(bot, name)
    audience = None if connector.knows_audience else Audience.parse(fields.audience)
    connection = replace(
        bot.catalog.describe(connector, fields.target, audience),
        project=checked_name(fields.project) if fields.project else None,
        since=parse_since(fields.since, bot.brain.db.clock().date()),
        extras=tuple(each for each in connector.extras if each in extras),
    )
    return setup.draft(bot.brain, bot.catalog, connection, actor)


def _connector(bot: Bot, name: str) -> Connector:
    for connector in bot.catalog.available:
        if connector.name == name:
            return connector
    raise RefusedError("I have no token for that service. Whoever runs Sayso can set one.")


def _audiences(bot: Bot, actor: Actor) -> Options:
    private = {
        str(Audience.channel(each["id"])): f"The members of #{each['name']}"
        for each in memberships(bot.api, actor.id)
        if each.get("is_private")
    }
    return {str(TEAM): "The whole team", str(Audience.person(actor.id)): "Only me"} | private


def _health(bot: Bot, connection_id: int, actor: Actor) -> Health:
    return channel_privacy.build_checking(
        bot,
        lambda: health_of(bot.brain, connection_id, actor.clearance),
        lambda health: filter(None, [health.stored.connection.channel]),
    )


def _fields_of(connection: Connection) -> ConnectFields:
    since = "all" if connection.since in (None, BEGINNING) else str(connection.since)
    audience, project = str(connection.audience), connection.project or ""
    return ConnectFields(connection.target, audience, since, project)
