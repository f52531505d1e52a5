"""The schema. All lasting state is here, and the search index is rebuilt from it."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from brain.db.column_types import Moment, ProjectIds, StoredAudience
from policies.access import Clearance

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def _table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    """A table whose ids are never reused, since indexes, jobs and buttons outlive a row."""
    key = sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
    return sa.Table(name, metadata, key, *parts, sqlite_autoincrement=True)


def _required(name: str, kind: Any = sa.Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, **options)


def _optional(name: str, kind: Any = sa.Text, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, **options)


def _child_of(name: str, table: str, **options: Any) -> sa.Column[int]:
    parent = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.BigInteger, parent, nullable=False, **options)


_JSON = sa.JSON(none_as_null=True)

counters = sa.Table(
    "counters",
    metadata,
    _required("name", primary_key=True),
    _required("value", sa.BigInteger),
)
"""`seq` numbers changes to passages and notes in commit order.

A rise in `scrubs` has every index clear out deleted words, and one in `epoch` has it start afresh.
"""

kv = sa.Table(
    "kv",
    metadata,
    _required("key", primary_key=True),
    _optional("value", _JSON),
    _optional("expires_at", Moment, index=True),
)
"""Small facts with no table of their own: rate-limit pauses, heartbeats, mutes."""

projects = _table(
    "projects",
    _required("name", unique=True),
    _required("aliases", _JSON),
    _optional("lead"),
    _required("lead_appointed", sa.Boolean, server_default=sa.false()),
    _optional("added_for", StoredAudience),
    _optional("attributed"),
    _optional("dismissed", _JSON),
)
"""The `project` of a connection, source or note is a `name` from here.

`attributed` is a fingerprint of the names by which texts were last attributed to the project, and
`dismissed` holds the keys of the suggestions that a person turned down.
"""

project_channels = sa.Table(
    "project_channels",
    metadata,
    _required("channel", primary_key=True),
    _child_of("project_id", "projects", index=True),
    _optional("audience", StoredAudience),
)
"""A channel may have a project without being connected. Its `audience` may then be unknown."""

connections = _table(
    "connections",
    _required("connector"),
    _required("target"),
    _required("name"),
    _required("audience", StoredAudience),
    _required("intake"),
    _optional("project"),
    _optional("channel"),
    _required("scheduled", sa.Boolean),
    _required("connected", sa.Boolean),
    _optional("checkpoint", _JSON),
    _required("noticed_seq", sa.BigInteger, default=0),
    _optional("succeeded_at", Moment),
    _optional("error"),
    _required("failures", sa.Integer, default=0),
    _required("alerted", sa.Boolean, default=False),
    _optional("since", sa.Date),
    _optional("extras", _JSON),
    _optional("excluded", _JSON),
    sa.UniqueConstraint("connector", "target"),
)
"""A passage takes its audience and intake from here. It is hidden unless `connected`."""

boundaries = _table(
    "boundaries",
    _required("place", index=True),
    _required("standing"),
    _required("claimed", sa.Boolean, default=False),
    _required("seq", sa.BigInteger),
    sa.Column(
        "connection_id",
        sa.BigInteger,
        sa.ForeignKey("connections.id", ondelete="SET NULL"),
        index=True,
    ),
    _optional("audience", StoredAudience),
)
"""The places that connections cover or leave out, by fingerprint.

A row outlives an erased connection, and then has an `audience` of its own: the team or nobody.
"""

sightings = sa.Table(
    "sightings",
    metadata,
    _required("place", primary_key=True),
    _required("lineage"),
    _optional("alias", index=True),
    _optional("kind"),
    _optional("came_from", _JSON),
)
"""Where each file, folder and page was last seen, by fingerprint, whether or not it was read.

