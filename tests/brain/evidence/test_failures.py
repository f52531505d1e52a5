"""One bad candidate or connection stops no other, and its connection's health says so."""

from dataclasses import replace

import pytest

from brain.evidence import connections, health, ingest
from policies.access import THE_OPERATOR
from policies.curator import careful_curator
from policies.errors import RefusedError
from policies.evidence import Form, Passage, PassageKind, Source
from policies.labels import TEAM
from policies.reader import Connection, Feed
from tests.scenes import DECISION, LEADS
from tests.support import MONDAY, Listed, all_notes, load, sync, texts

WIKI = Connection("notion", "root", "Wiki", TEAM)
OTHER = "We decided to use Postgres for all new client projects going forward."


def page(name, text):
    return Source(f"notion:{name}", name, Form.DOCUMENT, [Passage(text)])


def test_a_project_name_too_long_for_a_note_is_refused_at_once(brain):
    with pytest.raises(RefusedError, match="256"):
        connections.connect(brain, replace(WIKI, project="x" * 257), THE_OPERATOR)


def test_a_failing_candidate_stops_no_other_and_shows_until_it_is_proposed(brain):
    def curator(case):
        return 1 / 0 if "Postgres" in case.text else careful_curator(case)

    broken = replace(brain, curator=curator)
    report = sync(broken, WIKI, [page("a", OTHER), page("b", DECISION)])
    assert (report.proposed, len(report.failed)) == (1, 1)
    sync(broken, WIKI, [])
    assert "ZeroDivisionError" in health.current_failure(brain, 1).error

    assert sync(brain, WIKI, []).proposed == 1
    assert health.current_failure(brain, 1) is None


def test_a_reader_that_crashes_stops_no_other(brain):
    other = Feed(replace(WIKI, target="other"), Listed([page("a", "Alpha.")]))

    report = load(brain, Feed(WIKI, Listed([KeyError("private words")])), other)

    assert (len(report.failed), texts(brain)) == (1, {"notion:a": ["Alpha."]})
    error = health.current_failure(brain, 1).error
    assert ("KeyError" in error, "private" in error) == (True, False)


def test_a_very_long_meeting_still_gets_its_note(brain):
    said = [f"{DECISION} {'It covers the retainer and the hosting. ' * 1400}", OTHER]
    spoken = [
        Passage(t, PassageKind.MESSAGE, str(n), author="Ben", at=MONDAY) for n, t in enumerate(said)
    ]

    report = sync(brain, WIKI, [Source("file:call.vtt", "Call", Form.MEETING, spoken)])

    assert (report.failed, all_notes(brain)[-1].kind) == ([], "meeting")


def test_a_candidate_whose_evidence_turns_private_during_the_run_is_proposed_privately(brain):
    looks = []

    def watch(doing, progress):
        looks.append(doing.startswith("Looking"))
        if sum(looks) == 2:
            connections.connect(brain, replace(WIKI, audience=LEADS), THE_OPERATOR)

    stored = connections.connect(brain, WIKI, THE_OPERATOR)
    ingest.sync(brain, stored, Listed([page("a", DECISION)]), watch)

    assert [note.labels.audience for note in all_notes(brain)] == [LEADS]
