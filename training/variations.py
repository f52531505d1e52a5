"""More examples made from the written ones, so that the detector leans on no accident of theirs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, groupby, pairwise

from brain.detector.features import CONTEXT, Remark
from policies.evidence import Form
from policies.language.replies import context_needed
from policies.text import sentences
from training.corpus import Example

_DOUBTS = (
    "{}?",
    "maybe {}",
    "so {}, right?",
    "what if {}",
    "not sure if {}",
    "is it true that {}?",
    "we're discussing whether {}",
    "one option is that {}",
    "the tentative plan is that {}",
    "there's a proposal that {}",
)


def in_channel(written: Sequence[Example]) -> Iterator[Example]:
    """Chat among unrelated talk, so that having neighbours says nothing of a remark's worth."""
    for _, group in groupby(written, lambda example: (example.team, example.remark.form)):
        run = list(group)
        texts = tuple(example.remark.text for example in run)
        for at, example in enumerate(run):
            among = replace(example.remark, before=texts[max(at - CONTEXT, 0) : at])
            yield replace(example, remark=among) if among.form is Form.CHAT else example


def alone(written: Sequence[Example]) -> Iterator[Example]:
    """Each remark with nothing before it, but for replies that need their question."""
    for example in written:
        remark = example.remark
        if not example.worth or context_needed(remark.text, remark.before) is None:
            yield replace(example, remark=replace(remark, before=()))


def doubted(written: Sequence[Example]) -> Iterator[Example]:
    """Worthy statements as questions, guesses and options, which no other cue may outweigh."""
    plain = (e for e in written if e.worth and len(sentences(e.remark.text)) == 1)
    for example, doubt in zip(plain, cycle(_DOUBTS)):
        text = example.remark.text.rstrip(".")
        yield Example(Remark(doubt.format(text[0].lower() + text[1:])), 0, example.team)


def joined(written: Sequence[Example]) -> Iterator[Example]:
    """Two messages as one, since real ones ramble more than written ones."""
    for first, second in pairwise(written):
        if second.remark.before and first.remark.form is Form.CHAT:
            text = f"{first.remark.text.rstrip('.')}. {second.remark.text}".replace("?.", "?")
            yield Example(
                replace(first.remark, text=text), max(first.worth, second.worth), first.team
            )