`came_from` holds the lineages of the narrower places that it has left, or may have.
"""

sources = _table(
    "sources",
    _child_of("connection_id", "connections", index=True),
    _required("ref"),
    _required("title"),
    _required("form"),
    _optional("url"),
    _optional("project"),
    _optional("client"),
    _optional("opened_by", index=True),
    _optional("stamp"),
    _optional("as_of", Moment),
    _required("version", sa.Integer),
    _optional("omitted", _JSON),
    _required("complete", sa.Boolean),
    _required("live", sa.Boolean),
    _required("pinned", sa.Boolean, server_default=sa.false()),
    _optional("lineage"),
    _optional("withheld", sa.Boolean),
    sa.UniqueConstraint("ref", "connection_id"),
    sa.Index("ix_sources_project_connection_id", "project", "connection_id"),
)
"""A source's snapshot is its live passages, ordered by `position` and then `at`.

If `pinned`, a person chose its project, and no sync changes that. `lineage` holds the
fingerprints of the places that it lies within, outermost first. A channel's sources have none.
One that is `withheld` came from a narrower place, and has no title or passages.
"""

passages = _table(
    "passages",
    _child_of("source_id", "sources"),
    _required("key"),
    _required("ref", index=True),
    _required("position", sa.Integer),
    _required("kind"),
    _required("text"),
    _required("digest"),
    _optional("url"),
    _optional("place"),
    _optional("author"),
    _optional("author_id"),
    _required("speaker"),
    _optional("at", Moment),
    _optional("event", _JSON),
    _optional("scan", _JSON),
    _optional("tags", _JSON),
    _required("as_of", Moment),
    _required("live", sa.Boolean),
    _required("seq", sa.BigInteger, index=True),
    _optional("about", ProjectIds),
    _optional("search_text"),
    sa.UniqueConstraint("source_id", "key"),
    sa.Index("ix_passages_source_id_live_about", "source_id", "live", "about"),
)
"""A deleted passage keeps an empty row, so indexes drop it and no old export brings it back.

`about` holds the projects that it counts for, if not simply its source's. `tags` and
`search_text` are a language model's. The second is NULL until the passage has been sent to one, and
the first until one has answered.
"""

tombstones = sa.Table(
    "tombstones",
    metadata,
    _required("fingerprint", primary_key=True),
    _required("kind"),
    _optional("detail", _JSON),
)
"""Fingerprints of what was forgotten or erased, so that no resync brings it back."""

vectors = _table(
    "vectors",
    _required("model"),
    _required("digest"),
    _required("vector", sa.LargeBinary),
    sa.UniqueConstraint("digest", "model"),
)

runs = _table(
    "runs",
    _required("name"),
)

notes = _table(
    "notes",
    _required("slug", unique=True),
    _required("markdown"),
    _required("kind"),
    _required("title"),
    _required("body"),
    _required("digest", index=True),
    _required("intake"),
    _required("provenance"),
    _required("audience", StoredAudience),
    _required("channels", _JSON),
    _required("state"),
    _required("verdict"),
    _required("reason"),
    _required("score", sa.Double),
    _required("created_at", Moment),
    _optional("said_at", Moment),
    _required("touched_at", Moment),
    _optional("project", index=True),
    _optional("about", ProjectIds),
    _optional("client"),
    _optional("author"),
    _optional("author_id"),
    _optional("claimed_by"),
    _optional("owner"),
    _optional("owner_id", index=True),
    _optional("decided_by"),
    _optional("decided_by_id"),
    _optional("decided_at", Moment),
    _optional("held_until", Moment),
    _optional("ends_on", sa.Date),
    _optional("check_on", sa.Date),
    _optional("origin", index=True),
    _optional("run_id", sa.BigInteger, index=True),
    _optional("graduates_to", StoredAudience),
    _optional("path"),
    _required("seq", sa.BigInteger, index=True),
    sa.Index("ix_notes_state_score", "state", "score"),
)
"""`slug` is a note's public id, and `channels` are the conversations that it came from."""

