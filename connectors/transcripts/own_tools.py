"""Spots the tool calls whose result is Sayso's own output, which it must not learn back."""

import re
from typing import Any

_TOOLS = "(?:recall|read_source|decisions|brief|projects|propose)"
_MCP_TOOL = re.compile(rf"(?<![a-z\d])sayso[-_./:]+{_TOOLS}\b", re.IGNORECASE)
_MCP_SERVER = re.compile(r"(?:user-|project-.*-)?sayso", re.IGNORECASE)
_COMMAND = re.compile(
    r"""(?<![\w.-])sayso(?:\.exe)?["']?\s+(?:--[\w=-]+\s+)*"""
    r"(?:recall|show|pending|says-who|changes|brief|project\s+list)\b"
)
_SCRIPTED_TOOL = re.compile(rf"\bmcp__sayso_+{_TOOLS}\s*\(")
_STILL_RUNNING = re.compile(r"(?:session ID|cell ID|with ID:|shellId:) ([\w-]+)")
_SERVER_KEYS = ("server", "server_name", "serverName")
_COMMAND_KEYS = ("command", "commands", "cmd")
_PROCESS_KEYS = ("session_id", "cell_id", "bash_id", "task_id", "shellId")


def runs_sayso(command: str) -> bool:
    """Whether a shell command or script prints what Sayso remembers."""
    return bool(_COMMAND.search(command) or _SCRIPTED_TOOL.search(command))


class OwnTools:
    """Follows one conversation, in which a slow command's output may come in a later call."""

    def __init__(self) -> None:
        self._processes: set[str] = set()

    def is_own(self, tool: str, arguments: Any) -> bool:
        """Whether the result of this call will be Sayso's output."""
        if _MCP_TOOL.search(tool):
            return True
        if not isinstance(arguments, dict):
            return runs_sayso(_words(arguments))
        return (
            any(_MCP_SERVER.fullmatch(_words(arguments.get(key))) for key in _SERVER_KEYS)
            or any(runs_sayso(_words(arguments.get(key))) for key in _COMMAND_KEYS)
            or any(_words(arguments.get(key)) in self._processes for key in _PROCESS_KEYS)
        )

    def note_result(self, text: str) -> None:
        """Remember the process that an own call left running."""
        self._processes.update(_STILL_RUNNING.findall(text))


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = list(value.values())
    return " ".join(map(_words, value)) if isinstance(value, list) else str(value)
