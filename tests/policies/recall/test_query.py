from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.errors import SaysoError
from policies.labels import Intake, Provenance
from policies.recall.query import Filters, humps, parse, terms, words

TODAY = date(2026, 3, 10)


def looked_for(text):
    return [" ".join(term.words) for term in terms(text)]


def march(day):
    return datetime(2026, 3, day, tzinfo=UTC)


def test_words_lose_case_and_accents():
    assert words("Chloé's STRAßE, Łódź & ＡＢＣ") == ["chloe", "s", "strasse", "lodz", "abc"]


def test_an_identifier_is_looked_for_whole_and_in_parts():
    assert looked_for("Didn't FAB-792 need v1.4.2?") == ["fab 792", "fab", "792", "need", "1 4 2"]
    assert humps("set maxRetryCount") == ["max", "retry", "count"]


def test_chinese_is_looked_for_in_pairs():
    assert looked_for("会议纪要") == ["会 议", "议 纪", "纪 要"]


def test_small_words_count_only_when_there_is_nothing_else():
    assert looked_for("who is the owner") == ["owner"]
    assert looked_for("the who") == ["the", "who"]


def test_filters_are_taken_out_of_the_question():
    query = parse(
        "rate IN:#Acme-Web in:<#C12|sales> from:“Ada King” project:acme intake:external "
        "provenance:Summary card",
        TODAY,
    )
    assert query.text == "rate card"
    assert query.filters == Filters(
        ("acme web", "c 12"), ("ada king",), ("acme",), (Provenance.SUMMARY,), (Intake.EXTERNAL,)
    )


@pytest.mark.parametrize(
    ("question", "since", "until"),
    [
        ("after:2026-03-02 before:2026/3/9", march(3), march(9)),
        ("on:yesterday", march(9), march(10)),
        ("what changed before:today?", None, march(10)),
    ],
)
def test_before_and_after_leave_out_the_day_they_name(question, since, until):
    filters = parse(question, TODAY).filters
    assert (filters.since, filters.until) == (since, until)


@pytest.mark.parametrize("question", ["log in: how", 'an "open quote', "see https://x.test/in:a"])
def test_what_only_looks_like_syntax_is_words(question):
    query = parse(question, TODAY)
    assert (query.text, query.phrases, query.filters) == (question, (), Filters())


@pytest.mark.parametrize(
    ("question", "advice"),
    [
        (" ", "Ask a question"),
        ('"a" ' * 21, "may quote 20"),
        ("before:2026-02-30", "before: takes a date"),
        ("after:soon", "after: takes a date"),
        ("intake:trusted", "intake: takes internal or external"),
        ('in:""', "in: needs a name"),
    ],
)
def test_a_bad_question_is_told_how_to_do_better(question, advice):
    with pytest.raises(SaysoError, match=advice):
        parse(question, TODAY)


@given(st.lists(st.sampled_from(["in:", "on:", '"', "<", " ", "v1.", "n't"]) | st.text(max_size=5)))
def test_any_text_is_parsed_or_refused_clearly(parts):
    try:
        query = parse("".join(parts), TODAY)
    except SaysoError:
        return
    assert all(term.words and all(term.words) for term in (*query.terms, *query.phrases))
