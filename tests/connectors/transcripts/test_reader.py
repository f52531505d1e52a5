import json

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from connectors.transcripts import records
from policies.errors import UnreadableError
from policies.evidence import Speaker
from tests.connectors.transcripts.rows import (
    call,
    claude,
    cline,
    codex,
    copilot,
    cursor,
    events,
    item,
    jsonl,
    read,
    typed,
)


def test_events_keep_their_order_role_turn_time_and_call():
    source = read(
        {"type": "permission-mode"},
        claude("Why?", timestamp="2027-01-01T11:00:00+01:00"),
        claude([{"type": "thinking", "thinking": "Measure first."}], "assistant"),
        *call("Bash", {"command": "make\nbench", "env": {"n": 3}}, "p95 840ms"),
        claude("ok"),
    )
    assert events(source) == [
        ("message", "Why?"),
        ("analysis", "Measure first."),
        ("tool_call", "Bash\ncommand: make\nbench\nenv.n: 3"),
        ("tool_output", "p95 840ms"),
        ("message", "ok"),
    ]
    output = source.passages[3].event
    assert (output.role, output.tool, output.call_id) == ("tool", "Bash", "t1")
    assert [passage.event.turn for passage in source.passages] == [1, 1, 1, 1, 2]
    assert source.passages[0].at.isoformat() == "2027-01-01T10:00:00+00:00"
    assert typed(source) == ["Why?", "ok"]


@pytest.mark.parametrize(
    "row",
    [
        claude("Skill text", isMeta=True),
        claude("Summary", isCompactSummary=True),
        claude("From a peer", origin={"kind": "peer"}),
        claude("Wake up", promptSource="system"),
        claude("[Request interrupted by user]"),
        claude("<command-name>/clear</command-name><command-args></command-args>"),
        claude("<local-command-stdout>Done</local-command-stdout>"),
        claude("<bash-input>ls</bash-input>"),
        claude("<system-reminder>Never closed"),
        codex("# AGENTS.md instructions for /w"),
        codex("<turn_aborted>Stopped</turn_aborted>"),
        codex("Be brief", role="developer"),
        cursor("Text with no query in it"),
        cline("[TASK RESUMPTION] Go on"),
        cline("Retrying", metadata={"displayRole": "status"}),
        copilot("user.message", content="Go on", isAutopilotContinuation=True),
        copilot("user.message", content="Report", source="agent-1"),
    ],
)
def test_injected_text_is_context_and_opens_no_turn(row):
    [passage] = read(row).passages
    assert (passage.kind, passage.speaker) == ("client_context", Speaker.MACHINE)
    assert passage.event.turn == 0


@pytest.mark.parametrize("text", ["<div><b>Hi</b></div>", "What is <system-reminder> for?", "y"])
@pytest.mark.parametrize(
    "wrap",
    [
        claude,
        lambda text: claude(f"<ide_selection>a</ide_selection>\n{text}"),
        lambda text: claude(f"{text}\n<system-reminder>a</system-reminder>"),
        codex,
        lambda text: codex(f"# Context from my IDE setup:\n## My request for Codex:\n{text}"),
        lambda text: cursor(f"<timestamp>now</timestamp>\n<user_query>\n{text}\n</user_query>"),
        lambda text: cline(
            f'<user_input mode="act"><mode_notice>a</mode_notice>{text}</user_input>'
        ),
        lambda text: copilot("user.message", content=text, transformedContent=f"<now/>{text}"),
    ],
)
def test_wrappers_come_off_and_a_persons_markup_survives(wrap, text):
    assert typed(read(wrap(text))) == [text]


def test_slash_commands_and_queued_prompts_were_typed():
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "And tests"}
    source = read(
        claude("<command-name>/fix</command-name><command-args>login</command-args>"),
        {"type": "attachment", "attachment": queued},
        {"type": "attachment", "attachment": queued | {"commandMode": "task-notification"}},
    )
    assert typed(source) == ["/fix login", "And tests"]
    assert typed(read(cline('<user_command slash="fix">login</user_command>'))) == ["/fix login"]


def test_what_a_client_writes_twice_is_read_once():
    assert typed(read(claude("a", uuid="1"), claude("a", uuid="1"), claude("a"))) == ["a", "a"]
    mirror = {"type": "event_msg", "payload": {"type": "user_message", "message": "a"}}
    fork = {"type": "session_meta", "payload": {"id": "child", "forked_from_id": "parent"}}
    parent = {"type": "session_meta", "payload": {"id": "parent"}}
    source = read(parent, codex("a"), mirror, fork, parent, codex("a"), codex("b"), codex("a"))
    assert typed(source) == ["a", "b", "a"]
    source = read(
        copilot("assistant.message", toolRequests=[{"toolCallId": "c", "name": "bash"}]),
        copilot("tool.execution_start", toolCallId="c", toolName="bash"),
        copilot("tool.execution_complete", toolCallId="c", error={"message": "Denied"}),
    )
    assert events(source) == [("tool_call", "bash"), ("tool_output", "Denied")]


@pytest.mark.parametrize(
    ("row", "omission"),
    [
        (claude([{"type": "thinking", "thinking": "", "signature": "x"}]), "opaque_reasoning"),
        (item("reasoning", summary=[], encrypted_content="x"), "opaque_reasoning"),
        (cursor("[REDACTED]", "assistant"), "opaque_reasoning"),
        (copilot("assistant.message", content="", reasoningOpaque="x"), "opaque_reasoning"),
        (claude([{"type": "image", "source": {"data": "AAAA"}}]), "binary_attachments"),
        (call("Read", {}, [{"type": "image", "source": {}}])[1], "binary_attachments"),
        (claude([{"type": "hologram"}]), "unknown_events"),
        (copilot("user.message", content="Go") | {"agentId": "a"}, "subagent_events"),
    ],
)
def test_what_cannot_be_read_is_counted(row, omission):
    source = read(row)
    assert (source.passages, source.omitted) == ([], {omission: 1})


