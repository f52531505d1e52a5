import pytest

ASK = "/recall which days is the Acme warehouse closed?"
OLD = "fyi the Acme warehouse is closed on Mondays"
NEW = "The Acme warehouse is closed on Fridays."


@pytest.fixture
def acme(office):
    office.command(office.ana, f"/sayso project add Acme <@{office.ana.id}>")
    office.command(office.ana, "/sayso mute channel")
    return office


def doubt(office, person, button="Out of date"):
    return office.click(person, office.command(person, ASK), button)


def correct(office, person, message):
    office.click(person, message, "Say what is true…")
    form = person.modal.words
    person.submit({"Wording": NEW})
    office.work()
    return form


@pytest.mark.parametrize(("button", "said"), [("That's wrong", "wrong"), ("Out of date", "out of")])
def test_doubted_evidence_reaches_its_author_once_and_their_note_then_leads(acme, button, said):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    assert "I asked Cy Tan" in doubt(acme, acme.ben, button).words
    doubt(acme, acme.ana)
    [asked] = acme.posts(acme.cy.dm)
    assert f"Ben Okafor says that it is {said}" in asked.words and OLD in asked.words

    assert "the whole team can see it" in correct(acme, acme.cy, asked)
    [note] = acme.notes()
    assert (note.text, note.project, note.account.in_words) == (NEW, "Acme", "said by Cy Tan")
    answer = acme.command(acme.ben, ASK).words
    assert "Fridays" in answer.partition("Mondays")[0]


def test_a_doubt_about_a_clients_words_goes_to_the_lead_and_never_to_the_client(acme):
    acme.connect(acme.client, "Acme")
    acme.say(acme.gus, acme.client, OLD)
    assert "I asked Ana Ruiz" in doubt(acme, acme.ben).words
    assert acme.posts(acme.gus.dm) == acme.posts(acme.client) == []


def test_with_no_author_or_lead_to_ask_it_goes_to_the_review_channel(acme):
    acme.connect(acme.general)
    acme.say(acme.cy, acme.general, OLD)
    for person in (acme.ana, acme.cy):
        person.deactivate()
    assert f"<#{acme.review.id}>" in doubt(acme, acme.ben).words
    assert OLD in acme.posts(acme.review)[-1].words


def test_a_correction_of_ones_own_private_words_asks_nobody_and_stays_private(acme):
    acme.connect(acme.leads)
    acme.say(acme.cy, acme.leads, OLD)
    told = doubt(acme, acme.cy)
    assert "I asked nobody" in told.words
    assert f"only members of <#{acme.leads.id}>" in correct(acme, acme.cy, told)
    assert "Fridays" in acme.command(acme.ana, ASK).words
    assert "Fridays" not in acme.command(acme.ben, ASK).words


def test_evidence_that_was_deleted_since_is_not_shown_again(acme):
    acme.connect(acme.general)
    message = acme.say(acme.cy, acme.general, OLD)
    told = doubt(acme, acme.ben)
    acme.cy.delete(message)
    acme.work()
    acme.click(acme.ben, told, "Say what is true…")
    assert "no longer among what I have read" in acme.ben.modal.words


def test_the_owner_of_a_doubted_note_is_told_where_to_decide_it(acme):
    acme.command(acme.cy, f"/remember {NEW}")
    assert "yours to decide" in doubt(acme, acme.cy).words
    [asked] = acme.posts(acme.cy.dm)
    acme.say(acme.cy, asked, "no, it is Thursdays now")
    assert "use a button above" in acme.cy.sees(asked)[-1].words
