import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.language.replies import context_needed

OPTIONS = "Option A is polling, option B is webhooks. Which?"
REMARKS = ["we're switching to Figma for all client mockups", "honestly they are a nightmare"]


@pytest.mark.parametrize(
    ("before", "reply"),
    [
        ([OPTIONS, "B, surely", "my train is late again"], "ok, option B then"),
        (
            ["For billing: A) monthly in advance, or B) quarterly in arrears", "thoughts?"],
            "B it is",
        ),
        (["Optie A is per maand, optie B per kwartaal. Welke?"], "ok, optie B dan"),
        (["how long do we keep it"], "60 days after launch, then deleted"),
        (["who do I talk to on their side?"], "Wiebke Harms, head of marketing"),
        (["is there a budget for courses?"], "€1,000 a year each, conferences count"),
        (["Hetzner or Fly for the shop?", "Fly is dearer"], "going with Hetzner"),
        (["where do we host the shop?"], "going with Hetzner"),
        (["can we deploy on Fridays?"], "no, never before a weekend"),
        (["Proposal: standup moves to 10", "+1"], "agreed"),
        (["should we drop the weekly call?"], "yes, let's do that"),
        (["Sollen wir das Meeting auf Dienstag legen?"], "ja, machen wir"),
        (["what's their notice period?"], "it's 30 days"),
    ],
)
def test_a_reply_brings_the_question_that_it_answers(before, reply):
    assert context_needed(reply, before) == 0


@pytest.mark.parametrize(
    "before",
    [
        *([remark] for remark in REMARKS),
        ["anyone for lunch?"],
        ["where's my charger?"],
        ["did Harbour pay yet?"],
        ["which CMS do they use?", REMARKS[1]],
        ["see https://example.test/board?view=all"],
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        "right, no more Friday deploys, we ship Tuesdays only",
        "btw, going with Hetzner for hosting",
        "going with Hetzner for Harbour",
        "ok, invoices on the 1st from now on",
        "Rechnungen nur noch als XRechnung über das Portal",
    ],
)
def test_a_statement_brings_no_remark_and_no_other_question(text, before):
    assert context_needed(text, before) is None


@pytest.mark.parametrize(
    "text",
    [
        "We decided that all client invoices go out on the first Monday of each month.",
        "Yes, we agreed to send invoices on Mondays",
        "ok final call: invoices on the 1st",
        "Priya owns invoicing",
        "The partners chose the first Monday for invoices",
    ],
)
def test_a_statement_that_stands_alone_leaves_the_question_behind(text):
    assert context_needed(text, ["can we settle the invoice date? clients keep asking"]) is None


def test_assent_does_not_reach_past_a_change_of_subject():
    assert context_needed("agreed", ["should we drop the weekly call?", REMARKS[1]]) is None


@given(st.text(max_size=60))
def test_no_reply_brings_a_mere_remark(text):
    assert context_needed(text, REMARKS) is None
