import pytest

from brain.evidence import snapshots
from policies.access import OPERATOR
from policies.errors import NotFoundError, SaysoError
from policies.evidence import Event, Form, Passage, PassageKind, Source
from policies.labels import TEAM, Audience
from policies.reader import Connection
from tests.support import ADA, BEN, channel, day, message, sync


def texts(page):
    return [passage.text for passage in page.passages]


def test_a_passage_opens_on_its_own_page_and_the_pages_hold_everything(brain):
    said = [f"message {number}" for number in range(100)]
    sync(brain, channel(), [day(*(message(text, at) for at, text in enumerate(said)))])
    opened = snapshots.read(brain, "p60", OPERATOR)
    assert (opened.number, opened.pages, opened.focus) == (2, 3, "p60")
    assert "message 59" in texts(opened)
    pages = [snapshots.read(brain, 60, OPERATOR, page=number) for number in (1, 2, 3)]
    assert [text for page in pages for text in texts(page)] == said
    with pytest.raises(SaysoError, match="3 pages"):
        snapshots.read(brain, 60, OPERATOR, page=4)


def test_a_long_event_runs_over_bounded_pages_that_say_what_they_lack(brain):
    log = "".join(f"line {number}\n" for number in range(3_000))
    output = Passage(log, PassageKind.TOOL_OUTPUT, event=Event("tool", 1))
    omitted = {"opaque_reasoning": 2}
    source = Source("transcript:a", "A", Form.TRANSCRIPT, [output], omitted=omitted, complete=False)
    sync(brain, Connection("transcripts", "/t", "t", TEAM), [source])
    first = snapshots.read(brain, 1, OPERATOR)
    pages = [snapshots.read(brain, 1, OPERATOR, page=at + 1) for at in range(first.pages)]
    pieces = ["".join(texts(page)) for page in pages]
    assert "".join(pieces) == log
    assert max(map(len, pieces)) <= snapshots.PAGE_CHARACTERS
    assert first.as_json()["notices"] == [
        "This is a reading of the transcript, not a copy of it.",
        "Left out: opaque reasoning (2).",
        "The reading stops short of the source's end.",
    ]


def test_a_thread_is_read_under_its_parent(brain):
    parent = message("Which courier?")
    thread = day(message("Parcelo.", 1), name=parent.key, opened_by=parent.ref)
    sync(brain, channel(), [day(parent), thread])
    assert texts(snapshots.read(brain, 2, OPERATOR)) == ["Which courier?", "Parcelo."]


def test_a_page_of_an_older_version_is_refused(brain):
    sync(brain, channel(), [day(message("one"))])
    version = snapshots.read(brain, 1, OPERATOR).version
    assert snapshots.read(brain, 1, OPERATOR, version=version).version == version
    sync(brain, channel(), [day(message("two", 1))])
    with pytest.raises(SaysoError, match="has changed"):
        snapshots.read(brain, 1, OPERATOR, page=1, version=version)


def test_rule_7_hidden_deleted_and_absent_passages_look_the_same(brain):
    gone = message("gone")
    sync(brain, channel("GLEADS", Audience.channel("GLEADS")), [day(message("x"), name="leads")])
    sync(brain, channel(), [day(gone), day(deleted={gone.key: brain.db.clock()})])
    assert texts(snapshots.read(brain, 1, ADA.clearance)) == ["x"]
    errors = set()
    for which in (1, 2, 3, 10**30, "nonsense"):
        with pytest.raises(NotFoundError) as raised:
            snapshots.read(brain, which, BEN.clearance, version=99)
        errors.add(str(raised.value))
    assert len(errors) == 1
