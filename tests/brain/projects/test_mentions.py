import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.projects.mentions import Matcher

NAMES = [
    "Acme",
    "Acme Labs",
    "Borealis B.V.",
    "Harbour",
    "Next",
    "IT",
    "QVX",
    "Salt & Pepper",
    "Café Ölwerk",
    "the zoo",
    "山田商事",
]
MATCHER = Matcher((name, number) for number, name in enumerate(NAMES))


def subjects(text):
    return [NAMES[number] for number in MATCHER.subjects(text)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("acme's invoice is late", "Acme"),
        ("see #acme-dev", "Acme"),
        ("Acme Labs pays by card", "Acme Labs"),
        ("That was Acme. Labs are closed", "Acme"),
        ("borealis moved the launch", "Borealis B.V."),
        ("we send the deck to Harbour on Friday", "Harbour"),
        ("harbour wants a new logo", "Harbour"),
        ("Harbour: 110 an hour", "Harbour"),
        ("Harbour", "Harbour"),
        ("Harbour moved to 60 day payment terms", "Harbour"),
        ("Bad news. Harbour doesn't like the logo", "Harbour"),
        ("the harbour invoice is late", "Harbour"),
        ("the rate for Next is 90", "Next"),
        ("Next's contract ends in May", "Next"),
        ("qvx is live", "QVX"),
        ("ask IT about it", "IT"),
        ("salt and pepper signed", "Salt & Pepper"),
        ("cafe olwerk opens at nine", "Café Ölwerk"),
        ("the zoo needs a banner", "the zoo"),
        ("山田商事の請求書", "山田商事"),
        ("Harbourの請求書は月末に送る", "Harbour"),
        ("Harbour платит за хостинг", "Harbour"),
        ("unlike Acme, Borealis pays on time", "Borealis B.V."),
    ],
)
def test_a_name_is_found_as_people_write_it(text, name):
    assert subjects(text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "lunch is down by the harbour",
        "Harbour views cost extra",
        "we booked the Harbour Hotel",
        "the office is closed next week",
        "Next week we move desks",
        "Next invoice run is on Monday",
        "Done. Next, the fridge",
        "Next: the fridge rota",
        "it needs two approvals",
        "It's on Tuesdays",
        "acmeology is no science",
        "we do it like we did for Acme",
    ],
)
def test_an_ordinary_word_or_a_comparison_files_nothing(text):
    assert subjects(text) == []


@given(st.lists(st.sampled_from([*NAMES, " ", ".", "\n", "'s", "é", "ß", "&", "x"])).map("".join))
def test_mentions_come_in_order_and_never_overlap(text):
    edges = [edge for each in MATCHER.mentions(text) for edge in (each.start, each.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
