"""The lines of a brief that come from notes: what holds, what changed and what is disputed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from brain.notes.recent import Changes
from brain.projects.directory import Directory
from policies.briefs.brief import BriefLine, BriefPart, BriefSection
from policies.briefs.subjects import SUBJECTS, subject_of
from policies.notes import Note
from policies.recall.hits import Hit, Outdated


def by_subject(
    notes: Sequence[Note], known: Directory, listed: Collection[str]
) -> Iterator[BriefSection]:
    """A section for each subject, with its newest note first.

    Those whose ids are `listed` in another part come last, so that a screen seldom has one twice.
    """
    lines = defaultdict(list)
    for note in sorted(notes, key=lambda note: (note.slug not in listed, note.dated), reverse=True):
        subject, disputed = subject_of(note), bool(note.conflicts_with)
        facts = {"subject": subject, "disputed": disputed}
        remark = "another note disagrees" if disputed else ""
        lines[subject].append(BriefLine(_hit(note, known), note.text, remark, facts=facts))
    return (BriefSection(BriefPart.NOTES, subject, lines[subject]) for subject in SUBJECTS)


def changed(found: Changes, known: Directory) -> list[BriefLine]:
    """Reversals come first, since someone who was away would act on the old word."""
    kinds = (
        ("reversed", "in place of", found.reversals),
        ("retired", "no longer true", found.retired),
        ("edited", "edited from", found.edits),
        ("new", "new", found.decisions),
    )
    lines = []
    for change, remark, notes in kinds:
        for note in notes:
            hit, other = _hit(note, known), None
            if change == "retired":
                hit = replace(hit, outdated=Outdated(note.left_canon_at))
            elif note.supersedes:
                old = note.supersedes[0]
                other = replace(_hit(old, known), outdated=Outdated(old.left_canon_at, note.slug))
            lines.append(BriefLine(hit, note.text, remark, other, {"change": change}))
    return lines


def disputed(found: Changes, known: Directory) -> list[BriefLine]:
    """Each pair of notes that disagree, once."""
    pairs: dict[frozenset[int], BriefLine] = {}
    for note in found.conflicts:
        for rival in note.conflicts_with:
            line = BriefLine(_hit(note, known), note.text, "disagrees with", _hit(rival, known))
            pairs.setdefault(frozenset({note.id, rival.id}), line)
    return list(pairs.values())


def _hit(note: Note, known: Directory) -> Hit:
    return replace(Hit.of_note(note), projects=known.owners(note.about, note.project))
