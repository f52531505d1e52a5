"""How a card and a prompt put a note that is made of what two people said."""

from dataclasses import replace

import pytest

from bot.blocks import note_card as blocks
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.notes import Citation, State
from sayso.sandbox.slack.markup import texts
from tests.support import remember

ASKED, SETTLED = "Xero or Sage?", "ok, Xero from Friday"


@pytest.fixture
def note(brain):
    labels = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM)
    said = {"Ben": SETTLED, "Ana": ASKED}
    citations = tuple(Citation(None, "", said[who], labels, author=who) for who in said)
    return replace(remember(brain, f"{ASKED}\n{SETTLED} [6 March 2026]"), citations=citations)


def test_a_card_credits_the_words_that_it_is_made_of_without_repeating_them(note):
    shown = "\n".join(texts(blocks.card(note).blocks))
    assert (shown.count(ASKED), shown.count(SETTLED)) == (1, 1)
    assert "Word for word from Ben and Ana" in shown


def test_a_card_that_says_more_than_was_said_shows_its_quotes(note):
    edited = replace(note, body=f"{note.body}\nAnd Ben gets a raise.")
    shown = "\n".join(texts(blocks.card(edited).blocks))
    assert f">{SETTLED}" in shown
    assert "Word for word" not in shown


def test_a_prompt_asks_about_the_statement_and_shows_what_it_answers(note):
    asked = replace(note, state=State.UNCONFIRMED)
    question, context, *_ = texts(blocks.prompt(asked, in_thread=True).blocks)
    assert question == f"Want me to remember that “{SETTLED} [6 March 2026]”?"
    assert context.endswith(f">{ASKED}")
