from dataclasses import replace
from datetime import timedelta

import pytest

from brain.db import tables
from brain.evidence import connections
from brain.evidence.overflow import MAX_PROPOSALS
from brain.notes import review
from policies.access import THE_OPERATOR
from policies.errors import AccessError, UnavailableError
from policies.evidence import Form, Passage, PassageKind, Source
from policies.labels import TEAM
from policies.notes import Kind, QuoteStatus
from policies.reader import Connection, Gone
from tests.scenes import DECISION, LEADS, drawn, every_value, fresh, recalled, rows, store_quietly
from tests.support import (
    ADA,
    BEN,
    MONDAY,
    all_notes,
    channel,
    day,
    load_sources,
    message,
    remember,
    stored_passages,
    sync,
    texts,
)

WIKI = Connection("notion", "root", "Wiki", TEAM)
LATER = MONDAY + timedelta(hours=1)


def page(*sections, hours=0):
    as_of = MONDAY + timedelta(hours=hours)
    return Source("notion:p", "Billing", Form.DOCUMENT, [*map(Passage, sections)], as_of=as_of)


def jobs_of(brain, kind):
    return [job for job in rows(brain, tables.jobs) if job.kind == kind]


def test_an_edit_replaces_the_source_and_reuses_unchanged_passages(brain):
    sync(brain, WIKI, [page("Alpha.", "Beta.")])
    before = {row.text: (row.id, row.seq) for row in stored_passages(brain)}

    sync(brain, WIKI, [page("Gamma.", "Alpha.", hours=1)])

    gamma, alpha = stored_passages(brain)
    assert (gamma.text, (alpha.id, alpha.seq), alpha.source_version) == (
        "Gamma.",
        before["Alpha."],
        2,
    )


def test_long_prose_is_split_so_that_it_rebuilds_exactly_and_a_tool_event_is_not(brain):
    long = "One more sentence about nothing much. " * 200
    events = [Passage(long), Passage(long, PassageKind.TOOL_OUTPUT)]
    sync(brain, WIKI, [Source("transcript:a", "a", Form.TRANSCRIPT, events)])

    *prose, tool = texts(brain)["transcript:a"]
    assert len(prose) > 5
    assert "".join(prose) == tool == long


def test_a_deletion_withdraws_a_pending_note_and_leaves_none_of_its_words(brain):
    sync(brain, WIKI, [page(DECISION)])
    assert len(all_notes(brain)) == 1

    sync(brain, WIKI, [Gone("notion:p", LATER)])

    assert "invoices" not in every_value(brain)


def test_a_deletion_flags_a_canon_note_and_tells_its_owner_once(brain):
    note = review.promote(brain, drawn(brain, DECISION).note.slug, ADA).note

    store_quietly(brain, channel(), day(message("Scrap that.", edited_at=LATER)))
    assert fresh(brain, note).quote_status is QuoteStatus.EDITED
    store_quietly(brain, channel(), day(deleted={message("").key: LATER}))

    note = fresh(brain, note)
    assert (note.state, note.quote_status, note.citations[0].quote) == (
        "canon",
        QuoteStatus.DELETED,
        "",
    )
    assert len(jobs_of(brain, "tell_owner")) == 1


def test_a_quote_follows_its_sentence_into_an_edited_section(brain):
    sync(brain, WIKI, [page(DECISION)])
    sync(brain, WIKI, [page(f"Billing. {DECISION}", hours=1)])

    [note] = all_notes(brain)
    assert note.quote_status is QuoteStatus.INTACT
    assert note.citations[0].passage_id == stored_passages(brain)[0].id


def test_an_approval_stops_to_say_that_its_evidence_changed(brain):
    note = drawn(brain, DECISION).note
    store_quietly(brain, channel(), day(message("Scrap that.", edited_at=LATER)))

    with pytest.raises(review.EvidenceChangedError):
        review.promote(brain, note.slug, ADA)
    with pytest.raises(review.EvidenceChangedError):
        review.replace(brain, remember(brain, "Logos are always SVG.").id, note.slug, ADA)
    assert review.promote(brain, note.slug, ADA, anyway=True).changed


def test_an_export_yields_to_the_live_reading_of_the_same_page(brain):
    export = Connection("notion-export", "a.zip", "Export", TEAM)
    load_sources(brain, export, page("From the export."))

    sync(brain, replace(WIKI, audience=LEADS), [page("Live.", hours=1)])
    load_sources(brain, export, page("From the export."))

    assert texts(brain) == {"notion:p": ["Live."]}
    assert recalled(brain, "live export", BEN.clearance) == ()


def test_disconnecting_hides_evidence_and_connecting_again_brings_it_back(brain):
    sync(brain, WIKI, [page(DECISION)])

    connections.disconnect(brain, 1, THE_OPERATOR)
    assert (recalled(brain, "invoices"), all_notes(brain)) == ((), [])
    assert sync(brain, WIKI, [page("More.", hours=1)]).changed == 0

    connections.connect(brain, WIKI, THE_OPERATOR)
    assert sync(brain, WIKI, []).proposed == 1
    assert [hit.text for hit in recalled(brain, "invoices")] == [DECISION]


@pytest.mark.parametrize(
    ("error", "alerts"),
    [(AccessError("Renew the token."), [1, 1, 1, 1]), (UnavailableError("Down."), [0, 0, 1, 1])],
)
def test_a_failing_connection_raises_one_alert(brain, error, alerts):
    seen = []
    for _ in alerts:
        sync(brain, WIKI, [error])
        seen.append(len(jobs_of(brain, "alert")))
    assert seen == alerts


def test_a_backfill_proposes_a_bounded_number_and_announces_them_once(brain):
    said = [
        message(DECISION.replace("client", f"Client{n}"), n, author=f"P{n}")
        for n in range(MAX_PROPOSALS + 10)
    ]
    report = load_sources(brain, channel(), *(day(each, name=each.key) for each in said))

    assert report.proposed == MAX_PROPOSALS
    assert len(jobs_of(brain, "announce_run")) == 1


def test_a_meeting_proposes_a_note_linked_to_its_decisions(brain):
    spoken = [
        Passage(text, PassageKind.MESSAGE, author=who, at=MONDAY)
        for who, text in (("Ada", "Can everyone hear me?"), ("Ben", DECISION))
    ]
    sync(brain, WIKI, [Source("file:call.vtt", "Billing call", Form.MEETING, spoken)])

    decision, meeting = all_notes(brain)
    assert (meeting.kind, meeting.labels.intake) == (Kind.MEETING, "external")
    assert [note.slug for note in meeting.relates_to] == [decision.slug]
    assert "attendees:\n  - Ada\n  - Ben\n" in meeting.markdown
