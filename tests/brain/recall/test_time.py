"""Facts that change, and questions about time."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from brain.notes import capture, review, revise
from brain.recall.answers import recall
from policies.access import OPERATOR
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate
from policies.reader import Connection
from policies.recall.as_json import answer_json
from policies.recall.captions import caption, headline
from tests.scenes import LEADS, drawn, store_quietly
from tests.support import ADA, BEN, MONDAY, channel, day, message, remember

OLD, NEW = "the Initech kickoff call is on 9 March", "Initech kickoff moved to 16 March"
KICKOFF = "when is the Initech kickoff call?"
PAGE = "The kickoff call is on 9 March. Gus Hale signs off the designs."


def said(brain, by_day):
    """Store messages by how many days after Monday 2 March 2026 they were said."""
    for days, text in by_day.items():
        store_quietly(brain, channel(), day(message(text, days * 24 * 60), name=str(days)))
    brain.search.embed_pending()


def shown(brain, question):
    return [hit.text for hit in recall(brain, question, OPERATOR).worth_showing()]


def approved(brain, text):
    return review.promote(brain, drawn(brain, text).note.id, ADA).note


def write_page(brain, text):
    page = Source("notion:1", "Initech", Form.DOCUMENT, [Passage(text, at=MONDAY)])
    store_quietly(brain, Connection("notion", "1", "Wiki", TEAM), page)
    brain.search.embed_pending()


def replaced(brain, old, text):
    return review.replace(brain, old.id, remember(brain, text).id, ADA).note


@pytest.mark.parametrize("model", [None, "none"])
def test_a_replaced_notes_evidence_and_a_page_that_repeats_it_lead_to_the_successor(
    make_brain, model
):
    brain = make_brain(model)
    write_page(brain, PAGE)
    new = replaced(brain, approved(brain, OLD), NEW)
    answer = recall(brain, KICKOFF, OPERATOR)
    first, *others = answer.worth_showing()
    assert (answer.confident, first.id, first.outdated) == (True, new.slug, None)
    assert {hit.text: hit.outdated.replaced_by for hit in others} == {OLD: new.slug, PAGE: new.slug}
    assert f"outdated since {new.dated:%Y-%m-%d}" in caption(others[0])
    assert answer_json(answer)["hits"][1]["outdated"].startswith(f"{new.dated:%Y-%m-%d}")


def test_the_rest_of_a_page_is_not_outdated(brain):
    write_page(brain, PAGE)
    replaced(brain, approved(brain, OLD), NEW)
    first = recall(brain, "who signs off the designs?", OPERATOR).hits[0]
    assert (first.text, first.outdated) == (PAGE, None)


def test_a_question_in_an_old_notes_words_follows_the_chain_to_its_end(make_brain):
    brain = make_brain("none")
    first = remember(brain, "Our payment provider is Mollie.")
    second = replaced(brain, first, "Checkout runs on Stripe.")
    last = replaced(brain, second, "Alles läuft jetzt über Adyen.")
    assert shown(brain, "which payment provider?") == [last.text]
    review.undo(brain, last.id, ADA)
    assert shown(brain, "which payment provider?")[0] == second.text


def test_a_retired_notes_evidence_is_no_answer_until_that_is_undone(brain):
    note = approved(brain, OLD)
    review.retire(brain, note.id, ADA)
    answer = recall(brain, KICKOFF, OPERATOR)
    assert (answer.confident, answer.hits[0].outdated.replaced_by) == (False, None)
    assert "outdated" in headline(answer)
    review.undo(brain, note.id, ADA)
    assert recall(brain, KICKOFF, OPERATOR).confident


def test_the_evidence_of_a_note_past_its_end_date_is_outdated(brain, clock):
    note = approved(brain, OLD)
    revise.edit(brain, note.id, ADA, ends_on=clock().date())
    clock.advance(days=3)
    [hit] = recall(brain, KICKOFF, OPERATOR).hits
    assert hit.outdated.since.date() == clock().date() - timedelta(2)


@pytest.mark.parametrize(("text", "stale"), [("Initech kicks off on 9 March", False), (NEW, True)])
def test_an_edit_outdates_a_page_only_if_it_corrects_the_note(brain, text, stale):
    write_page(brain, PAGE)
    revise.edit(brain, approved(brain, OLD).id, ADA, text=text)
    marked = {hit.text: bool(hit.outdated) for hit in recall(brain, KICKOFF, OPERATOR).hits}
    assert (marked[text], marked[PAGE]) == (False, stale)


def test_rule_7_a_private_replacement_leaves_no_mark_on_a_public_page(brain):
    write_page(brain, PAGE)
    old, new = (remember(brain, text, ADA, LEADS) for text in (OLD, NEW))
    review.replace(brain, old.id, new.id, ADA)
    assert [hit.outdated for hit in recall(brain, KICKOFF, BEN.clearance).hits] == [None]
    assert recall(brain, KICKOFF, ADA.clearance).hits[1].outdated


CHANGES = [
    ("where is staging?", "Staging is at blue.example.com.", "Staging is at green.example.com."),
    ("what's our day rate?", "Our day rate is 640 euros.", "From today we charge 790 euros a day."),
    (
        "who is our accountant?",
        "Our accountant is Mira Voss.",
        "Jon Eke takes over from Mira Voss.",
    ),
    ("hoe laat is de standup?", "De standup is om 9:15.", "Voortaan beginnen we om 9:45."),
]


@pytest.mark.parametrize(("question", "old", "new"), CHANGES)
def test_statements_on_one_subject_come_newest_first(brain, question, old, new):
    said(brain, {at: each[1] for at, each in enumerate(CHANGES)})
    said(brain, {100 + at: each[2] for at, each in enumerate(CHANGES)})
    said(brain, {200: "Anyone up for ramen?", 201: "The printer has new toner now."})
    assert shown(brain, question)[:2] == [new, old]


def test_talk_that_changes_nothing_does_not_lead(brain):
    rate = "Our day rate is 640 euros."
    said(brain, {0: rate, 50: "should we raise the day rate to 800?", 90: "lunch is at 12 today"})
    assert shown(brain, "what's our day rate?")[0] == rate


def test_a_later_decision_on_another_subject_changes_nothing(brain, clock):
    invoices = remember(brain, "We decided that client invoices go out on the first Monday.")
    clock.advance(days=30)
    reviews = "We decided that design reviews move to Thursday mornings from now on."
    remember(brain, reviews)
    assert shown(brain, "when do we invoice clients?") == [invoices.text]


def test_an_approved_note_leads_what_was_said_later(brain):
    note = Candidate("", "Our day rate is 640 euros.", created=date(2026, 3, 1))
    capture.save(brain, Run.save(ADA), note)
    said(brain, {100: "The day rate is 790 euros from now on."})
    assert shown(brain, "what's our day rate?") == [
        note.body,
        "The day rate is 790 euros from now on.",
    ]


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("what is the day rate?", "820"),
        ("what's the latest day rate?", "820"),
        ("what was the day rate before?", "750"),
        ("what was the day rate originally?", "700"),
        ("what was the day rate in July 2026?", "750"),
        ("what was the day rate before May 2026?", "700"),
    ],
)
def test_a_question_chooses_among_versions(brain, question, figure):
    rates = {0: "The day rate is 700 euros.", 80: "The day rate is now 750 euros."}
    said(brain, rates | {200: "The day rate goes up to 820 euros."})
    assert figure in shown(brain, question)[0]


def test_a_replaced_note_answers_only_a_question_about_the_past(brain):
    old = remember(brain, "Our payment provider is Mollie.")
    new = replaced(brain, old, "Our payment provider is Stripe.")
    assert shown(brain, "who is our payment provider?") == [new.text]
    answer = recall(brain, "who was our payment provider before?", OPERATOR)
    assert (answer.hits[0].id, headline(answer)) == (old.slug, "Here is what held then.")


@pytest.mark.parametrize("model", [None, "none"])
def test_a_question_with_no_subject_lists_its_periods_news(make_brain, model):
    brain = make_brain(model)
    june = ["We decided to close the Leeds office.", "We agreed to buy a second camera."]
    said(brain, {0: "We decided to stop the podcast.", 95: june[1], 100: june[0]})
    said(brain, {101: "lol", 102: "did we decide on lunch?", 200: "We decided to hire a writer."})
    for question in ("what did we decide in June 2026?", "wat hebben we in juni 2026 besloten?"):
        assert shown(brain, question) == june
    assert shown(brain, "what's the latest decision?")[0] == "We decided to hire a writer."
    assert shown(brain, "what did we decide in May 2026?") == []


def test_what_changed_on_a_project_leaves_out_the_firm_and_the_others(brain, clock):
    for name, project in (("CA", "Acme"), ("CB", "Borealis"), ("CGEN", None)):
        recent = message(f"The launch in {name} moved to 12 May.", channel_id=name)
        old = message("The retainer is now 40 hours a month.", 1, channel_id=name)
        source = day(replace(recent, at=clock() - timedelta(5)), old, channel_id=name)
        store_quietly(brain, channel(name, project=project), source)
    brain.search.embed_pending()
    assert shown(brain, "What changed on Acme in two weeks?") == [
        "The launch in CA moved to 12 May."
    ]


def test_a_period_is_also_found_where_later_talk_names_it(brain):
    said(brain, {150: "In June we billed 212 hours."})
    assert shown(brain, "how many hours did we bill in June?") == ["In June we billed 212 hours."]
