"""The model-written training examples: one file for each kind of team.

A blank line ends a conversation, which may open with its form, such as `@document`. Every other
line is a mark, a letter for the speaker, and the words. The marks are D for a decision, F for a
fact, P for a preference and - for nothing worth remembering.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from brain.detector.features import CONTEXT, Remark
from policies.evidence import Form

EXAMPLES = Path(__file__).with_name("examples")


@dataclass(frozen=True, slots=True)
class Example:
    """A remark, its worth, and the file or channel that it came from."""

    remark: Remark
    worth: float
    """1 if it is worth remembering, 0 if not, and 0.5 if people would differ."""
    team: str


def examples(folder: Path = EXAMPLES) -> Iterator[Example]:
    """Every example in the folder's files."""
    for path in sorted(folder.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            lines = [line for line in block.splitlines() if line and not line.startswith("#")]
            yield from _conversation(lines, path.stem)


def _conversation(lines: list[str], team: str) -> Iterator[Example]:
    form = Form(lines.pop(0)[1:]) if lines and lines[0].startswith("@") else Form.CHAT
    for line in lines:
        if line[0] not in "DFP-" or line[1:4:2] != "  ":
            raise ValueError(f"{team}: expected a mark, a speaker and words, but found {line!r}")
    texts = tuple(line[4:] for line in lines)
    for at, line in enumerate(lines):
        before = texts[max(at - CONTEXT, 0) : at]
        yield Example(Remark(texts[at], before, form), float(line[0] != "-"), team)
