"""The agent surface: a thread's working indicator, and the prompts that a DM suggests."""

from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.model import Channel, SlackError
from sayso.sandbox.slack.workspace import Workspace

MOST_PROMPTS = 4
STATUSES = ("processing", "active", "suspended", "closed")


def set_status(space: Workspace, args: Json) -> Json:
    channel, thread_ts = _conversation(space, args), args.get("thread_ts")
    if thread_ts not in channel.messages:
        raise SlackError("invalid_thread_ts")
    if (status := args.get("status")) not in STATUSES:
        raise SlackError("invalid_arguments")
    space.statuses.append((channel.id, str(thread_ts), status))
    return {"status": status}


def set_suggested_prompts(space: Workspace, args: Json) -> Json:
    channel, prompts = _conversation(space, args), args.get("prompts") or []
    whole = all(each.get("title") and each.get("message") for each in prompts)
    if not (whole and 1 <= len(prompts) <= MOST_PROMPTS):
        raise SlackError("invalid_arguments")
    space.prompts[channel.id] = prompts
    return {}


def _conversation(space: Workspace, args: Json) -> Channel:
    if not space.agent_surface:
        # Slack does not document how a plan without the surface refuses.
        raise SlackError("feature_not_enabled")
    return space.joined(args.get("channel_id"))
