from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.language.end_dates import end_date
from policies.language.note_text import TITLE_CHARACTERS, body_of, kind_of, title_of, title_of_reply
from policies.notes import Kind

TUESDAY = date(2027, 1, 5)


def test_a_title_is_the_first_sentence_that_says_something():
    assert title_of("Invoices go out monthly. Ask Kim why.") == "Invoices go out monthly"
    assert title_of("Ok. We ship on Tuesdays. Tell Kim.") == "Ok. We ship on Tuesdays"


def test_only_something_settled_is_a_decision():
    assert kind_of("We're going with Stripe") is Kind.DECISION
    assert kind_of("Kim owns billing") is Kind.MEMORY


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Code freeze until 30 June", date(2027, 6, 30)),
        ("The discount runs through March 3rd, 2028.", date(2028, 3, 3)),
        ("Kim covers support until Friday", date(2027, 1, 8)),
        ("No hiring until the end of Q2", date(2027, 6, 30)),
        ("The licence expires on 2027-09-01", date(2027, 9, 1)),
        ("Closed until 2 January", date(2028, 1, 2)),
        ("Kim is away until June.", date(2027, 6, 30)),
        ("Kim covers until June is back", None),
        ("We are open Monday through Friday", None),
        ("Timesheets stay open until Friday every week", None),
        ("We used Jira, which was fine until 30 June", None),
        ("Frozen until 31 February", None),
        ("The launch is on 30 June", None),
        ("One. Two. Three. Frozen until 30 June.", None),
    ],
)
def test_an_end_date_is_read_only_where_a_statement_lapses(text, ends):
    assert end_date(text, TUESDAY) == ends


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("We launch Friday", "We launch Friday [8 January 2027]"),
        ("New prices from tomorrow.", "New prices from tomorrow [6 January 2027]."),
        ("We launch next Friday", "We launch next Friday [said on 5 January 2027]"),
    ],
)
def test_a_relative_day_brings_its_date(text, worded):
    assert body_of([(text, TUESDAY)]) == worded


@pytest.mark.parametrize(
    "text",
    [
        "We ship every Friday",
        "No deploys on Fridays",
        "no more friday deploys",
        "Support runs Monday to Friday",
        "We launch Friday 12 March",
        "The sale starts on Black Friday",
        "We plan in monday.com",
    ],
)
def test_a_day_that_is_no_single_date_is_left_alone(text):
    assert body_of([(text, TUESDAY)]) == text


@pytest.mark.parametrize("question", ["A or B?", "Which of these " + "long " * 40 + "options?"])
def test_the_title_of_a_reply_says_what_was_settled(question):
    title = title_of_reply(question, "ok, option B then")
    assert title.startswith(question[:7])
    assert title.endswith(" ok, option B then")
    assert len(title) <= TITLE_CHARACTERS


@given(st.text(max_size=300), st.dates(date(2000, 1, 1), date(2100, 1, 1)))
def test_any_text_can_be_worded(text, day):
    assert len(title_of(text)) <= TITLE_CHARACTERS
    assert "\n" not in title_of(text)
    assert (end_date(f"until {text}", day) or day) >= day
