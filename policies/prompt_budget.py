"""Never nag: when Sayso may ask "Want me to remember that?"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from policies.working_hours import is_at_work

PER_PERSON_PER_DAY = 3
TOO_OLD = timedelta(minutes=15)
REMEMBERED_FOR = timedelta(days=30)
"""How far back a channel's answers count."""

_DAY = timedelta(days=1)
_FREE_NOES = 2
_FIRST_REST = timedelta(days=1)
_LONGEST_REST = timedelta(days=14)
_ANNOUNCED = re.compile(r"we(?: have|['’]ve)? (?:decided|agreed) that ", re.I)
_HEADED = re.compile(r"(?:decision|decided|agreed): *", re.I)
_CLAUSE = re.compile(r"(?:we|our|the|all|every|each|from now on|going forward)\b", re.I)
_BREAK = re.compile(r"[.!?:]\s|\?|\n")


@dataclass(frozen=True, slots=True)
class Prompt:
    """A prompt about something a person said. `answer` is None until someone gives one."""

    person_id: str
    channel: str
    at: datetime
    answer: bool | None = None


def key(channel: str, thread: str) -> str:
    """What a prompt is recorded under. A key is taken once, so a thread is asked once."""
    return f"prompt:{channel}:{thread}"


def question(statement: str) -> str:
    """The prompt for a statement. A single clause is worked in, and anything longer is quoted."""
    said = statement.strip().rstrip(".!")
    announced = _ANNOUNCED.match(said)
    clause = said[lead.end() :] if (lead := announced or _HEADED.match(said)) else said
    if _BREAK.search(clause) or not (announced or _CLAUSE.match(clause)):
        return f"Want me to remember that “{said}”?"
    return f"Want me to remember that {clause if announced else clause[0].lower() + clause[1:]}?"


def why_not(
    prompt: Prompt,
    earlier: Sequence[Prompt],
    *,
    said_at: datetime,
    muted: bool,
    zone: tzinfo | None = None,
) -> str | None:
    """Why a prompt must not be made, or None if it may. `earlier` is oldest first.

    `zone` is the time zone of the person asked, if it is known.
    """
    if muted:
        return "It is muted."
    if prompt.at - said_at > TOO_OLD:
        return "The message is old."
    if not is_at_work(prompt.at, zone):
        return "It is outside this person's working hours."
    today = [p for p in earlier if p.person_id == prompt.person_id and prompt.at - p.at < _DAY]
    if len(today) >= PER_PERSON_PER_DAY:
        return "This person was asked enough today."
    here = [each for each in earlier if each.channel == prompt.channel]
    if (pause := rest(here)) and prompt.at - here[-1].at < pause:
        return "This channel keeps saying no."
    return None


def rest(prompts: Sequence[Prompt]) -> timedelta:
    """The least time between a channel's prompts. It doubles with each further no since a yes."""
    noes = 0
    for prompt in prompts:
        noes = 0 if prompt.answer else noes + (prompt.answer is False)
    if noes <= _FREE_NOES:
        return timedelta()
    return min(_FIRST_REST * (1 << min(noes - _FREE_NOES - 1, 8)), _LONGEST_REST)
