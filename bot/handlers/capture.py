"""Saving a member's own words, or a message."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from bot import channel_privacy
from bot.blocks.elements import Rendered, notice
from bot.blocks.note_card import known
from bot.cards import announce, render
from bot.context import Bot
from bot.handlers import message_events, replies
from bot.requests import Request, Surface
from brain.evidence import chat
from brain.notes import capture, shortlists
from brain.notes.queries import get_note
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
from policies.intake import Run
from policies.labels import Audience, Intake, Labels, Provenance
from policies.notes import Candidate, Citation, Kind, Note, State
from policies.text import digest


@dataclass(frozen=True, slots=True)
class Said:
    """A message that is being saved, in a form that survives a trip through JSON."""

    ts: str
    quote: str
    url: str | None
    author: str | None
    author_id: str | None
    speaker: str
    forwarded: bool

    @classmethod
    def read(cls, bot: Bot, channel: str, message: Record) -> "Said":
        passage = Channel(channel, "", bot.directory).passage(message)
        if passage is None:
            raise RefusedError("There are no words there to save. I never save my own messages.")
        who = passage.author, passage.author_id, passage.speaker
        forwarded = bool(content_of(message).forwards)
        return cls(message["ts"], redact(passage.text), passage.url, *who, forwarded)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def remember(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    """`/remember`, or "remember …" in a mention or a DM."""
    text = plain_text(ask.text, bot.directory).strip()
    if not text:
        return notice("Tell me what to remember, or react to a message with :brain:.")
    candidate = replace(
        capture.in_own_words(bot.brain, text), author=actor.name, author_id=actor.id
    )
    if ask.surface is Surface.COMMAND:
        return _save(bot, ask, actor, replace(candidate, origin=f"command:{ask.id}"), None)
    said = Said.read(bot, ask.channel, ask.args["message"])
    return _save(bot, ask, actor, candidate, replace(said, quote=candidate.body))


def save_message(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    """:brain: on a message, or a forward to Sayso."""
    message = ask.args.get("message") or fetch_message(bot.api, ask.channel, ask.args["ts"])
    if message is None:
        raise NotFoundError("That message is no longer there.")
    # A reaction does not say which thread it is in, and its receipt belongs there.
    ask = replace(ask, thread_ts=thread_of(message))
    said = Said.read(bot, ask.channel, message)
    if content := _save(bot, ask, actor, _as_said(bot, said), said):
        replies.reply(bot, ask, content)
    return None


def save_form(bot: Bot, ask: Request, actor: Actor) -> Rendered | None:
    """The shortcut's form. New words are the saver's, and the speaker keeps the quote."""
    form: Mapping[str, str] = ask.args["form"]
    said = Said(**ask.args["said"])
    reworded = "text" in form and digest(form["text"]) != ask.args["whole"]
    if not reworded and digest(said.quote.strip()) != ask.args["whole"]:
        # A form's metadata cannot carry a long message, nor its field a very long one.
        whole = None if "text" in form else fetch_message(bot.api, ask.channel, said.ts)
        quote = Said.read(bot, ask.channel, whole).quote if whole else form.get("text", said.quote)
        said = replace(said, quote=quote)
    candidate = _as_said(bot, said)
    if reworded:
        candidate = capture.in_own_words(bot.brain, form["text"])
        candidate = replace(candidate, author=actor.name, author_id=actor.id)
    candidate = replace(candidate, kind=Kind(form["kind"]), project=form["project"])
    return _save(bot, ask, actor, candidate, said)


def project_of(bot: Bot, channel: str) -> str | None:
    with bot.brain.db.read() as tx:
        stored = message_events.connected(tx, channel)
    return stored.connection.project if stored else None


def _as_said(bot: Bot, said: Said) -> Candidate:
    candidate = capture.in_own_words(bot.brain, said.quote)
    return replace(candidate, author=said.author, author_id=said.author_id)


def _save(
    bot: Bot, ask: Request, actor: Actor, candidate: Candidate, said: Said | None
) -> Rendered | None:
    conversation = bot.conversation(ask.channel)
    run = _run(actor, conversation, forwarded=bool(said and said.forwarded))
    if run.channel:
        channel_privacy.narrow_if_private(bot, run.channel)
    project = project_of(bot, ask.channel) if candidate.project is None else candidate.project
    candidate = replace(candidate, project=project or None)
    if said:
        citation = _citation(bot, ask.channel, run, said)
        candidate = replace(candidate, citations=(citation,), origin=citation.ref)
    if note := _saved_already(bot, ask, actor, candidate):
        return _receipt(bot, ask, actor, note)
    outcome = capture.save(bot.brain, run, candidate)
    if outcome.note:
        return _receipt(bot, ask, actor, outcome.note)
    if outcome.drop and (twin := outcome.drop.duplicate_of):
        return channel_privacy.render_checked(bot, lambda: known(_reread(bot, actor, twin)))
    raise RefusedError(f"Not saved. {outcome.reason}")


def _run(actor: Actor, conversation: Conversation, *, forwarded: bool) -> Run:
    """A forward may come from anywhere, so it is the saver's alone."""
    audience = audience_in(conversation, actor.id)
    if forwarded or conversation.privacy is Privacy.DIRECT or not actor.clearance.allows(audience):
        return Run.save(actor, Audience.person(actor.id))
    return Run.save(actor, audience, conversation.id)


def _citation(bot: Bot, channel: str, run: Run, said: Said) -> Citation:
    ref = ref_of(channel, said.ts)
    with bot.brain.db.read() as tx:
        number = chat.passage_number(tx, ref)
    return Citation(
        number,
        ref,
        said.quote,
        Labels(Intake.EXTERNAL, Provenance.EVIDENCE, run.labels.audience),
        basis=False,
        channel=run.channel,
        url=said.url,
        author=said.author,
        speaker=Speaker(said.speaker),
        at=time_of(said.ts),
    )


def _saved_already(bot: Bot, ask: Request, actor: Actor, candidate: Candidate) -> Note | None:
    """The note that an interrupted attempt at this same ask made, even if undone since."""
    with bot.brain.db.read() as tx:
        found = shortlists.from_origin(tx, candidate.origin or "", actor.clearance)
    return next((n for n in found if n.owner_id == actor.id and n.created_at >= ask.at), None)


def _receipt(bot: Bot, ask: Request, actor: Actor, note: Note) -> Rendered | None:
    """What was said to Sayso in a message is answered with a card, where all there may see it."""
    place = ask.channel, actor.id if ask.args.get("direct") else None
    if ask.surface is Surface.MESSAGE and bot.readers(*place).allows(note.labels.audience):
        thread_ts = ask.thread_ts or (None if place[1] else ask.args["message"]["ts"])
        announce.show_note(bot, note, place, thread_ts)
        return None
    waits = "These are not a teammate's words, so the note needs a yes before I recall it."
    opening = waits if note.state is State.PENDING else None
    return channel_privacy.render_checked(
        bot, lambda: render.note_card(bot, _reread(bot, actor, note), opening)
    )


def _reread(bot: Bot, actor: Actor, note: Note) -> Note:
    with bot.brain.db.read() as tx:
        return get_note(tx, note.id, actor.clearance)
