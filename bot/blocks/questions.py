"""Ask the team: the offer, its confirmation, the question as a colleague gets it, and the reply."""

from collections.abc import Callable, Iterator, Sequence

from bot import intents
from bot.blocks import labels
from bot.blocks.elements import (
    TEXT_LIMIT,
    Block,
    Rendered,
    actions,
    button,
    context_block,
    day,
    header,
    inline,
    joined,
    quote,
    section,
)
from brain.questions.colleagues import Colleague, Grounds
from policies.notes import Note
from policies.questions import MAX_CHARACTERS, OpenQuestion, as_passed_on
from policies.recall.hits import Answer

ON_HOME = 8

_GROUNDS = {
    Grounds.LEADS: "leads this project",
    Grounds.SPOKE_OF_IT: "wrote some of what comes closest",
    Grounds.WORKS_ON_IT: "has written about this project",
}


def offer(found: Answer) -> list[Block]:
    """Even a confident answer may miss the point. Slack holds the question, so Sayso need not."""
    if found.rivals or found.listing:
        return []
    label = "Not it? Ask the team…" if found.confident else "Ask the team…"
    return actions([button(label, intents.DraftQuestion(as_passed_on(found.query)))])


def confirmation(
    draft: OpenQuestion, colleagues: Sequence[Colleague], drafted: intents.DraftQuestion
) -> Rendered:
    """Exactly what would be sent, to whom, and who else would see it."""

    def send(label: str, to: str | None, style: str | None = None) -> Block:
        sending = intents.SendQuestion(drafted.question, drafted.shared, str(draft.audience), to)
        return button(label, sending, style)

    private = draft.audience.scope == "person"
    choices = [
        section(
            f"*{inline(each.person.name)}* {_GROUNDS[each.grounds]}.",
            send(f"Ask {each.person.name}", each.person.id, None if number else "primary"),
        )
        for number, each in enumerate(colleagues)
    ]
    unaddressed = [send("List it for anyone to answer", None)]
    if private:
        shared = intents.DraftQuestion(drafted.question, shared=True)
        unaddressed = [
            send("I will choose someone", None),
            button("Let the whole team see it", shared),
        ]
    blocks = [
        section(f"*Pass this question on, in your name?* Nothing is sent yet.\n{quoted(draft)}"),
        context_block(_readers(draft)),
        *(choices or [section("I know of nobody to ask just now.")]),
        *actions(unaddressed),
    ]
    return Rendered("Pass this question on?", blocks, [h for c in colleagues for h in c.said])


def sent(question: OpenQuestion, name: str | None) -> Rendered:
    where = f"I asked {inline(name)}." if name else "It is listed in my Home tab."
    if not name and question.audience.scope == "person":
        where = "Nobody can see it until you ask them."
    line = f"{where} I will send you the answer."
    blocks = [section(line), *actions(_for_its_asker(question))]
    return Rendered("Your question is on its way.", blocks, brief=True)


def put(question: OpenQuestion, asker: str) -> Rendered:
    """The DM to whoever is asked."""
    choices = (
        button("Answer", intents.OpenAnswerForm(question.id), "primary"),
        button("Pass it on…", intents.OpenPassOnForm(question.id)),
        button("Decline", intents.DeclineQuestion(question.id)),
    )
    blocks = [
        section(f"*{inline(asker)}* has a question that I could not answer.\n{quoted(question)}"),
        context_block(_readers(question)),
        *actions(choices),
    ]
    return Rendered("A colleague has a question for you.", blocks, [question])


def meant_as_answer(question: OpenQuestion, typed: str) -> Rendered:
    """For a message that may be the reply to a question. Too long a one is not carried over."""
    opening = intents.OpenAnswerForm(question.id, typed if len(typed) <= MAX_CHARACTERS else "")
    asked = "Is that your answer to this question? I have not sent it."
    blocks = [section(f"{asked}\n{quoted(question)}", button("Send it…", opening, "primary"))]
    return Rendered(asked, blocks, [question])


def declined(question: OpenQuestion) -> Rendered:
    blocks = [
        section(f"The colleague I asked cannot answer, so this is still open.\n{quoted(question)}"),
        *actions(_for_its_asker(question)),
    ]
    return Rendered("Your question is still open.", blocks, [question])


def answered(question: OpenQuestion, name: str, answer: str, note: Note | None) -> Rendered:
    """The DM to the asker. Give the note only if they may read it."""
    kept = "They also chose to save it as a note." if note else None
    blocks = [
        section(f"You asked:\n{quoted(question)}"),
        section(f"*{inline(name)}* answered:\n{quote(answer, TEXT_LIMIT - 200)}"),
        context_block(kept or "This is their own word. It is not saved as a team note."),
    ]
    return Rendered("Your question has an answer.", blocks, [note] if note else [])


def unanswered(
    questions: Sequence[OpenQuestion], reader_id: str, name_of: Callable[[str], str]
) -> Rendered:
    """The list in the Home tab, or no blocks at all."""
    shown, more = questions[:ON_HOME], len(questions) - ON_HOME
    blocks = [
        header(f"Unanswered questions ({len(questions):,})"),
        *joined(list(_listed(each, reader_id, name_of)) for each in shown),
        *([context_block(f"and {more:,} older")] if more > 0 else []),
    ]
    return Rendered("Unanswered questions", blocks if shown else [], shown)


def _listed(
    question: OpenQuestion, reader_id: str, name_of: Callable[[str], str]
) -> Iterator[Block]:
    own = question.asker_id == reader_id
    facts = [f"Asked by {'you' if own else inline(name_of(question.asker_id))}"]
    facts += [day(question.created_at)]
    # Who was chosen may follow from something that only the asker can read.
    if question.asked_id and reader_id in (question.asker_id, question.asked_id):
        facts += [f"waiting for {inline(name_of(question.asked_id)) if own else 'you'}"]
    answer = None if own else button("Answer", intents.OpenAnswerForm(question.id))
    yield section(f"{quoted(question)}\n{'  ·  '.join(facts)}", answer)
    yield from actions(_for_its_asker(question) if own else ())


def _for_its_asker(question: OpenQuestion) -> Iterator[Block]:
    label = "Ask someone else…" if question.turn else "Ask someone…"
    yield button(label, intents.OpenPassOnForm(question.id))
    yield button("Withdraw", intents.WithdrawQuestion(question.id))


def _readers(question: OpenQuestion) -> str:
    if question.audience.scope == "person":
        return "Only the asker and whoever is asked can see it."
    return f"Until it is answered, {labels.audience(question.audience)} in my Home tab."


def quoted(question: OpenQuestion) -> str:
    """With its channel, without which "what do they pay?" could be about any client."""
    asked_in = f"\nin <#{question.channel}>" if question.channel else ""
    return quote(question.text, 1_000) + asked_in
