"""What a language model finds worth remembering in labelled chat.

    python -m benchmarks.model_reading DATA --llm PROVIDER:MODEL
    python -m benchmarks.model_reading DATA --requests OUT.jsonl   write the model's requests
    python -m benchmarks.model_reading DATA --replies IN.jsonl     replay answers to them

DATA is the folder that `training/real_chat.py` describes, with `agency/tidewater.json` in it too.
`replay.py` describes the two files. The chat is read as a backfill, by a team with no notes yet.

A proposal is good if it rests on a message labelled worth keeping, counts neither way if it rests
on an unsure one, and is otherwise false. The strict figures go by its first citation alone.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import sqlalchemy as sa

from benchmarks.firms import NOW, Firm
from benchmarks.replay import Replay
from brain.core import Brain
from brain.db.database import Database
from brain.evidence import connections, ingest
from brain.evidence.conversations import Proposal
from brain.evidence.llm_reading.batches import batches
from brain.evidence.llm_reading.claims import proposals, request
from brain.evidence.llm_reading.task import BACKFILL, WORTH_KEEPING
from brain.llm.client import LanguageModel
from brain.search import Search
from connectors.slack.export import SlackExport
from policies.evidence import PassageKind, Source
from policies.reader import Feed

LATEST = {
    "tsc": 304,
    "architecture": 382,
    "sawtooth": 700,
    "cello": 83,
    "blockchain-explorer": 131,
    "fabric-maintainers": 400,
}
"""How many labelled messages are read from the end of each channel. None was trained on."""

_WORTH = {"decision": 1.0, "fact": 1.0, "unsure": 0.5}


@dataclass(frozen=True, slots=True)
class Chat:
    """Sources to read, and the worth of each labelled message by its ref: 1, 0.5 or 0."""

    feeds: list[tuple[Feed, list[Source]]]
    worth: dict[str, float]


def real_chat(data: Path) -> Chat:
    def rows(name: str) -> Iterator[dict[str, str]]:
        return map(json.loads, (data / "slack" / name).read_text(encoding="utf-8").splitlines())

    stretches = {row["channel"]: row for row in rows("labelled-stretches.jsonl")}
    labels = {(row["channel"], row["ts"]): _WORTH[row["label"]] for row in rows("labels.jsonl")}
    chat = Chat([], {})
    with SlackExport(data / "slack" / "hyperledger-full.zip") as export:
        for feed in export.feeds():
            if (name := feed.connection.name.removeprefix("#")) not in LATEST:
                continue
            read, stretch = _sources(feed), stretches[name]
            said = {
                str(p.key): p for s in read for p in s.passages if p.kind is PassageKind.MESSAGE
            }
            inside = sorted(key for key in said if stretch["first"] <= key <= stretch["last"])
            worth = {str(said[k].ref): labels.get((name, k), 0.0) for k in inside[-LATEST[name] :]}
            cut = (replace(s, passages=[p for p in s.passages if p.ref in worth]) for s in read)
            chat.feeds.append((feed, [source for source in cut if source.passages]))
            chat.worth.update(worth)
    return chat


def invented_firm(path: Path, scratch: Path) -> Chat:
    firm = Firm.read(path)
    kept = {message["id"]: float(message["keep"]) for message in firm.messages}
    feeds = []
    with SlackExport(firm.write_export(scratch)) as export:
        for feed in export.feeds():
            client = firm.client_of(feed.connection.name.removeprefix("#"))
            filed = replace(feed, connection=replace(feed.connection, project=client))
            feeds.append((filed, _sources(feed)))
    return Chat(feeds, {ref: kept[key] for ref, key in firm.by_ref.items()})


def read(chat: Chat, home: Path, llm: LanguageModel) -> tuple[list[Proposal], Counter[str]]:
    """Every proposal of any worth, and counts of what it took."""
    db = Database.at(home / "sayso.db", lambda: NOW)
    db.migrate()
    brain = Brain(db, Search(db, home / "index", "none"))
    for feed, sources in chat.feeds:
        with db.write() as tx:
            stored = connections.register(brain, tx, feed.connection, feed.intake, scheduled=False)
        ingest.store(brain, stored, sources)
    found, counts = [], Counter[str]()
    for batch in batches(db, sa.true()):
        data = request(batch, {})
        counts.update(calls=1, characters=sum(map(len, BACKFILL.request(data))))
        counts.update(messages=sum(len(each.new) for each in batch.conversations))
        if reply := llm.ask(BACKFILL, data):
            found += proposals(batch, {}, reply, least=0)
            counts.update(answered=1, claimed=len(reply.settled))
    db.close()
    return found, counts


def figures(cited: Iterable[Sequence[str]], worth: Mapping[str, float]) -> str:
    cited = list(cited)
    judged = Counter(max(worth[ref] for ref in refs) for refs in cited)
    worthy = {ref for ref in worth if worth[ref] == 1}
    caught = worthy & {ref for refs in cited for ref in refs}
    return (
        f"precision {judged[1] / (judged[1] + judged[0] or 1):.2f},"
        f" recall {len(caught) / len(worthy):.2f} of {len(worthy)}"
        f" ({judged[1]} good, {judged[0]} false, {judged[0.5]} unsure)"
    )


def report(chat: Chat, found: Sequence[Proposal], counts: Counter[str]) -> None:
    calls, messages = counts["calls"], counts["messages"]
    print(
        f"  {messages:,} messages in {calls} calls, {counts['answered']} of them answered;"
        f" for 1,000 messages, {1000 * calls / messages:.0f} calls"
        f" and {1000 * counts['characters'] // messages:,} characters sent"
    )
    if not counts["answered"]:
        return
    worded = sum(each.statement is not None for each in found)
    print(f"  of {counts['claimed']} claims, {len(found)} kept, {worded} in the model's words")
    for least in range(WORTH_KEEPING - 10, WORTH_KEEPING + 30, 10):
        kept = [each.candidate for each in found if round(100 * each.candidate.score) >= least]
        cited = [[citation.ref for citation in each.citations] for each in kept]
        print(
            f"  {'*' if least == WORTH_KEEPING else ' '} from {least}:", figures(cited, chat.worth)
        )
        print("     strict:", figures((refs[:1] for refs in cited), chat.worth))


def _sources(feed: Feed) -> list[Source]:
    return [item for item in feed.reader.read({}, {}) if isinstance(item, Source)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--llm", help="a pydantic-ai model name, with its key in the environment")
    parser.add_argument("--requests", type=Path)
    parser.add_argument("--replies", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        budget = Database.at(home / "budget.db")
        budget.migrate()
        replay = Replay(budget, "replay", 0)
        if given.replies:
            replay.load(given.replies)
        llm = LanguageModel(budget, given.llm, 1_000) if given.llm else replay
        tidewater = invented_firm(given.data / "agency" / "tidewater.json", home / "export")
        for name, chat in {"Real chat": real_chat(given.data), "Tidewater": tidewater}.items():
            print(name)
            report(chat, *read(chat, home / name, llm))
        budget.close()
    if given.requests:
        replay.write_missing(given.requests)


if __name__ == "__main__":
    main()
