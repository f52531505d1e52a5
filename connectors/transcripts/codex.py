"""Codex's rollout files, with or without the envelope that later versions put around items."""

from connectors.transcripts.events import Conversation, Row, element, unpacked
from connectors.transcripts.own_tools import runs_sayso

_CLIENT_OPENINGS = (
    "# AGENTS.md",
    "<INSTRUCTIONS>",
    "<codex_internal_context",
    "<environment_context>",
    "<goal_context>",
    "<hook_prompt",
    "<image name=",
    "<recommended_plugins>",
    "<skill>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_instructions>",
    "<user_shell_command>",
)
_EDITOR_OPENINGS = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_EDITOR_REQUEST = "## My request for Codex:"
_ENVELOPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")


class Codex(Conversation):
    client = "Codex"

    def __init__(self) -> None:
        super().__init__()
        self._sessions: set[str] = set()
        self._history: list[int] = []
        self._replay: list[int] = []
        self._turn_starts: list[int] = []

    @staticmethod
    def recognises(row: Row) -> bool:
        enveloped = "payload" in row and row.get("type") in _ENVELOPES
        bare = row.get("type") == "message" and {"role", "content"} <= row.keys()
        return enveloped or bare or row.get("record_type") == "state"

    def read(self, row: Row) -> None:
        self.set_time(row.get("timestamp"))
        # An `event_msg` mirrors an item, and a compaction's history repeats earlier ones.
        match row.get("type"):
            case "session_meta":
                self._session(row["payload"])
            case "turn_context":
                self.held_in(row["payload"].get("cwd"))
            case "compacted":
                self.context(row["payload"].get("message") or "")
            case "response_item" if not self._is_replayed(row["payload"]):
                self._item(row["payload"])
            case "event_msg" if row["payload"].get("type") == "thread_rolled_back":
                self._roll_back(row["payload"])
            case str() if "payload" not in row:
                self._item(row)

    def user_text(self, text: str) -> None:
        opening = text.lstrip()
        if opening.startswith("<environment_context>") and (cwd := element(text, "cwd")):
            self.held_in(cwd[1])
        if opening.startswith("<user_shell_command>") and runs_sayso(text.partition("<result>")[0]):
            self.omitted["sayso_results"] += 1
        elif opening.startswith(_CLIENT_OPENINGS) or opening in ("<image>", "</image>"):
            self.context(text)
        elif opening.startswith(_EDITOR_OPENINGS):
            setup, _, request = text.partition(_EDITOR_REQUEST)
            self.context(setup)
            self.typed(request)
        else:
            self.typed(text)

    def answers(self, tool: str | None, result: object) -> list[str]:
        match tool, unpacked(result):
            case "request_user_input", {"answers": dict(questions)}:
                given = (each for question in questions.values() for each in question["answers"])
                return [answer.removeprefix("user_note: ") for answer in given]
        return []

    def _roll_back(self, event: Row) -> None:
        turns = event.get("num_turns")
        if turns and self._turn_starts and not self._is_replayed(event):
            self.rewind(range(self._turn_starts[-turns:][0], len(self.passages)))
            del self._turn_starts[-turns:]

    def _session(self, meta: Row) -> None:
        if not self._sessions:
            source = meta.get("source")
            spawned = isinstance(source, dict) and "subagent" in source
            self.is_subagent = spawned or meta.get("thread_source") == "subagent"
        if meta.get("forked_from_id") in self._sessions:
            # A fork replays its parent's history, which this file has already given us.
            self._replay = self._history[::-1]
        self._sessions.add(meta.get("id", ""))
        self.held_in(meta.get("cwd"))
        self.context(self.readable((meta.get("base_instructions") or {}).get("text")))

    def _is_replayed(self, item: Row) -> bool:
        mark = hash(repr(item))
        if self._replay and self._replay.pop() == mark:
            return True
        self._replay.clear()
        self._history.append(mark)
        return False

    def _item(self, item: Row) -> None:
        kind = item["type"]
        if kind == "message":
            start = len(self.passages)
            self.message(item["role"], item["content"])
            if self.typed_since(start):
                self._turn_starts.append(start)
        elif kind == "reasoning":
            parts = (item.get("summary") or []) + (item.get("content") or [])
            self.thought("\n\n".join(part["text"] for part in parts), item.get("encrypted_content"))
        elif kind == "compaction":
            self.thought(None)
        elif kind == "image_generation_call":
            self.called("image_generation", item.get("id"), item.get("revised_prompt"))
            self.omitted["binary_attachments"] += 1
        elif kind.endswith("_call"):
            name = item.get("name") or kind.removesuffix("_call")
            tool = f"{item['namespace']}.{name}" if item.get("namespace") else name
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            self.called(tool, item.get("call_id"), arguments)
        elif kind.endswith("_output"):
            self.returned(item.get("call_id"), _output(item.get("output", item.get("tools"))))
        else:
            self.omitted["unknown_events"] += 1


def _output(output: object) -> object:
    """Shell output may come as a string of JSON that also holds its exit code and duration."""
    match unpacked(output):
        case {"output": str(text), "metadata": dict(metadata)}:
            return [text, {"exit code": metadata.get("exit_code") or None}]
    return output
