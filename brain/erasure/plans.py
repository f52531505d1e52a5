"""The one form that every erasure takes: a plan that is shown, and then carried out exactly."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tombstones
from brain.db.database import Transaction
from brain.db.tables import among, citations, passages, sources
from brain.db.tombstones import TombstoneKey
from brain.erasure import inventory
from brain.erasure.evidence_plan import EvidencePlan, PlannedPassage
from brain.erasure.passages import empty_passages, rewrite_passages
from brain.erasure.questions import mask_questions
from brain.erasure.scrub import has_path
from brain.jobs import kinds, maintenance, queue
from brain.notes import ledger, quote_status
from brain.notes.reassess import erase_notes
from policies.actions import Action
from policies.erasure.erased_text import ErasedText
from policies.erasure.phrases import PhraseFinder, is_blank, mask
from policies.evidence import Form
from policies.notes import Note, QuoteStatus, State
from policies.text import counted, digest

_CHUNK = 500


@dataclass(frozen=True)
class Plan:
    """What an erasure changes. Dictionaries are keyed by row id."""

    notes: Sequence[Note]
    passages: Sequence[PlannedPassage]
    """Those that are erased, and those in which words are masked."""
    quotes: Mapping[int, str]
    """What is left of each citation that changes."""
    source_labels: Mapping[int, Mapping[str, Any]]
    passage_labels: Mapping[int, Mapping[str, Any]]
    keys: Sequence[TombstoneKey]
    texts: Sequence[ErasedText]
    jobs: Sequence[int] = ()
    restored: Mapping[int, State] = field(default_factory=dict)
    """Other people's notes that take back the place of an erased version."""
    spared: Sequence[Note] = ()
    """Notes that hold the same words and stay."""

    @classmethod
    def of(
        cls, evidence: EvidencePlan, notes: Sequence[Note], quotes: Mapping[int, str], **more: Any
    ) -> Self:
        of_sources, of_passages = evidence.new_labels()
        return cls(
            notes,
            evidence.changed,
            quotes,
            of_sources,
            of_passages,
            evidence.keys,
            evidence.texts,
            **more,
        )

    @property
    def erased(self) -> list[PlannedPassage]:
        return [passage for passage in self.passages if passage.erased]

    @property
    def masked(self) -> list[PlannedPassage]:
        return [passage for passage in self.passages if not passage.erased]

    def summary(self, passage: str = "passage") -> str:
        """`passage` is the reader's word for one."""
        erased = f"{counted(len(self.notes), 'note')} and {counted(len(self.erased), passage)}"
        masked = f" Masked the words in {counted(len(self.masked), passage)}."
        return f"Erased {erased}.{masked if self.masked else ''}"

    @property
    def fingerprint(self) -> str:
        """Equal for plans that would be shown alike. A confirmation carries it."""
        shown = [f"note {note.id}" for note in self.notes]
        shown += [f"{each.row.id} {each.row.text} {each.left}" for each in self.passages]
        return digest(*sorted(shown), *map(str, sorted(self.source_labels)))


def quotes_left(evidence: EvidencePlan) -> dict[int, str]:
    """What the changed passages leave of the citations that quote them."""
    changed = evidence.changed
    by_id, by_ref = {p.row.id: p for p in changed}, {p.row.ref: p for p in changed}
    finder = PhraseFinder(text.whole for text in evidence.texts)
    cited = quote_status.citing(among(passages.c.id, by_id)), citations.c.quote != ""
    left = {}
    for row in evidence.tx.execute(
        sa.select(*citations.c["id", "passage_id", "ref", "quote"]).where(*cited)
    ):
        passage = by_id.get(row.passage_id) or by_ref[row.ref]
        if passage.erased or row.quote not in passage.left:
            masked = mask(row.quote, finder)
            left[row.id] = masked if masked in passage.left and not is_blank(masked) else ""
    return left


def note_tombstones(erased: Sequence[Note]) -> list[TombstoneKey]:
    """Tombstones for each note's first words, present words and origin, so none comes back."""
    keys: list[TombstoneKey] = [("note", note.digest) for note in erased]
    keys += [("note", ledger.fingerprint(note)) for note in erased]
    return keys + [("origin", note.origin) for note in erased if note.origin]


def carry_out(brain: Brain, change: ledger.Change, plan: Plan) -> None:
    """Erase from every table, which hides it at once. The queued scrub then clears the files."""
    tx, note_ids = change.tx, [note.id for note in plan.notes]
    tombstones.add(tx, plan.keys)
    tombstones.add_texts(tx, plan.texts)
    for start in range(0, len(note_ids), _CHUNK):
        erase_notes(brain, change, note_ids[start : start + _CHUNK])
    _restore(change, plan.restored)
    _change_passages(tx, plan)
    _change_quotes(brain, tx, plan.quotes)
    inventory.delete_dependent_rows(tx, note_ids, [each.row.id for each in plan.passages])
    mask_questions(tx, plan.notes, plan.texts, change.actor.clearance)
    maintenance.drop(tx, plan.jobs)
    queue.enqueue(tx, kinds.SCRUB)
    queue.enqueue(tx, kinds.RECHECK_CARDS)


def _restore(change: ledger.Change, states: Mapping[int, State]) -> None:
    """The erased version may have been a correction, so each is due a check at once."""
    for note_id, state in states.items():
        ledger.update(change.tx, [note_id], state=state, touched_at=change.tx.now, check_on=None)
        replaced = State.SUPERSEDED if state is State.CANON else State.WITHDRAWN
        ledger.Change(change.tx, Action.REINSTATE).record(note_id, replaced, state)
        queue.enqueue(change.tx, kinds.EMBED)


def _change_passages(tx: Transaction, plan: Plan) -> None:
    erased = {each.row.id for each in plan.erased}
    rewritten = {
        row_id: dict(labels)
        for row_id, labels in plan.passage_labels.items()
        if row_id not in erased
    }
    for passage in plan.masked:
        rewritten.setdefault(passage.row.id, {}).update(text=passage.left, scan=None)
    for source_id, labels in plan.source_labels.items():
        tx.execute(sources.update().where(sources.c.id == source_id).values(labels))
    rewrite_passages(tx, rewritten)
    empty_passages(tx, erased)
    _close_emptied_sources(tx, {each.row.source_id for each in plan.erased})


def _close_emptied_sources(tx: Transaction, source_ids: Collection[int]) -> None:
    """With its last passage a document loses its title and link, and a file its name."""
    in_use = sa.exists().where(passages.c.source_id == sources.c.id, passages.c.live)
    emptied = sources.update().where(among(sources.c.id, source_ids), ~in_use)
    tx.execute(emptied.where(sources.c.form != Form.CHAT).values(title="", url=None))
    tx.execute(emptied.where(has_path(sources.c.ref)).values(live=False, stamp=None))


def _change_quotes(brain: Brain, tx: Transaction, left: Mapping[int, str]) -> None:
    for citation_id, quote in left.items():
        ours = citations.update().where(citations.c.id == citation_id)
        tx.execute(ours.values(quote=quote, doubtful=None))
    deleted = [citation_id for citation_id, quote in left.items() if not quote]
    nameless = citations.update().where(among(citations.c.id, deleted))
    tx.execute(nameless.values(author=None, url=None))
    tx.execute(nameless.where(has_path(citations.c.ref)).values(ref=""))
    quote_status.mark(brain, tx, dict.fromkeys(deleted, QuoteStatus.DELETED))
    quoting = sa.select(citations.c.note_id).where(among(citations.c.id, left))
    ledger.refresh_cards(tx, set(tx.execute(quoting).scalars()))
