"""What a mistake in a note would cost, which orders the queue and tells a reviewer what to check.

The words are those of the five languages that Sayso reads. In any other, only figures count.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from policies.gate import without_pins
from policies.language.values import ValueKind, values_in
from policies.news import is_news
from policies.notes import Candidate
from policies.recall.cues import Phrases
from policies.recall.query import words
from policies.text import one_line

_OPENING = 300
"""Further into a long message, a date or a "must" is seldom its point."""
_VALUE_CHARACTERS = 40
_UNSCORED = 0.7
"""How likely a candidate is to be wanted when a person or an agent chose it, and no model did."""
_LONG_AGO = timedelta(days=30)
_LASTING_FROM = 0.9
"""Amounts, terms and privacy cost this much or more, and outlast the day that they start on."""
_PASSED = 0.5

_TERMS = Phrases("""
    contract, contracts, nda, notice period, sla, liability, licence, license, retainer, invoice,
    invoices, invoicing, payment, discount, rate, budget, billable, po number, legal,
    factuur, facturen, tarief, korting, opzegtermijn, vertrag, rahmenvertrag, rechnung, rechnungen,
    rabatt, kündigungsfrist, zahlungsziel, contrat, facture, factures, contrato,
    factura, facturas""")
_PRIVACY = Phrases("""
    confidential, embargo, gdpr, personal data, patient data, customer data, privacy,
    passwords, credentials, vpn, 2fa, vertrouwelijk, avg, persoonsgegevens, vertraulich, dsgvo,
    datenschutz, confidentiel, rgpd, confidencial""")
_RULE = Phrases("""
    never, always, must, only, every, no more, not allowed, from now on, nooit, altijd, moet,
    moeten, alleen, nie, niemals, immer, muss, müssen, nur, jamais, toujours, nunca, siempre""")
_PERSON = Phrases("""
    contact, owns, owner, takes over, in charge, responsible, signs off, approves, contactpersoon,
    aanspreekpunt, neemt over, ansprechpartner, ansprechpartnerin, übernimmt, responsable,
    contacto""")
_TEMPORARY = Phrases("""
    for now, until further, the time being, temporarily, temporary, in the meantime, this week,
    voorlopig, tijdelijk, tot nader order, deze week, vorerst, vorübergehend, bis auf weiteres,
    diese woche, temporairement, nouvel ordre, cette semaine, por ahora, temporalmente,
    esta semana""")
_MOMENTS = (ValueKind.DATE, ValueKind.TIME, ValueKind.WEEKDAY, ValueKind.MONTH)


@dataclass(frozen=True, slots=True)
class Stakes:
    """`cost` is from 0 to 1. `advice` holds no words but the note's own."""

    cost: float
    advice: str


def stakes_of(text: str) -> Stakes:
    """The dearest way in which a note could be wrong."""
    opening = without_pins(text[:_OPENING])
    said, values = words(opening), values_in(opening)

    def first(*kinds: ValueKind) -> str | None:
        found = (value.text for kind in kinds for value in values if value.kind is kind)
        return one_line(next(found, ""), _VALUE_CHARACTERS) or None

    figure = first(ValueKind.PERCENT, ValueKind.DURATION, ValueKind.VERSION)
    if amount := first(ValueKind.MONEY):
        return Stakes(1.0, f"Check “{amount}”: a wrong amount could end up in a quote or invoice.")
    if _TERMS.count(said):
        what = f"“{figure}”" if figure else "it"
        return Stakes(0.95, f"Check {what} against what was agreed: it is about terms or billing.")
    if _PRIVACY.count(said):
        return Stakes(0.9, "It is about keeping something safe, so a mistake is hard to take back.")
    if moment := first(*_MOMENTS):
        return Stakes(0.8, f"Check “{moment}”: people will plan around it.")
    if is_news(opening):
        return Stakes(0.8, "It is a decision or a change, so check that it is final.")
    if _RULE.count(said):
        return Stakes(0.75, "It reads as a rule, so check that it holds for every case.")
    if _PERSON.count(said):
        return Stakes(0.7, "Check that this is the right person: questions will go to them.")
    if figure:
        return Stakes(0.7, f"Check “{figure}”: people will quote it.")
    return Stakes(0.6, "Check that it still holds.")


def priority(candidate: Candidate, now: datetime, *, disputed: bool = False) -> float:
    """A card's rank. One that disagrees with a note goes first, as one of the two misleads now."""
    cost = stakes_of(candidate.text).cost
    if _has_ended(candidate, now) or (cost < _LASTING_FROM and _was_for_its_day(candidate, now)):
        cost *= _PASSED
    return (candidate.score or _UNSCORED) * cost + disputed


def _has_ended(candidate: Candidate, now: datetime) -> bool:
    return candidate.ends_on is not None and candidate.ends_on < now.date()


def _was_for_its_day(candidate: Candidate, now: datetime) -> bool:
    """Whether it was said long ago, and about "tomorrow" or "Friday" or only "for now"."""
    said_at = candidate.citations[0].at if candidate.citations else None
    if said_at is None or now - said_at <= _LONG_AGO:
        return False
    body = candidate.body
    return without_pins(body) != body or bool(_TEMPORARY.count(words(body)))
