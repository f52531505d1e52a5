"""Telling a change in other words from a neighbouring fact, by what each is about."""

import pytest

from brain.organize import manage
from policies.access import THE_OPERATOR
from tests.brain.recall.test_verdict import ask, save, say

MONTH = 30 * 24 * 60
TALK = ["the coffee here is terrible", "new mockups are in the folder", "back in ten minutes"]


@pytest.fixture
def client(brain):
    manage.add(brain, "Vosmeer", THE_OPERATOR, channels={"CVOS": None})
    say(brain, "CVOS", *TALK)
    return brain


@pytest.mark.parametrize(
    ("question", "old", "new"),
    [
        (
            "which payment provider do they use?",
            "payments go through Mollie",
            "the checkout has been running on Adyen since last night",
        ),
        (
            "who is our contact?",
            "our contact is Wiebke Smit",
            "Wiebke is leaving, Henrik picks up her work from Monday",
        ),
        (
            "where is the site hosted?",
            "the site is hosted at Leaseweb",
            "we zijn over, alles draait sinds vanochtend bij Hetzner",
        ),
    ],
)
def test_a_change_in_other_words_is_shown_above_what_it_replaced(client, question, old, new):
    say(client, "CVOS", old, minute=MONTH)
    assert ask(client, question, "CVOS")[1] == [old]
    say(client, "CVOS", new, minute=4 * MONTH)
    assert ask(client, question, "CVOS")[1][:2] == [new, old]


@pytest.mark.parametrize("as_note", [False, True])
@pytest.mark.parametrize(
    ("fact", "question", "near_misses"),
    [
        (
            "We get 26 days of holiday.",
            "how many vacation days do we get?",
            ["how many sick days do we get?", "how many days of parental leave do we get?"],
        ),
        ("The hourly rate is €112.", "what do we charge per hour?", ["day rate", "dagtarief?"]),
        ("The site launch is on 4 May.", "when is the site launch?", ["when is the app launch?"]),
    ],
)
def test_a_near_miss_is_not_answered(client, as_note, fact, question, near_misses):
    if as_note:
        save(client, fact)
    else:
        say(client, "CVOS", fact, minute=MONTH)
    answer, shown = ask(client, question, "CVOS")
    assert (answer.confident, shown[0]) == (True, fact)
    assert [each for each in near_misses if ask(client, each, "CVOS")[0].confident] == []


def test_a_later_remark_on_the_subject_changes_nothing(client):
    fact = "payments go through Mollie"
    say(client, "CVOS", fact, minute=MONTH)
    say(client, "CVOS", "payments were slow for a bit this morning", minute=4 * MONTH)
    assert ask(client, "which payment provider do they use?", "CVOS")[1][0] == fact


def test_a_fact_on_no_listed_subject_is_still_answered(client):
    fact = "The heron on the label always faces left."
    say(client, "CVOS", fact, minute=MONTH)
    answer, shown = ask(client, "which way does the heron face?", "CVOS")
    assert (answer.confident, shown[0]) == (True, fact)
