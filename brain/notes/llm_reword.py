"""A model's wording of a candidate that Sayso noticed."""

from dataclasses import replace

from brain.llm.client import LanguageModel, Task
from policies import gate
from policies.compare.grounding import MAX_CLAIM_CHARACTERS, Claim, supported
from policies.curator import Case, careful_curator
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.language.note_text import title_of
from policies.notes import Candidate, Verdict

MAX_EVIDENCE_CHARACTERS = 4_000

_WORD = Task(
    "The evidence settles something that a team wants to remember; the author spoke last. State it"
    f" in one or two plain sentences that make sense alone, within {MAX_CLAIM_CHARACTERS}"
    " characters, in the language of the evidence. Keep each condition and negation. Write numbers,"
    " dates and names as the evidence does, preferring a date in brackets to a weekday, and add"
    " none. Open each sentence with 'The', 'We' or a word of the evidence. As the quote, copy"
    " exactly the words of the evidence that settle it.",
    Claim,
)


def reworded(llm: LanguageModel, candidate: Candidate) -> Candidate | None:
    """The candidate with a model's title and body, or None if its text does not support them."""
    evidence = candidate.text
    if len(evidence) > MAX_EVIDENCE_CHARACTERS or _suspect(evidence):
        return None
    claim = llm.ask(_WORD, {"author": candidate.author, "evidence": evidence})
    if claim is None or not supported(claim, evidence, [candidate.author or ""]):
        return None
    body = " ".join(claim.statement.split())
    return None if gate.too_thin(body) else replace(candidate, title=title_of(body), body=body)


def _suspect(text: str) -> bool:
    """Whether the curator would hold it for its words alone. A rewording could hide why."""
    trusted = Labels(Intake.INTERNAL, Provenance.ASSERTION, TEAM)
    return careful_curator(Case(text, trusted, (), ())).verdict is Verdict.HOLD
