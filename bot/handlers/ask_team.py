"""Ask the team: drafting and sending a question, and what a colleague does with it."""

from bot import channel_privacy, intents
from bot.blocks import question_forms, questions
from bot.blocks.elements import Rendered, inline, notice, refusal, with_typed
from bot.cards.questions import load, tell_asker
from bot.context import Bot
from bot.handlers import replies
from bot.handlers.review import card
from bot.requests import Request, form_metadata
from brain.notes.capture import Outcome
from brain.questions import answering, asking, colleagues
from policies.access import Actor
from policies.errors import NotFoundError, RefusedError
from policies.questions import OpenQuestion


def draft(bot: Bot, request: Request[intents.DraftQuestion], actor: Actor) -> Rendered:
    def build() -> Rendered:
        drafted = _drafted(bot, request, actor)
        found = colleagues.likeliest(bot.brain, drafted, actor.clearance, bot)
        return questions.confirmation(drafted, found, request.intent)

    return channel_privacy.render_checked(bot, build)


def send(bot: Bot, request: Request[intents.SendQuestion], actor: Actor) -> Rendered:
    drafted = _drafted(bot, request, actor)
    if str(drafted.audience) != request.intent.audience:
        return draft(bot, request, actor).under(notice("Who would see this has changed."))
    colleague = bot.person(request.intent.to) if request.intent.to else None
    question = asking.send(bot.brain, drafted, colleague)
    return questions.sent(question, colleague.name if colleague else None)


def withdraw(bot: Bot, request: Request[intents.WithdrawQuestion], actor: Actor) -> Rendered:
    asking.withdraw(bot.brain, request.intent.question, actor)
    return notice("Withdrawn. I keep nothing of it.")


def open_answer(bot: Bot, request: Request[intents.OpenAnswerForm], actor: Actor) -> None:
    question = load(bot, request.intent.question, actor.clearance)
    metadata = form_metadata(request, intents.AnswerQuestion(question.id))
    readers = question.note_audience(actor.id)
    form = question_forms.answer_form(question, readers, metadata, request.intent.typed)
    replies.show_form(bot, request, form)


def answer(bot: Bot, request: Request[intents.AnswerQuestion], actor: Actor) -> Rendered:
    """The question is closed last, so that a job which is cut short can still send the reply."""
    form = request.intent.form
    if not form.answer:
        raise RefusedError("That answer has no words in it.")
    try:
        question = load(bot, request.intent.question, actor.clearance)
    except NotFoundError as error:
        return with_typed(refusal(error), form.answer)
    saved = Outcome()
    if form.save:
        today = request.at.astimezone(bot.timezone).date()
        saved = answering.save_answer(bot.brain, question, form.answer, actor, request.at, today)
    shared = saved.note if question.audience.scope != "person" else None
    reply = questions.answered(question, actor.name, form.answer, shared)
    reached = tell_asker(bot, question, f"answered:{request.id}", reply)
    asking.close(bot.brain, question.id)
    asker = inline(bot.person(question.asker_id).name)
    line = f"I sent your answer to {asker}." if reached else f"I could not reach {asker}."
    if saved.note:
        return card(bot, actor, saved.note.id, line)
    return notice(f"{line} It is not saved as a note. {inline(saved.reason, 200)}".strip())


def open_pass_on(bot: Bot, request: Request[intents.OpenPassOnForm], actor: Actor) -> None:
    question = load(bot, request.intent.question, actor.clearance)
    asking.check_holder(question, actor)
    metadata = form_metadata(request, intents.PassOnQuestion(question.id))
    replies.show_form(bot, request, question_forms.pass_on_form(question, metadata))


def pass_on(bot: Bot, request: Request[intents.PassOnQuestion], actor: Actor) -> Rendered:
    question = load(bot, request.intent.question, actor.clearance)
    colleague = bot.person(request.intent.form.colleague)
    asking.pass_on(bot.brain, question.id, actor, colleague)
    return notice(f"I asked {inline(colleague.name)}.")


def decline(bot: Bot, request: Request[intents.DeclineQuestion], actor: Actor) -> Rendered:
    asking.pass_on(bot.brain, request.intent.question, actor, None)
    return notice("Declined. It no longer waits for you.")


def _drafted(bot: Bot, request: Request[intents.DraftQuestion], actor: Actor) -> OpenQuestion:
    place, intent = bot.conversation(request.channel), request.intent
    return asking.draft(bot.brain, intent.question, actor, place, shared=intent.shared)
