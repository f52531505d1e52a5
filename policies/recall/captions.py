"""The plain words in which every surface says what a hit is, and on whose say-so."""

from policies.connectors import connector_of
from policies.evidence import TOOL_KINDS, Event, PassageKind, Speaker
from policies.labels import TEAM
from policies.notes import Note
from policies.recall.hits import Answer, Hit
from policies.refs import TRANSCRIPT, Ref

_NOT_A_TEAMMATE = {Speaker.OUTSIDER: ", from outside the team", Speaker.MACHINE: ", a bot"}
_A_TRANSCRIPT = "a coding agent's transcript"


DO_NOT_KNOW = "I don't know."
KNOWN = "Here is what I know."


def headline(answer: Answer) -> str:
    """How much is known. It may hold projects' names, so escape it like any text."""
    if answer.heading:
        return answer.heading
    shown = answer.worth_showing()
    if not shown:
        return DO_NOT_KNOW
    first = shown[0]
    if answer.rivals:
        return f"That depends on the project. Name one: {', '.join(answer.rivals)}."
    if answer.listing:
        return "Here is what I found, newest first."
    if first.outdated and not answer.historic:
        return "I don't know what holds now. The closest I found is outdated."
    if not answer.confident:
        return "I am not sure. This is the closest I found."
    if first.note:
        return "Here is what held then." if first.outdated else KNOWN
    when = f", from {first.date.day} {first.date:%B %Y}" if first.date else ""
    return f"This is the closest I found{when}. Nobody has approved it as a note."


def _outdated(hit: Hit) -> str:
    if not hit.outdated:
        return ""
    reading = ", as a model reads it" if hit.outdated.by_model else ""
    return f"outdated since {hit.outdated.since:%Y-%m-%d}{reading}"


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
    """The facts beside a hit, in order: what it is, if external, whose, where, when, and so on."""
    when = f"{'as of ' if hit.as_of else ''}{hit.date:%Y-%m-%d}" if hit.date else ""
    scanned = "" if hit.ocr_confidence is None else f"scanned, {hit.ocr_confidence:.0%} sure"
    readers = hit.labels.audience
    private = "" if readers == TEAM else f"private to {readers.in_words}"
    facts = (label(hit), "external" if hit.external else "", hit.project, hit.where, when, scanned)
    return [fact for fact in (_outdated(hit), *facts, private) if fact]


def _service_title(ref: str | None) -> str:
    if connector := connector_of(ref):
        return connector.title
    return _A_TRANSCRIPT if Ref.parse(ref).service == TRANSCRIPT else "a source"
