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


def people(office, reader):
    """The contacts, the freelancers and the latest words in Acme's brief."""
    shown = words(office.command(reader, "/sayso brief Acme"))
    lines = dict(line.split(":* ") for line in shown.splitlines() if ":* " in line)
    latest = shown.partition("Latest from")[2]
    return lines.get("*Contacts outside the team", ""), lines.get("*Freelancers", ""), latest


def also_writes(office, guest, project, **options):
    channel = office.slack.add_channel("other", office.ana, guest, **options)
    office.clock.advance(minutes=2)  # Until then, Ana's channels are cached.
    office.connect(channel, project)
    office.say(guest, channel, "The second round of sketches is uploaded.")


@pytest.fixture
def fay(acme):
    fay = acme.slack.add_guest("Fay Lance")
    acme.ana.invite(acme.client, fay)
    acme.say(fay, acme.client, "I will have the illustrations done by Thursday.")
    return fay


def test_a_guest_who_also_writes_for_another_client_is_taken_for_a_freelancer(acme, fay):
    also_writes(acme, fay, "Birch")
    contacts, freelancers, latest = people(acme, acme.ben)
    assert "Gus" in contacts and "Fay" not in contacts
    assert "Fay Lance" in freelancers and "also write for Birch" in freelancers
    assert "header" in latest and "illustrations" not in latest

    acme.command(acme.ben, f"/sayso contact <@{fay.id}>")
    assert "Fay" in people(acme, acme.cy)[0]


def test_a_contact_on_two_of_one_clients_projects_stays_a_contact(acme):
    also_writes(acme, acme.gus, "Acme App")
    assert "Gus" in people(acme, acme.ben)[0]


def test_work_that_the_reader_may_not_see_makes_nobody_a_freelancer(acme, fay):
    also_writes(acme, fay, "Birch", private=True)
    assert "Birch" in people(acme, acme.ana)[1]
    assert people(acme, acme.ben)[1] == ""


def test_a_member_says_who_is_a_freelancer(acme, fay):
    assert "Pick a guest" in acme.command(acme.ben, "/sayso freelancer Fay").words
    assert "full member" in acme.command(acme.ben, f"/sayso freelancer <@{acme.cy.id}>").words
    assert "Fay Lance" in acme.command(acme.ben, f"/sayso freelancer <@{fay.id}|fay>").words
    contacts, freelancers, latest = people(acme, acme.cy)
    assert "Fay" in freelancers and "Fay" not in contacts + latest


@pytest.mark.parametrize("word", ["freelancer", "contact"])
def test_only_someone_from_outside_the_team_can_be_marked(acme, fay, word):
    app = acme.slack.add_bot("Deploys")
    acme.cy.deactivate()
    before = people(acme, acme.ben)
    for wrong, said in ((app.id, "is an app"), ("U0NOBODY", "know"), (acme.cy.id, "deactivated")):
        reply = acme.command(acme.ben, f"/sayso {word} <@{fay.id}> <@{wrong}>").words
        assert said in reply and "nothing changed" in reply
    assert people(acme, acme.ben) == before
    partner = acme.slack.add_outsider("Olu Partner")
    assert "now list Olu" in acme.command(acme.ben, f"/sayso {word} <@{partner.id}>").words


def test_a_project_may_follow_a_small_word_or_be_named_by_its_channel(acme):
    other = acme.slack.add_channel("ext-anvils", acme.ana)
    acme.connect(other, "Acme")
    for wanted in ("on Acme for last week", "me about acme", f"<#{other.id}|ext-anvils> 2 weeks"):
        assert "Led by Ana Ruiz" in acme.command(acme.ben, f"/sayso brief {wanted}").words
    acme.say(acme.ben, acme.ben.dm, "can you give me a brief on Acme?")
    assert "Led by Ana Ruiz" in acme.posts(acme.ben.dm)[-1].words


def test_a_brief_shows_a_new_or_replacing_note_once(acme):
    acme.command(acme.ana, "/remember The Acme launch is on 2 May.")
    saved = acme.command(acme.ana, "/remember The Acme launch is on 9 May.")
    acme.click(acme.ana, saved, "Replaces this")
    screen = acme.command(acme.ben, "/sayso brief Acme")
    for shown in (words(screen), words(acme.click(acme.ben, screen, "As Markdown"))):
        subjects, _, changes = shown.partition("Changed since")
        assert shown.count("first of the month") == shown.count("9 May") == 1
        assert "new" in subjects.partition("first of the month")[2]
        assert "in place of “The Acme launch is on 2 May.”" in changes
