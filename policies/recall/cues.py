"""Words that show what a question wants and what a text does, in the five languages we read.

They are hints that a fitted judge weighs, never proof. In any other language none of them fires.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

from policies.language.vocabulary import LANGUAGES
from policies.recall.query import words


class Phrases:
    """Phrases of up to three words, found among a text's folded words."""

    def __init__(self, listed: str) -> None:
        self._phrases = frozenset(tuple(words(phrase)) for phrase in listed.split(","))
        self._openers = frozenset(phrase[0] for phrase in self._phrases)

    def count(self, said: Sequence[str]) -> int:
        if self._openers.isdisjoint(said):
            return 0
        return sum(
            any(tuple(said[at : at + size]) in self._phrases for size in (1, 2, 3))
            for at, word in enumerate(said)
            if word in self._openers
        )

    def without(self, said: Sequence[str]) -> list[str]:
        """The words that are no phrase by themselves."""
        return [word for word in said if (word,) not in self._phrases]


CHANGE = Phrases("""
    now, from now, going forward, from here, from today, from next, from monday, as of, starting,
    effective, no longer, no more, anymore, any more, instead, moved, moves, moving, move to,
    switched, switching, swapped, changed, changes to, replaced, replaces, replacing, migrated,
    migration, takes over, taking over, took over, taken over, hands over, handed, is leaving,
    has left, is gone, dropped, dropping, drop to, cancelled, killed, retired, scrapped, ditched,
    pushed, postponed, slips, slipped, raised, bumped, goes up, going up, up to, down to, doubled,
    halved, extended, renewed, renewal, renegotiated, new, old, since, update, correction,
    scratch that, after all,
    nu, voortaan, vanaf, per direct, niet meer, niet langer, in plaats, verplaatst, verschoven,
    verschuift, verhuisd, overgestapt, stappen over, over naar, neemt over, overgenomen,
    vervangen, gewijzigd, veranderd, verhoogd, verlaagd, omhoog, omlaag, verlengd, opgezegd,
    gestopt, stopt, nieuwe, nieuw, oude, sinds, wordt,
    jetzt, ab sofort, ab heute, ab, künftig, nicht mehr, statt, stattdessen, verschoben,
    umgezogen, gewechselt, wechseln, übernimmt, ersetzt, geändert, erhöht, gesenkt, steigt, sinkt,
    verlängert, gekündigt, neue, neuer, neuen, alte, alten, seit,
    désormais, dorénavant, maintenant, à partir, au lieu, remplace, remplacé, reporté, déplacé,
    passe à, passons, changé, nouveau, nouvelle, ancien, depuis,
    ahora, a partir, ya no, en lugar, en vez, cambiamos, cambiado, cambia, sustituye, reemplaza,
    aplazado, pasa a, pasamos, sube, baja, nuevo, nueva, antiguo, desde""")
"""A text says that something is different from before."""

TENTATIVE = Phrases("""
    maybe, perhaps, might, should we, shall we, could we, what if, what about, how about,
    thinking about, thinking of, wondering, wonders, considering, not sure, no idea, i think,
    i guess, let's talk, let's discuss, proposal, propose, suggest, anyone, will check, tbd,
    nothing official, nothing decided, would love, would be, lol, haha,
    misschien, zullen we, wellicht, geen idee, voorstel, iemand, denk ik, overwegen,
    vielleicht, sollen wir, sollten wir, eventuell, keine ahnung, vorschlag, jemand, glaube ich,
    peut être, et si, je pense, quelqu'un, quizás, tal vez, y si, creo que, alguien""")
"""A text proposes, guesses or jokes."""

ONE_OFF = Phrases("""
    today, tonight, tomorrow, yesterday, this week, this once, just for, this morning, last night,
    again, vandaag, vanavond, morgen, gisteren, deze week, eenmalig, weer, heute, gestern,
    diese woche, wieder, aujourd'hui, demain, cette semaine, hoy, mañana, ayer, esta semana""")
"""A text is about the moment, and not about how things are."""

