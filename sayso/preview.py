"""What Sayso would have asked about, had it been in a team's Slack."""

from collections.abc import Callable
from pathlib import Path

from brain.detector import Detector, Tuning
from brain.evidence.prepare import prepare
from brain.search import Embedder
from connectors.slack.export import SlackExport
from policies.evidence import Source, Speaker
from policies.reader import Failed


def preview(
    path: Path, model: str, advance: Callable[[str, int, int], None]
) -> tuple[list[dict[str, str]], list[Failed]]:
    """Each member's message that would earn a prompt, and the files that could not be read."""
    detector = Detector(Embedder(model))
    found: dict[str, str] = {}
    with SlackExport(path) as export:
        failed, feeds = list(export.failed), export.feeds()
        for done, feed in enumerate(feeds):
            advance(f"Reading {feed.connection.name}", done, len(feeds))
            readings = list(feed.reader.read({}, {}))
            failed += [reading for reading in readings if isinstance(reading, Failed)]
            sources = [prepare(reading) for reading in readings if isinstance(reading, Source)]
            by_ref = {passage.ref: passage for source in sources for passage in source.passages}
            talks = [
                [by_ref[s.opened_by], *s.passages] if s.opened_by in by_ref else s.passages
                for s in sources
            ]
            for noticed in detector.notice(zip((s.form for s in sources), talks, strict=True)):
                said = talks[noticed.conversation][noticed.passage]
                member = said.speaker is not Speaker.OUTSIDER
                if said.ref and member and Tuning().earns_prompt(noticed):
                    found[said.ref] = said.text
    return [{"ref": ref, "text": text} for ref, text in found.items()], failed
