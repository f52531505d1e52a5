"""A note's labels, in words that need no glossary."""

from bot.blocks.elements import Block, context_block, day, inline, link
from policies.labels import TEAM, Audience, Intake, Provenance
from policies.notes import IN_PLAY, Kind, Note, State
from policies.recall.hits import Outdated

KINDS = {
    Kind.MEMORY: "Memory",
    Kind.DECISION: "Decision",
    Kind.WORK_STATE: "Status update",
    Kind.PERSON: "Person",
    Kind.MEETING: "Meeting",
}
STATES = {
    State.UNCONFIRMED: "not answered yet",
    State.PENDING: "waiting for a yes",
    State.CANON: "in use",
    State.REJECTED: "rejected",
    State.WITHDRAWN: "withdrawn",
    State.EXPIRED: "never answered",
    State.SUPERSEDED: "replaced",
    State.ENDED: "no longer true",
}
AS_FOUND = "as found, not a saved note"
"""Stands for the intake of evidence, since "external" would read as "from a client"."""


def labels(note: Note) -> Block:
    """Its kind, its account and who may see it."""
    readers: str | None = audience(note.labels.audience)
    if note.is_share_request:
        readers = "the whole team will see it if this is approved"
    elif note.state not in IN_PLAY and note.labels.audience == TEAM:
        readers = None  # It is in nobody's answers, and there is no secret to warn of.
    return context_block(
        kind(note),
        inline(note.account.in_words, 200),
        intake(note),
        _project(note),
        f"until {day(note.ends_on)}" if note.ends_on else None,
        readers,
    )


def credit(note: Note) -> Block:
    """Whose note it is, and since when, with a link to where it came from."""
    url = note.citations[0].url if note.citations else None
    when = link(url, day(note.dated))
    return context_block(inline(note.account.in_words, 200), external(note), _project(note), when)


def _project(note: Note) -> str | None:
    return note.project and f"project {inline(note.project)}"


def kind(note: Note) -> str:
    return "Claim" if note.claimed_by else KINDS[note.kind]


def intake(note: Note) -> str:
    return external(note) or "internal"


def external(note: Note) -> str | None:
    """That a note is external, and what that means for this one."""
    if note.labels.intake is not Intake.EXTERNAL:
        return None
    if note.claimed_by:
        why = "their word, not our decision"
    elif note.labels.provenance is Provenance.ASSERTION:
        why = "it was forwarded, or a bot wrote it"
    elif note.citations:
        why = "Sayso picked it out of what it read"
    else:
        why = "a tool suggested it"
    return f"⇢ external: {why}"


def audience(readers: Audience) -> str:
    if readers.scope == "channel":
        return f"only members of <#{readers.id}> can see it"
    return "the whole team can see it" if readers.scope == "team" else "only you can see it"


def outdated(mark: Outdated) -> str:
    reading = ", as a model reads it" if mark.by_model else ""
    return f":warning: *Outdated since {day(mark.since)}*{reading}"
