"""The parts of a brief, and cutting it down to one screen."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto

from policies.access import Person
from policies.projects import Project
from policies.recall.hits import Hit

ONE_SCREEN = 14
"""How many lines a brief has for a person, unless they ask for more."""


class BriefPart(StrEnum):
    """In the order in which a brief shows them. Each is a key of its JSON."""

    CONTACTS = auto()
    FREELANCERS = auto()
    NOTES = auto()
    CHANGES = auto()
    DISAGREEMENTS = auto()
    TASKS = auto()
    LATEST = auto()


PEOPLE = (BriefPart.CONTACTS, BriefPart.FREELANCERS)
"""The parts whose lines are names."""


@dataclass(frozen=True, slots=True)
class BriefLine:
    """A note or passage. `remark` may hold names, so escape it like any text."""

    hit: Hit
    text: str
    """As much of the hit as the brief is about, such as a task's title or a contact's name."""
    remark: str = ""
    other: Hit | None = None
    """The note that the remark ends with: one that this replaced, or disagrees with."""
    facts: Mapping[str, object] = field(default_factory=dict)
    """What the remark says, for a program."""


@dataclass(frozen=True, slots=True)
class BriefSection:
    """Lines under a title, the most pressing first."""

    part: BriefPart
    title: str
    lines: Sequence[BriefLine]
    left_out: int = 0


@dataclass(frozen=True, slots=True)
class Brief:
    """It has no empty section. Notes have a section for each subject."""

    project: Project
    lead: Person | None
    since: datetime
    sections: Sequence[BriefSection]
    tasks_read_at: datetime | None = None
    """When the tasks' service was last read, which is as fresh as they can be."""

    @property
    def hits(self) -> list[Hit]:
        return [hit for line in self.lines() for hit in (line.hit, line.other) if hit]

    def lines(self, part: BriefPart | None = None) -> Iterator[BriefLine]:
        for section in self.sections:
            yield from section.lines if part in (None, section.part) else ()

    def only(self, part: BriefPart) -> "Brief":
        return replace(self, sections=[each for each in self.sections if each.part is part])

    def shortened(self, room: int, uncut: Collection[BriefPart] = ()) -> "Brief":
        """With at most `room` lines. Sections take turns, and each counts what it leaves out.

        The parts that stay `uncut` take up none of that room.
        """
        turns = sorted(
            (depth, number)
            for number, section in enumerate(self.sections)
            if section.part not in uncut
            for depth in range(min(len(section.lines), room))
        )
        kept = Counter(number for _, number in turns[:room])
        sections = [
            section if section.part in uncut else _first(section, kept[number])
            for number, section in enumerate(self.sections)
        ]
        return replace(self, sections=sections)

    def without_repeats(self) -> "Brief":
        """For a person to read: a note that is both under its subject and a change stands once.

        A new one stays under its subject, marked as new. Any other stays beside what it replaced.
        """
        changes = {line.hit.id: line for line in self.lines(BriefPart.CHANGES)}
        current = {line.hit.id for line in self.lines(BriefPart.NOTES)}

        def once(part: BriefPart, line: BriefLine) -> BriefLine | None:
            change = changes.get(line.hit.id)
            if part is BriefPart.NOTES and change:
                remark = ", ".join(filter(None, (change.remark, line.remark)))
                return None if change.other else replace(line, remark=remark)
            moved = part is BriefPart.CHANGES and line.hit.id in current and not line.other
            return None if moved else line

        sections = (
            replace(each, lines=[kept for line in each.lines if (kept := once(each.part, line))])
            for each in self.sections
        )
        return replace(self, sections=[each for each in sections if each.lines or each.left_out])


def _first(section: BriefSection, count: int) -> BriefSection:
    left_out = section.left_out + len(section.lines) - count
    return replace(section, lines=section.lines[:count], left_out=left_out)
