"""A queue worth ten minutes."""

from dataclasses import replace
from datetime import time

import pytest

from bot.job_kinds import WAITING
from policies.labels import Audience
from tests.bot.office import SUBJECTS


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
