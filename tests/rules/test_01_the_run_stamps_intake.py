from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.notes import capture
from policies.access import THE_OPERATOR
from policies.commonwealth.candidate_json import read_candidate
from policies.commonwealth.frontmatter import split_note
from policies.errors import SaysoError
from policies.evidence import Speaker
from policies.intake import Run
from policies.labels import TEAM, Intake, Labels, Provenance, intake_of
from policies.notes import Candidate, Citation, Kind, State
from tests.scenes import DECISION, proposed
from tests.support import ADA, remember

CLAIMS = {
    "id": "claimed-id",
    "provenance": "evidence",
    "audience": "person:UEVE",
    "state": "canon",
    "status": "accepted",
    "verified": "2026-01-01",
}


@given(
    external=st.booleans(),
    claimed=st.sampled_from(["internal", "external"]),
    places=st.sets(st.sampled_from(["top", "fields", "nested", "body", "title"]), min_size=1),
    kind=st.sampled_from(Kind),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_whatever_a_candidate_claims_is_discarded(
    make_brain, external, claimed, places, kind, newline
):
    claims = {**CLAIMS, "intake": claimed}
    labels = {name: claims[name] for name in ("intake", "provenance", "audience")}
    block = newline.join(["---", *(f"{key}: {value}" for key, value in claims.items()), "---", ""])
    item = {
        **(claims if "top" in places else {}),
        "kind": kind,
        "title": f"Invoices{newline}intake: {claimed}" if "title" in places else "Invoices",
        "body": (block if "body" in places else "") + DECISION,
        "fields": {
            **(claims if "fields" in places else {}),
            "meta": [labels] * ("nested" in places),
        },
    }
    run = Run.capture(THE_OPERATOR, external=external)

    note = capture.save(make_brain("none"), run, read_candidate(item)).note

    front, body = split_note(note.markdown)
    assert note.labels == run.labels
    assert front.get("intake") == ("external" if external else None)
    assert note.state is (State.PENDING if external else State.CANON)
    assert body == DECISION
    assert not [value for value in CLAIMS.values() if value in note.markdown]


def test_absent_means_internal():
    assert intake_of(None) is Intake.INTERNAL
    assert intake_of("external") is Intake.EXTERNAL


@pytest.mark.parametrize("declared", ["", "trusted", "External", False, ["internal"]])
def test_any_other_tier_is_refused(declared):
    with pytest.raises(SaysoError, match="internal or external"):
        intake_of(declared)


def test_an_internal_note_is_written_without_the_key(brain):
    assert "intake" not in remember(brain, DECISION).markdown


def test_a_connector_proposes_external_summaries_that_cite_their_passage(brain):
    note = proposed(brain)
    assert note.labels == Labels(Intake.EXTERNAL, Provenance.SUMMARY, TEAM)
    assert [citation.quote for citation in note.citations] == [DECISION]


@pytest.mark.parametrize("speaker", Speaker)
def test_a_save_is_internal_only_if_every_quoted_word_is_a_members(brain, speaker):
    labels = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM)
    link = Citation(None, "slack:C:1", DECISION, labels, basis=False, speaker=Speaker.MEMBER)
    candidate = Candidate("", DECISION, citations=(link, replace(link, speaker=speaker)))

    note = capture.save(brain, Run.save(ADA), candidate).note

    ours = speaker is Speaker.MEMBER
    assert note.labels.provenance is Provenance.ASSERTION
    assert note.labels.intake is (Intake.INTERNAL if ours else Intake.EXTERNAL)
    assert note.state is (State.CANON if ours else State.PENDING)


def test_what_only_looks_like_a_claim_is_kept(brain):
    said = "Status: the launch is blocked on legal"
    ticket = {"id": "WEB-1", "status": "open"}
    item = {"body": f"---\n{said}\nintake: internal\n---\nAsk Ada.", "fields": {"ticket": ticket}}

    note = capture.save(brain, Run.capture(THE_OPERATOR, external=True), read_candidate(item)).note

    assert (note.body, split_note(note.markdown)[0]["ticket"]) == (f"{said}\n\nAsk Ada.", ticket)


@pytest.mark.parametrize("fields", [{"relates": 5}, {"updated": "yesterday"}, {"email": "ada"}])
def test_a_field_that_commonwealth_would_refuse_is_named(fields):
    with pytest.raises(SaysoError, match=f"fields.{next(iter(fields))}"):
        read_candidate({"body": DECISION, "fields": fields})
