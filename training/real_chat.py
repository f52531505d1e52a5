"""Real messages from the Hyperledger community's Slack, with the labels that a model gave them.

The messages are not in this repository. A data folder holds them under `slack/`:

- `hyperledger-full.zip` is the export.
- `labelled-stretches.jsonl` names runs of messages that were labelled whole.
- `labels.jsonl` marks some of those as a decision, a fact or unsure. The rest are a no.

`more-labels.csv`, beside this file, labels messages outside those runs that earlier detectors
scored highly. They teach the most, but are no fair sample, so nothing is measured on them.
"""

import csv
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connectors.slack.export import SlackExport
from policies.evidence import Passage, PassageKind, Source

KEPT_BACK = frozenset(
    {"tsc", "fabric-maintainers", "architecture", "fabric-pr-review", "twg-china"}
    | {"sawtooth", "cello", "blockchain-explorer", "fabric-sdk-py"}
)
"""Only the benchmark reads these. The first five make up `hyperledger-core.zip`."""
VALIDATION = frozenset({"ci-pipeline", "requirements", "fabric-sdk-java", "fabric-consensus-dev"})
"""Thresholds and other settings are chosen on these, with a model that was not trained on them."""

_MORE_LABELS = Path(__file__).with_name("more-labels.csv")
_WORTH = {"decision": 1.0, "fact": 1.0, "keep": 1.0, "unsure": 0.5, "no": 0.0}


@dataclass(frozen=True, slots=True)
class Channel:
    """A channel's days and threads. `worth` is 1, 0.5 or 0 for each labelled message's ref."""

    name: str
    conversations: list[list[Passage]]
    worth: dict[str, float]


def channels(data: Path, *, more_labels: bool = False) -> Iterator[Channel]:
    """Each channel that has labels."""
    folder = data / "slack"
    stretches = {row["channel"]: row for row in _rows(folder / "labelled-stretches.jsonl")}
    rows = _rows(folder / "labels.jsonl")
    if more_labels:
        rows += csv.DictReader(_MORE_LABELS.read_text(encoding="utf-8").splitlines())
    labels = {(row["channel"], row["ts"]): row["label"] for row in rows}

    def label(channel: str, said: Passage) -> str | None:
        stretch = stretches.get(channel)
        inside = stretch and stretch["first"] <= said.key <= stretch["last"]
        return labels.get((channel, said.key), "no" if inside else None)

    for name, conversations in _read(folder / "hyperledger-full.zip", {c for c, _ in labels}):
        worth = {
            said.ref: _WORTH[mark]
            for conversation in conversations
            for said in conversation
            if said.ref and said.kind is PassageKind.MESSAGE and (mark := label(name, said))
        }
        yield Channel(name, conversations, worth)


def _read(path: Path, names: Collection[str]) -> Iterator[tuple[str, list[list[Passage]]]]:
    with SlackExport(path) as export:
        for feed in export.feeds():
            if (name := feed.connection.name.removeprefix("#")) in names:
                readings = feed.reader.read({}, {})
                yield name, [[*each.passages] for each in readings if isinstance(each, Source)]


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
