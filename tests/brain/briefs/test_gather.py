from datetime import timedelta

import pytest

from brain.briefs.gather import gather_brief
from brain.notes import review
from brain.organize import manage
from brain.recall.answers import recall
from policies.access import THE_OPERATOR, Person
from policies.briefs.brief import BriefPart
from policies.briefs.formats import brief_json, markdown
from policies.errors import NotFoundError, SaysoError
from policies.evidence import Form, Passage, PassageKind, Source, Speaker
from policies.labels import TEAM
from policies.reader import Connection
from policies.recall.captions import headline
from policies.tasks import status_line
from tests.scenes import LEADS, drawn, store_quietly
from tests.support import ADA, BEN, GUEST, MONDAY, channel, day, message, remember

LEAD = Person(ADA.id, "Ada", member=True)


def task(number, title, client, status="open", due=None):
    text = f"{title}\n{status_line(status, 'Ben', due and due.date().isoformat())}"
    state = Passage(text, PassageKind.STATUS, "status", at=MONDAY)
    url = f"https://tasks.test/{number}"
    return Source(f"productive:task:{number}", title, Form.TASK, [state], url, client=client)


def from_outside(text, minute, author, channel_id="CACME"):
    return message(text, minute, channel_id=channel_id, author=author, speaker=Speaker.OUTSIDER)


@pytest.fixture
def agency(make_brain, clock):
    brain, now, week = make_brain("none"), clock(), timedelta(days=7)
    manage.add(brain, "Acme", THE_OPERATOR, aliases=["ACM"], lead=ADA.id)
    said = [
        from_outside("Could the header be larger?", 1, "Gia"),
        from_outside("The shop opens in June.", 2, "Gus"),
        from_outside("Thanks! :pray:", 2.5, "Gus"),
        from_outside(":+1:", 2.7, "Gus"),
        from_outside("Forwarded from Hal: hello there", 3, "Ben"),
        message("I will look into it.", 4, channel_id="CACME"),
    ]
    store_quietly(brain, channel("CACME", project="Acme"), day(*said, channel_id="CACME"))
    rival = from_outside("Acme has a nicer shop than ours.", 5, "Bo", "CBIRCH")
    store_quietly(brain, channel("CBIRCH", project="Birch"), day(rival, channel_id="CBIRCH"))
    store_quietly(
        brain,
        Connection("productive", "all", "Productive", TEAM),
        task(1, "Write the copy", "Acme", due=now + week),
        task(2, "Build the checkout", "Acme", "In review (open)", now - week),
        task(3, "Pick a font", "Acme", "Done (closed)", now - week),
        task(4, "Print the posters", "Birch", due=now - week),
    )
    return brain


def brief(brain, request="acm", reader=BEN, channel_id=None):
    return gather_brief(brain, reader.clearance, request, lambda _: LEAD, channel_id)


def texts(found, part):
    return [line.text for line in found.lines(part)]


def test_it_names_the_lead_the_contacts_and_what_they_last_said(agency):
    found = brief(agency)

    assert found.lead.name == "Ada"
    assert texts(found, BriefPart.CONTACTS) == ["Gus", "Gia"]
    assert texts(found, BriefPart.LATEST)[0] == "The shop opens in June."


def test_overdue_tasks_lead_and_closed_or_other_clients_ones_are_left_out(agency):
    tasks = brief_json(brief(agency))["tasks"]

    assert [(each["title"], each["overdue"]) for each in tasks] == [
        ("Build the checkout", True),
        ("Write the copy", False),
    ]
    assert (tasks[0]["as_of"], tasks[0]["url"]) == (MONDAY.isoformat(), "https://tasks.test/2")


def test_only_the_projects_current_readable_notes_are_listed_by_subject(agency):
    remember(agency, "We invoice Acme on the first of the month.")
    remember(agency, "The Acme logo is always green.")
    remember(agency, "Acme gets a discount of ten percent.", ADA, LEADS)
    remember(agency, "We invoice Birch every quarter.")
    remember(agency, "The office closes at five.")
    drawn(agency, "We decided that Acme moves to new hosting.")

    listed = {(n["subject"], n["text"]) for n in brief_json(brief(agency))["notes"]}

    assert listed == {
        ("Money and contract", "We invoice Acme on the first of the month."),
        ("Design and content", "The Acme logo is always green."),
    }
    assert len(texts(brief(agency, reader=ADA), BriefPart.NOTES)) == 3


