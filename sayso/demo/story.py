"""The demo's script. People act through the sandbox, and what Sayso answers is printed."""

import re
import signal
from contextlib import suppress
from itertools import groupby

from bot.blocks.elements import joined
from brain.status import status
from policies.access import OPERATOR
from policies.text import counted
from sayso.cli.output import say
from sayso.demo import agency
from sayso.demo.stage import Stage
from sayso.demo.terminal import acts, aside, changed, scene, show
from sayso.demo.tour import DECISION, QUESTION, suggestions
from sayso.sandbox.slack import Channel, Message, Person
from sayso.sandbox.slack.markup import texts
from sayso.sandbox.web import SlackWindow
from sayso.service import signals

_KEYWORDS = 5


def play(stage: Stage) -> None:
    _sync(stage)
    promoted = _review(stage)
    _remember(stage)
    scene("Recall says on whose say-so (the best hit of each answer)")
    for question in filter(None, (promoted, QUESTION, *stage.questions)):
        _recall(stage, stage.member, stage.studio, question)
    if stage.accounts:
        _clients(stage)
    scene("A guest is refused")
    _recall(stage, stage.guest, stage.client, QUESTION)
    say("\nAdd --web to try it yourself, in a browser.")


def explore(stage: Stage, port: int) -> None:
    """Sync, and then let a visitor use the stand-in for Slack in a browser until Ctrl-C."""
    with SlackWindow(stage.slack, port, suggestions(stage)) as window, suppress(KeyboardInterrupt):
        # SIGTERM is treated like Ctrl-C, so that it also removes the temporary files.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        _sync(stage)
        scene(f"Open {window.url}#as={stage.member.id}")
        aside("Ctrl-C stops the demo.")
        signals.idle()


def _sync(stage: Stage) -> None:
    scene("Celery jobs read each connection as external evidence")
    stage.sync()
    for health in status(stage.services.brain, OPERATOR).connections:
        if health.passages or health.stored.error:
            connection = health.stored.connection
            read = health.stored.error or counted(health.passages, "passage")
            say(f"{connection.connector.capitalize():<11}{connection.name}: {read}", indent=2)
    pages = stage.slack.count("conversations.history")
    aside(f"{counted(pages, 'page')} of Slack history came through the Web API.")


def _review(stage: Stage) -> str | None:
    """Promote a card by a reaction, and return a question that it answers."""
    scene("What Sayso drew from it is held until a person says yes")
    threads = [message for message in stage.member.sees(stage.review) if message.replies]
    if not threads:
        aside("Nothing in the public channels seemed worth remembering.")
        return None
    thread = max(threads, key=lambda thread: len(thread.replies))
    card = min(thread.replies, key=lambda card: len(card.blocks))  # Show the shortest card.
    show(thread.blocks, f"in #{stage.review.name}")
    show(card.blocks, "in that thread")
    statement = texts(card.blocks)[0]
    _approve(stage, card)
    if others := sum(len(each.replies) for each in threads) - 1:
        aside(f"{counted(others, 'more card')} can wait.")
    return agency.QUESTION_FOR.get(statement) or _gist(statement)


def _gist(statement: str) -> str:
    """A few of its longest words, as someone would search for it."""
    words = list(dict.fromkeys(re.findall(r"\w+", re.sub(r"https?://\S+", "", statement).lower())))
    longest = sorted(words, key=len, reverse=True)[:_KEYWORDS]
    return " ".join(word for word in words if word in longest)


def _remember(stage: Stage) -> None:
    scene("Someone states a decision, and Sayso asks")
    acts(stage.member, f"in #{stage.studio.name}: {DECISION}")
    said = stage.member.say(stage.studio, DECISION)
    stage.settle()
    for prompt in said.replies:
        show(prompt.blocks, "in the thread")
        _approve(stage, prompt)
    if not said.replies:
        aside("Sayso was not sure enough to ask. A reaction saves any message.")
        acts(stage.member, "reacts with 🧠")
        stage.member.react(said, "brain")
        stage.settle()


def _clients(stage: Stage) -> None:
    scene("Each client's channel gets its own answer, and a changed fact comes newest first")
    for channel in stage.accounts:
        _recall(stage, stage.member, channel, agency.RATE_QUESTION, hits=2)
    scene("What it does not know, it does not guess")
    _recall(stage, stage.member, stage.studio, agency.OPEN_QUESTION)


def _approve(stage: Stage, card: Message) -> None:
    acts(stage.member, "reacts with ✅")
    before = card.blocks
    stage.member.react(card, "white_check_mark")
    stage.settle()
    show(changed(before, card.blocks)[-2:])


def _recall(stage: Stage, person: Person, channel: Channel, question: str, hits: int = 1) -> None:
    acts(person, f"in #{channel.name}: /recall {question}")
    person.command(channel, f"/recall {question}")
    stage.settle()
    blocks = person.ephemerals(channel)[-1].blocks
    parts = groupby(blocks, lambda block: block["type"] == "divider")
    opening, *found = (list(part) for divider, part in parts if not divider)
    show(opening + joined(hit[:2] for hit in found[:hits]))
