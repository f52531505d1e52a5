"""The subject that a brief lists a note under. It goes by keywords, and hides nothing if wrong."""

import re

from policies.notes import Kind, Note
from policies.recall.query import fold

OTHER = "Other"
_STATUS = "Where things stand"
_KEYWORDS = {
    "Money and contract": r"""
        invoic\w* bill(?:s|ed|ing)? budgets? rates? pric\w+ fees? costs? pays? paid payments?
        retainers? contracts? discounts? quotes? vat euros? eur dollars? usd gbp renew\w* nda
        factu\w+ tarie?f\w* prijs preis\w* prix precio rechnung\w* vertrag contra?to?
        presupuesto charg\w+ spend zahl\w+ betaal\w* tagessatz stundensatz""",
    "Dates and meetings": r"""
        deadlines? launch\w* due live schedul\w+ meet(?:s|ings?)? calls? stand-?ups? check-?ins?
        kick-?off workshops? milestones? weekly holidays? overleg termin\w* frist reunion plazo
        relaunch\w* jour\sfixe (?:mon|tues|wednes|thurs|fri)days? \d\d?:\d\d \d\d?[ap]m january
        february march april june july august september october november december""",
    "People": r"""
        contacts? approv\w+ signs? sign-?off manager director ceo cto cfo owner leads? responsible
        prefers? contactpersoon ansprechpartner\w* responsable decides
        covers\sfor reports?\sto owns handles herr frau""",
    "Design and content": r"""
        design\w* logos? brand\w* colou?rs? fonts? typeface copy tone photo\w* images? videos? figma
        campaigns? newsletters? content kleur\w* farbe\w* couleurs? diseno ontwerp\w*
        mailings? editors? portfolio wording""",
    "Technology": r"""
        deploy\w* host(?:s|ed|ing)? servers? staging production databases? api domains? dns repos?
        cms backups? releases? code analytics checkout app website site shop plugins? sso
        cloud aws azure browsers? previews? runs\son sla pager integrations? search""",
}
_PATTERNS = {
    subject: re.compile(rf"\b(?:{'|'.join(keywords.split())})\b")
    for subject, keywords in _KEYWORDS.items()
}
_CURRENCY = re.compile("[€$£]")

SUBJECTS = (*_KEYWORDS, _STATUS, OTHER)


def subject_of(note: Note) -> str:
    """The subject with the most keywords in the note. On a tie, the one that is listed first.

    "It is 40 hours now" has none, and takes the subject of the note that it replaced.
    """
    if note.kind is Kind.PERSON:
        return "People"
    if note.kind in (Kind.WORK_STATE, Kind.MEETING):
        return _STATUS
    text = _CURRENCY.sub(" eur ", fold(note.text[:1_000]))
    counts = {subject: len(pattern.findall(text)) for subject, pattern in _PATTERNS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] else next(map(subject_of, note.supersedes), OTHER)
