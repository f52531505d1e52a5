"""Saving a member's own words, or a message."""

from dataclasses import replace
from datetime import date, datetime

from bot import channel_privacy, intents
from bot.blocks.elements import Rendered, notice
from bot.blocks.note_card import known
from bot.cards import announce
from bot.cards.destinations import Destination
from bot.context import Bot
from bot.handlers.questions import question_answered
from bot.handlers.review import card
from bot.intents import Intent, Said
from bot.requests import Request, Surface
from brain.cards import CardState
from brain.evidence import channels
from brain.evidence.erased import by_erased_person
from brain.notes import capture, deferred
from brain.notes.capture import Outcome
from brain.notes.view import view_note
from brain.redaction import redact
from connectors.slack.channels import fetch_message
from connectors.slack.content import content_of
from connectors.slack.messages import Channel
from connectors.slack.mrkdwn import plain_text
from connectors.slack.refs import ref_of, thread_of, time_of
from connectors.slack.workspace import Record
from policies.access import Actor, Conversation, Privacy, audience_in
from policies.errors import NotFoundError, RefusedError
from policies.evidence import Speaker
from policies.gate import without_pins
from policies.intake import Run
from policies.labels import Audience, Intake, Labels, Provenance
from policies.language.note_text import title_of_reply
from policies.notes import Candidate, Citation, Note, State
from policies.text import digest


def read_message(bot: Bot, channel: str, message: Record) -> Said:
    passage = Channel(channel, "", bot.directory).passage(message)
    if passage is None:
        raise RefusedError("There are no words there to save. I never save my own messages.")
    forwards, speaker = content_of(message).forwards, passage.speaker
    outsiders = [each for each in forwards if not _is_member(bot, each.get("author_id"))]
    if forwards and not outsiders and _is_member(bot, message.get("user")):
        speaker = Speaker.UNKNOWN  # A forward needs a yes, but a teammate's is no outsider's claim.
    claimant = next((each.get("author_name") for each in outsiders), None)
    who = passage.author, passage.author_id, speaker
    return Said(message["ts"], redact(passage.text), passage.url, *who, bool(forwards), claimant)


def refuse_if_erased(bot: Bot, said: Said, saver: Actor) -> None:
    """Only an erased person can put their own words in again."""
    author = None if said.author_id == saver.id else said.author_id or said.author
    if by_erased_person(bot.brain, author, said.quote):
        raise RefusedError(
            "That holds the words of someone who was erased from Sayso, so I can't save it. "
            "If the team needs the fact, `/remember` it in your own words."
        )


def _is_member(bot: Bot, person_id: str | None) -> bool:
    return person_id is not None and bot.person(person_id).member


def remember(bot: Bot, request: Request[intents.Remember], actor: Actor) -> Rendered | None:
    """`/remember`, or "remember …" in a mention or a DM."""
    text = plain_text(request.text, bot.directory).strip()
    if not text:
        return notice("Tell me what to remember, or react to a message with :brain:.")
    candidate = replace(worded(bot, text, request.at), author=actor.name, author_id=actor.id)
    if request.surface is Surface.COMMAND:
        return _save(bot, request, actor, replace(candidate, origin=f"command:{request.id}"), None)
    said = read_message(bot, request.channel, request.message)
    return _save(bot, request, actor, candidate, replace(said, quote=text))


def save_message(bot: Bot, request: Request[intents.SaveMessage], actor: Actor) -> Rendered | None:
    """A forward to Sayso, or a :brain: that an earlier release queued."""
    message = request.message or fetch_message(bot.api, request.channel, request.intent.ts)
    if message is None:
        raise NotFoundError("That message is no longer there.")
    return save_as_said(bot, request, actor, message)


def save_as_said(
    bot: Bot, request: Request[Intent], actor: Actor, message: Record
) -> Rendered | None:
    said = read_message(bot, request.channel, message)
    request = replace(request, thread_ts=thread_of(message))
    return _save(bot, request, actor, _as_said(bot, said), said)


def save_form(bot: Bot, request: Request[intents.SaveForm], actor: Actor) -> Rendered | None:
    """The shortcut's form. New words are the saver's, and the speaker keeps the quote."""
    form, said, original = request.intent.form, request.intent.said, request.intent.whole
    if form.text is not None and digest(form.text) != original:
        candidate = worded(bot, form.text, time_of(said.ts))
        candidate = replace(candidate, author=actor.name, author_id=actor.id)
    else:
        if digest(said.quote.strip()) != original:
            # The form's metadata held only the start of a long message.
            said = replace(said, quote=form.text or _fetch_quote(bot, request.channel, said))
        candidate = _as_said(bot, said)
    return _save(bot, request, actor, as_entered(candidate, form), said)


