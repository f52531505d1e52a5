"""What a person can ask for, each with its arguments.

An intent's `word` and field names are stored in queued jobs and in buttons already posted, so they
never change, and a field added later needs a default.
"""

from collections.abc import Mapping
from typing import Any

from bot.intents.admin import (
    AnswerSuggestion,
    Connect,
    Disconnect,
    Help,
    MergeProjects,
    Mute,
    Projects,
    ShowStatus,
    Token,
    Unmute,
)
from bot.intents.asking import (
    Doubt,
    RateAnswer,
    Recall,
    SaysWho,
    ShowBrief,
    ShowChanges,
    ShowHome,
    ShowPending,
    ShowSource,
    TurnPage,
)
from bot.intents.base import BY_WORD, Intent, OnNote, OpensForm, adapter_for
from bot.intents.deciding import (
    EMOJI,
    Choice,
    Confirm,
    ConfirmAll,
    DecideAll,
    Hold,
    KeepBoth,
    OnReaction,
    Promote,
    React,
    Reject,
    Replace,
    Retire,
    TakeBack,
    Undo,
    UndoAll,
)
from bot.intents.questions import (
    AnswerFields,
    AnswerQuestion,
    DeclineQuestion,
    DraftQuestion,
    OnQuestion,
    OpenAnswerForm,
    OpenPassOnForm,
    PassOnFields,
    PassOnQuestion,
    SendQuestion,
    WithdrawQuestion,
)
from bot.intents.revising import Edit, Erase, Forget, Merge, OpenEditForm, Share, ShowSimilar
from bot.intents.saving import NoteFields, OpenSaveForm, Remember, Said, SaveForm, SaveMessage
from bot.intents.setup import (
    AddProject,
    ChooseReviewChannel,
    CloseConnection,
    ConfirmConnection,
    ConnectFields,
    OnConnection,
    OnConnector,
    OpenConnectForm,
    OpenProjectForm,
    OpenReviewForm,
    PartFields,
    PreviewConnection,
    ProjectFields,
    ReviewFields,
    SetsUp,
    ShowConnection,
    ShowConnections,
)

__all__ = [
    "BY_WORD",
    "EMOJI",
    "SUBCOMMANDS",
    "AddProject",
    "AnswerFields",
    "AnswerQuestion",
    "AnswerSuggestion",
    "Choice",
    "ChooseReviewChannel",
    "CloseConnection",
    "Confirm",
    "ConfirmAll",
    "ConfirmConnection",
    "Connect",
    "ConnectFields",
    "DecideAll",
    "DeclineQuestion",
    "Disconnect",
    "Doubt",
    "DraftQuestion",
    "Edit",
    "Erase",
    "Forget",
    "Help",
    "Hold",
    "Intent",
    "KeepBoth",
    "Merge",
    "MergeProjects",
    "Mute",
    "NoteFields",
    "OnConnection",
    "OnConnector",
    "OnNote",
    "OnQuestion",
    "OnReaction",
    "OpenAnswerForm",
    "OpenConnectForm",
    "OpenEditForm",
    "OpenPassOnForm",
    "OpenProjectForm",
    "OpenReviewForm",
    "OpenSaveForm",
    "OpensForm",
    "PartFields",
    "PassOnFields",
    "PassOnQuestion",
    "PreviewConnection",
    "ProjectFields",
    "Projects",
    "Promote",
    "RateAnswer",
    "React",
    "Recall",
    "Reject",
    "Remember",
    "Replace",
    "Retire",
    "ReviewFields",
    "Said",
    "SaveForm",
    "SaveMessage",
    "SaysWho",
    "SendQuestion",
    "SetsUp",
    "Share",
    "ShowBrief",
    "ShowChanges",
    "ShowConnection",
    "ShowConnections",
    "ShowHome",
    "ShowPending",
    "ShowSimilar",
    "ShowSource",
    "ShowStatus",
    "TakeBack",
    "Token",
    "TurnPage",
    "Undo",
    "UndoAll",
    "Unmute",
    "WithdrawQuestion",
    "parse",
]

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


def parse(word: str, arguments: Mapping[str, Any]) -> Intent:
    """The intent that was stored as a word and its arguments."""
    if word in tuple(Choice) and "note" not in arguments:
        # Version 0.1.0 stored bulk decisions and reactions under the word of the choice itself.
        arguments = {**arguments, "choice": word}
        word = DecideAll.word if "notes" in arguments else React.word
    return adapter_for(word).validate_python(arguments)
