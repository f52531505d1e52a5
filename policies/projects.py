"""Projects, and whose fact a text is. What belongs to no project is the whole firm's."""

from collections.abc import Sequence
from dataclasses import dataclass

MAX_PROJECTS_NAMED = 3
"""A text that names more projects than this is a round-up, and so is the whole firm's."""

EVERY_PROJECT = "all"
"""Asks for a list of all projects' notes, even in one project's channel."""
BY_ID = "id:"

About = tuple[int, ...]
"""The ids of the projects that a text counts for, when its place alone does not say."""


@dataclass(frozen=True, slots=True)
class Project:
    """A client or other body of work, with only those channels that its reader may know of."""

    id: int
    name: str
    aliases: tuple[str, ...] = ()
    """Its nicknames and former names."""
    channels: tuple[str, ...] = ()
    lead: str | None = None
    """A Slack user id."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)

    def as_json(self) -> dict[str, object]:
        lists = {"aliases": list(self.aliases), "channels": list(self.channels)}
        return {"name": self.name, **lists, "lead": self.lead}


@dataclass(frozen=True, slots=True)
class ProjectScope:
    """The projects that a question is about. Another project's text is never a hit."""

    projects: tuple[Project, ...]
    named: bool = False
    """Whether the question named them, rather than taking its channel's."""
    exclusive: bool = False
    """Whether the firm's own material is left out too, as with `project:`."""
    hidden: About = ()
    """Projects that the question names but its reader does not know. Their names stay words."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(project.name for project in self.projects)

    @property
    def handle(self) -> str:
        """Asks for the same list again without holding a name, so a button may keep it."""
        return f"{BY_ID}{self.projects[0].id}" if self.named else ""


def attribute(named: Sequence[int], inherited: About, home: int | None) -> About:
    """Whose fact a text is: those that it names, or else those of its thread or heading.

    The result is empty when the text simply belongs to its place, whose project is `home`.
    """
    about = tuple(sorted(set(named))) or inherited
    return () if about == (home,) or len(about) > MAX_PROJECTS_NAMED else about
