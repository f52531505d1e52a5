"""Clearing erased words out of the files, once they have left the tables."""

from collections.abc import Callable
from functools import partial
from operator import call

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.scrub import scrub_database
from brain.db.tables import passages, sources
from policies.errors import SaysoError
from policies.refs import PATH_SERVICES, Ref


def scrub(brain: Brain) -> None:
    """Clear the index, the vectors and the database's files. It is safe to run at any time."""
    with brain.db.write() as tx:
        _drop_file_names(tx)
        tx.advance("scrubs")
    brain.search.purge()
    scrub_database(brain.db)


def try_scrub(brain: Brain, run: Callable[[Callable[[], None]], None] = call) -> str | None:
    """Scrub now or else say why not, as on a full disk. The erasure's queued job tries again."""
    try:
        run(partial(scrub, brain))
    except sa.exc.DBAPIError as error:
        return str(error.orig)
    except (SaysoError, OSError, ValueError) as error:  # Tantivy raises ValueError for I/O.
        return str(error)
    return None


def has_path(ref: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    return sa.or_(*(ref.startswith(str(Ref(service, ""))) for service in PATH_SERVICES))


def _drop_file_names(tx: Transaction) -> None:
    """An emptied file keeps its rows, which tell each index, but has no more need of its path."""
    named = sa.select(sources.c.id).where(~sources.c.live, has_path(sources.c.ref))
    for source_id in tx.execute(named).scalars().all():
        ref = str(Ref.of("erased", str(source_id)))
        tx.execute(sources.update().where(sources.c.id == source_id).values(ref=ref))
        tx.execute(passages.update().where(passages.c.source_id == source_id).values(ref=ref))
