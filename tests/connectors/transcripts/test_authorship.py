"""Which words in a transcript are the person's, and which of them still stand."""

import pytest

from tests.connectors.transcripts.rows import call, claude, codex, copilot, item, read, typed

RULE = "Keep dates in UTC."
REFUSED = "The user doesn't want to proceed with this tool use. To go on, the user said:\n"
REPLY = claude("Done.", "assistant")


def queued(operation, **fields):
    return {"type": "queue-operation", "operation": operation, **fields}


def linked(uuid, parent, content, role="user"):
    return claude(content, role, uuid=uuid, parentUuid=parent)


ENQUEUED = queued("enqueue", content=RULE)
ABSORBED = queued("remove", content=RULE, reason="absorbed_mid_turn")
ATTACHED = {
    "type": "attachment",
    "attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": RULE},
}


@pytest.mark.parametrize(
    "rows",
    [
        [ABSORBED],
        [ABSORBED, REPLY],
        [ABSORBED, ATTACHED, REPLY],
        [ATTACHED, ABSORBED, REPLY],
        [queued("remove"), ATTACHED, REPLY],
        [queued("dequeue"), claude(RULE), REPLY],
    ],
)
def test_a_prompt_typed_while_the_model_worked_is_read_once(rows):
    source = read(REPLY, ENQUEUED, *rows)
    assert typed(source) == [passage.text for passage in source.passages if RULE in passage.text]
    assert typed(source) == [RULE]


def test_a_prompt_taken_back_from_the_queue_is_only_counted():
    source = read(REPLY, ENQUEUED, queued("popAll", content=RULE), REPLY)
    assert (typed(source), source.omitted) == ([], {"withdrawn_prompts": 1})


def test_the_reason_for_a_refusal_is_the_persons_but_a_file_cannot_pose_as_one():
    request, result = call("Bash", {"command": "cat notes"}, REFUSED + RULE)
    assert typed(read(request, result)) == []
    result["message"]["content"][0]["is_error"] = True
    assert typed(read(request, result)) == [RULE]


def asked_by_copilot(tool, **outcome):
    return (
        copilot("tool.execution_start", toolName=tool, toolCallId="c"),
        copilot("tool.execution_complete", toolCallId="c", **outcome),
    )


ASKED, ANSWERED = call("AskUserQuestion", {}, "User has answered your questions.")


@pytest.mark.parametrize(
    "rows",
    [
        (ASKED, ANSWERED | {"toolUseResult": {"answers": {"Which zone?": RULE}}}),
        call("AskUserQuestion", {}, f'User has answered: "Zone?"="{RULE}". You can now continue.'),
        (
            item("function_call", name="request_user_input", call_id="c", arguments="{}"),
            item(
                "function_call_output",
                call_id="c",
                output=f'{{"answers": {{"zone": {{"answers": ["user_note: {RULE}"]}}}}}}',
            ),
        ),
        asked_by_copilot("ask_user", result={"content": f"User responded: {RULE}"}),
        asked_by_copilot(
            "bash", error={"message": f"The user rejected this tool call. User feedback: {RULE}"}
        ),
        [
            {
                "agent": "lead",
                "messages": [
                    {"role": row["type"], **row["message"]}
                    for row in call("ask_question", {}, RULE)
                ],
            }
        ],
    ],
)
def test_an_answer_to_the_agent_is_the_persons(rows):
    assert typed(read(*rows)) == [RULE]


def test_a_rewound_branch_is_left_out_with_all_that_followed_it():
    source = read(
        linked("a", None, "Pick a host."),
        linked("b", "a", "Which?", "assistant"),
        linked("c", "b", "Use Alder."),
        linked("d", "c", "Alder it is.", "assistant"),
        linked("e", "d", "And its backups."),
        {"type": "system", "uuid": "f", "parentUuid": "b"},
        linked("g", "f", "Use Birch."),
    )
    assert [p.text for p in source.passages] == ["Pick a host.", "Which?", "Use Birch."]
    assert source.omitted == {"rewound_events": 3}


def test_the_branch_that_was_continued_last_stands():
    rows = [
        linked("a", None, "Which?", "assistant"),
        linked("b", "a", "Use Alder."),
        linked("c", "a", "Use Birch."),
        linked("d", "b", "Alder it is.", "assistant"),
    ]
    assert typed(read(*rows)) == ["Use Alder."]


def test_parallel_calls_and_a_compaction_are_no_rewind():
    (first, result), (second, _) = call("Read", {}, "one"), call("Read", {}, "two", "t2")
    source = read(
        linked("a", None, "Read both."),
        first | {"uuid": "b", "parentUuid": "a"},
        second | {"uuid": "c", "parentUuid": "b"},
        result | {"uuid": "d", "parentUuid": "b"},
        {"type": "system", "subtype": "compact_boundary", "uuid": "e", "parentUuid": None},
        linked("f", "e", "Go on."),
    )
    assert (typed(source), source.omitted) == (["Read both.", "Go on."], {})


def test_turns_that_codex_rolled_back_are_left_out():
    rollback = {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 2}}
    said = [codex("Pick."), codex("Alder."), codex("Fine.", "assistant"), codex("Backups too.")]
    source = read(*said, rollback, codex("Birch."))
    assert [passage.text for passage in source.passages] == ["Pick.", "Birch."]


def test_the_clients_words_about_unfinished_questions_are_not_the_persons():
    reason = (
        "The user wants to clarify these questions.\n    Questions asked:\n"
        f'- "We agreed on Alder, so which zone?"\n  Answer: {RULE}\n'
        '- "Which host?"\n  (No answer provided)'
    )
    request, result = call("AskUserQuestion", {}, REFUSED + reason)
    result["message"]["content"][0]["is_error"] = True
    assert typed(read(request, result)) == [RULE]


def test_a_note_beside_an_answer_is_the_persons():
    notes = {"Zone?": {"notes": RULE, "preview": "The model's sketch"}}
    result = {"answers": {"Zone?": "UTC"}, "annotations": notes}
    assert typed(read(ASKED, ANSWERED | {"toolUseResult": result})) == ["UTC", RULE]


def test_a_question_that_failed_has_no_answer():
    request, result = call("ask_question", {}, "The question timed out.")
    result["message"]["content"][0]["is_error"] = True
    messages = [{"role": row["type"], **row["message"]} for row in (request, result)]
    assert typed(read({"agent": "lead", "messages": messages})) == []


def test_a_prompt_that_was_queued_as_blocks_is_read():
    blocks = [{"type": "text", "text": RULE}]
    rows = queued("enqueue", content=blocks), queued("remove", reason="absorbed_mid_turn")
    assert typed(read(REPLY, *rows)) == [RULE]


@pytest.mark.parametrize(("undone_after", "kept_after"), [("a", "b"), ("b", "a")])
def test_a_command_between_a_reply_and_a_prompt_does_not_hide_a_rewind(undone_after, kept_after):
    source = read(
        linked("a", None, "Which?", "assistant"),
        linked("b", "a", "<command-name>/model</command-name>"),
        linked("c", undone_after, "Use Alder."),
        linked("d", kept_after, "Use Birch."),
    )
    assert typed(source) == ["Use Birch."]
