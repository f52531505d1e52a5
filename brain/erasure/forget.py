"""Forgetting: a note, its versions and the passages it quotes are erased, and stay erased."""

from collections.abc import Sequence

import sqlalchemy as sa

from brain.core import Brain
from brain.db import tables, tombstones
from brain.db.database import Transaction
from brain.erasure.forget_plan import ForgetPlan, plan_forget
from brain.erasure.scrub import scrub as scrub
from brain.evidence.placing import EMPTIED
from brain.jobs import kinds, maintenance, queue
from brain.notes import ledger, quote_status
from brain.notes.reassess import erase_notes
from policies.access import Actor
from policies.actions import Action
from policies.notes import Note, QuoteStatus
from policies.text import DISTINCTIVE_CHARACTERS, sentences


def preview_forget(brain: Brain, which: Sequence[int | str], actor: Actor) -> ForgetPlan:
    """What `forget_notes` would erase, to show before it does."""
    with brain.db.read() as tx:
        return plan_forget(brain, tx, which, actor)


def forget_notes(brain: Brain, which: Sequence[int | str], actor: Actor) -> ForgetPlan:
    """Erase them from every table. The scrub job then clears the files; see `scrub`."""
    passages, citations = tables.passages.c, tables.citations.c
    with brain.db.write() as tx:
        plan = plan_forget(brain, tx, which, actor)
        ids = [quote.passage_id for quote in plan.quotes if quote.passage_id]
        # A message may be saved before, or without, its channel being read.
        refs = [quote.ref for quote in plan.quotes if quote.channel or not quote.passage_id]
        quoted = sa.or_(passages.id.in_(ids), passages.ref.in_(refs))
        tombstones.add(tx, _tombstones(tx, plan, quoted))
        erase_notes(
            brain, ledger.Change(tx, Action.FORGET, actor), [note.id for note in plan.notes]
        )
        erase_passages(brain, tx, quoted, citations.ref.in_(refs))
        _drop_queued(tx, [*plan.phrases, *(quote.quote for quote in plan.quotes)])
        return plan


def erase_passages(
    brain: Brain,
    tx: Transaction,
    which: sa.ColumnElement[bool],
    *also_cited: sa.ColumnElement[bool],
) -> int:
    """Empty passages and every quote of them, and have each index rebuilt. Returns how many."""
    passages, sources, citations = tables.passages, tables.sources, tables.citations
    cited = sa.select(citations.c.id).where(sa.or_(quote_status.citing(which), *also_cited))
    quote_status.set_quote_status(
        brain, tx, dict.fromkeys(tx.execute(cited).scalars(), QuoteStatus.DELETED)
    )
    held = sources.c.id.in_(sa.select(passages.c.source_id).where(which))
    tx.execute(sources.update().where(held).values(version=sources.c.version + 1))
    emptied = passages.update().where(which, passages.c.live).values(EMPTIED)
    count = tx.execute(emptied).rowcount
    tx.advance("epoch")
    queue.enqueue(tx, kinds.SCRUB)
    queue.enqueue(tx, kinds.RECHECK_CARDS)
    return count


def note_tombstones(erased: Sequence[Note]) -> list[tombstones.TombstoneKey]:
    """Tombstones for each note's first words, present words and origin, so none comes back."""
    keys: list[tombstones.TombstoneKey] = [("note", note.digest) for note in erased]
    keys += [("note", ledger.fingerprint(note)) for note in erased]
    return keys + [("origin", note.origin) for note in erased if note.origin]


def _tombstones(
    tx: Transaction, plan: ForgetPlan, quoted: sa.ColumnElement[bool]
) -> list[tombstones.TombstoneKey]:
    keys = note_tombstones(plan.notes)
    held = tx.execute(sa.select(*tables.passages.c["ref", "key"]).where(quoted))
    keys += [("passage", ref, key) for ref, key in held]
    # A section has no id of its own, so it is known by the sentences that were forgotten.
    cited = [citation for note in plan.notes for citation in note.citations]
    for quote in plan.quotes:
        said = [each.quote for each in cited if each.passage_id == quote.passage_id]
        for sentence in sentences("\n".join(said) or quote.quote):
            keys += [("quote", quote.ref, sentence)]
    single = [phrase for phrase in plan.phrases if len(sentences(phrase)) == 1]
    return keys + [("sentence", each) for each in single if len(each) >= DISTINCTIVE_CHARACTERS]


def _drop_queued(tx: Transaction, texts: Sequence[str]) -> None:
    """A job that waits or is parked may still carry the message that said it."""
    traces, payloads = list(map(maintenance.trace_of, texts)), maintenance.payloads(tx)
    ids = [job_id for job_id, held in payloads.items() if any(each in held for each in traces)]
    maintenance.drop(tx, ids)