def as_entered(candidate: Candidate, form: intents.NoteFields) -> Candidate:
    """With the kind, project and end date that the form holds."""
    ends_on = date.fromisoformat(form.ends_on) if form.ends_on else candidate.ends_on
    return replace(candidate, kind=form.kind, project=form.project, ends_on=ends_on)


def _fetch_quote(bot: Bot, channel: str, said: Said) -> str:
    """All of a message that was too long for the form's field, if Slack still has it."""
    message = fetch_message(bot.api, channel, said.ts)
    return read_message(bot, channel, message).quote if message else said.quote


def _as_said(bot: Bot, said: Said) -> Candidate:
    candidate = worded(bot, said.quote, time_of(said.ts))
    return replace(candidate, author=said.author, author_id=said.author_id)


def worded(bot: Bot, text: str, said_at: datetime) -> Candidate:
    """ "Tomorrow" is read against the team's own day, on which it was said."""
    return capture.in_own_words(bot.brain, text, said_at.astimezone(bot.timezone).date())


def _save(
    bot: Bot, request: Request[Intent], actor: Actor, candidate: Candidate, said: Said | None
) -> Rendered | None:
    conversation = bot.conversation(request.channel)
    run = _run(actor, conversation, forwarded=bool(said and said.forwarded))
    if run.channel:
        channel_privacy.narrow_if_private(bot, run.channel)
    if said:
        refuse_if_erased(bot, said, actor)
        citation = _citation(bot, request.channel, run, said)
        candidate = replace(candidate, citations=(citation,), origin=citation.ref)
        candidate = replace(candidate, claimed_by=said.claimed_by)
        addressed_to_sayso = isinstance(request.intent, intents.Remember)
        if (
            not (said.forwarded or addressed_to_sayso)
            and without_pins(candidate.body) == said.quote.strip()
        ):
            candidate = _with_question(bot, request, run, candidate, said)
    return saved(bot, request, actor, deferred.save(bot.brain, run, candidate, request.at))


def saved(bot: Bot, request: Request[Intent], actor: Actor, outcome: Outcome) -> Rendered | None:
    """What to tell someone about their save."""
    if outcome.note:
        return _receipt(bot, request, actor, outcome.note)
    if outcome.drop and (twin := outcome.drop.duplicate_of):
        return channel_privacy.render_checked(
            bot, lambda: known(view_note(bot.brain, twin.id, actor.clearance))
        )
    raise RefusedError(f"Not saved. {outcome.reason}")


def _with_question(
    bot: Bot, request: Request[Intent], run: Run, candidate: Candidate, reply: Said
) -> Candidate:
    """A reply such as "ok, option B then" is saved under the question that it answers."""
    asked = question_answered(bot, request.channel, request.thread_ts, reply.ts, reply.quote)
    if asked is None or asked.key is None:
        return candidate
    if by_erased_person(bot.brain, asked.author_id or asked.author, asked.text):
        return candidate
    said = Said(
        asked.key, asked.text, asked.url, asked.author, asked.author_id, asked.speaker, False
    )
    question = worded(bot, said.quote, time_of(said.ts)).body
    return replace(
        candidate,
        title=title_of_reply(question, candidate.body),
        body=f"{question}\n{candidate.body}",
        citations=(*candidate.citations, _citation(bot, request.channel, run, said)),
    )


def _run(actor: Actor, conversation: Conversation, *, forwarded: bool) -> Run:
    """A forward may come from anywhere, so it is the saver's alone."""
    audience = audience_in(conversation, actor.id)
    if forwarded or conversation.privacy is Privacy.DIRECT or not actor.clearance.allows(audience):
        return Run.save(actor, Audience.person(actor.id))
    return Run.save(actor, audience, conversation.id)


def _citation(bot: Bot, channel: str, run: Run, said: Said) -> Citation:
    return Citation(
        channels.message_status(bot.brain, channel, said.ts).passage_id,
        ref_of(channel, said.ts),
        said.quote,
        Labels(Intake.EXTERNAL, Provenance.EVIDENCE, run.labels.audience),
        basis=False,
        channel=run.channel,
        url=said.url,
        author=said.author,
        speaker=said.speaker,
        at=time_of(said.ts),
    )


def _receipt(bot: Bot, request: Request[Intent], actor: Actor, note: Note) -> Rendered | None:
    """What was said to Sayso in a message is answered with a card, where all there may see it."""
    here = Destination(request.channel, actor.id if request.direct else None)
    if request.surface is Surface.MESSAGE and here.clearance(bot).allows(note.labels.audience):
        thread_ts = request.thread_ts or (None if request.direct else request.message["ts"])
        if announce.show_note(bot, note, here, thread_ts).state is CardState.POSTED:
            return None
    waits = "A teammate did not write this here, so the note needs a yes before I recall it."
    return card(bot, actor, note.id, waits if note.state is State.PENDING else None)