def test_structured_results_and_attachments_are_readable():
    result = {"type": "tool_result", "content": [{"query": "a.py", "result": "x = 1"}]}
    document = cline([{"type": "file", "path": "b.py", "content": "y = 2"}, result])
    assert events(read(json.dumps(document, indent=1).encode())) == [
        ("attachment", "b.py\ny = 2"),
        ("tool_output", "query: a.py\nresult: x = 1"),
    ]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__sayso__recall", {}),
        ("mcp__sayso__brief", {}),
        ("mcp__sayso__projects", {}),
        ("Bash", {"command": "sayso brief Acme --markdown"}),
        ("Bash", {"command": "sayso project list"}),
        ("sayso-read_source", {}),
        ("CallMcpTool", {"server": "user-sayso", "toolName": "decisions"}),
        ("Bash", {"command": "cd /w && uv run sayso recall 'fees' | head"}),
        ("shell", '{"command": ["zsh", "-lc", ".venv/bin/sayso pending"]}'),
        ("Bash", {"command": "sayso says-who n1"}),
        ("Bash", {"command": "sayso changes"}),
        ("exec", 'await tools.exec_command({cmd:"sayso show n1"})'),
    ],
)
def test_sayso_never_reads_its_own_output(tool, arguments):
    source = read(*call(tool, arguments, "The fee is 4,850."))
    assert [kind for kind, _ in events(source)] == ["tool_call"]
    assert source.omitted == {"sayso_results": 1}


def test_sayso_output_is_omitted_when_it_comes_late_or_from_a_persons_shell():
    source = read(
        *call("exec_command", {"cmd": "sayso recall fees"}, "Process running with session ID 7"),
        *call("write_stdin", {"session_id": 7}, "The fee is 4,850.", "t2"),
        claude("<bash-input>sayso pending</bash-input>"),
        claude("<bash-stdout>The fee is 4,850.</bash-stdout>"),
    )
    assert not any("4,850" in text for _, text in events(source))


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("mcp__notes__recall", {}),
        ("Bash", {"command": "sayso sync"}),
        ("Edit", {"a": "sayso show"}),
    ],
)
def test_other_results_are_kept(tool, arguments):
    assert events(read(*call(tool, arguments, "Done")))[-1] == ("tool_output", "Done")


@pytest.mark.parametrize("line", [b'{"type": "user", private', b"[1]", jsonl(claude(5)).strip()])
def test_a_malformed_line_is_named_and_not_quoted(line):
    with pytest.raises(UnreadableError, match="line 2 ") as refusal:
        read(jsonl(claude("a")) + line + b"\n" + jsonl(claude("b")))
    assert "private" not in str(refusal.value)


def test_zero_bytes_are_counted_and_the_record_beside_them_is_kept():
    source = read(jsonl(claude("a")) + bytes(400) + jsonl(claude("b")) + bytes(9))
    assert (typed(source), source.complete) == (["a", "b"], True)
    assert source.omitted == {"zero_filled_lines": 2}


def test_a_half_written_last_line_makes_the_reading_incomplete():
    source = read(jsonl(claude("a"), claude("b"))[:-9])
    assert (typed(source), source.complete) == (["a"], False)


def test_odd_characters_do_not_break_a_line():
    line = '{"type":"user","message":{"content":"a\u2028b \\ud83d"}}'
    assert typed(read(line.encode())) == ["a\u2028b ?"]


def test_a_compressed_rollout_is_read_and_cannot_unpack_without_bound():
    assert typed(read(zstandard.compress(jsonl(codex("a"))))) == ["a"]
    with pytest.raises(UnreadableError, match="line 1 is oversized"):
        read(zstandard.compress(b"x" * (records.MAX_RECORD_BYTES + 1)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[" * 100_000, "nested too deeply"),
        (b"[" + b"{}," * 2_000_000, "oversized"),
        (b'{"name": "shop"}', "not a transcript"),
        (jsonl(claude("Go", isSidechain=True)), "subagent"),
    ],
    ids=["deep", "wide", "other", "subagent"],
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data)


KEYS = st.sampled_from(["type", "text", "content", "id", "name", "input", "tool_use_id", "role"])
WORDS = st.sampled_from(["text", "tool_use", "tool_result", "message", "user", "x_call", ""])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS, lambda v: st.lists(v, max_size=2) | st.dictionaries(KEYS, v)
)


@given(VALUES, st.sampled_from([claude, cline, lambda v: {"type": "response_item", "payload": v}]))
def test_any_shape_is_read_or_refused_by_line(value, wrap):
    try:
        assert all(passage.text.strip() for passage in read(wrap(value)).passages)
    except UnreadableError as error:
        assert "line 1" in str(error)


@pytest.mark.parametrize(
    "row",
    [
        item("reasoning", summary=[{"text": "Measure first."}], encrypted_content="x"),
        copilot("assistant.message", reasoningText="Measure first.", reasoningOpaque="x"),
    ],
)
def test_encrypted_reasoning_is_counted_beside_its_readable_summary(row):
    source = read(row)
    assert events(source) == [("analysis", "Measure first.")]
    assert source.omitted == {"opaque_reasoning": 1}
