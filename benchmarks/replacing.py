"""Saving a firm's notes in order: `python -m benchmarks.replacing [FIRM.json] [--unreviewed]`.

Each note has `client` and `text`, and may name the earlier one that it `replaces` or `repeats`.
For a firm with no notes, they are the messages that answer its questions, or once did.
Whoever saves a change then retires the old note, unless the store is left `--unreviewed`.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from brain.core import Brain
from brain.db.database import Database
from brain.notes import capture, review
from brain.organize import manage
from brain.search import Search
from policies.access import THE_OPERATOR
from policies.intake import Run
from policies.notes import Note

FERNHILL = Path(__file__).parent / "data" / "fernhill.json"


def score(brain: Brain, firm: dict[str, Any], *, reviewed: bool) -> Counter[str]:
    for client in firm["clients"]:
        manage.add(brain, client["name"], THE_OPERATOR, aliases=client["nicknames"])
    counts: Counter[str] = Counter()
    saved: dict[str, Note] = {}
    for said in firm["notes"]:
        candidate = replace(capture.in_own_words(brain, said["text"]), project=said["client"] or "")
        note = capture.save(brain, Run.save(THE_OPERATOR), candidate).note
        sort = "change" if said["replaces"] else "repeat" if said["repeats"] else "new"
        counts[sort] += 1
        if note is None:
            counts[f"{sort} dropped"] += 1
            continue
        saved[said["id"]] = note
        offered = [other.id for other in note.may_replace]
        counts[f"{sort} disagrees"] += bool(note.conflicts_with)
        counts[f"{sort} quiet"] += not offered
        if old := saved.get(said["replaces"]):
            counts["offered"] += old.id in offered
            counts["offered first"] += [old.id] == offered[:1]
            if reviewed and review.note_to_decide(brain, old.id, THE_OPERATOR).state == "canon":
                review.replace(brain, old.id, note.id, THE_OPERATOR)
    return counts


def notes_from_questions(firm: dict[str, Any]) -> list[dict[str, Any]]:
    """A changed answer replaces the wrong one that came before it for the same client."""
    client_of = {name: each["name"] for each in firm["clients"] for name in each["channels"]}
    notes = {
        said["id"]: said | {"client": client_of.get(said["channel"]), "repeats": None}
        for said in firm["messages"]
    }
    facts: set[str] = set()
    replaces: dict[str, str] = {}
    for question in firm["questions"]:
        if not (answer := next((notes[key] for key in question["answers"] if key in notes), None)):
            continue
        wrong = question["wrong"] if question["kind"] == "changed" else ()
        earlier = [
            key
            for key, said in notes.items()
            if key in wrong
            and said["client"] == answer["client"]
            and said["days_ago"] > answer["days_ago"]
        ]
        facts |= {*earlier, answer["id"]}
        replaces |= {new: old for old, new in pairwise([*earlier, answer["id"]])}
    return [said | {"replaces": replaces.get(key)} for key, said in notes.items() if key in facts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("firm", nargs="?", type=Path, default=FERNHILL)
    parser.add_argument("--unreviewed", action="store_true")
    options = parser.parse_args()
    firm = json.loads(options.firm.read_text(encoding="utf-8"))
    firm["notes"] = firm.get("notes") or notes_from_questions(firm)
    with tempfile.TemporaryDirectory() as home:
        db = Database.at(Path(home) / "sayso.db")
        db.migrate()
        brain = Brain(db, Search(db, Path(home) / "index"))
        brain.search.warm()
        started = time.process_time()
        counts = score(brain, firm, reviewed=not options.unreviewed)
        elapsed = time.process_time() - started
        db.close()
    for label, part, whole in (
        ("Changes whose old note is offered", "offered", "change"),
        ("  as the first offer", "offered first", "change"),
        ("Changes said to disagree", "change disagrees", "change"),
        ("Changes dropped", "change dropped", "change"),
        ("New facts said to disagree", "new disagrees", "new"),
        ("New facts with no offer", "new quiet", "new"),
        ("New facts dropped", "new dropped", "new"),
        ("Repeats dropped", "repeat dropped", "repeat"),
    ):
        print(f"{label:36}{counts[part]:4} of {counts[whole]}")
    print(f"{elapsed / len(firm['notes']) * 1000:.0f} ms of CPU for a note")


if __name__ == "__main__":
    main()
