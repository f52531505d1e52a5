"""Setting Sayso up from Home, on a fresh install with only tokens set."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest

from bot import job_kinds
from bot.context import Options
from bot.jobs import handlers
from brain.erasure import exclusions
from brain.evidence import connections, ingest
from brain.jobs import kinds
from brain.organize import manage
from brain.recall.answers import recall
from brain.status import status
from connectors.files import folder_feed
from connectors.files.outline import find_part
from policies.access import OPERATOR, THE_OPERATOR, Actor, clearance_of
from policies.connectors import NOTION
from policies.evidence import Source
from policies.labels import TEAM, Audience
from policies.reader import ConnectionPart
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.sandbox.slack import SlackSandbox
from sayso.settings import Settings
from sayso.wiring import Services
from tests.bot.office import DECISION, SUBJECTS, Office, connected
from tests.support import dump
from workers import job_handlers
from workers.runner import JobRunner


class Agency(Office):
    """The office as `sayso serve` wires it. Ana is a workspace admin."""

    def __init__(self, slack, services, clock):
        self.services = services
        super().__init__(slack, services.brain, clock)
        self.ana.data["is_admin"] = True

    def new_bot(self):
        return self.services.bot

    def runner_for(self, bot):
        own = job_handlers.handlers(self.brain, self.services.reader)
        return JobRunner(self.brain.db, {**own, **handlers(bot)})

    def press(self, surface, button):
        self.click(self.ana, surface, button)
        return self.ana.modal

    def fill(self, answers=None):
        self.ana.submit(answers)
        self.work()
        return self.ana.modal

    def begin(self, what, answers):
        """Fill in the first step, and return the second."""
        self.press(self.home(self.ana), f"Connect {what}…")
        return self.fill(answers)

    def finish(self, answers=None):
        self.fill(answers)
        self.clock.advance(seconds=5)
        self.work()
        return self.ana.modal

    def manage(self):
        return self.press(self.home(self.ana), "Manage…")

    def stored(self):
        return [each.stored.connection for each in status(self.brain, OPERATOR).connections]

    def holds(self, words):
        return words in str(dump(self.brain))


@pytest.fixture
def then():
    """When the next thing in Notion or Productive is written."""
    return [datetime.now(UTC) - timedelta(days=2)]


@pytest.fixture
def notion(then):
    with NotionSandbox(lambda: then[-1]) as notion:
        notion.root = notion.add_page("Handbook", "Logo files are delivered as SVG.")
        notion.add_page("Travel", "Trains are booked second class.", notion.root)
        notion.salaries = notion.add_page("Salaries", "Bands are reviewed in May.", notion.root)
        notion.bonuses = notion.add_page("Bonuses", "Bonuses top out at 9%.", notion.salaries)
        yield notion


@pytest.fixture
def productive(then):
    with ProductiveSandbox(lambda: then[-1]) as productive:
        productive.shop = productive.add_project("Web shop", "Acme")
        productive.add_task(productive.shop, "Build the checkout")
        productive.add_task(productive.add_project("Rebrand", "Acorn"), "Sketch the squirrel")
        yield productive


@pytest.fixture
def agency(notion, productive, tmp_path, clock):
    with SlackSandbox() as slack:
        tokens = {**slack.env, **notion.env, **productive.env}
        settings = Settings.only(SAYSO_HOME=tmp_path, SAYSO_EMBEDDING_MODEL="none", **tokens)
        agency = Agency(slack, Services(settings, clock), clock)
        with connected(slack, agency.bot, "http"):
            yield agency
        agency.brain.db.close()
        assert slack.workspace.pings == []


def link_to(page):
    return f"https://www.notion.so/fernhill/Handbook-{page.replace('-', '')}?pvs=4"


def for_team(target):
    return {"Link": str(target), "Who may see it": "The whole team"}


def test_an_admin_sets_everything_up_from_slack(agency, notion, productive):
    ana = agency.ana
    agency.ben.say(agency.client, DECISION)
    assert "Set up Sayso" in agency.home(ana).words

    agency.press(ana.home, "Choose…")
    agency.fill({"Review channel": "#review"})
    assert "I will post what needs a yes here" in agency.posts(agency.review)[0].words

    assert "Every full member" in agency.begin("a channel", {"Channel": "#acme"}).words
    assert agency.stored() == []
    assert "It holds 1 excerpt" in agency.finish().words
    card = next(each for each in agency.posts(agency.review) if "Xero" in each.words)
    agency.click(agency.cy, card, "Promote")
    assert agency.states() == ["canon"]

    agency.begin("Notion", for_team(link_to(notion.root)))
    assert "Left out: Salaries" in agency.finish({"Leave out": ["Salaries"]}).words
    assert agency.holds("second class")
    assert not agency.holds("Bands")
    assert not agency.holds("Bonuses")

    assert "Web shop (Acme)" in agency.begin("Productive", for_team(productive.shop.id)).words
    agency.finish()
    assert not agency.holds("squirrel")

    assert "Does #acme belong to *Acme*?" in agency.home(ana).words
    agency.press(ana.home, "Yes, it does")
    [acme] = manage.listed(agency.brain, OPERATOR)
    assert (acme.name, acme.channels) == ("Acme", (agency.client.id,))
    assert "Set up Sayso" not in ana.home.words
    assert "checkout" in agency.command(agency.cy, "/recall Acme checkout").words
    home = agency.home(ana).words
    assert "1 question and 0 briefs" in home
    assert "100% accepted" in home
    assert not any(token in home for token in notion.env.values())


def test_only_admins_and_reviewers_see_it(agency):
    for person in (agency.ben, agency.gus):
        assert not agency.home(person).controls
        assert "question" not in person.home.words
    agency.bot.brain = replace(agency.brain, reviewers=frozenset({agency.ben.id}))
    assert agency.home(agency.ben).button("Connect Notion…")


def test_the_role_is_checked_again_at_each_step(agency, notion):
    button = agency.home(agency.ana).button("Connect Notion…")
    agency.click(agency.ben, agency.home(agency.ben), button)
    assert "Only a workspace admin" in agency.ben.modal.words

    agency.begin("Notion", for_team(notion.root))
    agency.ana.data["is_admin"] = False
    agency.slack.workspace.emit({"type": "user_change", "user": agency.ana.data})
    agency.work()
    assert "Only a workspace admin" in agency.finish().words
    assert agency.stored() == []


def test_a_review_channel_with_a_guest_is_refused_and_a_setting_wins(agency):
    agency.press(agency.home(agency.ana), "Choose…")
    agency.fill({"Review channel": "#acme"})
    assert "A guest or outsider can read #acme" in agency.ana.home.words
    assert agency.bot.review_channel is None

    agency.press(agency.ana.home, "Choose…")
    agency.bot.options = Options(agency.general.id)
    agency.fill({"Review channel": "#review"})
    assert agency.bot.review_channel == agency.general.id
    assert "Review channel…" not in agency.ana.home.words


def test_after_a_mistake_the_form_says_why_and_keeps_its_answers(agency, notion):
    form = agency.begin("Notion", for_team("the handbook") | {"How far back to read": "90 days"})
    assert "not a Notion link" in form.words
    agency.fill({"Link": notion.root})
    agency.finish()
    [connection] = agency.stored()
    assert (connection.audience, connection.since) == (TEAM, agency.clock().date() - timedelta(90))


def test_who_may_see_it_and_how_far_back_are_obeyed(agency, notion, then):
    then.append(then[0] - timedelta(days=400))
    notion.add_page("Archive", "Faxes go to the front desk.", notion.root)
    choices = {"Who may see it": "The members of #leads", "How far back to read": "A year"}
    agency.begin("Notion", {"Link": notion.root, **choices})
    agency.finish()
    assert not agency.holds("Faxes")
    assert not recall(agency.brain, "trains", clearance_of(TEAM)).hits
    assert recall(agency.brain, "trains", clearance_of(Audience.channel(agency.leads.id))).hits

    agency.press(agency.manage(), "Change…")
    agency.fill({"How far back to read": "From the beginning"})
    agency.finish()
    assert agency.holds("Faxes")
    assert agency.stored()[0].audience == Audience.channel(agency.leads.id)

    agency.ana.leave(agency.leads)
    agency.work()
    assert "Handbook" not in agency.ana.home.words


def test_leaving_out_what_was_read_asks_first_and_can_be_taken_back(agency, notion):
    agency.begin("Notion", for_team(notion.root))
    agency.finish()
    agency.press(agency.manage(), "Change…")
    agency.fill()
    assert "erases my copy of 2 sources" in agency.fill({"Leave out": ["Salaries"]}).words
    assert agency.holds("Bands")
    agency.finish()
    assert not agency.holds("Bands")

    agency.press(agency.manage(), "Change…")
    agency.fill()
    agency.finish({"Read after all": ["Salaries"]})
    assert agency.holds("Bands")

    assert "stopped reading" in agency.press(agency.manage(), "Disconnect").words
    assert not recall(agency.brain, "trains", OPERATOR).hits
    agency.press(agency.ana.modal, "Connect again…")
    agency.fill()
    agency.finish()
    assert recall(agency.brain, "trains", OPERATOR).hits


def test_a_project_can_be_left_out_of_all_of_productive(agency):
    agency.begin("Productive", for_team("all"))
    agency.finish({"Leave out": ["Rebrand (Acorn)"], "Also read": ["Hidden comments"]})
    assert agency.holds("checkout")
    assert not agency.holds("squirrel")
    assert [each.name for each in manage.listed(agency.brain, OPERATOR)] == ["Acme"]

    agency.press(agency.manage(), "Change…")
    agency.fill()
    agency.finish({"Read after all": ["Rebrand (Acorn)"]})
    assert agency.holds("squirrel")
    assert agency.stored()[0].extras == ("hidden-comments",)


def test_an_admin_neither_sees_nor_widens_what_they_may_not_read(agency, notion):
    private = agency.bot.catalog.describe(NOTION, notion.salaries, Audience.person(agency.ben.id))
    connections.connect(agency.brain, private, THE_OPERATOR)
    agency.work()
    assert "Salaries" not in agency.home(agency.ana).words
    for page in (notion.salaries, notion.bonuses):
        refused = agency.begin("Notion", for_team(page)).words
        assert "Only the operator" in refused
        assert "Salaries" not in refused

    listed = agency.begin("Notion", for_team(notion.root)).words
    assert "Travel" in listed
    assert "Salaries" not in listed
    assert "Bonuses" not in listed
    agency.finish()
    assert "Bands" not in agency.command(agency.ana, "/recall when are bands reviewed?").words


def test_the_backfill_advances_in_the_open_view(agency, notion):
    def redraw():
        agency.clock.advance(seconds=5)
        agency.runner.drain({job_kinds.REQUEST})
        return agency.ana.modal.words

    agency.begin("Notion", for_team(notion.root))
    agency.ana.submit()
    assert "0 sources so far" in redraw()
    assert "reading now" in agency.ana.home.words

    stored = status(agency.brain, OPERATOR).connections[0].stored
    pages = (it for it in agency.services.reader(stored).read({}, {}) if isinstance(it, Source))
    ingest.store(agency.brain, stored, list(islice(pages, 2)))
    assert "2 sources so far" in redraw()

    agency.work()
    assert "It holds 4 excerpts from 4 sources" in redraw()
    assert "last read" in agency.ana.home.words


def test_a_project_is_added_with_its_lead(agency):
    agency.press(agency.home(agency.ana), "Add a project…")
    agency.fill({"Name": "Birch <!here>", "Nicknames": "BRC, the trees,", "Lead": agency.cy.id})
    [birch] = manage.listed(agency.brain, clearance_of(TEAM))
    assert (birch.aliases, birch.lead) == (("BRC", "the trees"), agency.cy.id)
    assert "led by Cy Tan" in agency.ana.home.words


def test_a_service_without_a_token_is_not_offered(office):
    office.ana.data["is_admin"] = True
    home = office.home(office.ana).words
    assert "Connect Notion" not in home
    assert "NOTION_TOKEN" in home


def test_a_full_home_stays_within_slacks_limits(office):
    office.ana.data["is_admin"] = True
    for n in range(14):
        manage.add(office.brain, f"Client{n} {'x' * 60}", THE_OPERATOR, aliases=[f"cl{n}"])
        office.connect(office.slack.add_channel(f"cl{n}-chat", office.ana))
    office.propose(*SUBJECTS)
    for _ in range(6):
        office.click(office.ana, office.home(office.ana), "Promote")
    assert office.home(office.ana).button("Promote")
    office.click(office.ana, office.ana.home, "Show all 14")
    assert office.ana.home.words.count("Manage…") == 14


def test_a_step_is_open_again_once_its_connection_is_closed(agency, notion):
    agency.begin("Notion", for_team(link_to(notion.root)))
    agency.press(agency.finish(), "Disconnect")

    assert ":white_large_square: *Connect Notion.*" in agency.ana.home.words


def moved_out(agency, notion, how):
    """Bonuses leaves Salaries, which is private to #leads or left out, and is withheld."""
    agency.ben.data["is_admin"] = True
    agency.begin("Notion", for_team(notion.root))
    agency.finish({"Leave out": ["Salaries"]} if how == "left out" else None)
    if how == "private":
        agency.begin("Notion", {"Link": notion.salaries, "Who may see it": "The members of #leads"})
        agency.finish()
    notion.move(notion.bonuses, notion.root)
    sync_all(agency)
    assert not team_finds(agency, "top out")


