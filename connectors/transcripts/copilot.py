"""Copilot CLI's event logs."""

import re

from connectors.transcripts.events import Conversation, Row

_FAMILIES = ("session.", "user.", "assistant.", "tool.", "system.")
_ANSWER = re.compile(r"User (?:responded|selected): (.+)", re.DOTALL)
_REFUSAL = re.compile(r"(The user rejected this tool call\. User feedback:) (.+)", re.DOTALL)


class CopilotCli(Conversation):
    client = "Copilot CLI"

    def __init__(self) -> None:
        super().__init__()
        self._requested: set[str] = set()

    @staticmethod
    def recognises(row: Row) -> bool:
        return str(row.get("type")).startswith(_FAMILIES) and "data" in row

    def read(self, row: Row) -> None:
        data = row.get("data") or {}
        if row.get("agentId") or data.get("parentToolCallId"):
            self.omitted["subagent_events"] += 1
            return
        self.set_time(row.get("timestamp"))
        match row.get("type"):
            case "session.start" | "session.resume" | "session.context_changed":
                self.held_in((data.get("context") or data).get("cwd"))
            case "user.message":
                self._user(data)
            case "assistant.message":
                self._assistant(data)
            case "tool.execution_start" | "tool.user_requested":
                self._request(data["toolName"], data)
            case "tool.execution_complete":
                self._result(data)
            case "system.message" | "system.notification":
                self.context(data["content"])
            case "session.compaction_complete":
                self.context(data.get("summaryContent") or "")
            case "session.task_complete":
                self.said(data.get("summary") or "")

    def answers(self, tool: str | None, result: object) -> list[str]:
        answer = _ANSWER.fullmatch(self.readable(result)) if tool == "ask_user" else None
        return [answer[1]] if answer else []

    def _user(self, data: Row) -> None:
        typed = data.get("source") in (None, "user") and not data.get("isAutopilotContinuation")
        self.message("user" if typed else "context", data["content"])
        for attachment in data.get("attachments") or []:
            name = attachment.get("path") or attachment.get("displayName")
            self.attached(name, attachment.get("text") or attachment.get("content"))

    def _assistant(self, data: Row) -> None:
        encrypted = data.get("reasoningOpaque") or data.get("encryptedContent")
        if encrypted or data.get("reasoningText"):
            self.thought(data.get("reasoningText"), encrypted)
        self.said(data.get("content") or "")
        for request in data.get("toolRequests") or []:
            self._request(request["name"], request)

    def _request(self, tool: str, request: Row) -> None:
        # The start of a call repeats the model's request for it.
        if request["toolCallId"] not in self._requested:
            self._requested.add(request["toolCallId"])
            self.called(tool, request["toolCallId"], request.get("arguments"))

    def _result(self, data: Row) -> None:
        result, error = data.get("result") or {}, data.get("error") or {}
        if refusal := _REFUSAL.fullmatch(error.get("message") or ""):
            self.returned(data["toolCallId"], refusal[1])
            self.typed(refusal[2])
        else:
            self.returned(data["toolCallId"], [result.get("content"), error.get("message")])
