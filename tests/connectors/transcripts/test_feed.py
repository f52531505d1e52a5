import json
from pathlib import Path

import pytest
import zstandard

from connectors.transcripts import feed as feed_module
from connectors.transcripts import transcripts_feed
from policies.labels import TEAM, Intake
from tests import support

# What was typed in each recording: how many messages, and how the first opens. Model-labelled.
RECORDINGS = {
    "claude/background-agents.jsonl": (1, "ls"),
    "claude/compaction.jsonl": (2, "Reply with"),
    "claude/long-working-session.jsonl": (5, "check gh"),
    "claude/readable-thinking.jsonl": (1, "add another"),
    "claude/v1-inline-sidechain.jsonl": (1, "/orchestrator"),
    "cline/1784094124598_rruoq/1784094124598_rruoq.messages.json": (5, "can you"),
    "codex/compaction.jsonl": (1, "Reply with"),
    "codex/fork.jsonl": (3, "Reply with"),
    "codex/legacy-bare-records.jsonl": (4, "checkout 90"),
    "codex/paginated-history.jsonl": (1, "Create a"),
    "codex/plan-and-patch.jsonl": (3, "We are"),
    "copilot/autopilot/events.jsonl": (1, "Keep a"),
    "copilot/resume/events.jsonl": (4, "Reply with"),
    "copilot/subagent/events.jsonl": (1, "Delegate this"),
    "cursor/ask-question.jsonl": (0, ""),
    "cursor/web-research.jsonl": (1, "Generate a"),
}


@pytest.fixture
def brain(make_brain):
    return make_brain("none")


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as stream:
        stream.writelines(json.dumps(row) + "\n" for row in rows)


def prompt(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def load(brain, path, **options):
    return support.load(brain, transcripts_feed(path, TEAM, **options))


def names(brain):
    return {Path(ref).name for ref in support.texts(brain)}


def test_a_transcript_is_internal_redacted_and_rebuilt_by_its_passages(brain, tmp_path):
    token = "xoxb-" + "2871946305118-2871946390211-Qm7vR2xLp9TzK4wNc8YhB3dF"
    prose, log = "A long thought. " * 400 + "End.", "step passed\n" * 900 + f"token={token}"
    write(tmp_path / "a.jsonl", prompt(prose), prompt([{"type": "tool_result", "content": log}]))
    assert transcripts_feed(tmp_path, TEAM).intake is Intake.INTERNAL
    load(brain, tmp_path)
    *pieces, output = support.texts(brain)[f"transcript:{tmp_path.resolve()}/a.jsonl"]
    assert len(pieces) > 1 and "".join(pieces) == prose
    assert output.count("step passed") == 900 and token not in output


def test_a_grown_transcript_or_a_new_version_keeps_unchanged_passages(brain, tmp_path, monkeypatch):
    write(tmp_path / "a.jsonl", prompt("First"))
    load(brain, tmp_path)
    [first] = support.stored_passages(brain)
    write(tmp_path / "a.jsonl", prompt("Second"))
    assert [load(brain, tmp_path).sources for _ in range(2)] == [1, 0]
    monkeypatch.setattr(feed_module, "VERSION", feed_module.VERSION + 1)
    assert [load(brain, tmp_path).sources for _ in range(2)] == [1, 0]
    kept, _ = support.stored_passages(brain)
    assert (kept.id, kept.digest) == (first.id, first.digest)


def test_a_malformed_or_pruned_transcript_keeps_its_previous_reading(brain, tmp_path):
    path = tmp_path / "a.jsonl"
    write(path, prompt("First"))
    load(brain, tmp_path)
    path.write_text(path.read_text() + "{broken\n")
    [failure] = load(brain, tmp_path).failed
    assert "line 2" in failure.reason
    path.unlink()
    load(brain, tmp_path)
    assert list(support.texts(brain).values()) == [["First"]]


def test_a_rollout_stays_one_source_when_it_is_compressed(brain, tmp_path):
    path = tmp_path / "a.jsonl"
    write(path, prompt("First"))
    (tmp_path / "a.jsonl.zst").write_bytes(zstandard.compress(path.read_bytes()))
    assert load(brain, tmp_path).sources == 1
    path.unlink()
    assert load(brain, tmp_path).sources == 1
    assert names(brain) == {"a.jsonl"}


def test_subagents_imports_and_other_files_are_left_out(brain, tmp_path):
    session = {"agent": "lead", "messages": [{"role": "user", "content": "Hi"}]}
    write(tmp_path / "s/subagents/a.jsonl", {"role": "user", "message": {"content": "Go"}})
    write(tmp_path / "agent-1.jsonl", prompt("Go", isSidechain=True))
    write(tmp_path / "b.jsonl", {"type": "session_meta", "payload": {"thread_source": "subagent"}})
    write(tmp_path / "c.messages.json", session | {"agent": "teammate"})
    write(tmp_path / "d.messages.json", session)
    write(tmp_path / "d.json", {"metadata": {"importedFrom": "codex"}})
    report = load(brain, tmp_path)
    assert (report.sources, report.failed, len(report.skipped)) == (0, [], 5)
    assert +report.omitted == {"subagent_files": 4, "other_files": 1}
    assert "not a transcript" in load(brain, tmp_path / "d.json").failed[0].reason


def test_an_import_can_be_limited_to_a_working_directory(brain, tmp_path):
    write(tmp_path / "in.jsonl", prompt("a", cwd="/w/shop"), prompt("b", cwd="/w/shop/api"))
    write(tmp_path / "strayed.jsonl", prompt("a", cwd="/w/shop"), prompt("b", cwd="/w/other"))
    write(tmp_path / "alike.jsonl", prompt("a", cwd="/w/shop-two"))
    write(tmp_path / "unknown.jsonl", prompt("a"))
    write(
        tmp_path / "s.messages.json", {"version": 1, "messages": [{"role": "user", "content": "a"}]}
    )
    write(tmp_path / "s.json", {"cwd": "/w/shop"})
    cursor = {"role": "assistant", "message": {"content": "a"}}
    write(tmp_path / "w-shop/agent-transcripts/c/c.jsonl", cursor)
    report = load(brain, tmp_path, cwd="/w/shop")
    assert names(brain) == {"in.jsonl", "s.messages.json", "c.jsonl"}
    assert (report.omitted["other_directories"], report.omitted["unknown_directories"]) == (2, 1)


def test_every_recording_reads_with_no_injected_text_counted_as_human(brain, shared_data):
    root = shared_data / "transcripts"
    report = load(brain, root)
    assert (report.sources, report.failed) == (len(RECORDINGS), [])
    assert (report.omitted["subagent_files"], report.omitted["unknown_events"]) == (1, 0)
    typed = {name: {} for name in RECORDINGS}
    for row in support.stored_passages(brain):
        if row.speaker == "member":
            turns = typed[row.source_ref.removeprefix(f"transcript:{root}/")]
            turns.setdefault(row.event["turn"], row.text)
    for name, (count, opening) in RECORDINGS.items():
        assert len(typed[name]) == count, name
        assert typed[name].get(1, "").startswith(opening), name
        assert not any(text.startswith(("<", "[", "#")) for text in typed[name].values()), name
