"""Which findings earn a card, in what order, and for what reason."""

import pytest

from brain.notes import capture, shortlists
from policies.access import OPERATOR
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM, Intake
from policies.news import is_news
from policies.notes import Candidate
from policies.reader import Connection
from tests.support import all_notes, channel, day, load_sources, message, remember

RULE = "All client invoices must be paid within 30 days."


def load_page(brain, *sentences):
    page = Source("file:/handbook.md", "Handbook", Form.DOCUMENT, [*map(Passage, sentences)])
    load_sources(brain, Connection("folder", "/", "Docs", TEAM), page)


def test_a_handbook_earns_a_card_only_for_a_decision_or_a_change(brain):
    decided = "We decided that from now on every design review happens in Figma."
    load_page(brain, RULE, "Expenses must always be approved by a partner.", decided)
    assert [note.body for note in all_notes(brain)] == [decided]


def test_a_handbooks_sentence_that_disagrees_with_a_note_earns_one(brain):
    old = remember(brain, RULE.replace("30", "14"))
    load_page(brain, RULE)
    assert [rival.id for rival in all_notes(brain)[1].conflicts_with] == [old.id]


@pytest.mark.parametrize(
    ("sentence", "heading", "news"),
    [
        ("Use Stripe for payments.", "Kickoff > Decisions", True),
        ("Support no longer covers weekends.", None, True),
        ("Das Tagesgeld wird auf 30 € erhöht.", None, True),
        ("New starters can spend up to €50 on books.", "Benefits", False),
        ("Acme | €95 | approved", "Rates", False),
    ],
)
def test_what_counts_as_news(sentence, heading, news):
    assert is_news(sentence, heading) == news


def test_the_dearest_mistake_comes_first_and_each_reason_says_what_to_check(brain):
    remember(brain, "Standup is at 10am.")
    bodies = [
        "The plants like indirect light.",
        "The Birch site launches on 12 March.",
        "Acme pays €95 an hour.",
        "Standup is at 9am.",
    ]
    run = Run.conclusions("an agent", Intake.EXTERNAL)
    capture.capture(brain, run, [Candidate("", body) for body in bodies])
    queue = shortlists.pending(brain, OPERATOR)
    assert [note.body for note in queue] == bodies[::-1]
    for note, particular in zip(queue, ["disagrees", "€95", "12 March", "holds"], strict=True):
        assert note.reason.startswith("It is external") and particular in note.reason


def test_a_second_persons_other_words_are_support_and_make_no_second_card(brain):
    said = "We decided that all Acme invoices go out on the first Monday of the month."
    again = "We agreed that on the first Monday of the month all Acme invoices are sent out."
    load_sources(brain, channel(), day(message(said)))
    assert "a Slack message of 2 March 2026" in all_notes(brain)[0].reason
    load_sources(brain, channel(), day(message(again, 1440, author="Ben"), name="next"))
    [note] = all_notes(brain)
    assert (note.verdict, "2 independent sources" in note.reason) == ("promote", True)
