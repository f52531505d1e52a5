"""Forgetting a note or a passage: find it, show the plan, and do that."""

from bot import channel_privacy, intents
from bot.blocks import forgetting
from bot.blocks.elements import Rendered, notice
from bot.context import Bot
from bot.requests import Request
from brain.erasure.forget import forget_notes, passages_containing, preview_forget
from brain.erasure.plans import Plan
from brain.notes import shortlists
from connectors.slack.mrkdwn import plain_text
from policies.access import Actor
from policies.connectors import SLACK
from policies.errors import PlanChangedError
from policies.labels import TEAM
from policies.recall.hits import passage_number
from policies.refs import Ref

_TO_PICK_FROM = 6


def forget(bot: Bot, request: Request[intents.Forget], actor: Actor) -> Rendered:
    """Find a note or passage and show what erasing it would take. Nothing is erased yet."""
    wanted = plain_text(request.text, bot.directory).strip()
    if request.intent.targets:
        return _show_plan(bot, request.intent, actor)
    if not wanted:
        return notice("Give me some of the words to forget, such as `/sayso forget door code`.")
    if passage_number(wanted):
        return _show_plan(bot, intents.Forget(passage=wanted), actor)
    return channel_privacy.render_checked(bot, lambda: _find(bot, wanted, actor))


def erase(bot: Bot, request: Request[intents.Erase], actor: Actor) -> Rendered:
    target = intents.Forget(request.intent.note, request.intent.passage)
    try:
        done = forget_notes(bot.brain, target.targets, actor, request.intent.plan)
        return notice(done.summary("excerpt"))
    except PlanChangedError:
        return _show_plan(bot, target, actor, changed=True)


def _find(bot: Bot, wanted: str, actor: Actor) -> Rendered:
    notes = shortlists.containing(bot.brain, wanted, actor.clearance, _TO_PICK_FROM)
    quoted = {f"p{citation.passage_id}" for note in notes for citation in note.citations[:1]}
    hits = passages_containing(bot.brain, wanted, actor.clearance, _TO_PICK_FROM)
    hits = [hit for hit in hits if hit.id not in quoted]
    targets = [intents.Forget(note.id) for note in notes]
    targets += [intents.Forget(passage=hit.id) for hit in hits]
    if len(targets) > 1:
        return forgetting.picker(notes, hits)
    if not targets:
        return notice("No note, message or page has all those words.")
    return _show_plan(bot, targets[0], actor)


def _show_plan(
    bot: Bot, target: intents.Forget, actor: Actor, *, changed: bool = False
) -> Rendered:
    def build() -> Rendered:
        plan = preview_forget(bot.brain, target.targets, actor)
        if sum(channel_privacy.narrow_if_private(bot, each) for each in _public_channels(plan)):
            plan = preview_forget(bot.brain, target.targets, actor)
        return forgetting.plan(plan, target, changed=changed)

    return channel_privacy.render_checked(bot, build)


def _public_channels(plan: Plan) -> set[str]:
    refs = (Ref.parse(each.row.ref) for each in plan.passages if each.audience == TEAM)
    return {ref.parts[0] for ref in refs if ref.service == SLACK.service}
