"""Finding what must change for the words of some notes or passages to be gone."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import sqlalchemy as sa

from brain.core import Brain
from brain.db.database import Transaction
from brain.db.tables import among, citations, notes, passages
from brain.erasure.evidence_plan import EvidencePlan, PlannedPassage, like, like_patterns
from brain.erasure.plans import Plan, note_tombstones, quotes_left
from brain.erasure.versions import Versions
from brain.evidence import snapshots
from brain.jobs import maintenance
from brain.notes import quote_status
from brain.notes.queries import get_note, load_notes, select_notes
from brain.projects import registry
from policies.access import Actor, may_destroy
from policies.erasure.erased_text import unwrapped_sentences
from policies.erasure.messages import as_forwarded, without_file_names
from policies.erasure.phrases import Phrase, PhraseFinder, is_blank, mask, repeats
from policies.errors import NotFoundError, RefusedError
from policies.evidence import Form
from policies.gate import without_pins
from policies.labels import Audience
from policies.notes import ONCE_CANON, Citation, Note
from policies.recall.hits import passage_number
from policies.refs import Ref

_NOT_THEIRS = (
    "Only its author{}, its project's appointed lead, a reviewer or a workspace admin "
    "can forget this."
)


def plan_forget(brain: Brain, tx: Transaction, which: Sequence[int | str], actor: Actor) -> Plan:
    """The erasure of these notes and passages, within what the actor may read."""
    numbers = {n for each in which if isinstance(each, str) and (n := passage_number(each))}
    named = [each for each in which if isinstance(each, int) or passage_number(each) is None]
    return _Forgetting(brain, tx, actor).plan(named, numbers)


def _spoken_quotes(note: Note) -> Iterator[Citation]:
    """The quotes that say what the note says. Any others only give the conversation around it."""
    said = without_pins(note.body)
    for citation in note.citations:
        if not citation.basis and repeats(citation.quote, said):
            yield replace(citation, quote=said)  # A message that repeats it may say more.
        elif citation.quote and (
            citation is note.citations[0] or not citation.basis or repeats(said, citation.quote)
        ):
            yield citation


class _Forgetting:
    def __init__(self, brain: Brain, tx: Transaction, actor: Actor) -> None:
        self.brain, self.tx, self.actor = brain, tx, actor
        self.evidence = EvidencePlan(tx, actor.clearance)
        self.versions = Versions(tx)
        self.said_in: dict[str, list[PlannedPassage]] = defaultdict(list)
        """Each text to forget, with the passages that are known to hold it."""

    def plan(self, named: Sequence[int | str], numbers: Collection[int]) -> Plan:
        chosen, (own, others) = self._passages(numbers), self._versions(named)
        cited = [citation for note in own for citation in _spoken_quotes(note)]
        self._erase_evidence(own, cited, chosen)
        quotes = self._quotes(cited)
        repeating, spared = self._repeating(own, quotes)
        erased = [*own, *repeating]
        self.evidence.keys += note_tombstones(erased)
        return Plan.of(
            self.evidence,
            erased,
            quotes,
            jobs=maintenance.carrying(self.tx, list(map(maintenance.trace_of, self.said_in))),
            restored=self.versions.displaced_by(erased),
            spared=list(
                {note.id: note for note in (*others, *spared) if note not in erased}.values()
            ),
        )

    def _passages(self, numbers: Collection[int]) -> list[PlannedPassage]:
        found = snapshots.load(self.tx, numbers, self.actor.clearance)
        if missing := [f"p{number}" for number in numbers if number not in found]:
            raise NotFoundError(f"There is no passage {', '.join(missing)}. Nothing was erased.")
        chosen = self.evidence.load(among(passages.c.id, numbers))
        if not all(
            self._may(each.audience, each.row.project, each.row.author_id) for each in chosen
        ):
            raise RefusedError(_NOT_THEIRS.format(""))
        return chosen

    def _versions(self, named: Sequence[int | str]) -> tuple[list[Note], list[Note]]:
        """The versions that go, and those that stay: editing a note gives no right to its past."""
        ids = {get_note(self.tx, each, self.actor.clearance).id for each in named}
        family = load_notes(self.tx, sorted(self.versions.family(ids)), self.actor.clearance)
        theirs = self.versions.with_later(note.id for note in family if self._may_forget(note))
        if not ids <= theirs:
            raise RefusedError(_NOT_THEIRS.format(", its approver"))
        return [n for n in family if n.id in theirs], [n for n in family if n.id not in theirs]

    def _erase_evidence(
        self, own: Sequence[Note], cited: Sequence[Citation], chosen: Sequence[PlannedPassage]
    ) -> None:
        for note in own:
            self.said_in.setdefault(note.body, [])
            self.said_in.setdefault(without_pins(note.body), [])
        for passage in chosen:
            self._target(passage.row.text, passage)
        for citation in cited:
            self._target_quote(citation)
        self.evidence.erase_words(self.said_in, self.evidence.copies_of(self.said_in))
        changed = self.evidence.changed
        spoken = {each for places in self.said_in.values() for each in places}
        emptied = [
            each
            for each in changed
            if each.row.form == Form.CHAT
            and (each.erased or (each in spoken and is_blank(without_file_names(each.left))))
        ]
        self.evidence.erase_passages([*chosen, *emptied])
        self.evidence.erase_attachments([each for each in changed if not each.erased])

    def _target_quote(self, citation: Citation) -> None:
        ref = citation.ref
        # A message may be saved before, or without, its channel being read.
        by_ref = citation.channel or not citation.passage_id
        stored = self.evidence.readable(
            passages.c.ref == ref if by_ref else passages.c.id == citation.passage_id
        )
        if citation.channel and citation.passage_id:
            stored = [
                p for p in stored if p.row.id == citation.passage_id or p.row.form == Form.CHAT
            ]
        if citation.channel and not stored:
            self.evidence.keys += [("passage", ref, Ref.parse(ref).parts[-1]), ("files", ref)]
        self.said_in.setdefault(citation.quote, [])
        for passage in stored:
            # If it was edited since, what remains of the quote is found sentence by sentence.
            intact = citation.quote in passage.row.text
            for text in [citation.quote] if intact else unwrapped_sentences(citation.quote):
                self._target(text, passage)

    def _target(self, text: str, passage: PlannedPassage) -> None:
        self.said_in[text].append(passage)
        phrase = Phrase.of(text)
        if passage.row.form == Form.CHAT and phrase and not phrase.distinctive:
            # Short words are too common to look for, except under their author's name.
            self.said_in.setdefault(as_forwarded(passage.row.author or "", text), [])

    def _quotes(self, cited: Sequence[Citation]) -> dict[int, str]:
        """A saved message that is no passage is held only in the quotes of it."""
        finder = self._finder()
        saved = {citation.ref for citation in cited if not citation.passage_id}
        repeat = citations.c.ref.in_(saved) | like(
            self.tx, citations.c.quote, like_patterns(self.said_in)
        )
        left = {
            row.id: "" if is_blank(masked) else masked
            for row in self.tx.execute(
                sa.select(*citations.c["id", "quote", "audience"]).where(repeat)
            )
            if self.actor.clearance.allows(row.audience)
            and (masked := mask(row.quote, finder)) != row.quote
        }
        return left | quotes_left(self.evidence)

    def _repeating(
        self, own: Sequence[Note], quotes: dict[int, str]
    ) -> tuple[list[Note], list[Note]]:
        """Other notes with the same words: those that go too, and those that stay.

        A note's bytes never change, so one that says more than these words cannot be masked.
        """
        erased, spared, finder = [], [], self._finder()
        projects, digests = {note.project for note in own}, {note.digest for note in own}
        for note, rests in self._related(own, digests, quotes):
            said = without_pins(note.text)
            left = mask(said, finder)
            same = note.digest in digests or is_blank(left)
            if not (rests or same or left != said):
                continue
            proposal = note.state not in ONCE_CANON and not note.owner_id
            if (proposal and (rests or same)) or (
                same and note.project in projects and self._may_forget(note)
            ):
                erased.append(note)
            elif same or left != said:
                spared.append(note)
        return erased, spared

    def _related(
        self, own: Sequence[Note], digests: Collection[str], quotes: dict[int, str]
    ) -> Iterator[tuple[Note, bool]]:
        """The notes that may hold the words, each with whether it rests on a changed quote."""
        cited = (
            sa.select(notes.c.id)
            .join(citations)
            .where(among(citations.c.id, quotes), quote_status.RESTS_ON)
        )
        resting = set(self.tx.execute(cited).scalars())
        alike = like(self.tx, notes.c.markdown, like_patterns(self.said_in)) | notes.c.digest.in_(
            digests
        )
        others = notes.c.id.not_in([note.id for note in own])
        for note in select_notes(
            self.tx, self.actor.clearance, others, alike | among(notes.c.id, resting)
        ):
            yield note, note.id in resting

    def _finder(self) -> PhraseFinder:
        return PhraseFinder(filter(None, map(Phrase.of, self.said_in)))

    def _may_forget(self, note: Note) -> bool:
        approver = note.decided_by_id if note.state in ONCE_CANON else None
        return self._may(
            note.labels.audience, note.project, note.author_id, note.owner_id, approver
        )

    def _may(self, audience: Audience, project: str | None, *keepers: str | None) -> bool:
        lead = registry.appointed_lead(self.tx, project)
        return may_destroy(self.actor, audience, [*keepers, lead], self.brain.reviewers)
