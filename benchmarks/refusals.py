"""How soon each command refuses an input far past its limits, with its memory capped at 1 GB.

    python -m benchmarks.refusals

The cap is on the data segment: the address space also counts what libraries merely reserve.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.sayso.cli.exports import write_export
from tests.sayso.service.running import environment, sayso

GIGABYTE = 1 << 30
DEEP = "[" * 1_000_000 + "]" * 1_000_000


def fill(file, opening):
    file.write(opening)
    for _ in range(1024):
        file.write(b"a" * (GIGABYTE // 1024))


def cases(folder):
    """A name, the command's arguments, and its standard input."""
    bomb = write_export(folder / "bomb.zip")
    with (
        zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open("general/2026-03-09.json", "w", force_zip64=True) as entry,
    ):
        fill(entry, b'["')
    (folder / "bomb.docx").hardlink_to(bomb)
    with (folder / "line.jsonl").open("wb") as line:
        fill(line, b'{"type": "user", "message": {"content": "')
    (folder / "line.txt").hardlink_to(folder / "line.jsonl")
    (folder / "deep.jsonl").write_text(f'{{"type": "user", "message": {DEEP}}}\n')
    deep_export = write_export(folder / "deep.zip", {"general/2026-03-02.json": DEEP})
    team = ["--audience", "team"]
    yield "ZIP bomb", ["import", "slack", bomb], None
    yield "ZIP bomb", ["import", "notion", bomb, *team], None
    yield "ZIP bomb", ["import", "folder", folder / "bomb.docx", *team], None
    yield "Deep JSON", ["import", "slack", deep_export], None
    yield "Deep JSON", ["import", "transcripts", folder / "deep.jsonl", *team], None
    yield "Deep JSON", ["capture"], folder / "deep.jsonl"
    yield "1 GB line", ["import", "transcripts", folder / "line.jsonl", *team], None
    yield "1 GB line", ["import", "folder", folder / "line.txt", *team], None
    yield "1 GB line", ["capture"], folder / "line.jsonl"
    yield "1 GB line", ["recall", "-"], folder / "line.jsonl"
    yield "1 GB line", ["restore", folder / "line.jsonl"], None


def main():
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, arguments, stdin) in enumerate(cases(Path(scratch))):
            settings = {"SAYSO_HOME": f"{scratch}/{number}"}
            sayso(settings, "migrate")
            with Path(stdin or "/dev/null").open("rb") as given:
                began = time.monotonic()
                ran = subprocess.run(
                    [sys.executable, "-m", "sayso", *arguments],
                    env=environment(settings),
                    stdin=given,
                    capture_output=True,
                    text=True,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (GIGABYTE,) * 2),
                )
            refused = ran.returncode == 1 and "Traceback" not in ran.stderr
            command = " ".join(word for word in arguments[:2] if isinstance(word, str))
            said = json.dumps((ran.stderr or ran.stdout).strip()[-110:])
            print(
                f"| {name} | `{command}` | {time.monotonic() - began:.1f} s | {refused} | {said} |"
            )


if __name__ == "__main__":
    main()
