import pytest

from brain.organize import manage
from policies.access import OPERATOR, THE_OPERATOR
from policies.labels import Audience
from tests.bot.office import SUBJECTS


def projects(office):
    return [project.as_json() for project in manage.listed(office.brain, OPERATOR)]


@pytest.mark.parametrize(
    "line",
    [
        "Salt &amp; Co aka SAC, the salt people <#{channel}|acme> <@{lead}>",
        '"Salt &amp; Co" --alias SAC —alias “the salt people” '
        "--channel <#{channel}> --lead <@{lead}>",
    ],
)
def test_a_project_is_added_in_words_or_with_options(office, line):
    details = line.format(channel=office.client.id, lead=office.cy.id)
    assert "led by Cy Tan" in office.command(office.ben, f"/sayso project add {details}").words
    assert projects(office) == [
        {
            "name": "Salt & Co",
            "aliases": ["SAC", "the salt people"],
            "channels": [office.client.id],
            "lead": office.cy.id,
        }
    ]


def test_the_lead_renames_and_merges(office):
    office.command(office.ana, f"/sayso project add Acme <@{office.ana.id}>")
    office.command(office.ana, "/sayso project add Anvil Works")
    for line in (
        "rename Acme to Mine",
        f"add Acme <@{office.ben.id}>",
        "merge Acme into Anvil Works",
    ):
        assert "Only the lead" in office.command(office.ben, f"/sayso project {line}").words

    office.command(office.ana, "/sayso project rename acme to Acme Labs")
    question = office.command(office.ana, "/sayso project merge Acme into Anvil Works")
    assert len(projects(office)) == 2
    office.click(office.ana, question, "Merge projects")

    assert [(p["name"], p["aliases"]) for p in projects(office)] == [
        ("Anvil Works", ["Acme Labs", "Acme"])
    ]


def test_each_channel_gets_its_own_clients_answer(office):
    other = office.slack.add_channel("borealis", office.ana)
    for channel, name, provider in (
        (office.client, "Acme", "Stripe"),
        (other, "Borealis", "Adyen"),
    ):
        office.connect(channel, name)
        office.command(office.ana, f"/remember The payment provider is {provider}", channel)

    here = office.command(office.ana, "/recall which payment provider?", office.client).words
    named = office.command(office.ana, "/recall Borealis's payment provider?", office.client).words

    assert ("Stripe" in here, "Adyen" in here) == (True, False)
    assert ("Stripe" in named, "Adyen" in named, "Borealis" in named) == (False, True, True)


def test_a_suggestion_is_accepted_with_a_click(office):
    office.command(office.ana, "/sayso project add Acme")
    office.command(office.ana, "/sayso project add Zorblat", office.leads)
    office.connect(office.client)

    overview = office.command(office.ben, "/sayso project")
    assert "Zorblat" not in overview.words
    office.click(office.ben, overview, "Yes, it does")

    assert projects(office)[0]["channels"] == [office.client.id]


@pytest.mark.parametrize(
    "text",
    [
        "notion <https://www.notion.so/Wiki-0123456789abcdef0123456789abcdef>",
        "Notion",
        "productive 4711",
        "folder /srv/docs",
        "<https://example.com/wiki>",
        "~/Documents",
        "--project Acme",
    ],
)
def test_connect_takes_no_other_service_for_a_projects_name(office, text):
    assert "Connected" not in office.connect(office.general, text).words
    assert projects(office) == []


def test_pending_keeps_to_its_project_as_notes_are_decided(office):
    office.propose(*SUBJECTS[:2], project="Acme")
    office.propose(SUBJECTS[2], project="Borealis")
    office.propose(SUBJECTS[3])
    office.connect(office.client, "Acme")

    assert "3 notes waiting" in office.command(office.ana, "/sayso pending", office.client).words
    assert "4 notes" in office.command(office.ana, "/sayso pending all", office.client).words
    assert "1 note waiting" in office.command(office.ana, "/sayso pending borealis").words
    assert "no project called" in office.command(office.ana, "/sayso pending Initech").words
    after = office.click(office.ana, office.command(office.ana, "/sayso pending acme"), "Promote")
    assert "1 note waiting in Acme" in after.words


def test_cards_go_to_the_lead_where_the_audience_allows(office):
    manage.add(office.brain, "Acme", THE_OPERATOR, lead=office.ben.id)
    manage.add(office.brain, "Borealis", THE_OPERATOR, lead=office.gus.id)
    office.propose(SUBJECTS[0], project="Acme")
    office.propose(SUBJECTS[1], project="Acme", audience=Audience.channel(office.leads.id))
    office.propose(SUBJECTS[2], project="Borealis")

    dm = office.slack.channel(office.bot.dm(office.ben.id))
    for place, subject in zip((dm, office.leads, office.review), SUBJECTS, strict=False):
        said = " ".join(post.words for post in office.posts(place))
        assert [each for each in SUBJECTS if each in said] == [subject]


def test_a_name_that_begins_several_projects_is_answered_with_those_the_reader_knows(office):
    for name in ("Harbour Homes", "Harbour Hotels"):
        office.command(office.ana, f"/sayso project add {name}")
    office.connect(office.leads, "Harbour Takeover")
    for command in ("changes", "pending", "brief"):
        told = office.command(office.ben, f"/sayso {command} harbour").words
        assert "Do you mean Harbour Homes or Harbour Hotels?" in told
