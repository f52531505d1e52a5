"""A large Slack export through `sayso import slack`: how soon it is searchable, and at what cost.

    python -m benchmarks.importing SLACK_EXPORT [--home FOLDER]

A second process asks for the export's last message until it is found. Then the import is
repeated, and then run into another folder with a `kill -9` halfway, both to compare the stores.
"""

import argparse
import hashlib
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from connectors.slack.export import SlackExport
from policies.evidence import Source
from tests.sayso.service.running import environment, sayso

STATE = (
    "SELECT ref, text, author FROM passages ORDER BY ref",
    "SELECT body, state, origin FROM notes ORDER BY origin",
)


def last_message(export):
    """The last message of a few words to be read, and a question that must find it."""
    with SlackExport(export) as opened:
        for feed in reversed(opened.feeds()):
            sources = [each for each in feed.reader.read({}, {}) if isinstance(each, Source)]
            for passage in reversed([said for source in sources for said in source.passages]):
                if len(passage.text.split()) > 5:
                    return passage.ref, " ".join(filter(str.isalnum, passage.text.split()[:30]))
    raise SystemExit("The export has no messages.")


def start(home, export):
    command = [sys.executable, "-m", "sayso", "import", "slack", export, "--json"]
    return subprocess.Popen(command, env=environment({"SAYSO_HOME": home}), stdout=subprocess.PIPE)


def stored(home, query):
    with closing(sqlite3.connect(Path(home, "sayso.db"))) as db:
        return db.execute(query).fetchall()


def state(home):
    return hashlib.sha256(repr([stored(home, query) for query in STATE]).encode()).hexdigest()


def wait_until(home, query):
    while not (Path(home, "sayso.db").exists() and stored(home, "SELECT 1 FROM sqlite_master")):
        time.sleep(0.2)
    while not stored(home, query):
        time.sleep(0.2)


def first_import(home, export):
    ref, question = last_message(export)
    began, importing = time.monotonic(), start(home, export)
    wait_until(home, f"SELECT 1 FROM passages WHERE ref = '{ref}'")
    print(f"All messages committed: {time.monotonic() - began:.1f} s", flush=True)
    while (
        ref not in sayso({"SAYSO_HOME": home}, "recall", question, "--limit", 50, "--json").stdout
    ):
        pass
    print(f"Found from another process: {time.monotonic() - began:.1f} s", flush=True)
    report = json.loads(importing.stdout.read())
    peak = os.wait4(importing.pid, 0)[2].ru_maxrss / 1024
    print(f"Finished, with embeddings: {time.monotonic() - began:.0f} s, peak {peak:.0f} MB")
    print(f"Passages: {report['passages']:,}; proposed: {report['proposed']}", flush=True)
    return report["passages"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path)
    parser.add_argument("--home", help="an empty folder in which to keep the store")
    args = parser.parse_args()
    export = args.export.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        home, killed = args.home or f"{scratch}/clean", f"{scratch}/killed"
        passages = first_import(home, export)
        clean, began = state(home), time.monotonic()
        again = json.loads(start(home, export).communicate()[0])
        print(f"Again: {time.monotonic() - began:.1f} s, changed {again['changed']}", end=", ")
        print(f"proposed {again['proposed']}, same store: {state(home) == clean}", flush=True)

        with start(killed, export) as importing:
            wait_until(killed, f"SELECT 1 FROM passages WHERE id = {passages // 2}")
            importing.kill()
        with start(killed, export) as importing:
            wait_until(killed, "SELECT 1 FROM vectors LIMIT 1")  # All but embedding is done.
            importing.kill()
        print(f"Killed halfway and run again, same store: {state(killed) == clean}")


if __name__ == "__main__":
    main()
