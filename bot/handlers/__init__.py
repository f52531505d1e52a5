"""Carrying out a request. Each handler calls one use case and returns what to tell the asker."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bot import intents, job_kinds, requests
from bot.blocks import notices
from bot.blocks.elements import Rendered, refusal, with_typed
from bot.context import Bot
from bot.handlers import (
    admin,
    agent,
    ask_team,
    brief,
    capture,
    connecting,
    doubts,
    forget,
    forms,
    projects,
    reactions,
    recall,
    replies,
    review,
    revise,
    save_reactions,
    setup,
)
from bot.intents import Intent
from bot.requests import Request, Surface
from brain import usage
from brain.jobs.queue import Job
from brain.usage import Use
from policies.access import Actor, may_set_up
from policies.errors import SaysoError, UnavailableError

IntentT = TypeVar("IntentT", bound=Intent)
Handler = Callable[[Bot, Request[IntentT], Actor], Rendered | None]


def _route(intent: type[IntentT], handler: Handler[IntentT]) -> tuple[type[Intent], Handler[Any]]:
    """Pair an intent with its handler, so that mypy checks that the one fits the other."""
    return intent, handler


HANDLERS: Mapping[type[Intent], Handler[Any]] = dict(
    [
        _route(intents.Remember, capture.remember),
        _route(intents.SaveMessage, capture.save_message),
        _route(intents.SaveByReaction, save_reactions.save),
        _route(intents.TakeBackSave, save_reactions.take_back),
        _route(intents.OpenSaveForm, forms.open_save),
        _route(intents.SaveForm, capture.save_form),
        _route(intents.Recall, recall.answer),
        _route(intents.SaysWho, recall.says_who),
        _route(intents.ShowSource, recall.show_source),
        _route(intents.TurnPage, recall.turn_page),
        _route(intents.RateAnswer, agent.rate),
        _route(intents.ShowChanges, recall.show_changes),
        _route(intents.ShowBrief, brief.show_brief),
        _route(intents.MarkFreelancer, brief.mark_guests),
        _route(intents.MarkContact, brief.mark_guests),
        _route(intents.Doubt, doubts.doubt),
        _route(intents.DoubtEvidence, doubts.doubt_evidence),
        _route(intents.OpenCorrectionForm, doubts.open_correction),
        _route(intents.SaveCorrection, doubts.save_correction),
        _route(intents.DraftQuestion, ask_team.draft),
        _route(intents.SendQuestion, ask_team.send),
        _route(intents.WithdrawQuestion, ask_team.withdraw),
        _route(intents.OpenAnswerForm, ask_team.open_answer),
        _route(intents.AnswerQuestion, ask_team.answer),
        _route(intents.OpenPassOnForm, ask_team.open_pass_on),
        _route(intents.PassOnQuestion, ask_team.pass_on),
        _route(intents.DeclineQuestion, ask_team.decline),
        _route(intents.ShowPending, review.show_pending),
        _route(intents.ShowHome, review.show_home),
        _route(intents.Promote, review.promote),
        _route(intents.Replace, review.replace),
        _route(intents.KeepBoth, review.keep_both),
        _route(intents.Reject, review.reject),
        _route(intents.Hold, review.hold),
        _route(intents.Confirm, review.confirm),
        _route(intents.Retire, review.retire),
        _route(intents.Undo, review.undo),
        _route(intents.ConfirmAll, review.confirm_all),
        _route(intents.UndoAll, review.undo_all),
        _route(intents.DecideAll, review.decide_all),
        _route(intents.React, reactions.react),
        _route(intents.TakeBack, reactions.take_back),
        _route(intents.OpenEditForm, forms.open_edit),
        _route(intents.Edit, revise.edit),
        _route(intents.ShowSimilar, revise.show_similar),
        _route(intents.Merge, revise.merge),
        _route(intents.Share, revise.share),
        _route(intents.Forget, forget.forget),
        _route(intents.Erase, forget.erase),
        _route(intents.Connect, admin.connect),
        _route(intents.Disconnect, admin.disconnect),
        _route(intents.Projects, projects.command),
        _route(intents.MergeProjects, projects.merge),
        _route(intents.AnswerSuggestion, projects.answer_suggestion),
        _route(intents.ShowStatus, admin.show_status),
        _route(intents.Mute, admin.mute),
        _route(intents.Unmute, admin.mute),
        _route(intents.Token, admin.token),
        _route(intents.Help, admin.guide),
        _route(intents.OpenReviewForm, setup.open_review),
        _route(intents.ChooseReviewChannel, setup.choose_review),
        _route(intents.OpenProjectForm, setup.open_project),
        _route(intents.AddProject, setup.add_project),
        _route(intents.OpenConnectForm, connecting.open_connect),
        _route(intents.PreviewConnection, connecting.preview),
        _route(intents.ConfirmConnection, connecting.confirm),
        _route(intents.ShowConnection, connecting.show),
        _route(intents.CloseConnection, connecting.close),
        _route(intents.OpenWithheldForm, connecting.open_withheld),
        _route(intents.IncludeWithheld, connecting.include_withheld),
        _route(intents.ShowConnections, connecting.show_all),
    ]
)


def dispatch(bot: Bot, job: Job, handler: Handler[Intent] | None = None) -> None:
    """Every request passes through here, and only a member's goes further (rule 7)."""
    request = requests.load(job_kinds.REQUEST.payload_of(job))
    person = bot.person(request.person_id)
    if not person.member:
        # A client's reaction was not meant for Sayso, and gets no answer.
        if request.surface is not Surface.REACTION:
            replies.reply(bot, request, notices.MEMBERS_ONLY, refused=True)
        return
    actor = Actor.of(person)
    if isinstance(request.intent, intents.SetsUp) and not may_set_up(actor, bot.brain.reviewers):
        replies.reply(bot, request, notices.ADMINS_ONLY, refused=True)
        return
    with agent.working(bot, request) as shown:
        _carry_out(bot, shown, actor, handler or HANDLERS[type(request.intent)])
    if use := _use_in(request):
        usage.record(bot.brain, use)


def _carry_out(bot: Bot, request: Request[Intent], actor: Actor, handler: Handler[Intent]) -> None:
    form = getattr(request.intent, "form", None)
    fields = form if isinstance(form, intents.NoteFields) else None
    try:
        project = fields.project if fields else ""
        content = projects.remarking_if_new(
            bot, project, actor, lambda: handler(bot, request, actor)
        )
    except UnavailableError:
        raise
    except SaysoError as error:
        typed = fields.text if fields else None
        content = with_typed(refusal(error), typed) if typed else refusal(error)
        replies.reply(bot, request, content, refused=True)
    else:
        if content:
            replies.reply(bot, request, content)


def _use_in(request: Request[Intent]) -> Use | None:
    """What a request counts as in Home's totals."""
    if isinstance(request.intent, intents.ShowBrief) and not request.intent.again:
        return Use.BRIEF
    return Use.QUESTION if recall.is_question(request) else None
