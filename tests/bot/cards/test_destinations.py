"""Where cards and alerts go when their usual place will not do, and when they come down."""

from dataclasses import replace

import pytest

from bot import job_kinds
from brain import erasure
from brain.evidence import connections
from brain.jobs import kinds
from policies.labels import TEAM, Audience
from sayso.sandbox.server import Fault
from tests.bot.office import DECISION, SUBJECTS
from tests.support import stored_passages

SECRET = "The Acme margin is thirty percent."


def with_reviewers(office, *people):
    office.bot.brain = replace(office.brain, reviewers=frozenset(each.id for each in people))


def review_in(office, channel):
    office.bot.options = replace(office.bot.options, review_channel=channel and channel.id)


def sync(office, channel):
    with office.brain.db.read() as tx:
        stored = connections.find(tx, "slack", channel.id)
    office.run(kinds.SYNC, stored.id)


def test_a_review_threads_opening_counts_down(office):
    office.propose(*SUBJECTS[:2])
    opening, first, second = office.posts(office.review)
    office.react(office.ana, first, "+1")
    assert "1 note to review" in opening.words
    office.react(office.ana, second, "x")
    assert "Nothing is left to review" in opening.words


def test_an_opening_also_counts_what_was_decided_outside_its_thread(office):
    office.propose(*SUBJECTS)
    office.click(office.ana, office.home(office.ana), "Reject all 12")
    office.click(office.ana, office.ana.home, "Yes, reject 12")
    assert "Nothing is left to review" in office.posts(office.review)[0].words


def test_a_private_review_channel_gets_the_teams_cards_and_no_other_channels(office):
    review_in(office, office.slack.add_channel("ops", office.ana, office.ben, private=True))
    office.propose(SUBJECTS[0])
    office.propose(SECRET, audience=Audience.channel(office.leads.id))
    _, card = office.posts(office.slack.channel("ops"))
    assert SUBJECTS[0] in card.words


def test_a_review_channel_without_the_bot_fails_nothing_and_hears_of_the_queue_later(office):
    office.slack.bot.leave(office.review)
    office.propose(SECRET)
    office.clock.advance(hours=(12 - office.clock().hour) % 24)
    office.run(job_kinds.DIGEST)
    office.ana.invite(office.review, office.slack.bot)
    office.work()
    [hello] = office.posts(office.review)
    assert SECRET in office.click(office.ana, hello, "Review").words


def test_whoever_invites_the_bot_to_a_review_channel_with_guests_is_told(office):
    office.slack.bot.leave(office.review)
    office.gus.join(office.review)
    office.ana.invite(office.review, office.slack.bot)
    office.work()
    assert office.posts(office.review) == []
    assert "guests or outsiders can read it" in office.posts(office.ana.dm)[0].words


@pytest.mark.parametrize("private", [False, True])
def test_with_no_safe_channel_cards_go_to_the_reviewers_who_may_read_them(office, private):
    with_reviewers(office, office.ana, office.ben, office.gus)
    office.gus.join(office.leads if private else office.review)
    office.work()
    office.propose(SECRET, audience=Audience.channel(office.leads.id) if private else TEAM)
    told = [each for each in office.slack.people if office.posts(each.dm)]
    assert told == ([office.ana] if private else [office.ana, office.ben])
    office.react(office.ana, office.posts(office.ana.dm)[1], "+1")
    assert all("Promoted by Ana Ruiz" in office.posts(each.dm)[1].words for each in told)


def test_a_reviewers_dm_empties_when_they_leave_the_channel_but_not_in_an_outage(office):
    with_reviewers(office, office.cy)
    office.gus.join(office.leads)
    office.work()
    office.propose(SECRET, audience=Audience.channel(office.leads.id))
    office.clock.advance(minutes=2)
    for method in ("users.conversations", "conversations.list"):
        office.slack.fail_next(method, Fault.BAD_GATEWAY)
    office.run(kinds.RECHECK_PERSON, office.cy.id, failing=True)
    assert office.errors() and len(office.posts(office.cy.dm)) == 2
    office.cy.leave(office.leads)
    office.work()
    assert office.posts(office.cy.dm) == []


@pytest.mark.parametrize("review_channel", [True, False])
def test_a_private_connection_in_trouble_is_reported_without_its_name(office, review_channel):
    review_in(office, office.review if review_channel else None)
    office.connect(office.leads)
    office.slack.bot.leave(office.leads)
    sync(office, office.leads)
    [alert] = office.posts(office.review if review_channel else office.ana.dm)
    assert "I cannot read one of my connections" in alert.words
    assert "leads" not in alert.words and office.leads.id not in alert.words


def test_a_revoked_token_is_not_taken_for_every_channel_turning_private(office):
    office.command(office.ana, f"/remember {SECRET}")
    office.clock.advance(minutes=2)
    office.slack.workspace.revoked = True
    office.run(kinds.RECHECK_CHANNEL, office.general.id, failing=True)
    assert office.notes()[0].labels.audience == TEAM


def test_notes_evidence_and_what_was_forgotten_follow_a_channel_to_its_new_id(office):
    for text in (DECISION, "Door key: mat", "The lease is in the blue folder"):
        office.say(office.ana, office.leads, text)
    office.connect(office.leads)
    office.command(office.ana, f"/remember {SECRET}", office.leads)
    office.react(office.ana, office.leads.timeline[1], "brain")
    office.click(office.ana, office.command(office.ana, "/sayso forget mat"), "Erase for good")
    before = len(stored_passages(office.brain)), office.states()

    office.slack.share(office.leads, new_id="CNEW")
    office.work()
    sync(office, office.leads)

    assert (len(stored_passages(office.brain)), office.states()) == before
    for question, answer in (("Acme margin", SECRET), ("lease", "blue folder")):
        assert answer in office.command(office.cy, f"/recall {question}").words
        assert answer not in office.command(office.ben, f"/recall {question}").words
    office.say(office.ana, office.leads, "Parking is behind the bakery")
    assert "bakery" in office.command(office.cy, "/recall parking").words


@pytest.mark.parametrize("subject", list(erasure.Subject))
def test_cards_answers_and_home_come_down_after_an_erasure(office, subject):
    office.say(office.ben, office.general, DECISION)
    office.connect(office.general, "Billing")
    office.mention(office.ana, office.review, "how does client invoicing work?")
    office.say(office.ana, office.ana.dm, "how does client invoicing work?")
    office.clock.advance(hours=(12 - office.clock().hour) % 24)
    office.run(job_kinds.DIGEST)
    office.home(office.ana)

    def left():
        return [office.ana.home, *office.posts(office.review), *office.posts(office.ana.dm)]

    assert sum("Xero" in each.words for each in left()) == 5
    which = {"person": office.ben.id, "project": "Billing", "connection": office.general.id}
    erasure.erase(office.brain, subject, which[subject])
    office.work()
    assert left() == [office.ana.home]
    assert "Xero" not in office.ana.home.words
