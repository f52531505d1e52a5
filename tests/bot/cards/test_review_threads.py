"""A queue worth ten minutes."""

from dataclasses import replace
from datetime import time

import pytest

from bot.job_kinds import WAITING
from brain.db import tables
from brain.evidence import announcing, connections
from brain.jobs import kinds
from connectors.slack.workspace import connection_of
from policies.access import THE_OPERATOR
from policies.labels import Audience
from tests.bot.office import DECISION, SUBJECTS
from tests.scenes import rows


@pytest.fixture(autouse=True)
def any_hour(office):
    office.bot = replace(office.bot, options=replace(office.bot.options, digest_at=time()))
    office.runner = office.runner_for(office.bot)


def cards(office, channel):
    return [post for post in office.posts(channel) if post.parent_ts]


def test_each_place_gets_ten_cards_a_day_and_the_rest_come_later(office):
    office.propose(*SUBJECTS[:7])
    office.propose(*SUBJECTS[7:11])
    office.propose(SUBJECTS[11])
    office.propose("Salaries are reviewed in May.", audience=Audience.channel(office.leads.id))
    office.run(WAITING)
    assert (len(office.posts(office.review)), len(cards(office, office.review))) == (12, 10)
    assert len(cards(office, office.leads)) == 1
    for _ in range(2):
        office.clock.advance(days=1)
        office.run(WAITING)
    opening, *later = office.posts(office.review)[12:]
    assert "2 notes to review* from earlier days" in opening.words
    assert sorted(card.blocks[0]["text"]["text"] for card in later) == sorted(SUBJECTS[10:])
    for card in later:
        office.react(office.ben, card, "x")
    assert "Nothing is left" in opening.words


def connect_together(office, *channels):
    for channel in channels:
        connection = connection_of(channel.wire(office.slack.bot.id), None)
        connections.connect(office.brain, connection, THE_OPERATOR)


def test_channels_connected_together_share_a_thread_with_the_best_of_all_first(office):
    small, rate = "We decided that design files live in Figma.", "We decided to charge €95 an hour."
    sales = office.slack.add_channel("sales", office.ana)
    for channel, text in ((office.general, small), (office.leads, DECISION), (sales, rate)):
        office.say(office.ana, channel, text)
    connect_together(office, office.general, office.leads, sales, office.client)
    office.work()
    opening, *shown = office.posts(office.review)
    assert "2 notes to review* from the new connections" in opening.words
    assert [card.blocks[0]["text"]["text"] for card in shown] == [rate, small]
    assert len(cards(office, office.leads)) == 1


def test_the_first_cards_do_not_wait_long_for_a_slow_channel(office):
    office.say(office.ana, office.general, DECISION)
    connect_together(office, office.general, office.leads)
    office.runner.run(next(job.id for job in rows(office.brain, tables.jobs) if job.kind == "sync"))
    office.runner.drain({kinds.ANNOUNCE_RUN})
    assert office.posts(office.review) == []
    office.clock.advance(seconds=announcing.LONGEST_WAIT.seconds)
    office.runner.drain({kinds.ANNOUNCE_RUN})
    assert "from #general" in office.posts(office.review)[0].words


def test_a_note_that_waits_gets_no_card_after_its_speaker_mutes(office):
    office.propose(*SUBJECTS[:10])
    office.say(office.ben, office.general, DECISION)
    office.connect(office.general)
    office.command(office.ben, "/sayso mute")
    office.clock.advance(days=1)
    office.run(WAITING)
    assert (len(office.notes()), len(cards(office, office.review))) == (11, 10)
