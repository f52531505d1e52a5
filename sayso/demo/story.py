"""The demo's script. People act through the sandbox, and what Sayso answers is printed."""

import re
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress

from brain.status import status
from connectors.slack.mrkdwn import plain_text
from policies.access import OPERATOR
from policies.text import counted, one_line, shorten
from sayso.cli.output import say
from sayso.demo.stage import Stage
from sayso.sandbox.slack import Channel, Message, Person
from sayso.sandbox.slack.markup import texts
from sayso.sandbox.web import SlackWindow

DECISION = "We decided that design reviews move to Thursday mornings from now on."
CARDS_SHOWN = 4

_EMOJI = {":white_check_mark:": "✅", ":double_vertical_bar:": "⏸", ":x:": "❌", ":warning:": "⚠"}
_LINK = re.compile(r"<https?:[^|<>]*\|([^<>]*)>")
_WAIT_SECONDS = 60


def play(stage: Stage) -> None:
    _sync(stage)
    promoted = _review(stage)
    _remember(stage)
    _scene("Recall says where each thing came from")
    for question in filter(None, (promoted, "when are design reviews?")):
        _command(stage, stage.member, stage.studio, f"/recall {question}")
    _scene("A guest is refused")
    _command(stage, stage.guest, stage.client, "/recall when are design reviews?")


def hand_over(stage: Stage, port: int) -> None:
    """Sync, and then leave the acting to a visitor until Ctrl-C."""
    _sync(stage)
    with SlackWindow(stage.slack, port) as window, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it tidies up too.
        _scene(f"Open {window.url}#as={stage.member.id}&channel={stage.review.id}")
        say("Ctrl-C stops the demo.")
        threading.Event().wait()


def _sync(stage: Stage) -> None:
    _scene("Celery jobs read each connection as external evidence")
    stage.sync()
    for health in status(stage.services.brain, OPERATOR).connections:
        if health.passages or health.stored.error:
            read = health.stored.error or counted(health.passages, "passage")
            say(f"{health.stored.connection.name}: {read}", indent=2)
    pages = sum("conversations.history" in request.path for request in stage.slack.requests)
    say(f"({counted(pages, 'page')} of Slack history, through the Web API)", indent=2, dim=True)


def _review(stage: Stage) -> str | None:
    """Show some cards, promote the first by a reaction, and return words to recall it by."""
    _scene("What Sayso drew from it is held for review")
    threads = [message for message in stage.member.sees(stage.review) if message.replies]
    threads.sort(key=lambda thread: -len(thread.replies))
    room = CARDS_SHOWN
    for thread in threads:
        if room:
            _show(thread)
        for card in thread.replies[:room]:
            _show(card, indent=6)
            room -= 1
    if not threads:
        say("Nothing in the public channels seemed worth remembering.", indent=2)
        return None
    _scene("One emoji promotes a card")
    card = threads[0].replies[0]
    _approve(stage, card)
    return " ".join(re.findall(r"\w+", texts(card.blocks)[0])[:12])


def _remember(stage: Stage) -> None:
    _scene("Someone states a decision, and Sayso asks")
    _acts(stage.member, f"in #{stage.studio.name}: {DECISION}")
    said = stage.member.say(stage.studio, DECISION)
    [prompt] = stage.slack.wait_for(lambda: said.replies, _WAIT_SECONDS)
    _show(prompt, indent=6)
    _approve(stage, prompt)


def _approve(stage: Stage, card: Message) -> None:
    _acts(stage.member, "reacts with ✅")
    before = card.words
    stage.member.react(card, "white_check_mark")
    stage.slack.wait_for(lambda: card.words != before, _WAIT_SECONDS)
    _show(card, indent=6)


def _command(stage: Stage, person: Person, channel: Channel, line: str) -> None:
    _acts(person, f"in #{channel.name}: {one_line(line, 100)}")
    seen = len(person.ephemerals(channel))
    person.command(channel, line)
    [answer, *_] = stage.slack.wait_for(lambda: person.ephemerals(channel)[seen:], _WAIT_SECONDS)
    _show(answer)


def _scene(title: str) -> None:
    say(f"\n{title}", bold=True)


def _acts(person: Person, what: str) -> None:
    say(f"{person.name}{' (guest)' * (person.role == 'guest')} {what}", indent=2, fg="cyan")


def _show(message: Message, indent: int = 2) -> None:
    where = "in the thread" if message.parent_ts else f"in #{message.channel.name}"
    say(f"Sayso {'privately' if message.only_for else where}:", indent=indent, fg="green")
    for line in _lines(message):
        say(f"│ {line}", indent=indent)


def _lines(message: Message) -> Iterator[str]:
    """Block Kit as plain lines."""
    for block in message.blocks:
        if block["type"] == "actions":
            yield " ".join(f"[{label}]" for label in texts(block))
            continue
        shown = {key: value for key, value in block.items() if key != "accessory"}
        text = _LINK.sub(r"\1", " · ".join(texts(shown)))
        for code, emoji in _EMOJI.items():
            text = text.replace(code, emoji)
        yield from (shorten(line, 240) for line in plain_text(text).splitlines()[:4])
