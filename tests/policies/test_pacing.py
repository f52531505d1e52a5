from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from policies.pacing import CHECK_ALL_WITHIN, Quiet, is_due

START, PERIOD = datetime(2026, 3, 1, 9, 7, tzinfo=UTC), timedelta(minutes=15)


def turns(number, quiet, rounds, period=PERIOD):
    synced = [START]
    for now in (START + n * period for n in range(1, rounds)):
        if is_due(number, quiet, synced[-1], now, period):
            synced.append(now)
    return synced


@given(st.integers(1, 10**6), st.integers(0, 10**4), st.integers(1, 50), st.integers(1, 600))
def test_everything_is_checked_in_time_however_quiet_it_is(number, hours, runs, minutes):
    period = timedelta(minutes=minutes)
    synced = turns(number, Quiet(START - timedelta(hours=hours), runs), 300, period)
    longest = max(later - earlier for earlier, later in pairwise(synced))
    assert longest <= max(period, CHECK_ALL_WITHIN / runs)


def test_channels_that_fell_quiet_together_take_turns_ever_further_apart():
    synced = [moment for n in range(80) for moment in turns(n, Quiet(START, 1), 250)]
    per_round = [synced.count(START + n * PERIOD) for n in range(250)]
    assert per_round == sorted(per_round, reverse=True)
    assert (per_round[1], per_round[-1]) == (80, 1)
