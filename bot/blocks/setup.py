"""What admins and reviewers see in Home: the checklist, projects, connections and use."""

from collections.abc import Mapping, Sequence

from bot import intents
from bot.blocks import notices
from bot.blocks.elements import (
    Block,
    actions,
    button,
    context_block,
    day,
    header,
    inline,
    section,
)
from bot.blocks.projects import suggested
from brain import usage
from brain.organize.suggestions import Suggestion
from brain.status import Health, Status
from brain.usage import Usage, Use
from policies.connectors import CONNECTORS, SLACK, Connector
from policies.labels import Audience
from policies.projects import Project
from policies.since import BEGINNING
from policies.text import counted

PROJECTS, SUGGESTIONS, CONNECTIONS, ALL_CONNECTIONS = 12, 3, 8, 80
"""How many of each are shown. Slack allows a view 100 blocks."""


def checklist(
    *,
    reviewed: bool,
    review_fixed: bool,
    connections: Sequence[Health],
    available: Sequence[Connector],
    has_projects: bool,
) -> list[Block]:
    """The first steps, until all are done. `review_fixed` says that a setting names the channel."""
    used = {each.stored.connection.connector for each in connections if each.stored.connected}
    services = [each for each in available if each is not SLACK]
    review = "*Choose a review channel,* where I post what needs a yes."
    if review_fixed:
        review = "*Invite me to the review channel,* and keep guests out of it."
    steps = [
        (reviewed, review, None if review_fixed else button("Choose…", intents.OpenReviewForm())),
        (SLACK.name in used, "*Connect a channel* for me to read.", _connect(SLACK)),
        *(
            (each.name in used, f"*Connect {each.title}.*", _connect(each))
            for each in services
            # One is enough to finish, since a team may have a token that it does not use.
            if each.name in used or not any(other.name in used for other in services)
        ),
        (
            has_projects,
            "*Add a project* for each client, to keep their facts apart.",
            _add_project(),
        ),
    ]
    if all(done for done, _, _ in steps):
        return []
    rows = (
        section(f":white_check_mark: {step}")
        if done
        else section(f":white_large_square: {step}", act)
        for done, step, act in steps
    )
    return [header("Set up Sayso"), *rows]


def projects(
    known: Sequence[Project], leads: Mapping[str, str], suggestions: Sequence[Suggestion]
) -> list[Block]:
    """`leads` holds the names of those leads who are still members, by id."""
    lines = [
        f"*{inline(each.name)}*  ·  {counted(len(each.channels), 'channel')}  ·  "
        + (f"led by {inline(lead)}" if (lead := leads.get(each.lead or "")) else "no lead")
        for each in known[:PROJECTS]
    ]
    if more := len(known) - len(lines):
        lines.append(f"{more:,} more. `/sayso project` lists them.")
    listing = section("\n".join(lines) or "There are no projects yet.", _add_project())
    return [header("Projects"), listing, *suggested(suggestions[:SUGGESTIONS])]


def connections(
    healths: Sequence[Health], available: Sequence[Connector], *, review_fixed: bool
) -> list[Block]:
    buttons = [_connect(each) for each in available]
    if not review_fixed:
        buttons.append(button("Review channel…", intents.OpenReviewForm()))
    if len(healths) > CONNECTIONS:
        buttons.append(button(f"Show all {len(healths):,}", intents.ShowConnections()))
    hints = [
        f"To connect {each.title}, whoever runs Sayso sets `{each.token_setting.upper()}`."
        for each in CONNECTORS
        if each.token_setting and each not in available
    ]
    return [
        header("Connections"),
        *rows(healths, CONNECTIONS),
        *actions(buttons),
        *([context_block(*hints)] if hints else []),
    ]


def rows(healths: Sequence[Health], limit: int) -> list[Block]:
    """A line for each connection, which opens it."""
    return [
        section(
            "  ·  ".join(notices.health_facts(each)),
            button("Manage…", intents.ShowConnection(each.stored.id)),
        )
        for each in healths[:limit]
    ]


def details(health: Health, *, changeable: bool, withheld: int) -> list[Block]:
    """One connection: how far it has been read, and what was chosen for it.

    `withheld` counts only the items that the reader may see.
    """
    stored, connection = health.stored, health.stored.connection
    held = f"{counted(health.passages, 'excerpt')} from {counted(health.sources, 'source')}"
    progress = f"It holds {held}."
    if health.syncing:
        progress = f":hourglass_flowing_sand: *Reading.* {held} so far. You can close this."
    elif not stored.connected:
        progress = "I have stopped reading it, and what I read is hidden. Approved notes stay."
    since = connection.since if connection.since != BEGINNING else None
    choices = (
        f"{readers(connection.audience)} can recall it.",
        connection.project and f"It belongs to {inline(connection.project)}.",
        since and f"It is read from {day(since)}.",
        connection.excluded
        and f"Left out: {inline(', '.join(part.name for part in connection.excluded), 1_500)}",
    )
    change = intents.OpenConnectForm(connection.connector, stored.id)
    including = button(f"Withheld ({withheld:,})…", intents.OpenWithheldForm(stored.id))
    buttons = (
        stored.connected and withheld > 0 and including,
        changeable and button("Change…" if stored.connected else "Connect again…", change),
        stored.connected and button("Disconnect", intents.CloseConnection(stored.id), "danger"),
    )
    return [
        section("  ·  ".join(notices.health_facts(health))),
        section(progress),
        section("\n".join(line for line in choices if line)),
        *actions(each for each in buttons if each),
    ]


def use(now: Status, totals: Usage) -> list[Block]:
    """Figures for the team as a whole."""
    counts = totals.counts
    asked = f"{counted(counts[Use.QUESTION], 'question')} and {counted(counts[Use.BRIEF], 'brief')}"
    lines = [f"*{asked}* in Slack in {usage.DAYS} days."]
    if rated := counts[Use.HELPFUL] + counts[Use.UNHELPFUL]:
        lines.append(
            f"{counts[Use.HELPFUL]:,} of {counted(rated, 'rating')} said that an answer helped."
        )
    lines.append(notices.note_counts(now))
    if totals.daily_limit is None:
        lines.append("No language model is set, so there are no model calls.")
    else:
        lines.append(
            f"*{counted(totals.model_calls, 'model call')}* in {usage.DAYS} days, and "
            f"{totals.model_calls_today:,} of today's {totals.daily_limit:,}."
        )
    return [header("Use"), section("\n".join(lines))]


def readers(audience: Audience) -> str:
    """Mrkdwn for an audience, to someone who is in it."""
    if audience.scope == "channel":
        return f"Only the full members of <#{audience.id}>"
    return "Only you" if audience.scope == "person" else "Every full member of the workspace"


def _connect(connector: Connector) -> Block:
    what = "a channel" if connector is SLACK else connector.title
    return button(f"Connect {what}…", intents.OpenConnectForm(connector.name))


def _add_project() -> Block:
    return button("Add a project…", intents.OpenProjectForm())
