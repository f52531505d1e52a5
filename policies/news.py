"""Whether a document's sentence is news, or only reference that a search would find anyway."""

from policies.recall.cues import Phrases
from policies.recall.query import words

_DECIDED = Phrases("""
    decided, decision, we agreed, have agreed, was agreed, agreed that, agreed to, agreed on,
    we chose, was chosen, we picked, voted, going with, we settled, we approved, has approved,
    besloten, besluit, afgesproken, gekozen voor, entschieden, entscheidung, beschlossen, beschluss,
    vereinbart dass, décidé, décision, convenu que, decidimos, decidido, acordamos""")
_CHANGED = Phrases("""
    from now on, going forward, as of, effective from, effective immediately, no longer, anymore,
    is now, are now, has moved, have moved, moves to, moving to, switched, switching to, changed to,
    changes to, replaces, replaced by, takes over, goes up, goes down, increases to, drops to,
    postponed, discontinued, used to be,
    voortaan, per direct, niet langer, is nu, verhoogd, verlaagd, vervangt, overgestapt,
    ab sofort, künftig, nicht mehr, ist jetzt, erhöht, gesenkt, ersetzt, umgezogen,
    désormais, dorénavant, remplace, a partir de ahora, ya no, sustituye""")
_DECISIONS = Phrases("""
    decision, decisions, decided, agreed, besluiten, besluit, beschlüsse, entscheidungen,
    décisions, decisiones, acuerdos""")


def is_news(sentence: str, heading: str | None = None) -> bool:
    """Whether it states a decision or a change, or stands under a heading such as "Decisions"."""
    said = words(sentence)
    return bool(
        _DECIDED.count(said) or _CHANGED.count(said) or _DECISIONS.count(words(heading or ""))
    )
