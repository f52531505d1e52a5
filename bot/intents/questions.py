"""Passing a question to a colleague, and answering one."""

from dataclasses import dataclass

from bot.intents.base import Intent, OpensForm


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


@dataclass(frozen=True)
class OpenAnswerForm(OnQuestion, OpensForm, word="answer_form"):
    title = "Answer a colleague"
    typed: str = ""
    """What they wrote to Sayso in reply, which the form starts with."""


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
