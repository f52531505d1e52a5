"""Signals of whether a text is the kind of thing that a question wants, whatever it is about."""

import re

import numpy as np

from brain.search.index.catalog import Catalog, Mask, Scores, Slots, Trait, code
from brain.search.index.documents import AGENT, DocumentType
from brain.search.query.analyze import AnalyzedQuery

_WANTS_QUESTION = re.compile(r"\bask", re.IGNORECASE)
_WANTS_TRAIT = {
    Trait.LINK: re.compile(r"^¿?(where|waar|wo|où|d[oó]nde)\b|\b(link|url)\b", re.IGNORECASE),
    Trait.NUMBER: re.compile(
        r"^¿?(when|how (many|much|long|often)|what time|wanneer|hoeveel|hoe (laat|lang|vaak)"
        r"|wann|wie (viele?|lange|oft)|quand|combien|cu[aá]ndo|cu[aá]nt[oa]s?)\b",
        re.IGNORECASE,
    ),
}
_WANTS_EVENT = {
    sort: re.compile(rf"\b({cues})", re.IGNORECASE)
    for sort, cues in {
        DocumentType.TURN: "say|said|repl[yi]|answer|ask|told|tell|explain|user",
        DocumentType.REASONING: "think|thought|consider|wonder|inten[dt]|plan(ned)? to|want|worr"
        "|reasoning|expect|suspect|feel|felt|reali[sz]",
        DocumentType.TOOL: r"command|grep|search|r[au]n\b|pattern|patch|argument"
        "|output|error|print",
    }.items()
}


def shape_signals(catalog: Catalog, question: str, slots: Slots) -> dict[str, Scores]:
    """How much each slot looks like the answer that is wanted, whatever it is about."""
    sort = catalog["sort"][slots]
    traits = sum(trait for trait, cue in _WANTS_TRAIT.items() if cue.search(question))
    said = sort == DocumentType.SAID
    should_answer = said & (not _WANTS_QUESTION.search(question))
    return {
        "substance": np.log(np.where(said, catalog["length"][slots].clip(10, 200), 200) / 200),
        "asks": (should_answer & catalog.has(Trait.ASKS, slots)).astype(float),
        "holds_question": (should_answer & catalog.has(Trait.HOLDS_QUESTION, slots)).astype(float),
        "section": (sort == DocumentType.WRITTEN).astype(float),
        "fits": catalog.has(traits, slots).astype(float),
        "boilerplate": (sort == DocumentType.MACHINE).astype(float),
    }


def event_signals(
    catalog: Catalog, analyzed: AnalyzedQuery, slots: Slots, holds: Mask, after: Slots
) -> dict[str, Scores]:
    """Signals for an agent's events. Asking about one type of event only demotes the others."""
    sort = catalog["sort"][slots]
    wanted = [event for event, cue in _WANTS_EVENT.items() if cue.search(analyzed.text)]
    other = (sort >= DocumentType.TURN) & ~np.isin(sort, wanted) & bool(wanted)
    agent_says = (sort == DocumentType.TURN) & (catalog["names"][slots, 0] == code(AGENT))
    announces = (
        agent_says
        & (catalog["sort"][after] == DocumentType.TOOL)
        & (DocumentType.TURN not in wanted)
    )
    matched = holds @ [len(term.typed) for term in analyzed.terms]
    return {
        "other_event": other.astype(float),
        "announces_call": announces.astype(float),
        "terse_event": (sort >= DocumentType.TURN)
        * (matched / catalog["length"][slots].clip(1)).clip(max=1),
    }
