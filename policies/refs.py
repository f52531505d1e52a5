"""Refs: the stable names of sources and passages, such as `slack:C0123:1700000000.000100`."""

from dataclasses import dataclass
from typing import Self

TRANSCRIPT = "transcript"
COMMONWEALTH = "commonwealth"
"""Services that are only ever imported. Those read on a schedule are in `policies.connectors`."""

PATH_SERVICES = ("file", TRANSCRIPT)
"""Their refs hold a file's name, which people wrote. Other refs hold only ids."""


@dataclass(frozen=True, slots=True)
class Ref:
    """A service, and a path that names something in it. It is stored and shown as `str(ref)`."""

    service: str
    path: str

    @classmethod
    def of(cls, service: str, *parts: str) -> Self:
        """An empty last part gives the prefix that all refs under the other parts share."""
        return cls(service, ":".join(parts))

    @classmethod
    def parse(cls, text: str | None) -> Self:
        """Any text parses, because imported notes may cite anything. None has no service."""
        service, _, path = (text or "").partition(":")
        return cls(service, path)

    @property
    def parts(self) -> tuple[str, ...]:
        """The ids in the path. A file's name may hold colons, so use `path` for a file."""
        return tuple(self.path.split(":"))

    def __str__(self) -> str:
        return f"{self.service}:{self.path}"
