"""What Sayso says about itself and its connections."""

from collections.abc import Sequence
from dataclasses import replace

from bot import intents
from bot.blocks.elements import (
    Block,
    Rendered,
    actions,
    button,
    context_block,
    inline,
    moment,
    notice,
    quote,
    section,
)
from brain.evidence.llm_reading.cost import ReadingCost
from brain.status import ACCEPTANCE_PERIOD, Health, Status
from connectors.slack.mrkdwn import escape
from policies.access import SAYSO, Conversation
from policies.labels import TEAM, Audience
from policies.notes import Note, State
from policies.reader import Connection
from policies.text import counted

MEMBERS_ONLY = notice("Sayso is for full members of this workspace, so I cannot help you here.")
ADMINS_ONLY = notice("Only a workspace admin or a reviewer can set Sayso up.")
HIDDEN_ALERT = notice(
    ":warning: *I cannot read one of my connections.* It is not the whole team's, so I will not "
    "name it here. Your operator sees which, and the fix, with `sayso status`."
)

_CONNECTIONS = 12

_HELP = (
    "*Save*\n"
    "`/remember We invoice Acme on the 1st` saves your words\n"
    "In a thread, write `@Sayso remember …` instead\n"
    "React with :brain:, or choose *Remember this* in its menu, to save any message",
    "*Ask*\n"
    "`/recall when do we invoice Acme?` answers only you. A mention or a DM works too\n"
    "`/sayso brief acme` shows what you need to take over a client\n"
    "`/sayso changes acme 2 weeks` catches you up. The project and the period are optional",
    "*Review*\n"
    "`/sayso pending [project]` and my Home tab show what waits for you, and what is on hold\n"
    "On a card, :white_check_mark: or :+1: is yes, :x: is no and :double_vertical_bar: is later\n"
    "`/sayso forget door code` finds a note, and shows what erasing it would take",
    "*Set up*\n"
    "`/sayso connect [project]` has me read this channel, until `/sayso disconnect`\n"
    "`/sayso project` lists your clients, and shows how to add nicknames and a lead\n"
    "`/sayso mute` or `/sayso mute channel` stops my questions, until `unmute`\n"
    "`/sayso status` shows each connection's health\n"
    "`/sayso token` connects a coding agent",
)


def guide() -> Rendered:
    return Rendered("How to use Sayso", [section(part) for part in _HELP])


def unknown_command(word: str, nearest: str | None) -> Rendered:
    hint = f"Did you mean `/sayso {nearest}`?" if nearest else "This is what I can do."
    line = notice(f"I do not know “{inline(word, 40)}”. {hint}")
    return line if nearest else guide().under(line)


def run(name: str, found: Sequence[Note], cards: int) -> Rendered:
    """The message that opens a review thread of so many cards, as its notes stand now."""
    waiting = [note for note in found if note.state is State.PENDING and not note.held_until]
    automatic = sum(n.state is State.CANON and n.decided_by_id == SAYSO.id for n in found)
    counts = (
        waiting and f"{counted(len(waiting), 'note')} to review",
        automatic and f"{counted(automatic, 'note')} promoted automatically",
    )
    summary = " and ".join(count for count in counts if count)
    if not summary:
        done = f":white_check_mark: Nothing is left to review from {inline(name)}."
        return Rendered("Nothing is left to review.", [section(done)], found)
    how = "React in the thread with :white_check_mark: or :x:." if waiting else "See the thread."
    if len(found) > cards:
        how += f" It holds the {cards} that matter most. The rest wait in `/sayso pending`,"
        how += " and come here on later days."
    blocks = [section(f"*{summary}* from {inline(name)}."), context_block(how)]
    return Rendered("There are new notes to look at.", blocks, found)


def review_welcome(waiting: int) -> Rendered:
    hello = "Hello. I will post what needs a yes here: a thread for each batch, and a daily digest."
    backlog = section(
        f"*{counted(waiting, 'note')}* already waiting.", button("Review", intents.ShowPending())
    )
    return Rendered("This is my review channel.", [section(hello), *[backlog] * bool(waiting)])


def unfit_for_review(channel: str) -> Rendered:
    return notice(
        f"<#{channel}> is my review channel, but guests or outsiders can read it, so I will post "
        "nothing there. Notes wait in `/sayso pending` until it holds only full members."
    )


