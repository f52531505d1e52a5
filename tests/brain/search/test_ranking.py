from datetime import date

import numpy as np
import pytest

from brain.search.index.catalog import unit
from brain.search.models.calibration import calibration_of
from policies.access import OPERATOR, clearance_of
from policies.labels import TEAM, Audience
from policies.recall.query import parse
from tests.support import channel, day, message, sync

pytestmark = pytest.mark.sqlite_only


def say(brain, *texts, channel_id="CGEN", audience=TEAM):
    said = [message(text, at, channel_id=channel_id) for at, text in enumerate(texts)]
    sync(brain, channel(channel_id, audience), [day(*said, channel_id=channel_id)])
    brain.search.embed_pending()


def matches(brain, question, clearance=OPERATOR):
    return brain.search.matches(parse(question, date.min), clearance, 20)


@pytest.mark.parametrize(
    "question",
    [
        "Hoeveel vakantiedagen hebben we?",
        "Wie viele Urlaubstage haben wir?",
        "Combien de jours de congé avons-nous ?",
        "¿Cuántos días de vacaciones tenemos?",
    ],
)
def test_a_question_in_another_language_finds_its_english_answer(brain, question):
    texts = ["Annual leave is 25 days.", "Invoices are due in 30 days.", "Wir haben neue Stühle."]
    for number, text in enumerate(texts):
        say(brain, text, channel_id=f"C{number}")
    assert matches(brain, question)[0].key == 1


def test_a_statement_gains_from_a_subject_raised_several_messages_before(brain):
    filler = ["one moment", "checking", "found it"]
    say(brain, "about the weather", *filler, "It stays at 120 a month.", channel_id="CONE")
    say(brain, "about the parking fee", *filler, "It stays at 150 a month.", channel_id="CTWO")
    keys = [match.key for match in matches(brain, "How much is parking a month?")]
    assert keys.index(10) < keys.index(5)


def test_similarity_is_the_cosine_of_centred_vectors(brain):
    question, text = "When is rent paid?", "Rent goes out on the first of the month."
    say(brain, text)
    embedder = brain.search.embedder
    asked, said = embedder.embed([question, text])
    means = calibration_of(embedder, len(said))
    expected = unit(asked - means.questions) @ unit(said - means.passages)
    assert np.isclose(matches(brain, question)[0].signals["own_meaning"], expected, atol=0.02)


def test_rule_7_hidden_texts_change_no_signal(brain):
    say(brain, "De facturen gaan op maandag weg.", "Lunch is at noon.")
    question, team = "Wanneer gaat het factuurnummer weg?", clearance_of(TEAM)
    before = matches(brain, question, team)
    hidden = ["Het nummer van de factuur is geheim.", "Het factuurnummer gaat weg."]
    say(brain, *hidden, channel_id="GLEADS", audience=Audience.channel("GLEADS"))
    assert matches(brain, question, team) == before
