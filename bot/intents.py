"""What a person can ask for, each with its arguments.

An intent's `word` and field names are stored in queued jobs and in buttons already posted, so they
never change, and a field added later needs a default.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, ClassVar, Literal

from pydantic import TypeAdapter

from policies.briefs.brief import BriefPart
from policies.evidence import Speaker
from policies.notes import Kind

BY_WORD: dict[str, type["Intent"]] = {}
_ADAPTERS: dict[str, TypeAdapter["Intent"]] = {}


@dataclass(frozen=True)
class Intent:
    """Subclass it with a `word`, or with `word=None` for a base that only shares fields."""

    word: ClassVar[str]

    def __init_subclass__(cls, *, word: str | None) -> None:
        if word in BY_WORD:
            raise TypeError(f"Two intents have the word {word!r}.")
        if word:
            cls.word, BY_WORD[word] = word, cls

    def arguments(self) -> dict[str, Any]:
        """Its fields as JSON, which `parse` reads back."""
        return dict(_adapter(self.word).dump_python(self, mode="json", exclude_defaults=True))


def parse(word: str, arguments: Mapping[str, Any]) -> Intent:
    """The intent that was stored as a word and its arguments."""
    if word in tuple(Choice) and "note" not in arguments:
        # Version 0.1.0 stored bulk decisions and reactions under the word of the choice itself.
        arguments = {**arguments, "choice": word}
        word = DecideAll.word if "notes" in arguments else React.word
    return _adapter(word).validate_python(arguments)


def _adapter(word: str) -> TypeAdapter[Intent]:
    if word not in _ADAPTERS:
        _ADAPTERS[word] = TypeAdapter(BY_WORD[word])
    return _ADAPTERS[word]


class Choice(StrEnum):
    """The answers that an emoji can give, or a button can give for many notes at once."""

    PROMOTE = auto()
    REJECT = auto()
    HOLD = auto()


EMOJI = {
    "white_check_mark": Choice.PROMOTE,
    "heavy_check_mark": Choice.PROMOTE,
    "+1": Choice.PROMOTE,
    "thumbsup": Choice.PROMOTE,
    "x": Choice.REJECT,
    "double_vertical_bar": Choice.HOLD,
}


@dataclass(frozen=True)
class NoteFields:
    """What the note form holds. It has no `text` if the note is too long to reword there."""

    kind: Kind
    project: str
    text: str | None = None
    ends_on: str | None = None
    """An ISO date, or empty for none."""


@dataclass(frozen=True)
class Said:
    """A message that is being saved."""

    ts: str
    quote: str
    url: str | None
    author: str | None
    author_id: str | None
    speaker: Speaker
    forwarded: bool
    claimed_by: str | None = None
    """The outsider whose words it forwards."""


@dataclass(frozen=True)
class OnNote(Intent, word=None):
    note: int


@dataclass(frozen=True)
class OnReaction(Intent, word=None):
    ts: str
    emoji: str
    event_ts: str


class OpensForm(Intent, word=None):
    """Slack wants a form within three seconds, so an empty one opens and the handler fills it."""

    title: ClassVar[str]


# Saving
class Remember(Intent, word="remember"): ...


@dataclass(frozen=True)
class SaveMessage(Intent, word="save_message"):
    ts: str = ""
    """The message that was reacted to. A forward comes with the request instead."""


class OpenSaveForm(OpensForm, word="open_save_form"):
    """The "Remember this" shortcut. Its message comes with the request."""

    title = "Remember this"


@dataclass(frozen=True)
class SaveForm(Intent, word="save_form"):
    said: Said
    whole: str
    """The digest of the whole message, of which `said` may hold only the start."""
    form: NoteFields


# Asking
class Recall(Intent, word="recall"): ...


class SaysWho(OnNote, word="says_who"): ...


@dataclass(frozen=True)
class ShowSource(Intent, word="source"):
    passage: int


@dataclass(frozen=True)
class TurnPage(Intent, word="page"):
    passage: int
    page: int
    version: int


@dataclass(frozen=True)
class RateAnswer(Intent, word="rate_answer"):
    helpful: bool
    note: int | None = None
    """The note that led the answer."""


class ShowChanges(Intent, word="changes"): ...


@dataclass(frozen=True)
class ShowBrief(Intent, word="brief"):
    again: str = ""
    """In a button, it names the project by its id, and the period."""
    part: BriefPart | None = None
    markdown: bool = False


@dataclass(frozen=True)
class ShowPending(Intent, word="pending"):
    held: bool = False


class ShowHome(Intent, word="home"): ...


@dataclass(frozen=True)
class Doubt(OnNote, word="doubt"):
    about: Literal["wrong", "outdated"]


# Asking the team
@dataclass(frozen=True)
class DraftQuestion(Intent, word="draft_question"):
    question: str
    """Its words, redacted. Sayso stores them only once the asker confirms."""
    shared: bool = False


@dataclass(frozen=True)
class SendQuestion(DraftQuestion, word="send_question"):
    audience: str = ""
    """The one that the confirmation showed."""
    to: str | None = None


@dataclass(frozen=True)
class OnQuestion(Intent, word=None):
    question: int


class WithdrawQuestion(OnQuestion, word="withdraw_question"): ...


class DeclineQuestion(OnQuestion, word="decline_question"): ...


class OpenAnswerForm(OnQuestion, OpensForm, word="answer_form"):
    title = "Answer a colleague"


@dataclass(frozen=True)
class AnswerFields:
    answer: str = ""
    save: bool = False


@dataclass(frozen=True)
class AnswerQuestion(OnQuestion, word="answer_question"):
    form: AnswerFields = AnswerFields()


class OpenPassOnForm(OnQuestion, OpensForm, word="pass_on_form"):
    title = "Pass it on"


@dataclass(frozen=True)
class PassOnFields:
    colleague: str = ""


@dataclass(frozen=True)
class PassOnQuestion(OnQuestion, word="pass_on_question"):
    form: PassOnFields = PassOnFields()


# Deciding
@dataclass(frozen=True)
class Promote(OnNote, word="promote"):
    replacing: bool = False
    """Only buttons that 0.1.0 posted have this. They do not name the note to replace."""
    anyway: bool = False
    sharing: bool = False
    """Whether the button said that it shows the note to the whole team."""


@dataclass(frozen=True)
class Replace(OnNote, word="replace"):
    old: int
    anyway: bool = False


@dataclass(frozen=True)
class KeepBoth(OnNote, word="keep_both"):
    anyway: bool = False
    others: tuple[int, ...] = ()


class Reject(OnNote, word="reject"): ...


class Hold(OnNote, word="hold"): ...


class Confirm(OnNote, word="confirm"): ...


class Retire(OnNote, word="retire"): ...


@dataclass(frozen=True)
class Undo(OnNote, word="undo"):
    act: int | None = None
    """The step that the button stood beside."""


@dataclass(frozen=True)
class ConfirmAll(Intent, word="confirm_all"):
    choice: Choice
    notes: list[int]


@dataclass(frozen=True)
class UndoAll(Intent, word="undo_all"):
    acts: dict[int, int]
    """The step to take back, by note."""


@dataclass(frozen=True)
class DecideAll(Intent, word="decide_all"):
    choice: Choice
    notes: list[int]


@dataclass(frozen=True)
class React(OnReaction, word="react"):
    choice: Choice


@dataclass(frozen=True)
class TakeBack(OnReaction, word="take_back"):
    """A reaction was removed."""

    choice: Choice = Choice.PROMOTE


# Revising
@dataclass(frozen=True)
class OpenEditForm(OnNote, OpensForm, word="edit_form"):
    title: ClassVar[str] = "Edit note"

    form: NoteFields | None = None
    """What was entered, if someone else edited the note before it was submitted."""


@dataclass(frozen=True)
class Edit(OnNote, word="edit"):
    form: NoteFields


class ShowSimilar(OnNote, word="similar"): ...


@dataclass(frozen=True)
class Merge(OnNote, word="merge"):
    other: int
    confirmed: bool = False


@dataclass(frozen=True)
class Share(OnNote, word="share"):
    replacing: int | None = None


@dataclass(frozen=True)
class Forget(Intent, word="forget"):
    """Show what erasing a note or passage would take. Without one, the request's text finds it."""

    note: int | None = None
    passage: str | None = None

    @property
    def targets(self) -> list[int | str]:
        return [each for each in (self.note, self.passage) if each]


