"""How much the team uses Sayso. Only totals are kept, so nobody can be ranked by them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto

from brain.core import Brain
from brain.db import tallies
from brain.llm.client import CALLS

DAYS = tallies.DAYS_KEPT


class Use(StrEnum):
    QUESTION = auto()
    BRIEF = auto()
    HELPFUL = auto()
    UNHELPFUL = auto()


@dataclass(frozen=True, slots=True)
class Usage:
    """Totals over the last `DAYS` days."""

    counts: Mapping[Use, int]
    model_calls: int
    model_calls_today: int
    daily_limit: int | None
    """None if there is no language model."""


def record(brain: Brain, use: Use) -> None:
    with brain.db.write() as tx:
        tallies.add_one(tx, use)


def totals(brain: Brain) -> Usage:
    with brain.db.read() as tx:
        return Usage(
            {use: tallies.total(tx, use) for use in Use},
            tallies.total(tx, CALLS),
            tallies.total(tx, CALLS, days=1),
            brain.llm.daily_calls if brain.llm else None,
        )
