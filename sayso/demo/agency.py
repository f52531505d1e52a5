"""Fernhill, a made-up agency: some of its Slack, Notion and Productive. All model-written."""

from datetime import UTC, datetime, timedelta

from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.slack import Channel, Person, SlackSandbox

_INVOICES = "We decided that all client invoices go out on the first Monday of each month."
_PROPOSALS = "From now on every proposal needs a partner's sign-off before we send it."
_RENEWAL = "renewal is done, we charge €118 an hour from now on"
QUESTION_FOR = {
    _RENEWAL: "what do we charge Harbour an hour?",
    _INVOICES: "when do we invoice clients?",
    _PROPOSALS: "does a proposal need sign-off?",
}

_GENERAL = f"""\
Tom: morning! the coffee machine is making that noise again
Ines: two more clients asked about billing dates this morning
Priya: {_INVOICES}
Tom: +1
Ines: great, thanks
Tom: anyone up for ramen at 12:30?
Priya: should we maybe try a four-day week in August?
Ines: let's talk about it at the offsite
Ines: {_PROPOSALS}
Priya: agreed
Tom: running ten minutes late, start without me"""

_LEADS = """\
Priya: the new rate card is in the shared drive
Ines: We agreed that the freelancer day rate is capped at 650 euros for all projects.
Priya: ok good"""

CLIENTS = {"harbour": "Harbour Foods", "juniper": "Juniper Cycles"}
"""By the name of each one's channel, which is also its nickname."""
_CLIENT_CHAT = (
    ("harbour", 200, "Ines: contract signed! the hourly rate is €105\nTom: nice one"),
    ("juniper", 120, "Priya: their hourly rate is €95, design and build alike\nTom: noted"),
    ("harbour", 90, "Tom: new packaging photos are in the drive"),
    ("harbour", 50, f"Ines: {_RENEWAL}\nPriya: well done"),
    ("juniper", 20, "Tom: the spring catalogue is at the printer"),
)
"""Each stretch of talk, with its channel and how many days ago it was."""
RATE_QUESTION = "what's the hourly rate?"
OPEN_QUESTION = "how many vacation days do we get?"
"""Nothing here answers it."""
HARBOUR_LEAD = "Ines Costa"
HARBOUR_NOTE = "All copy for Harbour Foods is written in British English."
HARBOUR_QUESTION = "which day does Harbour deploy?"
"""Only its lead knows."""

_HANDBOOK = """\
# Deliveries
From now on, all final logo files must be delivered as SVG, never as PNG only.

# The office
This page is a work in progress. Spare keys hang by the kitchen door."""

QUESTIONS = ("what format do we deliver logo files in?", "where will the shop ship?")
"""Notion answers one, and Productive the other."""


def last_week() -> datetime:
    return datetime.now(UTC) - timedelta(days=7)


def fill_slack(slack: SlackSandbox) -> list[Channel]:
    """Add the team and its history, and return the channels to connect."""
    priya = slack.add_member("Priya Nair", is_admin=True)
    ines, tom = map(slack.add_member, ("Ines Costa", "Tom Weller"))
    people = {"Priya": priya, "Ines": ines, "Tom": tom}
    general = slack.add_channel("general", priya, ines, tom)
    leads = slack.add_channel("leads", priya, ines, private=True)
    clients = {name: slack.add_channel(name, priya, ines, tom) for name in CLIENTS}
    for name, days_ago, script in _CLIENT_CHAT:
        _replay(clients[name], script, people, datetime.now(UTC) - timedelta(days_ago))
    _replay(general, _GENERAL, people, last_week())
    _replay(leads, _LEADS, people, last_week())
    return [general, leads, *clients.values()]


def fill_notion(notion: NotionSandbox) -> str:
    """Add the handbook, and return its page's id."""
    return notion.add_page("Studio handbook", _HANDBOOK, author=notion.add_user("Tom Weller"))


def fill_productive(productive: ProductiveSandbox) -> str:
    """Add a client's project, and return its id."""
    project = productive.add_project("Harbour website", "Harbour Foods")
    tom, client = (
        productive.add_person("Tom Weller"),
        productive.add_person("Gus Hale", client=True),
    )
    task = productive.add_task(project, "Build the checkout", creator=tom, assignee=tom)
    due = (last_week() + timedelta(days=4)).date().isoformat()
    productive.add_task(project, "Retouch the packaging photos", assignee=tom, due_date=due)
    said = (
        "We decided that the shop will only ship within the EU, that is our policy going forward."
    )
    productive.add_comment(task, client, f"<p>{said}</p>")
    return str(project.id)


def _replay(channel: Channel, script: str, people: dict[str, Person], start: datetime) -> None:
    for minute, line in enumerate(script.splitlines()):
        name, _, text = line.partition(": ")
        people[name].say(channel, text, ts=f"{start.timestamp() + 60 * minute:.6f}")
