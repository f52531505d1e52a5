"""What the model is asked about a batch of conversations, and the form of its reply."""

from dataclasses import dataclass
from typing import Literal

from brain.llm.client import Task
from policies.compare.grounding import MAX_CLAIM_CHARACTERS

WORTH_KEEPING = 60
"""The least `worth`, out of 100, that makes a candidate."""


@dataclass(frozen=True, slots=True)
class Quote:
    """The number of a message, and words copied exactly from it."""

    message: int
    words: str


@dataclass(frozen=True, slots=True)
class Settled:
    """One thing worth remembering."""

    said: Quote
    context: list[Quote]
    statement: str
    kind: Literal["decision", "fact"]
    worth: int
    changed_by: int | None = None
    contradicts: int | None = None
    repeats: int | None = None


@dataclass(frozen=True, slots=True)
class SearchText:
    """The number of a message, and a line by which it should be found."""

    message: int
    text: str


@dataclass(frozen=True, slots=True)
class Tag:
    """A purpose, and the numbers of the messages that have it."""

    purpose: Literal["decision", "proposal", "question", "request", "problem", "update"]
    messages: list[int]


@dataclass(frozen=True, slots=True)
class Reply:
    """What the conversations settled, with search text and tags for their messages."""

    settled: list[Settled]
    search_text: list[SearchText]
    tags: list[Tag]


_INSTRUCTIONS = f"""\
You keep a team's memory. Read each conversation to its end, in whatever language it is in, and \
fill in three lists. A message marked "read" was dealt with before and is there only as context.

# settled

List what a teammate would be glad to be asked "want me to remember that?" about, because it will \
still be useful in three months. There are two kinds.

- decision: the team, or someone entitled to, has settled something. That includes a proposal that \
was accepted, a vote's result, a report of what was concluded elsewhere, a ruling by whoever owns \
the matter, and the announcement of a lasting change, such as a move, a renaming, a new owner or a \
plan for a release.
- fact: a lasting rule, convention, constraint, price or term, ownership, contact, recurring \
schedule or standing preference; where something official is kept; or how the team's own process \
or product is set up or meant to work, what it supports and what it does not. It is stated with \
confidence by someone who would know.

People settle things in passing, in a few words, in the answer to a question or in the middle of \
a long message, and seldom say "decided". Judge by meaning. A client's requirement counts too.

Leave out questions; proposals that nobody accepted; opinions, guesses, hedged answers and sides \
of a debate that is still open; jokes and chatter; status, progress and what one person will do \
next; debugging, and help that fits only one person's setup; details of one patch or task; general \
knowledge; one-off logistics, such as a single meeting or a day's absence; bare links; passwords \
and keys. Do not aim for a number: a long technical discussion often settles nothing, while a few \
lines about a client may settle several things.

Give one entry for each matter that a conversation settles, and at most one for a message. If \
several messages explain one matter, choose the one that says it best. Judge each conversation \
for itself, even if another says the same.

- said: the message that settles it, which is the statement itself, the answer or the acceptance. \
It must not be marked "read". As `words`, copy exactly one unbroken stretch of it that carries the \
point, with any negation or condition.
- context: up to three other messages from the same place that the statement cannot be made \
without, such as the question answered or the proposal accepted, each with the exact words needed. \
Usually there are none. Never add a message only because it is nearby.
- statement: one or two plain sentences that make sense alone, within {MAX_CLAIM_CHARACTERS} \
characters, in the language of the message. Say what "it" or "option B" stands for, and name the \
speaker in place of "I". Otherwise keep to the speakers' own words, and keep every condition and \
negation. Each name, number and date must come from the messages that you cite, their speakers or \
the conversation's place or project, and be written as it is there. Leave "next Friday" as it is.
- worth: from 0 to 100, the chance that the team would want it kept. 90 is plainly settled and \
lasting, 70 is something that most teammates would keep, and 50 is where reasonable people would \
differ. Leave out anything under 40.
- changed_by: if a message in a later conversation changes this, its number. List both. When \
people change their minds within one conversation, list only the outcome.
- contradicts: the number of a note that gives the same matter another value, owner or outcome.
- repeats: the number of a note that already says all of this, in any words.

# search_text

Some messages carry information that a search for their subject would miss, because they lean on \
earlier ones: "ok, option B then", "yes, it does", "make that 40". For each of those, write one \
short line that names the subject and says what the message means, using words from its own \
conversation. Skip small talk, and messages that name their own subject.

# tags

For each purpose, list the messages that clearly have it. A message has one purpose at most, and \
small talk has none."""

BACKFILL = Task(_INSTRUCTIONS, Reply, share=0.5, size=4)
LIVE = Task(_INSTRUCTIONS, Reply, share=0.8, size=4)
"""History leaves room in the day's budget for today's conversations, and those for answers."""
