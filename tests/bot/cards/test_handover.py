"""What becomes of someone's notes when they leave."""

import pytest

from brain.erasure.erase import erase
from brain.erasure.erase_plan import Subject
from brain.jobs import kinds
from brain.notes import capture
from brain.organize import manage
from policies.access import THE_OPERATOR, Actor
from policies.intake import Run
from policies.labels import TEAM
from policies.notes import Candidate


@pytest.fixture
def led(office):
    """Ben leads Acme, and is not in #leads. Birch has no lead."""
    manage.add(office.brain, "Acme", THE_OPERATOR, lead=office.ben.id)
    manage.add(office.brain, "Birch", THE_OPERATOR)
    return office


def owners(office):
    return [note.owner_id for note in office.notes()]


def test_notes_pass_to_the_lead_only_where_the_lead_may_read_them(led):
    ben, cy = led.ben, led.cy
    led.command(cy, "/remember Acme pays its invoices within thirty days.")
    led.command(cy, "/remember Acme gets a discount of ten percent.", led.leads)
    led.command(cy, "/remember Acme's founder prefers phone calls.", cy.dm)
    led.command(cy, "/remember Birch renews its contract every January.")
    before = [(n.markdown, n.labels, n.account, n.last_step) for n in led.notes()]
    cy.deactivate()
    led.work()
    assert owners(led) == [ben.id, cy.id, cy.id, cy.id]
    assert [(n.markdown, n.labels, n.account, n.last_step) for n in led.notes()] == before

    led.run(kinds.HAND_OVER)
    [told] = led.posts(ben.dm)
    assert "look after 1 note" in told.words

    manage.add(led.brain, "Birch", THE_OPERATOR, lead=led.ana.id)
    led.run(kinds.HAND_OVER)
    assert owners(led) == [ben.id, cy.id, cy.id, led.ana.id]


def test_a_question_that_the_leaver_never_answered_goes_to_the_lead(led):
    led.command(led.cy, "/remember Acme pays its invoices within thirty days.")
    led.clock.advance(days=181)
    led.run(kinds.UPKEEP)
    led.cy.deactivate()
    led.work()
    led.clock.advance(days=1)
    led.run(kinds.UPKEEP)
    assert "Is it still true?" in led.posts(led.ben.dm)[-1].words


def test_nothing_passes_from_a_guest_or_to_a_lead_who_has_left(led):
    led.command(led.cy, "/remember Acme pays its invoices within thirty days.")
    led.cy.become_guest()
    led.work()
    led.ben.deactivate()
    led.cy.deactivate()
    led.work()
    assert owners(led) == [led.cy.id]


def test_an_unsigned_note_is_still_erased_with_whoever_saved_it(led):
    run = Run.save(Actor.of(led.bot.person(led.cy.id)), TEAM)
    capture.save(led.brain, run, Candidate("", "Acme pays its invoices within thirty days."))
    led.cy.deactivate()
    led.work()
    assert owners(led) == [led.ben.id]
    erase(led.brain, Subject.PERSON, led.ben.id)
    assert len(led.notes()) == 1
    erase(led.brain, Subject.PERSON, led.cy.id)
    assert led.notes() == []


def test_a_handover_is_in_the_notes_history(led):
    led.command(led.cy, "/remember Acme pays its invoices within thirty days.")
    led.cy.deactivate()
    led.work()

    answer = led.command(led.ana, "/recall when does Acme pay its invoices?")
    assert "passed to the project's lead" in led.click(led.ana, answer, "Says who?").words
