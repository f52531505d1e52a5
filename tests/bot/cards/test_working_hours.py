"""What nobody is waiting for keeps to working hours."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.cards import outbox
from bot.job_kinds import DIGEST, WAITING
from brain.jobs import kinds
from policies.errors import UnavailableError
from policies.working_hours import until_work
from tests.bot.office import DECISION, SUBJECTS

DENVER = ZoneInfo("America/Denver")
RATE = "We decided to charge €95 an hour."
DECISIONS = [
    RATE,
    "We decided to host the shop in Frankfurt.",
    "We decided that timesheets are kept in Harvest.",
    "We decided to use Stripe for the checkout.",
    "We decided that freelancers sign an NDA before any briefing.",
    "We decided to launch the catalogue on 9 June.",
    "We decided that proposals go out as PDF only.",
    "We decided that the logo will be forest green.",
]


@pytest.fixture(autouse=True)
def team_in_denver(office):
    zones = {office.ana: DENVER.key, office.ben: DENVER.key, office.cy: "Asia/Tokyo"}
    for person, zone in zones.items():
        office.slack.workspace.users[person.id]["tz"] = zone


def posted_at(office, moment, zone=DENVER):
    """The openings and digests that the periodic jobs add to the review channel."""
    before = len(office.posts(office.review))
    office.clock.advance_to(moment, zone)
    office.run(WAITING)
    office.run(DIGEST)
    return [post.words for post in office.posts(office.review)[before:] if not post.parent_ts]


def sync_finds(office, text):
    """The clock is far ahead of the message, which is thus too old for a prompt."""
    office.cy.say(office.general, text)
    office.run(kinds.SYNC, 1)


def test_whoever_connects_a_channel_on_a_saturday_night_gets_its_cards_at_once(office):
    office.clock.advance_to("Saturday 23:00", DENVER)
    office.say(office.ana, office.general, DECISION)
    office.connect(office.general)
    assert "1 note to review" in office.posts(office.review)[0].words


@pytest.mark.parametrize(
    ("found", "too_early", "shown"),
    [
        ("Saturday 11:00", "Sunday 09:00", "Monday 09:00"),
        ("Tuesday 03:00", "Tuesday 08:30", "Tuesday 09:00"),
        ("Tuesday 21:00", "Tuesday 22:00", "Wednesday 09:00"),
    ],
)
def test_what_a_routine_sync_finds_after_hours_comes_with_the_next_digest(
    office, found, too_early, shown
):
    office.clock.advance_to("Monday 12:00", DENVER)
    office.connect(office.general)
    office.clock.advance_to(found, DENVER)
    sync_finds(office, RATE)
    assert (office.states(), office.posts(office.review)) == (["pending"], [])
    assert posted_at(office, too_early) == []
    opening, digest = posted_at(office, shown)
    assert "1 note to review" in opening
    assert "€95" in digest


def test_what_a_routine_sync_finds_in_working_hours_is_shown_at_once(office):
    office.clock.advance_to("Monday 08:00", DENVER)
    office.connect(office.general)
    office.clock.advance_to("Monday 18:00", DENVER)
    sync_finds(office, RATE)
    assert "1 note to review" in office.posts(office.review)[0].words


def test_a_proposal_that_somebody_makes_at_the_weekend_is_shown_at_once(office):
    office.clock.advance_to("Sunday 06:00", DENVER)
    assert SUBJECTS[0] in office.card(SUBJECTS[0]).words


def test_a_digest_that_was_missed_is_not_made_up_for_at_night(office):
    office.propose(SUBJECTS[0])
    assert posted_at(office, "Monday 23:00") == []
    assert len(posted_at(office, "Tuesday 15:00")) == 1


def test_a_team_may_choose_its_zone_and_an_evening_digest(office):
    zone = ZoneInfo("Asia/Jerusalem")
    office.bot.options = replace(office.bot.options, digest_at=time(21), timezone=zone)
    office.propose(SUBJECTS[0])
    assert posted_at(office, "Friday 21:00", zone) == []
    assert len(posted_at(office, "Sunday 21:00", zone)) == 1


def test_an_owner_is_asked_whether_a_note_still_holds_in_their_own_working_hours(office):
    tokyo = ZoneInfo("Asia/Tokyo")
    office.command(office.cy, f"/remember {SUBJECTS[0]}")
    office.clock.advance(days=181)
    office.clock.advance_to("Friday 22:00", tokyo)
    office.run(kinds.UPKEEP)
    dm = office.slack.workspace.channels[office.bot.dm(office.cy.id)]
    assert office.posts(dm) == []
    office.clock.advance_to("Monday 08:01", tokyo)
    office.work()
    assert SUBJECTS[0] in office.posts(dm)[0].words


def test_the_wait_for_monday_allows_for_a_change_of_the_clocks():
    saturday = datetime(2027, 3, 13, 8, tzinfo=DENVER)
    assert until_work(saturday, DENVER) == timedelta(hours=47)
    assert until_work(saturday.astimezone(UTC), DENVER) == timedelta(hours=47)


def all_cards(office):
    return [p for place in office.slack.workspace.channels.values() for p in office.posts(place)]


@pytest.mark.parametrize("month", [3, 11])
def test_a_week_with_a_change_of_the_clocks_shows_each_note_once_in_its_readers_hours(
    office, month
):
    """Cy, in Tokyo, leads Birch. Every 15 hours a sync finds something, for Birch or the firm."""
    sunday = date(office.clock().year + 2, month, 8 if month == 3 else 1)
    sunday += timedelta(days=6 - sunday.weekday())
    start = datetime.combine(sunday - timedelta(days=3), time(0, 5), DENVER).astimezone(UTC)
    birch = office.slack.add_channel("birch", office.ana, office.cy)
    office.command(office.ana, f"/sayso project add Birch <@{office.cy.id}>")
    office.connect(office.general)
    office.connect(birch, "Birch")
    office.clock.ahead += start - office.clock()
    decisions, seen = iter(DECISIONS), set()
    for hour in range(8 * 24):
        if hour % 15 == 0 and (decision := next(decisions, None)):
            office.ana.say(birch if hour % 2 else office.general, decision)
            office.run(kinds.SYNC, 1 + hour % 2)
        office.run(WAITING)
        office.run(DIGEST)
        for post in all_cards(office):
            if (post.channel.id, post.data["ts"]) not in seen:
                seen.add((post.channel.id, post.data["ts"]))
                zone = DENVER if post.channel is office.review else ZoneInfo("Asia/Tokyo")
                local = office.clock().astimezone(zone)
                assert 8 <= local.hour < 19 and local.weekday() < 5, (local, post.words)
        office.clock.advance(hours=1)
    cards = [post.words for post in all_cards(office) if post.parent_ts]
    assert [note.body for note in office.notes()] == DECISIONS
    assert [sum(each in card for card in cards) for each in DECISIONS] == [1] * len(DECISIONS)


@pytest.mark.parametrize("found", ["Tuesday 03:00", "Tuesday 18:55"])
def test_a_thread_that_slack_interrupts_is_finished_whatever_the_hour(office, monkeypatch, found):
    office.clock.advance_to("Monday 12:00", DENVER)
    office.connect(office.general)
    office.clock.advance_to(found, DENVER)
    send = outbox.send_message

    def no_replies(api, channel, thread_ts, key, content):
        if thread_ts:
            raise UnavailableError("Slack is busy.", retry_after=600)
        return send(api, channel, thread_ts, key, content)

    with monkeypatch.context() as patch:
        patch.setattr(outbox, "send_message", no_replies)
        office.cy.say(office.general, RATE)
        office.run(kinds.SYNC, 1, failing=True)
        if not office.posts(office.review):
            office.clock.advance_to("Tuesday 09:00", DENVER)
            office.run(WAITING, failing=True)
    assert len(office.posts(office.review)) == 1
    office.clock.advance(minutes=30)
    office.run(WAITING)
    assert ["€95" in post.words for post in office.posts(office.review)] == [False, True]