def welcome(
    conversation: Conversation,
    audience: Audience,
    *,
    connected: bool,
    rate: ReadingCost | None = None,
) -> Rendered:
    place = f"<#{conversation.id}>"
    if connected:
        return notice(f"I am reading {place}. {_who_can_recall(audience)}")
    guests = " Guests can see nothing of it, and I never post there." * conversation.outsiders
    offer = (
        f"Hello. If you connect {place}, I will read its messages and files, past and future. "
        f"{_who_can_recall(audience)}{guests} "
        f"Nothing I conclude from it becomes a note until someone says yes.{_cost(rate)}"
    )
    connect = button("Connect this channel", intents.Connect(conversation.id), "primary")
    blocks = [
        section(offer),
        *actions([connect]),
        context_block("Until then, I read nothing there."),
    ]
    return Rendered("Shall I read this channel?", blocks)


def connected(connection: Connection, rate: ReadingCost | None = None) -> Rendered:
    project = f" for project {inline(connection.project)}" if connection.project else ""
    return notice(
        f"Connected <#{connection.target}>{project}. I am reading its history now. "
        f"{_who_can_recall(connection.audience)}{_cost(rate)}"
    )


def _cost(rate: ReadingCost | None) -> str:
    return f" {rate.rate_in_words}" if rate else ""


def alert(connection: Connection, error: str) -> Rendered:
    name = f"{inline(connection.name)} ({inline(connection.connector.capitalize())})"
    blocks = [
        section(f":warning: *I cannot read {name}.*\n{quote(error, 600)}"),
        context_block(
            "What I read before is kept, and other connections carry on. I say this only once."
        ),
    ]
    return Rendered("A connection needs attention.", blocks)


def status(now: Status) -> Rendered:
    return Rendered("How things stand", [section(note_counts(now)), *health(now.connections)])


def note_counts(now: Status) -> str:
    counts = f"*{counted(now.canon, 'note')}* in use, *{now.pending - now.held:,}* waiting"
    counts += f", {now.held:,} on hold." if now.held else "."
    if (rate := now.acceptance_rate) is not None:
        answered = counted(now.accepted + now.rejected, "suggestion")
        counts += f"\n{rate:.0%} accepted, of {answered} decided in {ACCEPTANCE_PERIOD.days} days."
    if now.unread:
        counts += f"\n{now.unread.backlog_in_words}"
    return counts


def health(connections: Sequence[Health]) -> list[Block]:
    """Each connection, those in trouble first."""
    if not connections:
        return [section("Nothing is connected. Type `/sayso connect` in a channel.")]
    shown = most_urgent_first(connections)[:_CONNECTIONS]
    lines = (context_block(*health_facts(each)) for each in shown)
    return [*lines, *unlisted(len(connections) - len(shown))]


def most_urgent_first(connections: Sequence[Health]) -> list[Health]:
    """Those in trouble, then those that are read for the first time, then the other live ones."""
    return sorted(
        connections,
        key=lambda it: (not it.stored.error, it.mode != "connected", bool(it.stored.succeeded_at)),
    )


def unlisted(count: int) -> list[Block]:
    rest = f"and {count:,} more. Your operator sees all with `sayso status`."
    return [context_block(rest)] if count > 0 else []


def token(secret: str, mcp_url: str | None) -> Rendered:
    setup = (
        "Give your agent this as a Bearer token, with Sayso's address followed by `/mcp`. I will "
        "show that address here once whoever runs Sayso has set `SAYSO_PUBLIC_URL`."
    )
    if mcp_url:
        command = f"claude mcp add --transport http sayso {escape(mcp_url)}"
        setup = f'For Claude Code:\n```{command} --header "Authorization: Bearer {secret}"```'
    blocks = [
        section(f"Your token, shown only now:\n`{secret}`\n{setup}"),
        context_block(
            "It reads what you can read, and replaces any earlier one. "
            "`/sayso token revoke` ends it.",
        ),
    ]
    return Rendered("Your token", blocks)


def with_way_home(content: Rendered) -> Rendered:
    return replace(
        content, blocks=[*actions([button("Back", intents.ShowHome())]), *content.blocks]
    )


def _who_can_recall(audience: Audience) -> str:
    who = "Every full member of the workspace" if audience == TEAM else "Only its full members"
    return f"{who} can recall what is said in it."


def health_facts(health: Health) -> list[str]:
    stored = health.stored
    read = stored.succeeded_at
    unread = "reading now" if health.syncing else "not read to the end yet"
    facts = (
        f"{':warning: ' * bool(stored.error)}*{inline(stored.connection.name)}*",
        f"{inline(stored.connection.connector.capitalize())}, {health.mode}",
        counted(health.passages, "excerpt"),
        f"last read {moment(read)}" if read else unread,
        stored.error and inline(stored.error, 300),
    )
    return [fact for fact in facts if fact]
