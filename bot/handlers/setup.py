"""Choosing the review channel and adding a project, from Home."""

from bot import intents
from bot.blocks import projects, setup_forms
from bot.blocks.elements import Rendered, notice
from bot.blocks.forms import modal
from bot.blocks.setup_forms import Options
from bot.context import Bot
from bot.handlers import replies
from bot.requests import Request, form_metadata
from brain.cards import review_channel
from brain.evidence import channels
from brain.organize import manage
from connectors.slack.channels import memberships
from policies.access import Actor, Privacy, audience_in
from policies.errors import RefusedError
from policies.labels import Audience


def open_review(
    bot: Bot, request: Request[intents.OpenReviewForm], actor: Actor
) -> Rendered | None:
    _check_not_fixed(bot)
    if not (offered := channel_options(bot, actor, first=bot.review_channel)):
        return notice(setup_forms.NO_CHANNELS)
    blocks = setup_forms.review(offered, bot.review_channel)
    metadata = form_metadata(request, intents.ChooseReviewChannel())
    replies.show_form(bot, request, modal(request.intent.title, "Save", metadata, blocks))
    return None


def choose_review(
    bot: Bot, request: Request[intents.ChooseReviewChannel], actor: Actor
) -> Rendered:
    _check_not_fixed(bot)
    conversation = bot.conversation(request.intent.form.channel)
    readable = actor.clearance.allows(audience_in(conversation, actor.id))
    inside = bot.directory.is_in(conversation.id)
    if conversation.privacy is Privacy.DIRECT or not (readable and inside):
        raise RefusedError("Choose a channel that you can read and that I am in.")
    if conversation.outsiders:
        raise RefusedError(
            f"A guest or outsider can read {conversation.name}, so it cannot be the review "
            "channel. Choose one that holds only full members."
        )
    review_channel.choose(bot.brain, conversation.id, actor.id)
    return notice(f"I will post what needs a yes in <#{conversation.id}>.")


def open_project(bot: Bot, request: Request[intents.OpenProjectForm], actor: Actor) -> None:
    metadata = form_metadata(request, intents.AddProject())
    form = modal(request.intent.title, "Save", metadata, setup_forms.project())
    replies.show_form(bot, request, form)


def add_project(bot: Bot, request: Request[intents.AddProject], actor: Actor) -> Rendered:
    form = request.intent.form
    if form.lead and not bot.person(form.lead).member:
        raise RefusedError("A project's lead must be a full member of this workspace.")
    aliases = filter(str.strip, form.aliases.split(","))
    project = manage.add(bot.brain, form.name, actor, aliases=aliases, lead=form.lead or None)
    return projects.changed(project, lambda lead: bot.person(lead).name)


def channel_options(bot: Bot, actor: Actor, first: str | None) -> Options:
    """The channels that Sayso is in and the actor may read. A menu is short, so new ones lead."""
    read = channels.live_ids(bot.brain)
    found = [
        (each["id"], f"#{each['name']}")
        for each in memberships(bot.api)
        if not each.get("is_private") or actor.clearance.allows(Audience.channel(each["id"]))
    ]
    return dict(sorted(found, key=lambda each: (each[0] != first, each[0] in read, each[1])))


def _check_not_fixed(bot: Bot) -> None:
    if bot.options.review_channel:
        raise RefusedError("SAYSO_REVIEW_CHANNEL names the review channel. Ask whoever runs Sayso.")
