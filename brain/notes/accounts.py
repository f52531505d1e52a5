"""Reading notes' logs, and the earlier versions that their accounts are derived from."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from brain.db.database import Transaction
from brain.db.tables import actors, links, log, notes
from policies.account import Account, Version, account_of
from policies.actions import Action
from policies.labels import Provenance
from policies.log import LogLine
from policies.notes import Link, State

UNNAMED = "someone"
"""Stands for an actor whose name was erased."""

Logs = Mapping[int, Sequence[LogLine]]


def logs_of(tx: Transaction, note_ids: Collection[int]) -> dict[int, list[LogLine]]:
    """Who did what to each note, oldest first. A log outlives its note."""
    query = (
        sa.select(log, actors.c.name)
        .outerjoin(actors, actors.c.id == log.c.actor_id)
        .where(log.c.note_id.in_(note_ids), log.c.action != Action.DROP)
    )
    logs: dict[int, list[LogLine]] = defaultdict(list)
    for row in tx.execute(query.order_by(log.c.id)):
        action = Action.parse(row.action)
        before, after = (State(state) if state else None for state in (row.before, row.after))
        undoes = int(row.detail.split()[0]) if action is Action.UNDO else None
        who = row.actor_id, row.name or UNNAMED
        logs[row.note_id].append(LogLine(row.act, action, *who, row.at, before, after, undoes))
    return logs


def accounts_of(tx: Transaction, rows: Sequence[sa.Row[Any]], logs: Logs) -> dict[int, Account]:
    """The account of each of these rows of the notes table."""
    versions = {row.id: _version(row, logs) for row in rows}
    parent_of: dict[int, int] = {}
    reached = list(versions)
    while revised := [key for key in reached if _is_revision(versions[key])]:
        parents = _main_parents(tx, revised, versions)
        parent_of |= {child: row.id for child, row in parents.items()}
        unseen = {row.id: row for row in parents.values() if row.id not in versions}
        older_logs = logs_of(tx, unseen)
        versions |= {key: _version(row, older_logs) for key, row in unseen.items()}
        reached = list(unseen)

    def lineage(note_id: int) -> list[Version]:
        ids = [note_id]
        while ids[-1] in parent_of:
            ids.append(parent_of[ids[-1]])
        return [versions[key] for key in reversed(ids)]

    return {row.id: account_of(lineage(row.id)) for row in rows}


def _is_revision(version: Version) -> bool:
    return bool(version.log) and version.log[0].action.revises


def _main_parents(
    tx: Transaction, note_ids: Collection[int], versions: Mapping[int, Version]
) -> dict[int, sa.Row[Any]]:
    """The note that each was made from. For a merge, it is the one whose words were kept."""
    query = (
        sa.select(notes, links.c.note_id.label("child"))
        .join(links, links.c.other_id == notes.c.id)
        .where(links.c.note_id.in_(note_ids), links.c.relation == Link.DERIVES)
    )
    parents: dict[int, sa.Row[Any]] = {}
    for row in tx.execute(query.order_by(links.c.rank, notes.c.id)):
        if row.child not in parents or row.body == versions[row.child].body:
            parents[row.child] = row
    return parents


def _version(row: sa.Row[Any], logs: Logs) -> Version:
    drawn = row.provenance == Provenance.SUMMARY
    return Version(row.body, row.author, row.claimed_by, drawn, logs.get(row.id, ()))
