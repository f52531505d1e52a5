"""A quiet channel costs little, and what was missed in it is still found within a day."""

import pytest

from brain.evidence import connections
from brain.jobs import kinds
from policies import pacing
from policies.labels import Audience
from sayso.sandbox.slack import SlackSandbox
from tests.bot.idle import IdleOffice
from tests.bot.office import connected
from tests.support import stored_passages

ROUNDS_A_DAY = 96


@pytest.fixture
def office(brain, clock):
    with SlackSandbox() as slack:
        yield IdleOffice(slack, brain, clock)


def stored(office):
    return {row.text for row in stored_passages(office.brain)}


def test_a_round_over_quiet_channels_makes_far_fewer_calls_than_there_are_channels(office):
    office.add_quiet(40, days=7)
    assert max(office.round().total() for _ in range(6)) <= 12


def test_a_channel_that_was_just_active_is_synced_in_the_next_round(office):
    office.add_quiet(1, days=0)
    assert office.round()["conversations.history"]


def test_channels_that_were_just_active_keep_within_the_calls_of_a_round(office):
    channels = office.add_quiet(12, days=0, threads=9)
    with connected(office.slack, office.bot, "http"):
        for channel in channels:
            office.say(office.ben, channel, "Back from holiday.")
        rounds = [office.round() for _ in range(2)]
    reads = [calls["conversations.history"] + calls["conversations.replies"] for calls in rounds]
    assert max(reads) <= pacing.CALLS_PER_ROUND < sum(reads)


def test_missed_posts_edits_and_deletions_are_found_within_a_day(office):
    small, large = office.add_quiet(2, days=30)
    ana = office.ana
    parents = [ana.say(large, f"Topic {n}", ts=office.ago(20 + n / 100)) for n in range(45)]
    replies = [ana.say(each, "Noted.", ts=office.ago(9)) for each in parents]
    gone = ana.say(small, "Wrong channel.", ts=office.ago(8))
    for connection_id in (1, 2):
        office.run(kinds.SYNC, connection_id)
    for n, reply in enumerate(replies):
        ana.edit(reply, f"Edit {n}")
    ana.delete(gone)
    ana.say(small, "Anyone here?")
    for _ in range(ROUNDS_A_DAY):
        office.round()
    assert stored(office) >= {"Anyone here?", *(f"Edit {n}" for n in range(45))}
    assert "Wrong channel." not in stored(office)


def test_an_event_brings_a_quiet_channel_back_into_the_next_round(office):
    [channel] = office.add_quiet(1, days=30)
    with connected(office.slack, office.bot, "http"):
        office.say(office.ben, channel, "Back from holiday.")
        assert office.round()["conversations.history"]


def test_a_quiet_channel_that_turns_private_unheard_is_narrowed_in_the_next_round(office):
    channel = office.add_quiet(12, days=30)[-1]
    office.round()
    office.slack.make_private(channel)
    channel.members.remove(office.slack.bot.id)
    office.round()
    with office.brain.db.read() as tx:
        assert connections.get(tx, 12).connection.audience == Audience.channel(channel.id)


def test_cards_come_down_for_a_guest_who_came_unheard(office):
    *_, joined, swapped = office.add_quiet(30, days=30, cards=True)
    office.round()
    office.gus.join(joined)
    office.gus.join(swapped)
    office.cy.leave(swapped)  # Its headcount stays the same, so it waits for its turn.
    office.round()
    assert office.posts(joined) == []
    for _ in range(3):
        office.round()
    assert office.posts(swapped) == []


def test_cards_come_down_in_the_next_round_for_a_member_who_became_a_guest_unheard(office):
    channels = office.add_quiet(40, days=30, cards=True)
    office.round()
    office.cy.become_guest()
    office.round()
    assert not any(map(office.posts, channels))
