from collections import Counter, defaultdict
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from policies.pacing import CALLS_PER_ROUND, CHECK_ALL_WITHIN, Paced, due

START, PERIOD = datetime(2026, 3, 1, 9, 7, tzinfo=UTC), timedelta(minutes=15)


def channel(id, quiet_hours=0, runs=1, calls=3):
    return Paced(id, START - timedelta(hours=quiet_hours), START, runs, calls)


def syncs(channels, rounds, period=PERIOD):
    """The rounds in which each channel is synced, and the calls made in each round."""
    paced, synced, calls = {each.id: each for each in channels}, defaultdict(list), Counter()
    for number in range(1, rounds):
        now = START + number * period
        for id in due(paced.values(), now, period):
            paced[id] = replace(paced[id], synced=now)
            synced[id].append(number)
            calls[number] += paced[id].calls
        assert not due(paced.values(), now, period), "Asking again in a round adds nothing."
    return synced, calls


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 10**4), st.integers(1, 50), st.integers(3, 99)), max_size=12),
    st.integers(10, 600),
)
def test_everything_is_checked_in_time_however_quiet_or_costly_it_is(kinds, minutes):
    period = timedelta(minutes=minutes)
    channels = [channel(id, *kind) for id, kind in enumerate(kinds)]
    synced, _ = syncs(channels, 200, period)
    for each in channels:
        gap = max(later - earlier for earlier, later in pairwise([0, *synced[each.id], 200]))
        assert gap * period <= max(period, CHECK_ALL_WITHIN / each.runs)


def test_a_channel_is_synced_less_often_the_longer_it_is_quiet():
    synced, _ = syncs([channel(0)], 400)
    gaps = [later - earlier for earlier, later in pairwise([0, *synced[0]])]
    assert (gaps[:4], gaps[-1]) == ([1, 1, 2, 4], 80)


def test_long_quiet_channels_that_were_synced_together_take_turns():
    _, calls = syncs([channel(id, quiet_hours=200, calls=1) for id in range(160)], 200)
    assert set(calls.values()) == {2}


def test_busy_channels_with_many_threads_do_not_crowd_out_the_turns_of_the_rest():
    busy = [channel(id, runs=8, calls=23) for id in range(10)]
    rest = [channel(id, quiet_hours=id, calls=8) for id in range(10, 500)]
    _, calls = syncs(busy + rest, 200)
    assert max(calls.values()) <= CALLS_PER_ROUND


def test_many_channels_that_only_just_fell_quiet_share_the_calls_of_a_round():
    synced, calls = syncs([channel(id) for id in range(500)], 96)
    assert max(calls.values()) == CALLS_PER_ROUND
    assert max(synced[id][0] for id in range(500)) * PERIOD < timedelta(hours=5)
