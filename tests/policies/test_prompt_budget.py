from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.prompt_budget import PER_PERSON_PER_DAY, Prompt, question, rest, why_not
from tests.support import MONDAY


def prompt(hours=0.0, person="UADA", channel="CGEN", answer=None):
    return Prompt(person, channel, MONDAY + timedelta(hours=hours), answer)


def allowed(new, earlier=()):
    return why_not(new, earlier, said_at=new.at, muted=False) is None


def test_muted_and_old_messages_earn_no_prompt():
    assert allowed(prompt())
    assert why_not(prompt(), [], said_at=MONDAY, muted=True)
    assert why_not(prompt(1), [], said_at=MONDAY, muted=False)


@pytest.mark.parametrize(
    ("zone", "hours"),
    [
        (ZoneInfo("Europe/Amsterdam"), [*range(6, 17)]),
        (ZoneInfo("America/Los_Angeles"), [0, 1, *range(15, 24)]),
        (None, [*range(24)]),
    ],
)
def test_a_person_is_asked_only_in_their_own_working_hours(zone, hours):
    day = [Prompt("UADA", "CGEN", datetime(2026, 7, 1, hour, tzinfo=UTC)) for hour in range(24)]
    asked = [p for p in day if not why_not(p, [], said_at=p.at, muted=False, zone=zone)]
    assert [each.at.hour for each in asked] == hours


@pytest.mark.parametrize(
    ("zone", "days"),
    [("Europe/Paris", "Mon Tue Wed Thu Fri"), ("Asia/Riyadh", "Mon Tue Wed Thu Sun")],
)
def test_a_person_is_not_asked_at_their_weekend(zone, days):
    week, zone = [prompt(24 * n + 1) for n in range(7)], ZoneInfo(zone)
    asked = [p for p in week if not why_not(p, [], said_at=p.at, muted=False, zone=zone)]
    assert [f"{each.at:%a}" for each in asked] == days.split()


def test_a_person_is_asked_three_times_a_day_over_all_channels():
    earlier = [prompt(hour, channel=f"C{hour}") for hour in range(3)]
    assert not allowed(prompt(23), earlier)
    assert allowed(prompt(23, person="UBEN"), earlier)
    assert allowed(prompt(24), earlier)


def test_a_channel_that_keeps_saying_no_is_asked_less_until_it_says_yes():
    noes = [prompt(person=f"U{n}", answer=False) for n in range(40)]
    assert [rest(noes[:n]).days for n in (2, 3, 4, 5, 40)] == [0, 1, 2, 4, 14]
    assert not allowed(prompt(23), noes[:3])
    assert allowed(prompt(23, channel="COTHER"), noes[:3])
    assert allowed(prompt(24), noes[:3])
    assert not rest([*noes, prompt(answer=True)])
    assert not rest([prompt()] * 10)


@given(st.lists(st.tuples(st.floats(0, 8), st.sampled_from("AB"), st.sampled_from("XY"))))
def test_no_traffic_gets_a_person_over_budget(traffic):
    made, hours = [], 0.0
    for gap, person, channel in traffic:
        if allowed(new := prompt(hours := hours + gap, person, channel), made):
            made.append(new)
    for first in made:
        day = [p for p in made if timedelta() <= p.at - first.at < timedelta(days=1)]
        assert sum(p.person_id == first.person_id for p in day) <= PER_PERSON_PER_DAY


@pytest.mark.parametrize(
    ("statement", "asked"),
    [
        ("We decided that Acme pays monthly.", "Acme pays monthly"),
        ("Decision: from now on we use Figma!", "from now on we use Figma"),
        ("We agreed to drop IE.", "we agreed to drop IE"),
        ("let's go with B", "“let's go with B”"),
        ("We ship Friday. Tom tests it.", "“We ship Friday. Tom tests it”"),
    ],
)
def test_a_prompt_is_a_question_about_the_statement(statement, asked):
    assert question(statement) == f"Want me to remember that {asked}?"
