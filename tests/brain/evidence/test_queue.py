"""Which findings earn a card, in what order, and for what reason."""

import pytest

from brain.evidence import overflow
from brain.evidence.propose import propose_unread
from brain.notes import capture, review, shortlists
from brain.people import mutes
from policies.access import OPERATOR, THE_OPERATOR
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM, Audience, Intake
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


@pytest.mark.parametrize(
    "passed",
    [
        "We decided to move the design review to Friday.",
        "We decided that all deploys go through Ben for now.",
    ],
)
def test_an_old_message_that_was_for_its_day_comes_after_what_lasts(brain, passed):
    lasting = "We decided that design files live in Figma."
    price = "We decided that our hourly rate is €95 from tomorrow."
    load_sources(brain, channel(), day(*map(message, (passed, lasting, price), range(3))))
    queue = shortlists.pending(brain, OPERATOR)
    assert [note.citations[0].quote for note in queue] == [price, lasting, passed]


def decisions(count, channel_id="CGEN"):
    said = "We decided that from now on Client{} invoicing always goes through Xero."
    messages = (message(said.format(n), n, channel_id=channel_id) for n in range(count))
    return day(*messages, channel_id=channel_id)


def reject(brain, count):
    for note in shortlists.pending(brain, OPERATOR)[:count]:
        review.reject(brain, note.id, THE_OPERATOR)
    propose_unread(brain, lambda: None, 1)


def test_what_a_run_has_no_room_for_is_proposed_once_the_queue_is_short(brain):
    most = overflow.MAX_PROPOSALS
    reports = [load_sources(brain, channel(), decisions(2 * most)) for _ in range(2)]
    assert [report.proposed for report in reports] == [most, 0]
    reject(brain, most - overflow.REFILL_BELOW)
    assert len(all_notes(brain)) == most
    reject(brain, 1)
    assert len(shortlists.pending(brain, OPERATOR)) == most
    reject(brain, most)
    assert len({note.body for note in all_notes(brain)}) == len(all_notes(brain)) == 2 * most


def test_what_waits_its_turn_keeps_to_its_own_queue_and_to_a_later_mute(brain):
    leads, most = Audience.channel("GLEADS"), overflow.MAX_PROPOSALS
    load_sources(brain, channel("GLEADS", leads), decisions(most + 1, "GLEADS"))
    reject(brain, most)
    assert [note.labels.audience for note in shortlists.pending(brain, OPERATOR)] == [leads]
    load_sources(brain, channel(), decisions(most + 1))
    mutes.set_muted(brain.db, "UADA", True)
    reject(brain, 2 * most)
    assert shortlists.pending(brain, OPERATOR) == []
