"""Checks of an installation. Each says what it found and, if that is wrong, the fix."""

import stat
from functools import partial
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from bot.manifest import manifest
from brain.cards import review_channel
from brain.jobs import maintenance
from brain.search.embedder import NO_MODEL
from connectors.retry import Retry
from connectors.slack import agent_surface
from policies.access import Privacy
from policies.connectors import CONNECTORS, Connector
from policies.errors import SaysoError
from policies.text import counted
from sayso import registry
from sayso.doctor.findings import CheckWarningError, NamedCheck
from sayso.service import logs, transports
from sayso.settings import reveal
from sayso.wiring import Services
from workers import broker


def _settings(services: Services) -> str:
    if dsn := reveal(services.settings.sentry_dsn):
        logs.sentry_client(dsn).close()
    for path in (Path(".env"), services.settings.home / "sayso.db"):
        if path.exists() and path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise SaysoError(f"Others on this machine can open {path}. Run: chmod 600 {path}")
    return "Valid, and private."


def _database(services: Services) -> str:
    settings = services.settings
    try:
        with services.db.write():
            pass
    except (DBAPIError, OSError) as error:
        cause = str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
        setting = "DATABASE_URL" if settings.database_url else "SAYSO_HOME"
        raise SaysoError(f"Cannot write to it: {cause}. Check {setting}.") from None
    if settings.redis_url and not settings.database_url:
        raise CheckWarningError("SQLite serves one machine only. For several, set DATABASE_URL.")
    return "PostgreSQL." if settings.database_url else f"SQLite, in {settings.home}."


def _broker(services: Services) -> str:
    if not services.settings.redis_url:
        return "In memory, inside `sayso serve`."
    broker.check_connection(services.celery)
    return "Redis."


def _jobs(services: Services) -> str:
    with services.db.read() as tx:
        parked, stall = maintenance.parked(tx), maintenance.stall(tx)
    if parked:
        count = counted(len(parked), "job")
        raise CheckWarningError(f"{count} parked. See `sayso status`, then run `sayso retry`.")
    if stall:
        raise CheckWarningError(f"{stall} Run `sayso serve`, or `sayso worker` and `sayso beat`.")
    return "A worker is keeping up."


def _bot_token(services: Services) -> str:
    return f"Accepted for workspace {services.directory.identity.team_id}."


def _scopes(services: Services) -> str:
    granted = services.slack.granted_scopes()
    wanted = manifest()["oauth_config"]["scopes"]["bot"]
    if missing := [each for each in wanted if each not in {*granted, agent_surface.SCOPE}]:
        raise SaysoError(f"Add {', '.join(missing)} on the app's OAuth page, and reinstall it.")
    if agent_surface.SCOPE not in granted:
        return "All that is needed. For Slack's agent surface, update the app from the manifest."
    return "All granted."


def _transport(services: Services) -> str:
    transports.check_credentials(services.settings)
    if not services.settings.slack_app_token:
        return "Signed HTTP at /slack/events."
    transports.socket_address(services.settings)
    return "Socket Mode."


def review_channel_of(services: Services) -> str | None:
    """The one in the settings or, failing that, the one chosen in Slack."""
    return services.settings.review_channel or review_channel.chosen(services.db)


def _review_channel(services: Services) -> str:
    channel_id = review_channel_of(services)
    if not channel_id:
        raise CheckWarningError(
            "None is chosen. Set SAYSO_REVIEW_CHANNEL, or choose one in the Home tab."
        )
    channel = services.slack.call("conversations.info", channel=channel_id)["channel"]
    conversation = services.directory.conversation(channel_id)
    if conversation.privacy is Privacy.DIRECT or channel.get("is_archived"):
        raise SaysoError("It is archived, or a DM. Choose an open channel for reviews.")
    if not channel.get("is_member"):
        raise SaysoError("Sayso is not in it. Type /invite @Sayso there.")
    if conversation.outsiders:
        raise SaysoError(
            "A guest or outsider can read it, so no card goes there. "
            "Remove them, or choose another channel for reviews."
        )
    if any(map(channel.get, ("is_read_only", "is_thread_only", "is_non_threadable"))):
        raise SaysoError("Sayso may not start threads there. Change its posting permissions.")
    return "Sayso is in it, and only members are."


def _reviewers(services: Services) -> str:
    named = sorted(services.settings.reviewers)
    if strangers := [each for each in named if not services.directory.person(each).member]:
        raise SaysoError(f"Not full members: {', '.join(strangers)}. Correct SAYSO_REVIEWERS.")
    return f"{counted(len(named), 'member')}." if named else "Any member who can read the note."


def _connector_token(connector: Connector, services: Services) -> str | None:
    if not connector.token_setting or not getattr(services.settings, connector.token_setting):
        return None
    with registry.open_adapter(connector.name, services.settings, Retry(attempts=2)) as adapter:
        adapter.check()
    return "The token is accepted."


def _embedding_model(services: Services) -> str | None:
    embedder = services.brain.search.embedder
    if embedder.model == NO_MODEL:
        return None
    if not embedder.available:
        raise CheckWarningError(
            f"Cannot load {embedder.model}, so recall goes by keywords alone. "
            "Allow huggingface.co, or set SAYSO_EMBEDDING_MODEL to a folder that holds it."
        )
    return f"{embedder.model}."


def _language_model(services: Services) -> str | None:
    return services.llm.check() if services.llm else None


CHECKS: tuple[NamedCheck, ...] = (
    ("settings", _settings, None),
    ("database", _database, None),
    ("broker", _broker, None),
    ("jobs", _jobs, "database"),
    ("bot token", _bot_token, "database"),
    ("scopes", _scopes, "bot token"),
    ("Slack's way in", _transport, "bot token"),
    ("review channel", _review_channel, "bot token"),
    ("reviewers", _reviewers, "bot token"),
    *(
        (each.title, partial(_connector_token, each), None)
        for each in CONNECTORS
        if each.token_setting
    ),
    ("embedding model", _embedding_model, "database"),
    ("language model", _language_model, "database"),
)
