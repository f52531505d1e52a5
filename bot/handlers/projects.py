"""`/sayso project`, and the buttons that it shows."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot import channel_privacy, intents
from bot.blocks import projects as blocks
from bot.blocks.elements import Rendered, inline, notice
from bot.context import Bot
from bot.requests import Request, Surface
from brain.notes.filing import known_projects
from brain.organize import manage, suggestions
from brain.projects.directory import same_name
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor, Privacy, audience_in
from policies.errors import RefusedError
from policies.labels import Audience
from policies.projects import Project

_DASHES = r"(?:--|[—–])"
"""Slack's clients may turn two hyphens into a dash."""
_CHANNEL = re.compile(rf"(?:(?:{_DASHES}channel|\bin) +)?<#(\w+)(?:\|[^<>]*)?>", re.I)
_LEAD = re.compile(rf"(?:(?:{_DASHES}|\b)(?:lead|led by):? +)?<@(\w+)(?:\|[^<>]*)?>", re.I)
_BEFORE_ALIASES = re.compile(rf" (?:aka|{_DASHES}?alias|nicknames?):? ", re.I)
_UNPICKED = re.compile(rf"(?:^|\s)(?:[#@]|{_DASHES})\w")
_QUOTED_PAIR = re.compile(r'("[^"]+"|“[^”]+”|\S+) ("[^"]+"|“[^”]+”|\S+)')


@dataclass(frozen=True, slots=True)
class _Details:
    """What follows `add` or `remove`."""

    name: str
    aliases: list[str]
    channels: list[str]
    lead: str | None


def command(bot: Bot, request: Request[intents.Projects], actor: Actor) -> Rendered:
    verb, _, rest = " ".join(request.text.split()).partition(" ")
    match verb.lower():
        case "" | "list" | "suggest":
            return _overview(bot, actor)
        case "add" if rest:
            project = _add(bot, request.channel, _details(rest), actor)
        case "remove" if rest:
            project = _remove(bot, _details(rest), actor)
        case "rename" if names := _pair(rest, "to"):
            project = manage.rename(bot.brain, *names, actor)
        case "merge" if names := _pair(rest, "into"):
            return blocks.confirm_merge(*manage.plan_merge(bot.brain, *names, actor))
        case "add" | "remove" | "rename" | "merge" | "help":
            return notice(blocks.USAGE)
        case _:
            return _overview(bot, actor, plain_text(request.text))
    return _saved(bot, project, actor)


def merge(bot: Bot, request: Request[intents.MergeProjects], actor: Actor) -> Rendered:
    ids = request.intent.merged, request.intent.kept
    both = known_projects(bot.brain, actor.clearance).among(ids)
    if len(both) < len(ids):
        return notice("One of those projects is not there any more, so nothing changed.")
    merged = manage.merge(bot.brain, both[0].name, both[1].name, actor)
    return _saved(bot, merged, actor)


def answer_suggestion(
    bot: Bot, request: Request[intents.AnswerSuggestion], actor: Actor
) -> Rendered:
    accepted = request.intent.accepted
    decide = suggestions.accept if accepted else suggestions.dismiss
    decide(bot.brain, [request.intent.suggestion], actor)
    news = notice("It belongs to that project now." if accepted else "I will not ask that again.")
    return _overview(bot, actor).under(news) if request.surface is Surface.REPLY else news


def remarking_if_new(
    bot: Bot, typed: str, actor: Actor, save: Callable[[], Rendered | None]
) -> Rendered | None:
    """Save a form, and say if that made a project, since a typo keeps a note out of a brief."""
    if not typed or same_name(known := known_projects(bot.brain, actor.clearance).projects, typed):
        return save()
    content = save()
    if not same_name(known_projects(bot.brain, actor.clearance).projects, typed):
        return content
    names = {name.casefold(): project.name for project in known for name in project.names}
    nearest = difflib.get_close_matches(typed.casefold(), names, n=1)
    advice = f" If you meant {inline(names[nearest[0]])}, use *Edit*." if nearest else ""
    remark = notice(f":warning: “{inline(typed)}” is a new project.{advice}")
    return replace(content.under(remark), brief=content.brief) if content else remark


