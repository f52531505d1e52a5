"""What noticing adds to a backfill's CPU time: `python -m benchmarks.noticing_cost EXPORT.zip`.

The export is imported with and without noticing, each time in a new process. Search
reuses the vectors of the last few thousand messages that the detector read. The last figure is for
a backfill too large for that to help.
"""

import os
import subprocess
import sys
import tempfile

_IMPORT = "from sayso.cli import main; main()"
_WITHOUT_NOTICING = "import brain.detector as d; d.Detector.notice = lambda *_: iter(());"
_WITHOUT_REUSE = "import brain.search.models.encoders as e; e._CACHED_VECTORS = 0;"


def cpu_seconds(export: str, setup: str = "") -> float:
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-c", setup + _IMPORT, "import", "slack", export, "--json"]
        before = os.times()
        subprocess.run(
            command, env={**os.environ, "SAYSO_HOME": home}, check=True, capture_output=True
        )
        after = os.times()
    return (
        after.children_user + after.children_system - before.children_user - before.children_system
    )


def main(export: str) -> None:
    bare = cpu_seconds(export, _WITHOUT_NOTICING)
    print(f"without noticing: {bare:.1f} s")
    for name, setup in (("with it", ""), ("with it, and no vector reused", _WITHOUT_REUSE)):
        seconds = cpu_seconds(export, setup)
        print(f"{name}: {seconds:.1f} s, {seconds / bare - 1:.0%} more")


if __name__ == "__main__":
    main(sys.argv[1])