@dataclass(frozen=True)
class Erase(Intent, word="erase"):
    """Carry out the plan with this fingerprint. A button that carries none shows the plan again."""

    note: int | None = None
    passage: str | None = None
    plan: str = ""


# Setting up
@dataclass(frozen=True)
class Connect(Intent, word="connect"):
    channel: str = ""


class Disconnect(Intent, word="disconnect"): ...


class Projects(Intent, word="project"): ...


@dataclass(frozen=True)
class MergeProjects(Intent, word="merge_projects"):
    merged: int
    kept: int


@dataclass(frozen=True)
class AnswerSuggestion(Intent, word="suggestion"):
    suggestion: str
    accepted: bool


class ShowStatus(Intent, word="status"): ...


class Mute(Intent, word="mute"): ...


class Unmute(Intent, word="unmute"): ...


class Token(Intent, word="token"): ...


@dataclass(frozen=True)
class Help(Intent, word="help"):
    unknown: str = ""
    """What was typed after `/sayso`, if it is no subcommand."""


# Setting up in Home
class SetsUp(Intent, word=None):
    """Only a workspace admin or a reviewer may ask for it."""


class OpenReviewForm(SetsUp, OpensForm, word="review_form"):
    title = "Review channel"


@dataclass(frozen=True)
class ReviewFields:
    channel: str = ""


