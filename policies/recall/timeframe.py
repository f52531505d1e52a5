"""Which time a question asks about: today, a period, the latest, or how things were before."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum, auto

from policies.language.gloss import gloss
from policies.language.periods import Period, period_of
from policies.recall.cues import DECISION, Phrases
from policies.recall.query import STOP_WORDS, Query, Term, terms, words

_NEWS = Phrases("""
    change, changed, changes, happen, happened, new, news, update, updates, going, lately, recently,
    veranderd, gewijzigd, gebeurd, nieuw, nieuws, geändert, passiert, neu, neues, changé, passé,
    nouveau, cambió, cambiado, pasó, pasado, novedades""")
_TALK = Phrases("""
    say, said, discuss, discussed, talk, talked, mention, mentioned, announce, announced, wrote,
    zei, gezegd, besproken, sagte, gesagt, besprochen, dit, discuté, dijo, hablamos""")
_PAST_STATE = Phrases("""
    was, were, used to, did we use, did we charge, did we pay, did we have, did they pay, waren,
    gold, gebruikten, hadden, betaalden, war, galt, hatten, était, étaient, era, eran""")
_PAST_ACT = Phrases("did, had, hebben, heeft, haben, hat, avons, avait")
_PRESENT = Phrases("""
    is, are, s, do, does, will, can, should, must, zijn, moet, kan, gaat, ist, sind, wird, muss,
    est, sont, sera, es, son, será""")
_PREVIOUS = Phrases("""
    previous, previously, former, formerly, used to, the old, our old, their old, vorige, vroeger,
    voorheen, vorherige, früher, vorher, auparavant, ancien, ancienne, anterior""")
_BEFORE = Phrases("before, earlier, eerder, voordat, daarvoor, bevor, davor, avant, antes")
_FIRST = Phrases("""
    original, originally, initially, at first, oorspronkelijk, oorspronkelijke, aanvankelijk,
    ursprünglich, ursprüngliche, initialement, originalmente""")
_FILLER = Phrases("""
    s, most, things, made, far, wat, is, er, zijn, hebben, heeft, we, de, het, bij, haben, hat, wir,
    es, sich, gibt, ist, wurde, qu, que, quoi, est, ce, a, avons, nous, t, il, se, ha, hay""")
_SPAN_OF_TIME = re.compile(r"\b(?:in|over|within) (?:the )?(\d{1,3}|a) (day|week|month)s?\b")
_DAYS = {"day": 1, "week": 7, "month": 31}
_MIDNIGHT = time(tzinfo=UTC)


class WantedVersion(Enum):
    """Which of several statements on one subject is wanted."""

    CURRENT = auto()
    LATEST = auto()
    """The newest that bears on the question, even if it changes nothing."""
    PREVIOUS = auto()
    FIRST = auto()


@dataclass(frozen=True, slots=True)
class Timeframe:
    """A query with its words for time turned into filters, and what else those words ask for."""

    query: Query
    version: WantedVersion = WantedVersion.CURRENT
    historic: bool = False
    """Whether something that no longer holds may be the answer."""
    listing: bool = False
    """Whether it names no subject, as in "what did we decide last week?"."""
    literal: Query | None = None
    """If the period finds nothing: a query for later talk that names it, as "in June we…"."""


def timeframe_of(query: Query, today: date) -> Timeframe:
    """A period bounds when things were said, unless it is the subject: "who is away in June?"."""
    if query.phrases or not query.text:
        return Timeframe(query)
    period = period_of(query.text, today) or _span_of_time(query.text, today)
    start, end = period.span if period else (0, 0)
    text = " ".join(f"{query.text[:start]} {query.text[end:]}".split())
    said = words(text)
    rest = [word for word in said if word not in STOP_WORDS]
    for cues in (DECISION, _NEWS, _TALK, _FILLER):
        rest = cues.without(rest)
    reports = any(cues.count(said) for cues in (DECISION, _NEWS, _TALK))
    listing = not rest and bool(period or DECISION.count(said) or _NEWS.count(said))
    shortened = replace(query, text=text, terms=terms(text))
    # German "was" is "what", and nearly always opens the question.
    past_state = bool(_PAST_STATE.count(said[1:]))
    if period is None:
        version = _version(said, past=past_state or bool(_PAST_ACT.count(said)))
        return Timeframe(query, version, version is not WantedVersion.CURRENT, listing)
    version = WantedVersion.LATEST if period.latest else WantedVersion.CURRENT
    if not period.start and not period.end:
        # "The current rate" is what any question asks for. "The latest on the rate" asks for news.
        current = re.search("curr|now|huidig|moment|aktuell|actu", query.text[start:end].lower())
        return Timeframe(shortened, WantedVersion.CURRENT if current else version, listing=listing)
    is_subject = _PRESENT.count(said) and not (reports or listing or past_state or period.latest)
    if is_subject or (period.start or today) > today:
        return Timeframe(query)
    as_of = past_state and not reports and not listing and period.end is not None
    named = tuple(word for word in words(query.text[start:end]) if word not in STOP_WORDS)
    return Timeframe(
        _between(shortened, None if as_of else period.start, period.end),
        version,
        historic=period.end is not None and period.end < today,
        listing=listing,
        literal=None if listing else replace(query, phrases=(Term(named, " ".join(named)),)),
    )


def _version(said: list[str], *, past: bool) -> WantedVersion:
    if past and _FIRST.count(said):
        return WantedVersion.FIRST
    asks_back = _PREVIOUS.count(said) or _BEFORE.count(said)
    return (
        WantedVersion.PREVIOUS
        if asks_back and (past or "previous" in said)
        else WantedVersion.CURRENT
    )


def _span_of_time(question: str, today: date) -> Period | None:
    """ "In two weeks" looks back when the question is about what has changed or was decided."""
    said = words(question)
    if not (_NEWS.count(said) or DECISION.count(said)) or {"will", "happen", "change"} & {*said}:
        return None
    english = gloss(question)
    if not (found := _SPAN_OF_TIME.search(english.text)):
        return None
    days = (1 if found[1] == "a" else int(found[1])) * _DAYS[found[2]]
    return Period(today - timedelta(days), today, english.span(*found.span()))


def _between(query: Query, first: date | None, last: date | None) -> Query:
    """The query, narrowed to these days as well as to any that its filters give."""
    given = query.filters
    since = datetime.combine(first, _MIDNIGHT) if first else None
    until = datetime.combine(last + timedelta(1), _MIDNIGHT) if last else None
    return replace(
        query,
        filters=replace(
            given,
            since=max(filter(None, (given.since, since)), default=None),
            until=min(filter(None, (given.until, until)), default=None),
        ),
    )
