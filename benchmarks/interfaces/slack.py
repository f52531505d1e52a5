"""Each Slack action, from the act until every job that it caused has ended.

The bot, the job runner and the stand-in for Slack share this process. A figure is the median of
three rounds. Ana is an admin, and Ben and Cy are members.
"""

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.deployments import nonsense
from benchmarks.interfaces.stores import (
    ABOUT_EVIDENCE,
    PROJECTS,
    QUESTIONS,
    open_brain,
    stored_connections,
)
from bot import intents, requests
from bot.blocks.elements import button
from bot.handlers import replies
from brain.db.database import utc_now
from brain.evidence import ingest
from brain.jobs import kinds
from connectors.files import folder_feed
from policies.labels import TEAM, Audience
from sayso.sandbox.slack import SlackSandbox
from tests.bot.office import Office, connected

ROUNDS = 3


class TimedOffice(Office):
    """An office that has the store's channels, and times what is done in it."""

    def __init__(self, slack, brain, timed, dice):
        super().__init__(slack, brain, utc_now)
        self.timed, self.dice = timed, dice
        self.ana.data["is_admin"] = slack.workspace.agent_surface = True
        for connection in (each.connection for each in stored_connections(brain)):
            if connection.channel:
                private = connection.audience.scope == "channel"
                name = connection.name.lstrip("#")
                slack.add_channel(name, self.ana, private=private, id=connection.channel)

    def new_bot(self):
        """With no review channel in its settings, so that one can be chosen in Home."""
        bot = super().new_bot()
        return replace(bot, options=replace(bot.options, review_channel=None))

    def do(self, name, act, *arguments):
        with self.timed(f"Slack: {name}"):
            result = act(*arguments)
            self.work()
        return result

    def type(self, line, rest="", channel=None):
        """Ana runs a command. Gives the reply."""
        return self.do(f"`{line}`", self.command, self.ana, f"{line} {rest}", channel)

    def press(self, surface, label, name=None, person=None):
        """Gives the latest private reply beside it."""
        return self.do(name or label.rstrip("…"), self.click, person or self.ana, surface, label)

    def fill_in(self, surface, label, answers, name=None, person=None):
        name, person = name or label.rstrip("…"), person or self.ana
        self.press(surface, label, f"{name}, opening the form", person)
        self.do(f"{name}, submitting it", person.submit, answers)

    def sentence(self):
        return nonsense(self.dice)


def set_up(office):
    ana, name = office.ana, office.sentence().split()[0]
    office.do("Home, for a member", office.home, office.ben)
    home = office.do("Home, for an admin", office.home, ana)
    # A channel gets only so many cards a day, so each round has its own.
    office.review = office.slack.add_channel(f"review-{office.dice.randrange(10**6)}", ana)
    label = "Review channel…" if office.bot.review_channel else "Choose…"
    office.fill_in(home, label, {"channel": office.review.id}, "Review channel")
    office.fill_in(office.home(ana), "Add a project…", {"name": name})
    channel = office.slack.add_channel(f"{PROJECTS[0].lower()}-{office.dice.randrange(10**6)}", ana)
    office.fill_in(office.home(ana), "Connect a channel…", {"target": channel.id})
    office.do("Connect a channel, confirming it", ana.submit)
    office.press(ana.modal, "Disconnect")
    ana.close_modal()
    office.press(office.home(ana), "Manage…")
    ana.close_modal()
    office.type("/sayso connect", channel=channel)
    office.press(office.type("/sayso project"), "Yes, it does", "Accepting a suggestion")
    listing = {"block_id": "all", **button("Show all", intents.ShowConnections())}
    office.press(office.home(ana), listing, "Listing all connections")
    office.type("/sayso disconnect", channel=channel)
    for word in ("status", "changes", "mute", "unmute", "token", "help"):
        office.type(f"/sayso {word}")
    for word in ("freelancer", "contact"):
        office.type(f"/sayso {word}", f"<@{office.gus.id}>")
    office.type("/sayso project add", f"{name} aka {name}s")
    office.type("/sayso project remove", f"{name} aka {name}s")
    office.type("/sayso project rename", f"{name} to {name}o")
    asked = office.type("/sayso project merge", f"{name}o into {PROJECTS[-1]}")
    office.press(asked, "Merge projects")
    office.press(office.type("/sayso brief", PROJECTS[0]), "As Markdown", "A brief as Markdown")


def include(office):
    """A file leaves a private folder for the team's, and an admin has it read."""
    ana = office.ana
    with tempfile.TemporaryDirectory() as drive:
        (private := Path(drive, "HR")).mkdir()
        for name in ("Stays.txt", "Leaves.md"):
            (private / name).write_text(office.sentence())

        def read():
            audiences = {private: Audience.channel(office.leads.id), drive: TEAM}
            feeds = [folder_feed(*each) for each in audiences.items()]
            ingest.import_feeds(office.brain, "a benchmark", feeds)

        read()
        (private / "Leaves.md").rename(Path(drive, "Leaves.md"))
        read()
        whole = max(each.id for each in stored_connections(office.brain))
        opening = {"block_id": "drive", **button("Manage…", intents.ShowConnection(whole))}
        office.click(ana, office.home(ana), opening)
        office.fill_in(ana.modal, "Withheld (1)…", {"Include": ["Leaves.md"]}, "Withheld items")
        ana.close_modal()


def correct(office):
    ana, ben, text = office.ana, office.ben, office.sentence()
    office.say(ben, office.general, text)
    office.press(office.command(ana, f"/recall {text}"), "That's wrong", "Doubting evidence")
    asked, wording = office.posts(ben.dm)[-1], {"Wording": office.sentence()}
    office.fill_in(asked, "Say what is true…", wording, person=ben)


