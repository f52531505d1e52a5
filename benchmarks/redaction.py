"""How many passwords redaction keeps, and how much harmless text it changes.

Run `python -m benchmarks.redaction [--show] [--export SLACK_EXPORT.zip]`.
"""

import argparse
import json
import re
import time
import zipfile
from pathlib import Path

from brain.redaction import redact, redact_all, warm

DATA = Path(__file__).parent / "data"


def examples(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()[1:]
    return [line.replace("\\n", "\n").replace("\\t", "\t") for line in lines]


def is_kept(example: str) -> bool:
    """Whether either half of the marked password is still there."""
    before, secret, after = re.split("[⟦⟧]", example)
    redacted, middle = redact(before + secret + after), len(secret) // 2
    halves = secret[:middle], secret[middle:]
    return any(redacted.count(half) > (before + after).count(half) for half in halves)


def messages(export: Path) -> list[str]:
    with zipfile.ZipFile(export) as archive:
        days = [name for name in archive.namelist() if re.search(r"/[\d-]{10}\.json$", name)]
        return [m["text"] for day in days for m in json.loads(archive.read(day)) if m.get("text")]


def report(what: str, found: list[str], total: int, show: bool) -> None:
    print(f"{what}: {len(found)} of {total:,} ({len(found) / total:.1%})")
    for text in found if show else ():
        print(f"  {text[:200]!r}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passwords", type=Path, default=DATA / "passwords.txt")
    parser.add_argument("--look-alikes", type=Path, default=DATA / "password-look-alikes.txt")
    parser.add_argument("--export", type=Path, help="Also redact the messages of a Slack export.")
    parser.add_argument("--show", action="store_true", help="Print the texts that are counted.")
    options = parser.parse_args()
    warm()
    passwords, harmless = examples(options.passwords), examples(options.look_alikes)
    report("Passwords kept", list(filter(is_kept, passwords)), len(passwords), options.show)
    changed = [text for text in harmless if redact(text) != text]
    report("Look-alikes changed", changed, len(harmless), options.show)
    if options.export:
        texts, started = messages(options.export), time.process_time()
        redacted = redact_all(texts)
        speed = sum(map(len, texts)) / (time.process_time() - started) / 1e6
        changed = [new for old, new in zip(texts, redacted, strict=True) if new != old]
        report("Messages changed", changed, len(texts), options.show)
        print(f"{speed:.1f} million characters a CPU second")


if __name__ == "__main__":
    main()
