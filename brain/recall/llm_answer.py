"""A model's short, cited answer from hits that the reader may already see. It is never stored."""

from dataclasses import dataclass
from typing import Any

from brain.core import Brain
from brain.llm.client import Task
from policies.compare.grounding import Claim, supported
from policies.derivation import least_trusted
from policies.labels import Intake, Provenance
from policies.recall.captions import caption
from policies.recall.hits import Answer, Hit

HITS_READ = 5
MAX_SENTENCES = 4
_HIT_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class Sentence(Claim):
    """One sentence of an answer, its quote, and the number of the hit that holds the quote."""

    hit: int


@dataclass(frozen=True, slots=True)
class Sentences:
    """The answer. It is empty if the hits do not answer the question."""

    sentences: list[Sentence]


@dataclass(frozen=True, slots=True)
class Written:
    """A summary. Its sentences count hits from 1, and are text to escape like anyone's."""

    sentences: tuple[Sentence, ...]
    hits: tuple[Hit, ...]
    """All that the model read."""

    @property
    def intake(self) -> Intake:
        return least_trusted(hit.labels.intake for hit in self.hits)

    @property
    def label(self) -> str:
        drawn = " of external sources" if self.intake is Intake.EXTERNAL else ""
        return f"A model's summary{drawn}, which nobody has approved"

    @property
    def text(self) -> str:
        return " ".join(f"{' '.join(s.statement.split())} [{s.hit}]" for s in self.sentences)

    def as_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "label": self.label,
            "provenance": Provenance.SUMMARY.value,
            "intake": self.intake.value,
            "claims": [
                {"text": each.statement, "quote": each.quote, "id": self.hits[each.hit - 1].id}
                for each in self.sentences
            ],
        }


_ANSWER = Task(
    f"Answer the question from the hits in at most {MAX_SENTENCES} short sentences, in the language"
    " of the question. Each sentence rests on one hit: give its number, and copy exactly the words"
    " of its text that bear the sentence out. Write numbers, dates and names as that hit does, and"
    " add none. Open each sentence with 'The', 'We' or a word of the hit. An approved note outranks"
    " evidence. Report evidence as what someone said or wrote, never as settled. If hits disagree,"
    " give both.",
    Sentences,
)


def answer(brain: Brain, answer: Answer) -> Written | None:
    """None without a model, a confident recall or a supported sentence: then show only the hits."""
    if brain.llm is None or not answer.confident:
        return None
    read = dict(enumerate(answer.hits[:HITS_READ], 1))
    listed = [
        {
            "hit": number,
            "is": "an approved note" if hit.note else "evidence",
            "about": _about(hit),
            "text": hit.excerpt(_HIT_CHARACTERS),
        }
        for number, hit in read.items()
    ]
    reply = brain.llm.ask(_ANSWER, {"question": answer.query, "hits": listed})
    kept = tuple(
        sentence
        for sentence in (reply.sentences[:MAX_SENTENCES] if reply else ())
        if (hit := read.get(sentence.hit)) and supported(sentence, hit.text, _about(hit))
    )
    return Written(kept, tuple(read.values())) if kept else None


def _about(hit: Hit) -> list[str]:
    return [*caption(hit), *filter(None, (hit.project, hit.client))]