@dataclass(frozen=True)
class ChooseReviewChannel(SetsUp, word="review_channel"):
    form: ReviewFields = ReviewFields()


class OpenProjectForm(SetsUp, OpensForm, word="project_form"):
    title = "Add a project"


@dataclass(frozen=True)
class ProjectFields:
    name: str = ""
    aliases: str = ""
    lead: str = ""


@dataclass(frozen=True)
class AddProject(SetsUp, word="add_project"):
    form: ProjectFields = ProjectFields()


@dataclass(frozen=True)
class OnConnector(SetsUp, OpensForm, word=None):
    title: ClassVar[str] = "Connect"

    connector: str


@dataclass(frozen=True)
class OpenConnectForm(OnConnector, word="connect_form"):
    connection: int | None = None
    """The connection whose choices the form starts with."""


@dataclass(frozen=True)
class ConnectFields:
    target: str = ""
    audience: str = ""
    since: str = "all"
    project: str = ""


@dataclass(frozen=True)
class PreviewConnection(OnConnector, word="preview_connection"):
    form: ConnectFields = ConnectFields()


@dataclass(frozen=True)
class PartFields:
    """`leave_out` and `include` hold refs, and `links` names more to leave out."""

    leave_out: tuple[str, ...] = ()
    links: str = ""
    include: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()


@dataclass(frozen=True)
class ConfirmConnection(OnConnector, word="confirm_connection"):
    chosen: ConnectFields
    form: PartFields = PartFields()
    erasing: tuple[int, int] = (0, 0)
    """How many sources and notes the form said that it would erase."""


@dataclass(frozen=True)
class OnConnection(SetsUp, OpensForm, word=None):
    title: ClassVar[str] = "Connection"

    connection: int


class ShowConnection(OnConnection, word="connection"): ...


class CloseConnection(OnConnection, word="close_connection"): ...


class ShowConnections(SetsUp, word="connections"): ...


SUBCOMMANDS: Mapping[str, Intent] = {
    intent.word: intent
    for intent in (
        Remember(),
        Recall(),
        ShowPending(),
        ShowChanges(),
        ShowBrief(),
        Connect(),
        Disconnect(),
        Projects(),
        ShowStatus(),
        Mute(),
        Unmute(),
        Forget(),
        Token(),
        Help(),
    )
}
"""What may follow `/sayso`."""