def ask(office):
    ana, ben, question = office.ana, office.ben, office.dice.choice(QUESTIONS)
    office.do("A mention", office.mention, ana, office.general, question)
    asked = office.do("A DM", office.say, ana, ana.dm, question)
    office.press(asked.replies[-1], "Helpful", "Rating an answer")
    source = office.press(office.type("/recall", ABOUT_EVIDENCE), "Show source")
    for turn in source.controls[:1]:
        office.press(source, turn, "Turning a source's page")

    def send():
        unknown = office.command(ana, f"/recall Who ordered the {office.sentence()}?")
        draft = office.press(unknown, _control(unknown, intents.DraftQuestion), "Ask the team")
        sending = "List it for anyone to answer"
        return office.press(draft, sending, "Ask the team, sending it")

    office.press(send(), "Withdraw", "Withdrawing a question")
    send()
    home = office.home(ana)
    passing = _control(home, intents.OpenPassOnForm)
    office.fill_in(home, passing, {"colleague": ben.id}, "Passing a question on")
    office.press(office.posts(ben.dm)[-1], "Decline", person=ben)
    answer = {"answer": office.sentence(), "save": "yes"}
    office.fill_in(office.home(ben), "Answer", answer, "Answering a colleague", ben)


def save(office):
    ana, general = office.ana, office.general
    said = office.do(
        "A message in a connected channel", office.say, ana, general, office.sentence()
    )
    office.do("Saving by reaction", office.react, ana, said, "brain")
    office.do("Taking that save back", ana.unreact, said, "brain")
    office.do("Saving by forwarding", partial(office.say, ana, ana.dm, forward=said))
    said = office.say(ana, general, office.sentence())
    office.do("Remember this, opening the form", ana.shortcut, said, "remember_this")
    office.do("Remember this, submitting it", ana.submit)
    plan = office.type("/sayso forget", said.text)
    office.press(plan, _control(plan, intents.Erase), "Forget, confirming it")
    office.press(office.type("/remember", office.sentence()), "Undo")
    receipt = office.type("/remember", office.sentence())
    office.fill_in(receipt, "Edit", {"text": office.sentence()})
    text = office.sentence()
    office.type("/remember", text)
    office.type("/remember", f"{text.rsplit(maxsplit=2)[0]} on weekdays")
    found = office.command(ana, f"/recall {text}")
    chain = office.press(found, "Says who?")
    similar = office.press(chain, "Merge…", "Merge, listing similar notes")
    asked = office.press(similar, _control(similar, intents.Merge), "Merge, choosing one")
    office.press(asked, "Merge", "Merge, confirming it")
    receipt = office.type("/remember", office.sentence(), office.leads)
    office.press(receipt, "Share with the team")


def decide(office):
    ana = office.ana
    card = office.card(office.sentence())
    office.press(card, "Hold")
    office.press(card, "Promote")
    office.press(office.card(office.sentence()), "Reject")
    card = office.card(office.sentence())
    office.do("Deciding by reaction", office.react, ana, card, "white_check_mark")
    office.do("Taking a reaction back", ana.unreact, card, "white_check_mark")
    for label in ("Keep both", "Replaces this"):
        subject = " ".join(office.sentence().split()[:3])
        office.type("/remember", f"The {subject} retainer is 4000 euros a month.")
        office.press(office.card(f"The {subject} retainer is 5000 euros a month."), label)
    for label in ("Still true", "No longer true"):
        office.type("/remember", text := office.sentence())
        office.press(office.command(ana, f"/recall {text}"), "Out of date")
        _click(office, label, text)
    office.type("/sayso pending")
    home = office.home(ana)
    office.press(home, _control(home, intents.ConfirmAll), "Deciding on many, asking")
    office.press(ana.home, _control(ana.home, intents.DecideAll), "Deciding on many, confirming")
    office.press(ana.home, "Undo all")


def _click(office, label, text):
    """Press a button of the latest message that shows both it and the text."""
    ana = office.ana
    shown = [*ana.ephemerals(office.general), *office.posts(ana.dm)]
    office.press([m for m in shown if label in m.words and text in m.words][-1], label)


def _control(surface, intent):
    return next(c for c in surface.controls if c["action_id"].startswith(f"{intent.word}:"))


def keep_up(office):
    """What the service does unasked."""
    for kind in (kinds.UPKEEP, kinds.PRUNE, kinds.RECHECK_CARDS, kinds.HAND_OVER):
        office.do(f"the periodic `{kind.name}` job", office.run, kind)
    with office.timed("The index's tick, with nothing new"):
        office.brain.search.purge()
    office.say(office.ana, office.general, office.sentence())
    with office.timed("Indexing and embedding one message"):
        office.brain.search.embed_pending()


def measure(timed, home, dice):
    brain = open_brain(home)
    brain.search.warm()
    with (
        SlackSandbox() as slack,
        patch.object(replies, "reply", wraps=replies.reply) as replied,
        patch.object(requests, "payload", wraps=requests.payload) as stored,
    ):
        office = TimedOffice(slack, brain, timed, dice)
        with connected(slack, office.bot, "http"):
            office.connect(office.general)
            for scene in (set_up, ask, correct, save, decide, include, keep_up) * ROUNDS:
                scene(office)
                brain.search.embed_pending()
    brain.db.close()
    refused = [call.args[2].text for call in replied.call_args_list if call.kwargs.get("refused")]
    assert not refused, f"A refusal was timed: {refused}"
    asked = {call.args[1].intent.word for call in stored.call_args_list}
    if missed := intents.BY_WORD.keys() - asked:
        print(f"Not timed in Slack: {', '.join(sorted(missed))}", file=sys.stderr)
