"""The speed and peak memory of reading and redacting one large transcript.

    python -m benchmarks.transcripts_speed CLAUDE_CODE_RECORDING [--megabytes 100]

The recording is repeated up to the size, without its bookkeeping and mirrored tool output, which
would cost nothing to redact. Each copy's text is made distinct.
"""

import argparse
import json
import resource
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from brain.evidence.prepare import prepare
from connectors.transcripts import transcripts_feed
from policies.evidence import Source
from policies.labels import TEAM

MB = 1_000_000


def write_transcript(recording: Path, path: Path, size: int) -> None:
    rows = [json.loads(line) for line in recording.read_bytes().splitlines()]
    kept = ("type", "timestamp", "message", "isMeta")
    messages = [{key: row[key] for key in kept if key in row} for row in rows if "message" in row]
    text = "".join(json.dumps(row) + "\n" for row in messages)
    with path.open("w", encoding="ascii") as stream:
        for copy in count():
            if stream.tell() >= size:
                return
            stream.write(text.replace(" the ", f" the {copy} "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--megabytes", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.jsonl")
        write_transcript(arguments.recording, path, arguments.megabytes * MB)
        size = path.stat().st_size
        started = time.perf_counter()
        readings = transcripts_feed(path, TEAM).reader.read({}, {})
        [source] = [reading for reading in readings if isinstance(reading, Source)]
        read = time.perf_counter() - started
        passages = prepare(source).passages
        seconds = time.perf_counter() - started
    # macOS counts bytes, and Linux kilobytes.
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    text = sum(len(passage.text) for passage in passages)
    print(f"{size / MB:.0f} MB file, {text / MB:.0f} MB of text, {len(passages):,} passages")
    print(
        f"read in {read:.1f} s, redacted in {seconds - read:.1f} s: {size / MB / seconds:.1f} MB/s"
    )
    print(f"peak memory {peak / MB:.0f} MB, {peak / size:.1f} times the file")


if __name__ == "__main__":
    main()
