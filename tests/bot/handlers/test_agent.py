"""Slack's agent surface, where a workspace has it and where it does not."""

import pytest
import sqlalchemy as sa

from brain import usage
from brain.db import tables
from brain.organize import manage
from brain.usage import Use
from policies.access import THE_OPERATOR
from policies.labels import Audience

QUESTION = "when does Acme pay its invoices?"


@pytest.fixture
def space(office):
    office.slack.workspace.agent_surface = True
    office.command(office.cy, "/remember Acme pays its invoices within thirty days.")
    return office.slack.workspace


def open_dm(office, person):
    person.open_home("messages")
    office.work()


def test_a_dm_shows_work_and_is_answered_in_its_thread(office, space):
    asked = office.say(office.ana, office.ana.dm, QUESTION)
    assert [each[1:] for each in space.statuses] == [(asked.ts, "processing"), (asked.ts, "active")]
    assert "thirty days" in asked.replies[0].words


def test_a_thumb_down_leads_to_the_notes_owner_and_only_totals_are_kept(office, space):
    [answer] = office.mention(office.ana, office.general, QUESTION).replies
    assert office.click(office.ben, answer, "Helpful") is None
    offer = office.click(office.ana, answer, "Not helpful")
    assert office.posts(office.cy.dm) == []
    office.click(office.ana, offer, "Out of date")
    assert "out of date" in office.posts(office.cy.dm)[-1].words
    assert "thirty days" in answer.words

    counts = usage.totals(office.brain).counts
    assert [counts[use] for use in (Use.QUESTION, Use.HELPFUL, Use.UNHELPFUL)] == [1, 1, 1]
    with office.brain.db.read() as tx:
        assert office.ben.id not in str(tx.execute(sa.select(tables.kv)).all())
    office.clock.advance(days=usage.DAYS)
    assert not any(usage.totals(office.brain).counts.values())


def test_prompts_name_only_what_the_team_knows_and_each_can_be_asked(office, space):
    manage.add(office.brain, "Acme", THE_OPERATOR)
    manage.add(office.brain, "Aardvark", THE_OPERATOR, audience=Audience.channel(office.leads.id))
    for person in (office.ana, office.gus):
        open_dm(office, person)
    assert list(space.prompts) == [office.ana.dm.id]
    acme, brief, week, helping = (each["message"] for each in space.prompts[office.ana.dm.id])
    assert brief == "Brief me on Acme"
    assert "Aardvark" not in acme + week
    for prompt, answer in ((acme, "thirty days"), (week, "thirty days"), (helping, "/remember")):
        office.say(office.ana, office.ana.dm, prompt)
        assert answer in office.posts(office.ana.dm)[-1].words


def test_nothing_shows_where_a_guest_can_read_or_for_thanks(office, space):
    office.mention(office.ana, office.client, QUESTION)
    office.say(office.gus, office.gus.dm, QUESTION)
    office.say(office.ana, office.ana.dm, "thanks!")
    assert space.statuses == []


@pytest.mark.parametrize("lacking", ["the surface", "the scope"])
def test_without_it_a_dm_is_answered_as_ever(office, space, lacking):
    if lacking == "the scope":
        space.scopes.remove("assistant:write")
    else:
        space.agent_surface = False
    open_dm(office, office.ana)
    asked = office.say(office.ana, office.ana.dm, QUESTION)
    [answer] = office.posts(office.ana.dm)
    assert "thirty days" in answer.words
    assert "Helpful" not in answer.words
    assert (asked.replies, space.statuses, space.prompts) == ([], [], {})

    space.scopes.add("assistant:write")
    space.agent_surface = True
    office.clock.advance(minutes=10)
    assert office.say(office.ana, office.ana.dm, QUESTION).replies