def test_a_disagreement_is_listed_once_and_becomes_a_change_when_settled(agency, clock):
    old = remember(agency, "The day rate for Acme is 900 euros.")
    clock.advance(days=20)
    new = remember(agency, "The day rate for Acme is 700 euros.")
    [disputed] = brief(agency).lines(BriefPart.DISAGREEMENTS)
    assert (disputed.hit.id, disputed.other.id) == (new.slug, old.slug)

    review.replace(agency, old.id, new.id, ADA)
    clock.advance(days=10)

    assert texts(brief(agency), BriefPart.CHANGES) == []
    found = brief_json(brief(agency, "Acme 2 weeks"))
    assert [(c["change"], c["other"]["id"]) for c in found["changes"]] == [("reversed", old.slug)]
    assert ([note["id"] for note in found["notes"]], found["disagreements"]) == ([new.slug], [])


def test_the_project_is_the_channels_unless_one_is_named(agency):
    manage.add(agency, "Studio 3D", THE_OPERATOR)

    assert brief(agency, "2 weeks", channel_id="CACME").project.name == "Acme"
    assert brief(agency, "studio 3d", channel_id="CACME").project.name == "Studio 3D"
    with pytest.raises(SaysoError, match="one project"):
        brief(agency, "")
    with pytest.raises(NotFoundError):
        brief(agency, reader=GUEST)


def test_shortening_keeps_every_section_and_counts_the_rest(agency):
    short = brief(agency).shortened(4)

    assert [(len(each.lines), each.left_out) for each in short.sections] == [(2, 0), (1, 1), (1, 1)]


def test_in_markdown_peoples_words_stay_text(agency):
    remember(agency, "Acme wants ![this](https://evil.test/x)\n# and <b>a heading</b>")

    written = markdown(brief(agency))

    assert r"!\[this\](https://evil.test/x) \# and \<b\>" in written
    assert "[source](https://tasks.test/2)" in written


@pytest.mark.parametrize(
    ("question", "channel_id", "titles"),
    [
        ("which Acme tasks are overdue?", None, ["Build the checkout"]),
        ("what is overdue?", "CBIRCH", ["Print the posters"]),
        ("open tasks for ACM", "CBIRCH", ["Build the checkout", "Write the copy"]),
        ("which Acme tasks are due next week?", None, ["Write the copy"]),
        ("which tasks are overdue?", None, ["Build the checkout", "Print the posters"]),
    ],
)
def test_a_plain_question_lists_the_briefs_tasks(agency, question, channel_id, titles):
    answer = recall(agency, question, BEN.clearance, channel=channel_id)

    assert answer.confident
    assert [hit.text.splitlines()[0] for hit in answer.worth_showing()] == titles


def test_with_nothing_overdue_the_answer_says_so(agency, clock):
    clock.advance(days=-8)

    answer = recall(agency, "which Acme tasks are overdue?", BEN.clearance)

    assert (answer.hits, headline(answer)[:26]) == ((), "2 open tasks, none overdue")


def test_a_plain_question_lists_the_briefs_changes(agency, clock):
    old = remember(agency, "The day rate for Acme is 900 euros.")
    ended = remember(agency, "Acme takes our calls on Mondays.")
    clock.advance(days=30)
    new = remember(agency, "The day rate for Acme is 700 euros.")
    remember(agency, "The day rate for Birch is 500 euros.")
    review.replace(agency, old.id, new.id, ADA)
    review.retire(agency, ended.id, ADA)
    clock.advance(days=10)

    answer = recall(agency, "what changed on Acme in two weeks?", BEN.clearance)

    listed = [(hit.id, bool(hit.outdated)) for hit in answer.worth_showing()]
    assert listed == [(new.slug, False), (old.slug, True), (ended.slug, True)]
    assert [hit.why for hit in answer.hits[:2]] == [
        "it replaces an earlier note",
        "it was replaced",
    ]
    everywhere = recall(agency, "what changed in two weeks?", BEN.clearance).worth_showing()
    assert {old.slug, ended.slug} < {hit.id for hit in everywhere}


def test_a_note_among_the_changes_comes_last_under_its_subject(agency, clock):
    remember(agency, "We invoice Acme on the first of the month.")
    clock.advance(days=30)
    new = remember(agency, "Acme gets a discount of ten percent.")

    found = brief(agency)

    assert texts(found, BriefPart.NOTES)[1:] == texts(found, BriefPart.CHANGES) == [new.text]


def test_a_note_with_no_keyword_stands_where_the_one_that_it_replaced_did(agency):
    old = remember(agency, "The Acme retainer is 60 hours.")
    review.replace(agency, old.id, remember(agency, "Acme is down to 40 hours.").id, ADA)

    assert [each["subject"] for each in brief_json(brief(agency))["notes"]] == [
        "Money and contract"
    ]