def sync_all(agency):
    for number in range(len(agency.stored()), 0, -1):
        connections.rewind(agency.brain, number)
        agency.run(kinds.SYNC, number)


def team_finds(agency, words):
    return any(words in hit.text for hit in recall(agency.brain, words, clearance_of(TEAM)).hits)


@pytest.mark.parametrize("how", ["private", "left out"])
def test_an_admin_has_just_the_withheld_page_that_they_pick_read(agency, notion, how):
    notion.add_page("Exceptions", "Dana gets double.", notion.bonuses)
    moved_out(agency, notion, how)
    form = agency.press(agency.manage(), "Withheld (2)…").words
    assert "Every full member of the workspace will be able to recall" in form
    [number] = re.findall(rf"{notion.bonuses.replace('-', '')}\|(Item \d)", form)
    agency.finish({"Include": [number]})
    assert team_finds(agency, "top out") and not team_finds(agency, "double")
    assert agency.manage().button("Withheld (1)…")


def test_an_admin_outside_the_private_place_cannot_see_or_include_what_left_it(agency, notion):
    moved_out(agency, notion, "private")
    agency.click(agency.ben, agency.home(agency.ben), "Manage…")
    assert "Withheld (" not in agency.ben.modal.words

    agency.press(agency.manage(), "Withheld (1)…")
    agency.ana.leave(agency.leads)
    agency.work()
    assert "Nothing was included" in agency.finish({"Include": ["Item 1"]}).words
    sync_all(agency)
    assert not team_finds(agency, "top out")


