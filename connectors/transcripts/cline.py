"""Cline's sessions: one JSON document of messages, beside a manifest."""

import re

from connectors.transcripts.events import Conversation, Row, element, leading_elements, unpacked

MESSAGES_SUFFIX = ".messages.json"

_CLIENT_OPENINGS = (
    "<hook_context",
    "[TASK RESUMPTION]",
    "The user approved switching to act mode",
)
_SLASH = re.compile(r'<user_command slash="([^"]*)"')


class Cline(Conversation):
    client = "Cline"

    @staticmethod
    def recognises(row: Row) -> bool:
        named = not row.keys().isdisjoint(("sessionId", "agent", "version"))
        return named and isinstance(row.get("messages"), list)

    def read(self, row: Row) -> None:
        self.is_subagent = row.get("agent", "lead") != "lead"
        self.context(row.get("system_prompt") or "")
        for message in row["messages"]:
            self.set_time(message.get("ts"))
            metadata = message.get("metadata") or {}
            shown_as = metadata.get("displayRole")
            from_client = metadata.get("displayOnly") or shown_as in ("system", "status", "error")
            self.message("context" if from_client else message["role"], message["content"])

    def user_text(self, text: str) -> None:
        text = self._after_notices(text)
        opening = text.lstrip()
        if opening.startswith("<user_input") and (parts := element(text, "user_input")):
            self._unwrapped(self._after_notices(parts[1]))
            self.context(parts[2])
        elif (slash := _SLASH.match(opening)) and (parts := element(text, "user_command")):
            self.typed(f"/{slash[1]} {parts[1].strip()}")
            self.context(parts[2])
        else:
            self._unwrapped(text)

    def returned(self, call_id: str | None, result: object, *, failed: bool = False) -> None:
        super().returned(call_id, unpacked(result), failed=failed)

    def answers(self, tool: str | None, result: object) -> list[str]:
        if tool not in ("ask_question", "ask_followup_question") or not isinstance(result, str):
            return []
        wrapped = element(result, "answer")
        return [wrapped[1] if wrapped else result]

    def _after_notices(self, text: str) -> str:
        notices, rest = leading_elements(text, "mode_notice")
        self.context(notices)
        return rest

    def _unwrapped(self, text: str) -> None:
        if text.lstrip().startswith(_CLIENT_OPENINGS):
            self.context(text)
        else:
            self.typed(text)


def is_imported(manifest: Row) -> bool:
    """Whether the session is a copy of another client's, which is better read from there."""
    match manifest.get("metadata"):
        case {"importedFrom": origin} if origin:
            return True
        case {"sessionHistoryOrigin": {"mode": "import"}}:
            return True
    return False