def _saved(bot: Bot, project: Project, actor: Actor) -> Rendered:
    return blocks.changed(_as_shown(bot, project, actor), lambda lead: bot.person(lead).name)


def _overview(bot: Bot, actor: Actor, name: str | None = None) -> Rendered:
    """Slack is asked first whether any channel that would be shown has turned private."""
    channels = [each for p in manage.listed(bot.brain, actor.clearance) for each in p.channels]
    offered = suggestions.listed(bot.brain, actor.clearance)
    channels += [each.target for each in offered if each.place is suggestions.Place.CHANNEL]
    if [each for each in channels if channel_privacy.narrow_if_private(bot, each)]:
        offered = suggestions.listed(bot.brain, actor.clearance)
    known = known_projects(bot.brain, actor.clearance)
    projects = [known.get(name)] if name else known.projects
    return blocks.overview(
        [_as_shown(bot, project, actor) for project in projects],
        lambda lead: bot.person(lead).name,
        [each for each in offered if not name or each.project.id == projects[0].id],
    )


def _add(bot: Bot, typed_in: str, details: _Details, actor: Actor) -> Project:
    """A project that is added in a private channel is known only there, until it has more."""
    channels = {channel: _audience(bot, channel, actor) for channel in details.channels}
    if None in channels.values():
        raise RefusedError("I see a private channel only after /invite @Sayso.")
    if details.lead and not bot.person(details.lead).member:
        raise RefusedError("A project's lead must be a full member of this workspace.")
    return manage.add(
        bot.brain,
        details.name,
        actor,
        aliases=details.aliases,
        channels=channels,
        lead=details.lead,
        audience=_audience(bot, typed_in, actor) or Audience.person(actor.id),
    )


def _remove(bot: Bot, details: _Details, actor: Actor) -> Project:
    if not (details.aliases or details.channels or details.lead):
        raise RefusedError(
            "Say which nickname, channel or lead to remove. Only the operator can erase a project."
        )
    return manage.remove(
        bot.brain,
        details.name,
        actor,
        aliases=details.aliases,
        channels=details.channels,
        lead=bool(details.lead),
    )


def _audience(bot: Bot, channel: str, actor: Actor) -> Audience | None:
    """A channel's audience, or None if it is a DM, or Sayso or the actor cannot see it."""
    conversation = bot.conversation(channel)
    audience = audience_in(conversation, actor.id)
    seen = conversation.privacy is not Privacy.DIRECT and actor.clearance.allows(audience)
    return audience if seen else None


def _as_shown(bot: Bot, project: Project, actor: Actor) -> Project:
    """The operator may have named a private channel that Sayso is not in."""
    seen = tuple(each for each in project.channels if _audience(bot, each, actor))
    return replace(project, channels=seen)


def _details(mrkdwn: str) -> _Details:
    leads = _LEAD.findall(mrkdwn)
    words = plain_text(_LEAD.sub(" ", _CHANNEL.sub(" ", mrkdwn)))
    name, *aliases = _BEFORE_ALIASES.split(f"{words} ")
    if len(leads) > 1:
        raise RefusedError("A project has one lead.")
    if any(map(_UNPICKED.search, (name, *aliases))):
        raise RefusedError("Pick each channel and the lead from the menu that Slack offers.")
    nicknames = [_unquoted(each) for group in aliases for each in group.split(",")]
    named = _unquoted(name)
    return _Details(
        named, [*filter(None, nicknames)], _CHANNEL.findall(mrkdwn), leads[0] if leads else None
    )


def _pair(mrkdwn: str, joiner: str) -> tuple[str, str] | None:
    """Two names: quoted, of one word each, or on either side of a word such as "to"."""
    text = plain_text(mrkdwn)
    quoted = rf'(["“][^"”]+["”]) {joiner} (.+)'
    joined = re.fullmatch(quoted, text, re.I) or re.fullmatch(rf"(.+?) {joiner} (.+)", text, re.I)
    found = _QUOTED_PAIR.fullmatch(text) or joined
    return (_unquoted(found[1]), _unquoted(found[2])) if found else None


def _unquoted(name: str) -> str:
    return name.strip(' ,"“”')
