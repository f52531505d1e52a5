import pytest

from sayso.sandbox.slack.markup import texts


def words(message):
    return "\n".join(texts(message.blocks))


@pytest.fixture
def acme(office):
    office.command(office.ana, f"/sayso project add Acme <@{office.ana.id}>")
    office.connect(office.client, "Acme")
    office.say(office.gus, office.client, "Could the header be larger? <!channel>")
    office.command(office.ben, "/remember We invoice Acme on the first of the month.")
    office.command(office.ana, "/remember Acme gets a discount of ten percent.", office.leads)
    office.slack.workspace.pings.clear()
    return office


def test_a_brief_labels_and_links_each_line_and_holds_only_what_its_reader_may_see(acme):
    shown = words(acme.command(acme.ben, "/sayso brief", acme.client))

    assert "Led by Ana Ruiz" in shown and "said by Ben Okafor" in shown
    assert "said by Gus Client, from outside the team" in shown and "/archives/" in shown
    assert "discount" not in shown
    assert "discount" in words(acme.command(acme.cy, "/sayso brief acme"))
    assert "full members" in words(acme.command(acme.gus, "/sayso brief Acme", acme.client))


def test_a_long_brief_opens_a_part_at_a_time_and_as_markdown(acme):
    for number in range(22):
        acme.capture(f"Acme keeps word{number}a and word{number}b in cupboard{number}. " * 9)
    screen = acme.command(acme.ben, "/sayso brief Acme")
    assert words(screen).count("\n>") <= 14

    part = acme.click(acme.ben, screen, screen.button("Show more"))
    assert "Contacts" not in words(part) and words(part).count("\n>") == 23

    assert words(acme.click(acme.ben, part, "As Markdown")).startswith("# Acme\n")


def test_a_brief_can_be_asked_for_in_words_and_reaches_only_the_asker(acme):
    acme.say(acme.ben, acme.ben.dm, "Brief me on Acme, please")
    assert "Led by Ana Ruiz" in acme.posts(acme.ben.dm)[-1].words

    assert acme.mention(acme.cy, acme.general, "brief acme two weeks").replies == []
    assert "discount" in acme.cy.ephemerals(acme.general)[-1].words


def test_a_message_about_some_other_brief_is_a_question(acme):
    acme.command(acme.ana, "/remember The brief template is in the shared drive.")
    acme.say(acme.ben, acme.ben.dm, "brief template?")
    assert "shared drive" in acme.posts(acme.ben.dm)[-1].words


def test_a_brief_says_when_its_lead_has_left(acme):
    acme.ana.deactivate()
    assert "Ana Ruiz, is no longer on the team" in acme.command(acme.ben, "/sayso brief Acme").words
