"""Saying only as much as is known."""

import pytest

from brain.evidence import connections, health
from brain.recall.answers import recall
from policies.access import OPERATOR
from policies.errors import AccessError
from policies.labels import TEAM
from policies.reader import Connection
from policies.recall.captions import DO_NOT_KNOW, KNOWN, caption, headline
from tests.scenes import LEADS, store_quietly
from tests.support import ADA, BEN, channel, day, message, remember, sync

CHAT = [
    "should we maybe try a four-day week in August?",
    "let's talk about it at the offsite",
    "The summer party is on 11 July at the boathouse.",
    "thanks!",
    "Receipts go into Pleo within thirty days.",
]


def say(brain, *texts):
    for days, text in enumerate(texts):
        store_quietly(brain, channel(), day(message(text, days * 24 * 60), name=str(days)))
    brain.search.embed_pending()


def test_a_note_is_an_answer_and_evidence_is_the_closest_found(brain):
    say(brain, *CHAT)
    remember(brain, "Design reviews are on Tuesdays at 2pm.")
    assert headline(recall(brain, "when are design reviews?", OPERATOR)) == KNOWN
    answer = recall(brain, "where do receipts go?", OPERATOR)
    assert answer.confident
    assert headline(answer).startswith("This is the closest I found, from 6 March 2026.")


@pytest.mark.parametrize("model", [None, "none"])
@pytest.mark.parametrize(
    "question", ["how many vacation days do we get?", "who is our lawyer?", "thanks!", "hello"]
)
def test_with_no_answer_there_is_no_filler(make_brain, model, question):
    brain = make_brain(model)
    say(brain, *CHAT)
    answer = recall(brain, question, OPERATOR)
    assert (answer.confident, answer.worth_showing(), headline(answer)) == (False, (), DO_NOT_KNOW)


@pytest.mark.parametrize("model", [None, "none"])
@pytest.mark.parametrize("as_note", [False, True])
def test_a_neighbouring_fact_is_not_the_answer(make_brain, model, as_note):
    brain = make_brain(model)
    say(brain, *CHAT)
    if as_note:
        remember(brain, CHAT[2])
    assert not recall(brain, "when is the Christmas party?", OPERATOR).confident
    assert recall(brain, "when is the summer party?", OPERATOR).confident


def test_the_limit_changes_neither_the_leading_hits_nor_the_confidence(brain):
    say(brain, *CHAT, *(f"The receipts for week {week} are late" for week in range(30)))
    one, many = (recall(brain, "where do receipts go?", OPERATOR, limit=n) for n in (1, 100))
    assert (one.confident, one.hits, len(many.hits)) == (many.confident, many.hits[:1], 35)


def test_a_private_hit_says_who_may_see_it(make_brain):
    brain = make_brain("none")
    remember(brain, "Tom gets a pay rise in May.", ADA, LEADS)
    [hit] = recall(brain, "pay rise", ADA.clearance).hits
    assert "private to the members of GLEADS" in caption(hit)


def test_an_answer_admits_a_connection_that_it_would_have_drawn_on(brain):
    wikis = [("Handbook", TEAM, None), ("Acme wiki", TEAM, "Acme"), ("Salaries", LEADS, None)]
    store_quietly(brain, channel("CB", project="Borealis"))
    for name, audience, project in wikis:
        sync(brain, Connection("notion", name, name, audience, project), [AccessError("No.")])

    def admitted(question, reader):
        notice = recall(brain, question, reader.clearance).notice or ""
        return [name for name, _, _ in wikis if name in notice]

    assert admitted("what's the SLA?", ADA) == ["Handbook", "Acme wiki", "Salaries"]
    assert admitted("what's the Borealis SLA?", BEN) == ["Handbook"]
    with brain.db.write() as tx:
        health.record_success(tx, connections.named(tx, "Handbook").id, None)
    assert admitted("what's the Borealis SLA?", BEN) == []
