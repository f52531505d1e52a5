import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.evidence import Event, PassageKind
from policies.labels import TEAM, Intake, Labels, Provenance
from policies.recall.as_json import hit_json
from policies.recall.captions import caption, label
from policies.recall.hits import Hit, excerpt, passage_number

AT = datetime(2026, 3, 2, 9, tzinfo=UTC)
EVIDENCE = Labels(Intake.EXTERNAL, Provenance.EVIDENCE, TEAM)
SAID = Hit("p1", "Tuesdays.", EVIDENCE, "Ada", AT, "slack:C1:1.0", kind=PassageKind.MESSAGE)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "said by Ada"),
        ({"kind": PassageKind.SECTION, "ref": "notion:1"}, "found in Notion"),
        ({"event": Event("user", 1)}, "said by Ada to a coding agent"),
        ({"event": Event("assistant", 1)}, "written by a coding agent"),
        (
            {"event": Event("tool", 1, "Bash"), "kind": PassageKind.TOOL_OUTPUT},
            "output of Bash in a coding agent's transcript",
        ),
    ],
)
def test_a_passage_says_what_it_is(changes, expected):
    assert label(replace(SAID, **changes)) == expected


def test_a_status_is_shown_as_of_its_time():
    status = replace(SAID, kind=PassageKind.STATUS, ref="productive:task:1", where="Logo")
    assert caption(status) == ["found in Productive", "external", "Logo", "as of 2026-03-02"]


def test_json_has_the_fixed_keys_and_only_the_others_that_apply():
    plain = json.loads(json.dumps(hit_json(SAID)))
    assert {"id", "text", "provenance", "intake", "author", "date", "ref", "url"} <= plain.keys()
    assert not {"role", "kind", "ocr_confidence"} & plain.keys()
    event = hit_json(replace(SAID, event=Event("user", 1), ocr_confidence=0.0))
    assert (event["role"], event["kind"], event["ocr_confidence"]) == ("user", "message", 0.0)


def test_only_a_p_and_digits_is_a_passage_id():
    ids = ["p12", "p", "12", "plan-2", "p²", "p" + "9" * 30]
    assert [passage_number(each) for each in ids] == [12, None, None, None, None, None]


@given(st.integers(0, 300), st.integers(60, 500))
def test_an_excerpt_is_bounded_and_shows_the_rarest_word(line, limit):
    lines = ["test passed"] * 300
    lines.insert(line, "test Zebra")
    shown = excerpt("\n".join(lines), ["test", "zebra"], limit)
    assert "Zebra" in shown
    assert len(shown) <= limit