def test_leaving_a_withheld_page_out_and_taking_it_back_is_no_way_round(agency, notion):
    moved_out(agency, notion, "private")
    ben, part = Actor.of(agency.bot.person(agency.ben.id)), f"notion:{notion.bonuses}"
    for change in (exclusions.exclude, exclusions.include):
        change(agency.brain, 1, [ConnectionPart(part, "Bonuses")], ben)
    sync_all(agency)
    assert not team_finds(agency, "top out")


def test_nothing_is_included_for_more_readers_than_the_form_named(agency, notion):
    whole = agency.bot.catalog.describe(NOTION, notion.root, Audience.channel(agency.leads.id))
    own = agency.bot.catalog.describe(NOTION, notion.salaries, Audience.person(agency.ana.id))
    for each in (whole, own):
        connections.connect(agency.brain, each, THE_OPERATOR)
    agency.work()
    notion.move(notion.bonuses, notion.root)
    sync_all(agency)
    assert f"<#{agency.leads.id}> will be" in agency.press(agency.manage(), "Withheld (1)…").words
    connections.connect(agency.brain, replace(whole, audience=TEAM), THE_OPERATOR)
    assert "Nothing was included" in agency.finish({"Include": ["Item 1"]}).words
    assert not team_finds(agency, "top out")


@pytest.mark.parametrize("how", ["private", "left out"])
def test_a_file_is_named_to_a_reader_of_its_old_folder_and_a_left_out_one_to_nobody(
    agency, tmp_path_factory, how
):
    drive = tmp_path_factory.mktemp("Drive")
    (drive / "HR").mkdir()
    (drive / "Yard.md").write_text("Bicycles go in the courtyard.")
    (drive / "HR" / "Keep.txt").write_text("Contracts are in the safe.")
    (drive / "HR" / "Layoffs.md").write_text("Bonuses top out at 9%.")
    whole = folder_feed(drive, TEAM, None).connection
    private = folder_feed(drive / "HR", Audience.channel(agency.leads.id), None).connection
    without = replace(whole, excluded=(find_part(whole, "HR"),))
    for each in (whole, private) if how == "private" else (without,):
        connections.connect(agency.brain, each, THE_OPERATOR)
    agency.work()
    (drive / "HR" / "Layoffs.md").rename(drive / "Layoffs.md")
    sync_all(agency)
    if how == "left out":
        assert "Withheld (" not in agency.manage().words
        return
    agency.press(agency.manage(), "Withheld (1)…")
    agency.finish({"Include": ["Layoffs.md"]})
    assert team_finds(agency, "top out")
