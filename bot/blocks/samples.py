"""Made-up messages and views that between them use every kind of block, for Slack to check."""

from dataclasses import replace
from datetime import UTC, datetime

from bot.blocks import (
    agent,
    backlog,
    forms,
    note_card,
    notices,
    question_forms,
    questions,
    setup,
    setup_forms,
)
from bot.blocks.elements import Block, Rendered, context_block, divider, moment, quote, section
from bot.intents import NoteFields, PartFields
from brain.notes.shortlists import Backlog
from brain.setup import ConnectionDraft
from policies.connectors import PRODUCTIVE
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.notes import Kind, Note, State, Verdict
from policies.questions import OpenQuestion
from policies.reader import Connection, ConnectionPart, Outline

_TRIAL = "A test card from sayso doctor"
_WORDS = "Tea & biscuits <if any> are at 3, @here."
_PENDING = Note(
    "Tea",
    _WORDS,
    id=0,  # No note has this number, so a click on a sample changes nothing.
    slug="tea",
    markdown=_WORDS,
    labels=Labels(Intake.EXTERNAL, Provenance.SUMMARY, TEAM),
    state=State.PENDING,
    verdict=Verdict.HOLD,
    reason="It is made up.",
    created_at=datetime(2026, 1, 5, 15, tzinfo=UTC),
)
_CANON = replace(_PENDING, state=State.CANON)
_QUESTION = OpenQuestion(
    text="When is tea?", asker_id="", audience=TEAM, created_at=_CANON.created_at
)


def messages() -> dict[str, Rendered]:
    waiting = Backlog([_PENDING], [])
    quoted = [section(quote(_WORDS, 100)), divider(), context_block(moment(_PENDING.created_at))]
    return {
        "review card": note_card.card(_PENDING),
        "saved card": note_card.card(_CANON),
        "prompt": note_card.prompt(replace(_PENDING, state=State.UNCONFIRMED), in_thread=True),
        "queue": backlog.queue(waiting),
        "question": questions.put(_QUESTION, "A colleague"),
        "help": notices.guide(),
        "quote": agent.with_feedback(Rendered("A quote", quoted)),
    }


def views() -> dict[str, Block]:
    unanswered = questions.unanswered([_QUESTION], "", str)
    panel = backlog.Panel([], setup.connections([], [PRODUCTIVE], review_fixed=False))
    home = backlog.home(Backlog([_PENDING], []), unanswered, [], [_CANON], panel)
    drafted = ConnectionDraft(Connection(PRODUCTIVE.name, "all", "All projects", TEAM), None, ())
    outline = Outline([ConnectionPart(PRODUCTIVE.ref("1"), "Tea room")])
    connecting = setup_forms.confirm(PRODUCTIVE, drafted, outline, PartFields(), None)
    fields = NoteFields(Kind.DECISION, "Tea room", _WORDS, "2026-12-31")
    return {
        "Home tab": {"type": "home", "blocks": home.blocks},
        "loading view": forms.loading_view("Edit note", "sample"),
        "note form": forms.note_form("Edit note", "{}", fields),
        "connect form": forms.modal("Connect", "Connect", "{}", connecting),
        "answer form": question_forms.answer_form(_QUESTION, TEAM, "{}", "A draft"),
        "pass-on form": question_forms.pass_on_form(_QUESTION, "{}"),
    }


def trial_card(version: int) -> Rendered:
    """A review card to post and take down again. Each version has one more block."""
    opening = [section(f"{_TRIAL}. It goes in a moment.")] + [divider() for _ in range(version)]
    return Rendered(f"{_TRIAL} ({version})", [*opening, *note_card.card(_PENDING).blocks])


def is_trial_card(text: str) -> bool:
    return text.startswith(_TRIAL)
