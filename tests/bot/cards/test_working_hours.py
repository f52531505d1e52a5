"""What nobody is waiting for keeps to working hours."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.job_kinds import DIGEST, WAITING
from brain.jobs import kinds
from policies.working_hours import until_work
from tests.bot.office import DECISION, SUBJECTS

DENVER = ZoneInfo("America/Denver")
RATE = "We decided to charge €95 an hour."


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
