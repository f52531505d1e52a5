"""The three independent labels that every passage and note carries."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

from policies.errors import SaysoError


class Intake(StrEnum):
    """How it got in."""

    INTERNAL = "internal"
    EXTERNAL = "external"


class Provenance(StrEnum):
    """What it is."""

    EVIDENCE = "evidence"
    ASSERTION = "assertion"
    SUMMARY = "summary"


@dataclass(frozen=True, slots=True, order=True)
class Audience:
    """Who may read it: the team, the members of one private channel, or one person."""

    scope: str
    id: str = ""

    @classmethod
    def channel(cls, channel_id: str) -> Self:
        return cls("channel", channel_id)

    @classmethod
    def person(cls, person_id: str) -> Self:
        return cls("person", person_id)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `team`, `channel:ID` or `person:ID`, in any case."""
        found = re.fullmatch(r"(team|nobody)|(channel|person): *(\w+)", text.strip().lower())
        if not found:
            raise SaysoError(f"{text!r} is not an audience. Use team, channel:ID or person:ID.")
        return cls(found[1] or found[2], (found[3] or "").upper())

    @property
    def in_words(self) -> str:
        named = {"team": "the whole team", "channel": f"the members of {self.id}"}
        return named.get(self.scope, f"{self.id} alone" if self.id else "the operator alone")

    def __str__(self) -> str:
        return f"{self.scope}:{self.id}" if self.id else self.scope


TEAM = Audience("team")
NOBODY = Audience("nobody")
"""Only the operator: what is left of a note drawn from two channels that both turned private."""


@dataclass(frozen=True, slots=True)
class Labels:
    intake: Intake
    provenance: Provenance
    audience: Audience


def intake_of(declared: object) -> Intake:
    """Read a note's `intake` key. This is the one place that says absent means internal."""
    if declared is None:
        return Intake.INTERNAL
    if declared not in tuple(Intake):
        raise SaysoError("intake must be internal or external, or be left out.")
    return Intake(str(declared))
