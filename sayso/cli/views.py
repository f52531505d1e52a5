"""How answers, sources, chains and status read on the command line."""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from brain.evidence.snapshots import Page
from brain.notes.history import NoteHistory
from brain.notes.recent import Changes
from brain.status import ACCEPTANCE_PERIOD, Health, Status
from policies.notes import Citation, Note, QuoteStatus
from policies.recall import as_json
from policies.recall.captions import caption, headline
from policies.recall.hits import Answer, Hit
from policies.text import counted, one_line
from sayso.cli import parts
from sayso.cli.output import Lines
from sayso.cli.review import note_json

_EXCERPT_CHARACTERS = 600

Tags = Mapping[str, list[str]]


def answer_json(found: Answer, tags: Tags) -> dict[str, Any]:
    whole = as_json.answer_json(found)
    for hit in whole["hits"]:
        hit |= {"model_tags": tags[hit["id"]]} if hit["id"] in tags else {}
    return whole


def answer(found: Answer, tags: Tags) -> Iterator[str]:
    if found.summary:
        yield from (f"{found.summary.label}:", _quoted(found.summary.text), "")
    yield headline(found)
    if found.notice:
        yield found.notice
    for number, hit in enumerate(found.worth_showing(), 1):
        yield f"{number}. {' · '.join(caption(hit))}"
        yield _quoted(hit.excerpt(_EXCERPT_CHARACTERS))
        yield from map(_evidence, hit.evidence)
        if hit.id in tags:
            yield f"   a model's tags: {', '.join(tags[hit.id])}"
        if hit.doubtful:
            yield f"   doubtful words: {', '.join(hit.doubtful)}"
        labels = f"{hit.labels.provenance}, {hit.labels.intake}"
        yield f"   {' · '.join(filter(None, (hit.id, labels, hit.why, hit.url)))}\n"


def page(read: Page) -> Iterator[str]:
    yield f"{read.title} · {read.labels.intake} evidence · version {read.version}"
    yield from read.notices
    for passage in read.passages:
        yield f"\n{'→ ' * (passage.id == read.focus)}{' · '.join([passage.id, *caption(passage)])}"
        yield _quoted(passage.text)
        for part in read.outdated_parts.get(passage.id, ()):
            yield f"   the outdated part: “{one_line(part, 300)}”"
    if read.number < read.pages:
        more = f"sayso show {read.focus} --page {read.number + 1} --version {read.version}"
        yield f"\nPage {read.number} of {read.pages}. Next: {more}"


def chain(found: NoteHistory) -> Iterator[str]:
    note = found.note
    yield " · ".join([note.state, *caption(Hit.of_note(note))])
    yield _quoted(note.text)
    yield from map(_evidence, note.citations)
    yield from (
        f"   {step.at:%Y-%m-%d %H:%M} {step.action.history} by {step.actor}" for step in found.steps
    )
    yield from (f"   replaced {old.slug}: {old.title}" for old in found.earlier)
    yield from (f"   related to {other.slug}: {other.title}" for other in note.relates_to)
    if found.later:
        yield f"   replaced by {found.later.slug}: {found.later.title}"


def chain_json(found: NoteHistory) -> dict[str, Any]:
    return as_json.hit_json(Hit.of_note(found.note)) | {
        "state": found.note.state,
        "history": [{"action": s.action, "actor": s.actor_id, "at": s.at} for s in found.steps],
        "replaced": [old.slug for old in found.earlier],
        "replaced_by": found.later.slug if found.later else None,
        "relates_to": [other.slug for other in found.note.relates_to],
    }


def changes(found: Changes) -> Iterator[str]:
    groups = {
        "Decided": found.decisions,
        "Reversed": found.reversals,
        "Edited": found.edits,
        "No longer true": found.retired,
        "In conflict": found.conflicts,
    }
    if not any(groups.values()):
        yield f"Nothing changed since {found.since:%Y-%m-%d}."
    for heading, notes in groups.items():
        if notes:
            yield f"{heading}:"
            yield from (line for note in notes for line in _change(note))


def changes_json(found: Changes) -> dict[str, Any]:
    groups = ("decisions", "reversals", "edits", "retired", "conflicts")
    listed = {name: [note_json(note) for note in getattr(found, name)] for name in groups}
    return {"project": found.project, "since": found.since, **listed}


def status(found: Status) -> Iterator[str]:
    on_hold = f" ({found.held:,} on hold)" if found.held else ""
    yield f"{counted(found.canon, 'note')} in canon, {found.pending:,} pending{on_hold}."
    if found.acceptance_rate is not None:
        period = f"the last {ACCEPTANCE_PERIOD.days} days"
        yield f"People accepted {found.acceptance_rate:.0%} of proposals in {period}."
    if not found.connections:
        yield "Nothing is connected. Start with `sayso import` or `sayso connect`."
    for health in found.connections:
        stored = health.stored
        when = (
            f"last read {stored.succeeded_at:%Y-%m-%d %H:%M} UTC"
            if stored.succeeded_at
            else "not read yet"
        )
        held = f"{counted(health.sources, 'source')}, {counted(health.passages, 'passage')}"
        facts = (health.mode, str(stored.connection.audience), held, when)
        yield f"{stored.id:3}  {stored.connection.name} · {' · '.join(facts)}"
        if stored.connection.since:
            yield f"     Reads back to {stored.connection.since}."
        yield from (f"     Left out: {part.name}" for part in stored.connection.excluded)
        if stored.error:
            yield f"     {stored.error}"
    if found.unread:
        yield found.unread.backlog_in_words
    for job in found.parked:
        yield f"Parked job {job.id} ({job.kind}): {job.error} To try again: sayso retry {job.id}"


def status_json(found: Status) -> dict[str, Any]:
    return {
        "canon": found.canon,
        "pending": found.pending,
        "held": found.held,
        "acceptance_rate": found.acceptance_rate,
        "connections": [_health_json(health) for health in found.connections],
        "model_backlog": found.unread and asdict(found.unread),
        "parked": [asdict(job) for job in found.parked],
    }


def _health_json(health: Health) -> dict[str, Any]:
    stored, connection = health.stored, health.stored.connection
    return {
        "id": stored.id,
        **{name: getattr(connection, name) for name in ("connector", "target", "name", "project")},
        "audience": str(connection.audience),
        "since": connection.since,
        "excluded": parts.as_json(connection.excluded),
        "mode": health.mode,
        "sources": health.sources,
        "passages": health.passages,
        "last_success": stored.succeeded_at,
        "error": stored.error,
    }


def _change(note: Note) -> Iterator[str]:
    hit = Hit.of_note(note)
    yield f"  {note.title}"
    yield f"    {' · '.join(filter(None, [note.slug, *caption(hit), hit.url]))}"
    yield from (f"    was: {old.title}" for old in note.supersedes)
    yield from (f"    disagrees with: {rival.title}" for rival in note.conflicts_with)


def _evidence(cited: Citation) -> str:
    if cited.quote_status is QuoteStatus.DELETED:
        return "   evidence: deleted at its source"
    edited = " (edited since)" if cited.quote_status is QuoteStatus.EDITED else ""
    speaker = f"{cited.author}: " if cited.author else ""
    return f"   evidence{edited}: {speaker}“{one_line(cited.quote, 200)}” {cited.url or cited.ref}"


def _quoted(text: str) -> str:
    """Every line of someone's words is marked, so that none can pass for one of Sayso's."""
    return Lines(textwrap.indent(text.strip(), "   │ ", lambda line: True))
