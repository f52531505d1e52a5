"""The detector's prompts on labelled chat: `python -m benchmarks.noticing DATA`.

DATA is the folder that `training/real_chat.py` describes, with `agency/tidewater.json` in it too.
With `--validation`, it reads the sets on which settings are chosen, and not the kept-back ones.

Each set is played twice, in order of time. First nobody answers. Then the team says yes to what is
labelled worth keeping, ignores what is unsure, and says no to the rest. The daily limits on prompts
are left out: they would only lower the counts.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from brain.cards.feedback import FADED_AFTER, LATEST
from brain.detector import LEAST_FOR_A_PROMPT, Detector, Noticed, Tuning
from brain.detector.features import CONTEXT
from brain.detector.tuning import Feedback, Response
from brain.search.embedder import DEFAULT_MODEL, Embedder
from policies.evidence import Passage, PassageKind, Speaker
from training import real_chat
from training.real_chat import Channel

FIRST_ANSWERS = 30

_FERNHILL = Path(__file__).with_name("data") / "fernhill.json"
_TODAY = datetime(2027, 1, 1, tzinfo=UTC)
_RESPONSES = {1.0: Response.YES, 0.5: Response.IGNORED, 0.0: Response.NO}


@dataclass(frozen=True, slots=True)
class Message:
    """A labelled message, and what the detector found in it."""

    channel: str
    at: datetime
    worth: float
    found: Sequence[Noticed]


def invented_firm(path: Path) -> Iterator[Channel]:
    """A firm's channels, with a conversation for each thread and each day."""
    rows = json.loads(path.read_bytes())["messages"]
    for name in dict.fromkeys(row["channel"] for row in rows):
        conversations, worth = defaultdict(list), {}
        for minute, row in enumerate(rows):
            if row["channel"] == name:
                at = _TODAY - timedelta(days=row["days_ago"], minutes=-minute)
                said = Passage(row["text"], PassageKind.MESSAGE, ref=row["id"], at=at)
                conversations[row["thread"] or row["days_ago"]].append(said)
                worth[row["id"]] = float(row["keep"])
        yield Channel(name, [*conversations.values()], worth)


def read(channel: Channel, detector: Detector) -> Iterator[Message]:
    """Each labelled message as the live bot would see it, knowing nothing of what came later."""
    for conversation in channel.conversations:
        for place, said in enumerate(conversation):
            if said.ref in channel.worth and said.at and said.speaker is not Speaker.MACHINE:
                found = detector.notice_last(conversation[max(place - CONTEXT, 0) : place + 1])
                yield Message(channel.name, said.at, channel.worth[said.ref], found)


def play(messages: Sequence[Message], *, answering: bool) -> list[bool]:
    """Whether each message earns a prompt."""
    answered: list[Message] = []
    asked = []
    for now in messages:
        feedback = [
            Feedback(_RESPONSES[m.worth], m.found[0].body, m.channel == now.channel, now.at - m.at)
            for m in answered[-LATEST:]
            if now.at - m.at < FADED_AFTER
        ]
        asked.append(any(map(Tuning(feedback).earns_prompt, now.found)))
        if asked[-1] and answering:
            answered.append(now)
    return asked


def figures(messages: Sequence[Message], asked: Sequence[bool]) -> str:
    prompts = Counter(
        each.worth for each, prompted in zip(messages, asked, strict=True) if prompted
    )
    good, false, worthy = prompts[1], prompts[0], sum(each.worth == 1 for each in messages)
    return (
        f"{good} good, {false} false and {prompts[0.5]} unsure in {len(messages):,} messages;"
        f" precision {good / (good + false or 1):.2f},"
        f" recall {good / (worthy or 1):.2f} of {worthy},"
        f" {1000 * false / (len(messages) or 1):.1f} false in 1,000"
    )


def report(name: str, messages: Sequence[Message]) -> None:
    silent, learning = (play(messages, answering=each) for each in (False, True))
    print(name)
    print("  nobody answers:  ", figures(messages, silent))
    print("  the team answers:", figures(messages, learning))
    prompted = [place for place, asked in enumerate(learning) if asked]
    if len(prompted) >= FIRST_ANSWERS:
        later = slice(prompted[FIRST_ANSWERS - 1] + 1, None)
        print(f"  after {FIRST_ANSWERS} answers:", figures(messages[later], learning[later]))
        print("  those unanswered:", figures(messages[later], silent[later]))


def labelled_sets(data: Path, *, validation: bool) -> dict[str, list[Channel]]:
    names = real_chat.VALIDATION if validation else real_chat.KEPT_BACK
    firm = _FERNHILL if validation else data / "agency" / "tidewater.json"
    return {
        "Real chat": [channel for channel in real_chat.channels(data) if channel.name in names],
        firm.stem.title(): list(invented_firm(firm)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--model", default=DEFAULT_MODEL, help='the embedding model, or "none"')
    given = parser.parse_args()
    detector = Detector(Embedder(given.model), LEAST_FOR_A_PROMPT)
    for name, channels in labelled_sets(given.data, validation=given.validation).items():
        messages = [message for channel in channels for message in read(channel, detector)]
        report(name, sorted(messages, key=lambda message: message.at))


if __name__ == "__main__":
    main()
