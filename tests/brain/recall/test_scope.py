"""Another project's fact is never the answer."""

import pytest

from brain.notes import capture
from brain.organize import manage
from brain.recall.answers import recall
from policies.access import OPERATOR, THE_OPERATOR
from policies.evidence import Form, Passage, Source
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate
from policies.reader import Connection
from tests.scenes import LEADS, store_quietly
from tests.support import ADA, BEN, channel, day, message, remember

WIKI = Connection("folder", "/wiki", "wiki", TEAM)


def say(brain, channel_id, *texts, audience=TEAM, start=0):
    said = [message(text, at, channel_id=channel_id) for at, text in enumerate(texts, start)]
    store_quietly(brain, channel(channel_id, audience), day(*said, channel_id=channel_id))
    return said


def add_clients(brain):
    manage.add(brain, "Acme", THE_OPERATOR, aliases=["ACM"], channels={"CACME": None})
    manage.add(brain, "Borealis", THE_OPERATOR, channels={"CBOR": None})


def found(brain, question, channel_id=None, clearance=OPERATOR):
    hits = recall(brain, question, clearance, channel=channel_id, limit=50).hits
    return {hit.text: hit.project for hit in hits}


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


@pytest.fixture(params=["projects first", "evidence first"])
def agency(request, brain):
    if request.param == "projects first":
        add_clients(brain)
    say(brain, "CACME", "payments go through Stripe", "fyi Borealis payments are late")
    say(brain, "CBOR", "payments go through Adyen", "unlike Acme we take payments in euros")
    *_, opener = say(brain, "CGEN", "salary payments are on the 25th", "ACM asked about payments")
    reply = message("their payments are due in 60 days", 5)
    store_quietly(brain, channel(), day(reply, name=opener.key, opened_by=opener.ref))
    sections = [
        Passage("Payments need two signatures.", place="Finance"),
        Passage("Payments arrive quarterly.", place="Clients > Borealis > Money"),
    ]
    store_quietly(
        brain,
        WIKI,
        Source("file:handbook.md", "Handbook", Form.DOCUMENT, sections),
        Source("file:a.md", "Acme onboarding", Form.DOCUMENT, [Passage("Payments need a PO.")]),
    )
    add_clients(brain)
    return brain


FIRM = dict.fromkeys(["salary payments are on the 25th", "Payments need two signatures."])
ACME = dict.fromkeys(
    [
        "payments go through Stripe",
        "ACM asked about payments",
        "their payments are due in 60 days",
        "Payments need a PO.",
    ],
    "Acme",
)
BOREALIS = dict.fromkeys(
    [
        "payments go through Adyen",
        "unlike Acme we take payments in euros",
        "fyi Borealis payments are late",
        "Payments arrive quarterly.",
    ],
    "Borealis",
)


def test_the_question_or_else_the_channel_sets_the_scope(agency):
    assert found(agency, "payments?", "CACME") == FIRM | ACME
    assert found(agency, "payments?", "CBOR") == FIRM | BOREALIS
    assert found(agency, "what about borealis's payments?", "CACME") == FIRM | BOREALIS
    assert found(agency, "payments for acm?") == FIRM | ACME
    assert found(agency, "payments at Acme and Borealis") == FIRM | ACME | BOREALIS
    assert found(agency, "payments?", "CGEN") == FIRM | ACME | BOREALIS
    assert found(agency, "project:acm payments", "CBOR") == ACME
    assert found(agency, "project:nobody payments", "CBOR") == {}
    assert found(agency, "what about Acme?") == ACME


def test_a_question_that_several_clients_would_answer_is_not_answered(brain):
    add_clients(brain)
    for channel_id, hours in (("CACME", 4), ("CBOR", 24)):
        remember(brain, f"The SLA response time is {hours} hours.", channel_id=channel_id)

    open_question = recall(brain, "what is the SLA response time?", OPERATOR, limit=1)
    assert not open_question.confident
    assert sorted(open_question.rivals) == ["Acme", "Borealis"]
    answer = recall(brain, "what is the Borealis SLA response time?", OPERATOR)
    assert (answer.projects, answer.rivals) == (("Borealis",), ())
    assert [hit.text for hit in answer.hits] == ["The SLA response time is 24 hours."]


def test_a_projects_name_is_no_search_word(brain):
    texts = [
        "Acme hourly rate is €115",
        "rate goes up to €125/h from January",
        "PM for Acme is Sam",
    ]
    for text in texts:
        capture.save(brain, Run.save(ADA, TEAM, None), Candidate("", text, project="Acme"))

    assert found(brain, "what is acme's rate") == dict.fromkeys(texts[:2], "Acme")
    assert found(brain, "what's our margin on Acme?") == {}


def test_an_edit_moves_a_message_and_its_replies(brain):
    add_clients(brain)
    [opener] = say(brain, "CGEN", "Acme asked about hosting")
    reply = message("hosting is in Frankfurt", 5)
    store_quietly(brain, channel(), day(reply, name=opener.key, opened_by=opener.ref))
    say(brain, "CGEN", "Borealis asked about hosting")

    assert found(brain, "hosting", "CACME") == {}
    assert set(found(brain, "hosting", "CBOR").values()) == {"Borealis"}


def test_a_note_is_filed_by_its_words_and_else_by_its_channel(brain):
    early = remember(brain, "Borealis signs off on Fridays.")
    add_clients(brain)

    assert found(brain, "signs off") == {early.text: "Borealis"}
    assert remember(brain, "Staging is reset nightly.", channel_id="CACME").project == "Acme"
    assert remember(brain, "Borealis pays by card.", channel_id="CACME").project == "Borealis"
    both = remember(brain, "Acme and Borealis share a warehouse.")
    manage.add(brain, "Initech", THE_OPERATOR)
    assert found(brain, "Initech warehouse") == {}
    assert found(brain, "warehouse", "CBOR") == {both.text: "Acme and Borealis"}


def test_a_client_added_later_takes_its_facts_from_anothers_channel(brain):
    manage.add(brain, "Acme", THE_OPERATOR, channels={"CACME": None})
    remember(brain, "Borealis hosting is in Oslo.", channel_id="CACME")
    say(brain, "CACME", "Borealis has cloud hosting, but here it is on site")
    add_clients(brain)

    mixed = {"Borealis has cloud hosting, but here it is on site": "Acme and Borealis"}
    assert found(brain, "hosting", "CACME") == mixed
    assert found(brain, "hosting", "CBOR") == mixed | {"Borealis hosting is in Oslo.": "Borealis"}


def test_a_private_projects_name_is_only_a_word_to_others(brain):
    add_clients(brain)
    say(brain, "GLEADS", "the takeover closes in May", audience=LEADS)
    manage.add(brain, "Zorblat", THE_OPERATOR, aliases=["ZBT"], channels={"GLEADS": None})
    say(brain, "CGEN", "ZBT parking is on level two")

    assert found(brain, "parking", None, ADA.clearance) == {
        "ZBT parking is on level two": "Zorblat"
    }
    assert found(brain, "parking", "GLEADS", BEN.clearance) == {"ZBT parking is on level two": None}
    assert found(brain, "parking", "CACME", BEN.clearance) == {}
    assert found(brain, "ZBT parking", "CACME", BEN.clearance) != {}
    assert recall(brain, "Zorblat parking", BEN.clearance, channel="GLEADS").projects == ()
