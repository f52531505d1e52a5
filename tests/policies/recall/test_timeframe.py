from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.errors import SaysoError
from policies.recall.query import parse
from policies.recall.timeframe import WantedVersion, timeframe_of

TODAY = date(2027, 1, 6)


def read(question):
    return timeframe_of(parse(question, TODAY), TODAY)


def days(question):
    filters = read(question).query.filters
    last = filters.until and filters.until - timedelta(1)
    return tuple(each and f"{each:%y-%m-%d}" for each in (filters.since, last))


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what did we decide in September 2026?", "26-09-01", "26-09-30"),
        ("who fixed the boiler last week?", "26-12-28", "27-01-03"),
        ("what changed in two weeks?", "26-12-23", "27-01-06"),
        ("wat hebben we in juni besloten?", "26-06-01", "26-06-30"),
        ("Was haben wir gestern entschieden?", "27-01-05", "27-01-05"),
        ("what was the rate in June?", None, "26-06-30"),
        ("what was the rate before November?", None, "26-10-31"),
        ("what did Sam say in June? after:2026-06-10", "26-06-11", "26-06-30"),
        ("who is on holiday in June?", None, None),
        ("what will change in two weeks?", None, None),
        ("what's planned for next month?", None, None),
        ('who wrote "last week"?', None, None),
    ],
)
def test_a_period_bounds_when_things_were_said_unless_it_is_the_subject(question, first, last):
    assert days(question) == (first, last)


@pytest.mark.parametrize(
    ("question", "version"),
    [
        ("what is the current rate?", WantedVersion.CURRENT),
        ("what's the latest on the rate?", WantedVersion.LATEST),
        ("what was the rate before?", WantedVersion.PREVIOUS),
        ("what's the previous rate?", WantedVersion.PREVIOUS),
        ("wat was het tarief vroeger?", WantedVersion.PREVIOUS),
        ("what was the original launch date?", WantedVersion.FIRST),
        ("how many reviews do I need before merging?", WantedVersion.CURRENT),
        ("where is the original artwork?", WantedVersion.CURRENT),
    ],
)
def test_words_for_time_choose_the_version(question, version):
    assert read(question).version is version


def test_only_a_question_with_no_subject_asks_for_a_list():
    assert read("what's new?").listing
    assert read("what did we decide last month?").listing
    assert not read("what did we decide about the logo last month?").listing
    assert not read("what is it?").listing


@given(
    st.lists(st.sampled_from("what was in last june 2026 9999 before 3 weeks new ? the".split()))
)
def test_any_mix_of_words_for_time_can_be_read(said):
    try:
        query = parse(" ".join(said), TODAY)
    except SaysoError:
        return
    assert len(timeframe_of(query, TODAY).query.text) <= len(query.text)
