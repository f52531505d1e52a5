from dataclasses import replace

import pytest

from brain.organize import manage, suggestions
from policies.access import OPERATOR, THE_OPERATOR
from policies.errors import NotFoundError
from policies.evidence import Form, Passage, Source
from tests.brain.recall.test_scope import WIKI, add_clients, found, say
from tests.scenes import LEADS, store_quietly
from tests.support import BEN, channel

SECTIONS = ("Acme hosts in Oslo.", "Acme pays late.", "Backups run nightly.")
PAGE = Source("file:notes.md", "Notes", Form.DOCUMENT, [*map(Passage, SECTIONS)])


@pytest.fixture
def brain(make_brain):
    brain = make_brain("none")
    add_clients(brain)
    manage.add(brain, "Zorblat Freight", THE_OPERATOR)
    names = ("acme-dev", "ext-zorblat", "freight", "acme-vs-borealis", "general")
    for number, name in enumerate(names):
        store_quietly(brain, replace(channel(f"C{number}"), name=f"#{name}"))
    store_quietly(brain, replace(channel("GLEADS", LEADS), name="#borealis-money"))
    say(brain, "CWAR", *(f"Borealis ticket {n}" for n in range(5)), "backups are weekly")
    say(brain, "CGEN", *(f"{name} ticket" for name in ("Borealis", "Acme") * 5))
    store_quietly(brain, WIKI, PAGE)
    return brain


def offered(brain, clearance=OPERATOR):
    return {each.title: each for each in suggestions.listed(brain, clearance)}


def test_places_are_suggested_by_their_names_and_by_what_they_hold(brain):
    assert {title: each.project.name for title, each in offered(brain).items()} == {
        "#acme-dev": "Acme",
        "#ext-zorblat": "Zorblat Freight",
        "#borealis-money": "Borealis",
        "#cwar": "Borealis",
        "Notes": "Acme",
    }
    assert list(found(brain, '"backups"').values()) == [None, None]


def test_an_answer_outlasts_a_resync_and_can_be_taken_back(brain):
    before = offered(brain)
    suggestions.accept(brain, [before["#cwar"].id, before["Notes"].id], BEN)
    suggestions.dismiss(brain, [before["#acme-dev"].id], BEN)
    store_quietly(brain, WIKI, replace(PAGE, stamp="2"))

    assert found(brain, '"backups"') == {SECTIONS[2]: "Acme", "backups are weekly": "Borealis"}
    assert offered(brain, BEN.clearance).keys() == {"#ext-zorblat"}
    with pytest.raises(NotFoundError):
        suggestions.accept(brain, [before["#borealis-money"].id], BEN)
    manage.remove(brain, "Acme", THE_OPERATOR, pages=[PAGE.ref])
    assert found(brain, '"backups"')[SECTIONS[2]] is None
