"""The plain words in which every surface says what a hit is, and on whose say-so."""

from policies.connectors import connector_of
from policies.evidence import TOOL_KINDS, Event, PassageKind, Speaker
from policies.notes import Note
from policies.recall.hits import Hit
from policies.refs import TRANSCRIPT, Ref

_NOT_A_TEAMMATE = {Speaker.OUTSIDER: ", from outside the team", Speaker.MACHINE: ", a bot"}
_A_TRANSCRIPT = "a coding agent's transcript"


def label(hit: Hit) -> str:
    """What a hit is and on whose say-so. It holds people's names, so escape it like any text."""
    if hit.note:
        return note_label(hit.note)
    if hit.event:
        return _event_label(hit, hit.event)
    if hit.author and hit.kind is PassageKind.MESSAGE:
        return f"said by {hit.author}{_NOT_A_TEAMMATE.get(hit.speaker, '')}"
    return f"found in {_service_title(hit.ref)}"


def note_label(note: Note) -> str:
    """Whose statement a note is, and who else stood behind it."""
    return note.account.in_words


def _event_label(hit: Hit, event: Event) -> str:
    if hit.kind in TOOL_KINDS:
        what = "output of" if hit.kind is PassageKind.TOOL_OUTPUT else "call to"
        return f"{what} {event.tool or 'a tool'} in {_A_TRANSCRIPT}"
    if hit.kind is PassageKind.MESSAGE and event.role == "user":
        return f"said by {hit.author or 'a teammate'} to a coding agent"
    if event.role == "assistant":
        return "written by a coding agent"
    return f"found in {_A_TRANSCRIPT}"


def caption(hit: Hit) -> list[str]:
    """The facts beside a hit, in order: what it is, if external, whose, where, when, doubts."""
    when = f"{'as of ' if hit.as_of else ''}{hit.date:%Y-%m-%d}" if hit.date else ""
    scanned = "" if hit.ocr_confidence is None else f"scanned, {hit.ocr_confidence:.0%} sure"
    facts = (label(hit), "external" if hit.external else "", hit.project, hit.where, when, scanned)
    return [fact for fact in facts if fact]


def _service_title(ref: str | None) -> str:
    if connector := connector_of(ref):
        return connector.title
    return _A_TRANSCRIPT if Ref.parse(ref).service == TRANSCRIPT else "a source"
