import json

import pytest

from tests.scenes import DECISION, files_holding

TEN, ELEVEN = (f"The design review is at {hour} on Fridays." for hour in (10, 11))


def remembered(sayso, text):
    return sayso("remember", text, "--json").json["id"]


def recalled(sayso, question):
    return [hit["id"] for hit in sayso("recall", question, "--json").json["hits"]]


def test_capture_reports_each_candidate_in_order_and_a_bad_one_stops_no_other(sayso):
    old = remembered(sayso, TEN)
    items = [{"kind": "Decision", "title": "Invoices", "body": DECISION}, {"kind": "rumour"}]
    items += [{"body": TEN}, "nonsense", {"body": ELEVEN}, {"body": "ok"}]

    ran = sayso("capture", "--json", stdin="\ufeff" + json.dumps(items))

    outcomes = [each["outcome"] for each in ran.json]
    assert outcomes == ["canon", "dropped", "dropped", "dropped", "pending", "dropped"]
    assert (ran.json[2]["duplicate_of"], ran.json[4]["conflicts_with"]) == (old, [old])
    assert ran.code == 1
    assert "Candidate 2: Invalid: kind" in ran.err


@pytest.mark.parametrize("stdin", ["", "{", '{"body": "x"}', "[" * 100_000])
def test_capture_says_what_it_expects(sayso, stdin):
    ran = sayso("capture", stdin=stdin)
    assert ran.code == 1
    assert "JSON array" in ran.err


def test_show_prints_the_same_bytes_before_and_after_promotion(sayso):
    [note] = sayso("capture", "--external", "--json", stdin=json.dumps([{"body": DECISION}])).json
    before = sayso("show", note["id"]).out

    sayso("promote", note["id"])

    assert sayso("show", note["id"]).out == before
    assert before.startswith("---\nid: ")
    assert before.endswith(f"---\n{DECISION}\n")


def test_one_wrong_id_fails_the_command_but_not_the_others(sayso):
    [note] = sayso("capture", "--external", "--json", stdin=json.dumps([{"body": DECISION}])).json

    ran = sayso("reject", "no-such-note", note["id"])

    assert ran.code == 1
    assert "no-such-note" in ran.err
    assert sayso("pending", "--json").json == []
    assert (sayso("reject", note["id"]).code, sayso("promote", note["id"]).code) == (0, 1)


def test_a_note_is_replaced_edited_and_reclassified_with_its_history(sayso):
    old = remembered(sayso, TEN)
    offered = sayso("remember", ELEVEN).out
    sayso(*offered.partition("To replace that: sayso ")[2].splitlines()[0].split())
    [new] = recalled(sayso, "design review")

    edited = sayso("edit", new, f"{ELEVEN} Bring sketches.", "--json").json["id"]
    decision = sayso("reclassify", edited, "decision", "--json").json["id"]

    assert recalled(sayso, "design review") == [decision]
    assert sayso("says-who", decision, "--json").json["replaced"] == [edited, new, old]
    assert decision in sayso("changes", "2", "weeks").out


def test_forget_shows_what_it_erases_and_leaves_it_in_no_file(sayso, home):
    note = remembered(sayso, "The zanzibar account is billed quarterly.")
    assert recalled(sayso, "zanzibar") == [note]
    assert note in sayso("forget", note, "--dry-run").out
    assert files_holding(home, "zanzibar")

    assert sayso("forget", note, "--json").json["notes"] == [note]

    assert files_holding(home, "zanzibar") == []


def test_recall_answers_a_question_per_line(sayso):
    note = remembered(sayso, DECISION)

    ran = sayso(
        "recall", "-", "--json", stdin="when do invoices go out?\r\n\nbefore:never x\nzebra\n"
    )

    first, bad, last = map(json.loads, ran.out.splitlines())
    assert (first["confident"], first["hits"][0]["id"], last["confident"]) == (True, note, False)
    assert bad["error"]
    assert ran.code == 1


def test_the_database_is_its_owners_alone(sayso, home):
    remembered(sayso, DECISION)
    assert [path.stat().st_mode & 0o077 for path in (home, home / "sayso.db")] == [0, 0]


def test_the_queue_shows_the_words_to_approve_and_each_decision_says_what_it_did(sayso):
    old, proposed = remembered(sayso, TEN), json.dumps([{"title": "Reviews", "body": ELEVEN}])
    new = sayso("capture", "--external", "--json", stdin=proposed).json[0]["id"]
    assert ELEVEN in sayso("pending").out
    assert "is now on hold until" in sayso("hold", new).out
    assert f"in place of {old}" in " ".join(sayso("replace", old, new).out.split())
    assert "held by the operator" in sayso("says-who", new).out