citations = _table(
    "citations",
    _child_of("note_id", "notes", index=True),
    _optional("passage_id", sa.BigInteger, index=True),
    _required("ref", index=True),
    _required("quote"),
    _required("basis", sa.Boolean),
    _required("standing"),
    _required("intake"),
    _required("audience", StoredAudience),
    _optional("channel"),
    _optional("url"),
    _optional("author"),
    _required("speaker"),
    _optional("at", Moment),
    _optional("doubtful", _JSON),
    _optional("corrected", sa.Boolean),
)
"""A `corrected` quote is no support for its note, which a person saved in its place."""

links = sa.Table(
    "links",
    metadata,
    _child_of("note_id", "notes", primary_key=True),
    _child_of("other_id", "notes", primary_key=True, index=True),
    _required("relation", primary_key=True),
    _optional("rank", sa.Integer),
)

log = _table(
    "log",
    _optional("note_id", sa.BigInteger, index=True),
    _required("act", sa.BigInteger, index=True),
    _required("action"),
    _required("actor_id"),
    _required("at", Moment, index=True),
    _optional("before"),
    _optional("after"),
    _optional("detail"),
    _optional("was", _JSON),
)
"""Append-only. It holds ids, never a note's words, so erasure leaves it alone.

`was` holds what Undo must put back, apart from the state in `before`.
"""

actors = sa.Table("actors", metadata, _required("id", primary_key=True), _required("name"))
"""The names behind the log's `actor_id`s. They are kept apart so that erasure can take them."""

people = sa.Table(
    "people",
    metadata,
    _required("id", primary_key=True),
    _required("name"),
    _required("member", sa.Boolean),
    _required("channels", _JSON),
    _required("as_of", sa.Date),
    _required("admin", sa.Boolean, server_default=sa.false()),
)
"""The roster of a Slack export, which answers `--as` when there is no Slack to ask."""

tokens = _table(
    "tokens",
    _required("digest", unique=True),
    _required("person_id", index=True),
)

jobs = _table(
    "jobs",
    _required("kind"),
    _required("key"),
    _required("lane"),
    _optional("payload", _JSON),
    _required("state"),
    _required("due_at", Moment),
    _required("again", sa.Boolean),
    _required("attempts", sa.Integer),
    _optional("lease"),
    _optional("error"),
    sa.UniqueConstraint("kind", "key"),
    sa.Index("ix_jobs_state_due_at", "state", "due_at"),
)

cards = _table(
    "cards",
    _required("key", unique=True),
    _required("kind"),
    _optional("note_id", sa.BigInteger, index=True),
    _optional("person_id", index=True),
    _required("channel"),
    _optional("thread_ts"),
    _optional("ts"),
    _required("state"),
    _optional("details", _JSON),
    _optional("drawn"),
    _optional("shows", _JSON),
    _optional("tried_at", Moment),
    _required("created_at", Moment),
    sa.Index("ix_cards_kind_created_at", "kind", "created_at"),
    sa.Index("ix_cards_channel_ts", "channel", "ts"),
)
"""Every message the bot means to post, recorded first so that none is posted twice."""

questions = _table(
    "questions",
    _required("text"),
    _required("asker_id"),
    _required("audience", StoredAudience),
    _required("created_at", Moment),
    _optional("channel"),
    sa.Column("project_id", sa.BigInteger, sa.ForeignKey("projects.id", ondelete="SET NULL")),
    _optional("asked_id"),
    _required("turn", sa.Integer),
)
"""The questions that people chose to pass on. A row is deleted once it has an answer."""


def readable_notes(clearance: Clearance) -> sa.ColumnElement[bool]:
    return sa.true() if clearance.unlimited else notes.c.audience.in_(clearance.audiences)


def among(column: sa.ColumnElement[Any], values: Iterable[int | str]) -> sa.ColumnElement[bool]:
    """`IN` for any number of ids or fingerprints. Both databases limit a statement's parameters."""
    return column.in_(sa.bindparam(None, list(values), expanding=True, literal_execute=True))
