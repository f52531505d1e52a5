"""Running Sayso by command: channels, projects, guests, status, mutes and tokens."""

from dataclasses import dataclass

from bot.intents.base import Intent


@dataclass(frozen=True)
class Connect(Intent, word="connect"):
    channel: str = ""


class Disconnect(Intent, word="disconnect"): ...


class Projects(Intent, word="project"): ...


@dataclass(frozen=True)
class MergeProjects(Intent, word="merge_projects"):
    merged: int
    kept: int


@dataclass(frozen=True)
class AnswerSuggestion(Intent, word="suggestion"):
    suggestion: str
    accepted: bool


class MarkFreelancer(Intent, word="freelancer"): ...


class MarkContact(Intent, word="contact"): ...


class ShowStatus(Intent, word="status"): ...


class Mute(Intent, word="mute"): ...


class Unmute(Intent, word="unmute"): ...


class Token(Intent, word="token"): ...


@dataclass(frozen=True)
class Help(Intent, word="help"):
    unknown: str = ""
    """What was typed after `/sayso`, if it is no subcommand."""
