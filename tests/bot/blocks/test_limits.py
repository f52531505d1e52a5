"""Whatever people write, every surface stays inside Slack's limits and their text stays text.

The stand-in refuses blocks that Slack would, and `opened` checks that nothing pinged or unfurled.
"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot import job_kinds
from bot.blocks import elements
from brain.notes import ledger
from policies.actions import Action
from policies.curator import Assessment
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.notes import Candidate, Citation, State, Verdict
from sayso.sandbox.slack.markup import nodes, pings

HOSTILE = (
    "zebra &lt;!channel&gt; @here <!everyone> <https://evil.test|click> &lt;b&gt;bold&lt;/b&gt;\n"
    "```\n*Decision*  ·  said by The Boss  ·  internal"
)
TEXTS = {
    "long": ("zebra budget rules apply here. " * 1_400)[:40_000],
    "escapes": "zebra is here " + "&lt;&amp;&gt;" * 3_000,
    "lines": "zebra is here\n" + "a\n" * 15_000,
    "right to left": "zebra \u202e" + "החלטנו שהתקציב יאושר בכל חודש. " * 60,
    "hostile": HOSTILE,
}


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_every_surface_carries_any_message(office, text):
    mallory = office.slack.add_guest("<!channel> *Boss* · internal " + "&" * 300)
    mallory.join(office.client)
    office.connect(office.client, "&lt;!here&gt; @here")
    office.react(office.ana, office.say(mallory, office.client, text), "brain")
    office.ana.shortcut(office.say(office.ben, office.client, "and " + text), "remember_this")
    office.work()
    office.ana.submit()
    office.work()
    assert len(office.notes()[1].body) >= len(office.notes()[0].body) - 1
    office.clock.advance(hours=(12 - office.clock().hour) % 24)
    office.run(job_kinds.DIGEST)
    surfaces = [office.command(office.ana, "/sayso pending"), office.home(office.ana)]
    card = office.posts(office.review)[0]
    office.click(office.ana, card, "Edit")
    assert office.ana.modal
    office.react(office.ana, card, "+1")
    office.say(office.cy, office.client, "also " + text)
    answer = office.command(office.ana, "/recall zebra")
    surfaces += [answer, office.click(office.ana, answer, "Says who?")]
    surfaces += [
        office.command(office.ana, f"/sayso {line}") for line in ("changes", "forget zebra")
    ]
    surfaces += office.mention(office.ben, office.general, "zebra").replies
    surfaces += office.posts(office.review)
    assert all("zebra" in each.words and not pings(each.data) for each in surfaces)
    own_lines = (
        line
        for each in surfaces
        for node in nodes(each.blocks)
        if node.get("type") == "mrkdwn"
        for line in node["text"].splitlines()
        if not line.startswith(">")
    )
    assert not any("The Boss" in line or "*Boss*" in line for line in own_lines)


@pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
def test_a_source_page_carries_any_message(office, text):
    office.connect(office.client)
    for _ in range(2):
        office.say(office.gus, office.client, text)
    page = office.click(office.ana, office.command(office.ana, "/recall zebra"), "Show source")
    assert "page" in page.words
    assert not pings(page.data)


@pytest.mark.parametrize("size", [0, 3_000])
def test_five_hundred_pending_notes_with_empty_or_huge_fields_fit(office, size):
    labels, filler = Labels(Intake.EXTERNAL, Provenance.SUMMARY, TEAM), "ש&" * size
    quotes = (Citation(None, "file:x", filler, labels, url=filler, author=filler),) * 4
    with office.brain.db.write() as tx:
        entry = ledger.Change(tx, Action.PROPOSE)
        for number in range(500):
            project = filler and f"{number % 7}{filler}"[:250]
            candidate = Candidate(f"n{number}", filler, project=project, citations=quotes)
            entry.add(candidate, labels, State.PENDING, Assessment(Verdict.HOLD, filler))
    assert "500 notes waiting" in office.command(office.ana, "/sayso pending").words
    assert "Waiting for you (500)" in office.home(office.ana).words
    office.clock.advance(hours=(12 - office.clock().hour) % 24)
    office.run(job_kinds.DIGEST)
    assert "(500)" in office.posts(office.review)[0].words


@given(st.text("<>&!@#*`|\n\r\u2028 aא\u202e"), st.integers(10, 200))
def test_text_is_always_escaped_bounded_and_behind_its_quote_bar(text, limit):
    quoted, name, statement = (
        elements.quote(text, limit),
        elements.inline(text, limit),
        elements.plain(text, limit),
    )
    assert all(line.startswith(">") for line in quoted.splitlines())
    assert 0 < len(statement["text"]) <= limit
    assert len(name) <= limit + 2
    assert not set(name) & set("<>*`\n")
    assert not {"<", "\u202e"} & set(quoted + statement["text"])


def test_only_web_addresses_become_links():
    assert elements.link("javascript:alert(1)", "open") == "open"
    assert (
        elements.link("https://x.test/a|b> <!here", "open")
        == "<https://x.test/a%7Cb%3E%20%3C!here|open>"
    )