DECISION = Phrases("""
    decide, decided, decision, decisions, agree, agreed, settled, approved,
    besloten, besluit, besluiten, beslist, beslissing, afgesproken, afspraak,
    entschieden, entscheidung, entscheidungen, beschlossen, vereinbart,
    décidé, décision, décisions, convenu, decidimos, decidido, decidió, decisiones, acordamos""")


class Wanted(StrEnum):
    """The sort of thing that would answer a question."""

    AMOUNT = "amount"
    TIME = "time"
    NAME = "name"


_ASKS_FOR = {
    Wanted.AMOUNT: Phrases("""
        how much, how many, how big, how long, rate, price, cost, costs, budget, fee, charge,
        margin, discount, salary, allowance, cap, limit, number, version, retainer,
        hoeveel, hoe lang, hoe hoog, hoe groot, tarief, uurtarief, dagtarief, prijs, kost,
        wie viel, wie viele, wie lange, wie hoch, stundensatz, tagessatz, preis, kostet,
        combien, tarif, prix, cuánto, cuántos, cuánta, cuántas, tarifa, precio"""),
    Wanted.TIME: Phrases("""
        when, what time, what day, which day, which days, what days, how often, date, deadline,
        wanneer, hoe laat, hoe vaak, welke dag, welke dagen, wann, wie oft, welchen tagen,
        quand, quelle heure, quel jour, cuándo, qué hora, qué día"""),
    Wanted.NAME: Phrases("""
        who, whom, which, where, use, using, tool, provider, called,
        welke, welk, waar, wie is, wer, welche, welches, welcher, wo, qui, quel, quelle, où,
        quién, cuál, dónde"""),
}
_CALENDAR = frozenset(
    word for language in LANGUAGES for word in words(f"{language.months} {language.weekdays}")
)
_RECURRING = Phrases("daily, weekly, monthly, fortnightly, every, each, elke, jeden, chaque, cada")
_SPELLED = Phrases("""
    two, three, four, five, six, seven, eight, nine, ten, twelve, twenty, thirty, half, twee, drie,
    vier, vijf, zes, tien, zwei, drei, fünf, sechs, zehn, deux, trois, quatre, cinq, dos, tres""")
_INNER_CAPITAL = re.compile(r"[^\s.!?:#]\s+\d?[A-ZÀ-Ý]\w|^\w+[A-Z]|\w\.[a-z]{2}|^[A-Z]\w+,")


def wanted_by(question: str) -> Wanted | None:
    said = words(question)
    return next((sort for sort, cues in _ASKS_FOR.items() if cues.count(said)), None)


def offers(wanted: Wanted, text: str, said: Sequence[str]) -> bool:
    """Whether a text, whose folded words are `said`, holds that sort of thing."""
    if wanted is Wanted.NAME:
        return bool(_INNER_CAPITAL.search(text))
    if any(map(str.isdigit, said)) or _SPELLED.count(said):
        return True
    on_a_day = any(word.removesuffix("s") in _CALENDAR or word in _CALENDAR for word in said)
    return wanted is Wanted.TIME and (on_a_day or bool(_RECURRING.count(said)))


_PLEASANTRIES = Phrases("""
    thanks, thank, you, thx, ty, cheers, a, lot, so, much, very, many, ok, okay, great, cool, nice,
    perfect, awesome, got, it, that, s, helps, hi, hello, hey, there, good, morning, bye, sayso,
    dank, je, wel, dankjewel, bedankt, top, hoi, hallo, danke, vielen, schön, super, merci,
    beaucoup, bonjour, salut, gracias, muchas, hola""")


_GREETINGS = Phrases("hi, hello, hey, morning, hoi, hallo, bonjour, salut, hola")


def is_thanks(text: str) -> bool:
    """Whether a text is small talk that ends a conversation, and so needs no reply."""
    return is_small_talk(text) and _GREETINGS.count(words(text)[:2]) == 0


def is_small_talk(text: str) -> bool:
    """Whether a text only greets or thanks, and so asks nothing."""
    said = words(text)
    return bool(said) and not _PLEASANTRIES.without(said)
