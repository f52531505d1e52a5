"""Builds each part from the settings when it is first needed. Lower layers read no settings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from dotenv import dotenv_values

from brain.clock import recover as recover_clock
from brain.core import Brain
from brain.db.database import Clock, Database, utc_now
from brain.db.kv import SharedPacer
from brain.erasure.redact_again import redact_stored
from brain.llm.client import LanguageModel
from brain.people.roster import Roster
from brain.search import Search
from policies.access import THE_OPERATOR, Actor, Directory, Person
from policies.curator import careful_curator
from policies.errors import RefusedError, SaysoError
from sayso.settings import ENV_FILE, Settings, env_file_encoding, reveal

if TYPE_CHECKING:
    from celery import Celery

    from bot.context import Bot
    from brain.evidence.connections import StoredConnection
    from connectors.retry import Retry
    from connectors.slack.api import SlackApi
    from connectors.slack.directory import SlackDirectory
    from policies.briefs.brief import Brief
    from policies.connectors import Connector
    from policies.notes import Note
    from policies.reader import Reader
    from policies.recall.hits import Hit
    from sayso.adapters.base import Adapter

T = TypeVar("T")


class Services:
    """Everything one process uses. A command loads only the parts that it needs."""

    def __init__(self, settings: Settings, clock: Clock = utc_now) -> None:
        self.settings = settings
        self._clock = clock

    @cached_property
    def db(self) -> Database:
        settings = self.settings
        if url := reveal(settings.database_url):
            db = Database(url, self._clock, settings.database_connections)
        elif settings.disk_is_temporary:
            raise SaysoError(
                "This host empties its disk at each restart, so a SQLite file would be lost. "
                "Add PostgreSQL, and set DATABASE_URL."
            )
        else:
            db = Database.at(settings.home / "sayso.db", self._clock)
        db.migrate()
        return db

    @cached_property
    def celery(self) -> Celery:
        from workers.broker import celery_app

        redis_url = reveal(self.settings.redis_url)
        return celery_app(redis_url, verify_tls=self.settings.redis_verify_tls)

    @cached_property
    def brain(self) -> Brain:
        settings = self.settings
        brain = Brain(
            self.db,
            Search(self.db, settings.home / "index", settings.embedding_model),
            curator=settings.curator or careful_curator,
            auto_promote=settings.auto_promote,
            cards_per_day=settings.cards_per_day,
            reviewers=settings.reviewers,
            llm=self.llm,
        )
        recover_clock(self.db)
        redact_stored(brain)
        return brain

    @cached_property
    def llm(self) -> LanguageModel | None:
        if not self.settings.llm:
            return None
        # Each provider has variables of its own, and reads them only from the environment.
        for name, value in dotenv_values(ENV_FILE, encoding=env_file_encoding()).items():
            if value and not os.environ.get(name):
                os.environ[name] = value
        return LanguageModel(self.db, self.settings.llm, self.settings.llm_daily_calls)

    def retry(self, patience: float | None = None) -> Retry:
        """The retry policy, with rate limits shared among all processes on this database."""
        from connectors.retry import Retry

        pacer = SharedPacer(self.db)
        return Retry(pacer) if patience is None else Retry(pacer, patience=patience)

    @cached_property
    def slack(self) -> SlackApi:
        from sayso.adapters.slack import interactive_api

        return interactive_api(self.settings, SharedPacer(self.db))

    @cached_property
    def directory(self) -> SlackDirectory:
        from connectors.slack.directory import SlackDirectory

        return SlackDirectory(self.slack)

    @cached_property
    def bot(self) -> Bot | None:
        settings = self.settings
        if not settings.slack_bot_token:
            return None
        from bot.context import Bot, Options
        from sayso.registry import AdapterCatalog

        # A loopback address would be right only for someone at the machine that runs Sayso.
        mcp_url = settings.public_url and f"{settings.public_url.rstrip('/')}/mcp"
        options = Options(settings.review_channel, settings.digest_at, settings.timezone, mcp_url)
        catalog = AdapterCatalog(settings, self.retry(patience=5))  # Someone waits at a form.
        return Bot(self.brain, self.slack, self.directory, options, catalog)

    def adapter(self, connector: Connector) -> AbstractContextManager[Adapter]:
        """A connector, ready to describe a target or read it for the length of a `with` block."""
        from sayso.registry import open_adapter

        return open_adapter(connector.name, self.settings, self.retry())

    def reader(self, stored: StoredConnection, patience: float | None = None) -> Reader:
        from brain.evidence import coverage
        from sayso.registry import LazyReader

        with self.db.read() as tx:
            connection = coverage.for_reader(tx, stored)
        return LazyReader(connection, self.settings, self.retry(patience))

    def actor(self, person_id: str | None) -> Actor:
        """The operator, or this person as Slack knows them. With no token, as imported."""
        return THE_OPERATOR if person_id is None else Actor.of(self._person(person_id))

    def _person(self, person_id: str) -> Person:
        people: Directory = self.bot or Roster(self.db)
        return people.person(person_id.strip().upper())

    def rechecked(self, ask: Callable[[], T], shows: Callable[[T], Iterable[Note | Hit]]) -> T:
        """An answer for someone, once Slack confirms that the channels behind it are public."""
        if self.bot is None:
            return ask()
        from bot import channel_privacy

        return channel_privacy.build_until_stable(self.bot, ask, shows)

    def brief(self, reader: Actor, request: str, channel: str | None = None) -> Brief:
        """A project's brief. The operator may read it all, so their channels need no recheck."""
        from brain.briefs.gather import gather_brief

        def ask() -> Brief:
            return gather_brief(self.brain, reader.clearance, request, self._person, channel)

        return ask() if reader is THE_OPERATOR else self.rechecked(ask, lambda found: found.hits)

    def member(self, person_id: str | None) -> Actor:
        """Like `actor`, for what only a member may do at all."""
        actor = self.actor(person_id)
        if actor is not THE_OPERATOR and not actor.clearance.audiences:
            raise RefusedError(f"Sayso does not know {actor.id} as a full member of the workspace.")
        return actor
