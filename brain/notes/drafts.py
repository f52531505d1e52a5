"""Candidates that Sayso noticed by itself, with what a language model said of them, if one read."""

from dataclasses import dataclass, replace

from brain.notes.capture import Capture
from brain.notes.neighbours import Prepared
from brain.notes.sanitize import sanitize
from policies.labels import Provenance
from policies.language.note_text import title_of
from policies.notes import Candidate


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """The candidate is in the speakers' own words, which are what the gate goes by."""

    candidate: Candidate
    statement: str | None = None
    """A model's wording, which the quoted messages support."""
    contradicts: tuple[int, ...] = ()
    repeats: tuple[int, ...] = ()
    """The ids of the notes that a model says it contradicts, and of those it only repeats."""
    reference: bool = False
    """Whether it is a document's sentence that is no news unless it disagrees with a note."""

    def prepare(self, capturing: Capture) -> Prepared:
        """It takes no further call to a model, so that a run costs only what `status` says."""
        item = capturing.prepare(self.candidate, judge=False)
        item = replace(item, flagged=self.contradicts, repeated=self.repeats)
        item = replace(item, reference=self.reference)
        if self.statement is None:
            return item
        wording = replace(item.candidate, title=title_of(self.statement), body=self.statement)
        labels = replace(item.labels, provenance=Provenance.SUMMARY)
        return replace(item, wording=sanitize(wording), labels=labels)
