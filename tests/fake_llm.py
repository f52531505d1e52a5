"""A stand-in for OpenAI's Responses and Chat Completions APIs, whose replies are scripted."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayso.sandbox.server import Reply, Request, StandIn

Json = dict[str, Any]

_CREATED = 1_767_225_600
_PROSE = "I would rather not say."


@dataclass(frozen=True)
class Prompt:
    """What a client asked: its instructions, and its user message read as JSON."""

    instructions: str
    data: Json


class LlmSandbox(StandIn):
    """Answers with a call to the client's output tool, or with text if it offered none.

    `script` maps a field of the wanted reply, such as "statement", to the function that writes
    that reply from the prompt's data. A request that nothing fits is answered in prose.
    """

    key = "sandbox-llm-key"

    def __init__(self, port: int = 0) -> None:
        super().__init__(port)
        self.script: dict[str, Callable[[Json], Json]] = {"word": lambda data: data}
        self.prompts: list[Prompt] = []

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point OpenAI's SDK here."""
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key}

    def handle(self, request: Request) -> Reply:
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return _error(401, "invalid_api_key", "Incorrect API key provided.")
        if request.path == "/v1/responses":
            return Reply(body=self._response(request.json()))
        if request.path == "/v1/chat/completions":
            return Reply(body=self._completion(request.json()))
        return _error(404, "unknown_url", "Unknown request URL.")

    def _response(self, body: Json) -> Json:
        tool = next(iter(body.get("tools", ())), None)
        schema = tool["parameters"] if tool else body["text"]["format"]["schema"]
        written = self._write(Prompt(body["instructions"], _data(body["input"])), schema)
        if tool and written:
            item: Json = {"type": "function_call", "call_id": "call_1", "name": tool["name"]}
            item["arguments"] = written
        else:
            text = {"type": "output_text", "text": written or _PROSE, "annotations": []}
            item = {"type": "message", "role": "assistant", "content": [text]}
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": _CREATED,
            "model": body["model"],
            "status": "completed",
            "output": [{"id": "item_1", "status": "completed", **item}],
        }

    def _completion(self, body: Json) -> Json:
        tool = next((each["function"] for each in body.get("tools", ())), None)
        schema = tool["parameters"] if tool else body["response_format"]["json_schema"]["schema"]
        messages = body["messages"]
        written = self._write(Prompt(messages[0]["content"], _data(messages)), schema)
        message: Json = {"role": "assistant", "content": written or _PROSE}
        if tool and written:
            call = {"name": tool["name"], "arguments": written}
            calls = [{"id": "call_1", "type": "function", "function": call}]
            message |= {"content": None, "tool_calls": calls}
        reason = "stop" if message["content"] else "tool_calls"
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": _CREATED,
            "model": body["model"],
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        }

    def _write(self, prompt: Prompt, schema: Json) -> str | None:
        self.prompts.append(prompt)
        write = next(filter(None, map(self.script.get, schema["properties"])), None)
        return json.dumps(write(prompt.data)) if write else None


def messages_in(data: Json) -> list[Json]:
    return [each for conversation in data["conversations"] for each in conversation["messages"]]


def reads(server: LlmSandbox, settled: dict[str, Json]) -> None:
    """Script a reading that finds the messages with these texts. Each may override its claim."""

    def claim(message: Json) -> Json:
        said = {"message": message["message"], "words": message["text"]}
        plain = {"context": [], "statement": message["text"], "kind": "decision", "worth": 90}
        return {"said": said, **plain, **settled[message["text"]]}

    server.script["settled"] = lambda data: {
        "settled": [claim(each) for each in messages_in(data) if each["text"] in settled],
        "search_text": [],
        "tags": [],
    }


def picking(quote: str, statement: str = "", replaced: str = "") -> Callable[[Json], Json]:
    """A script for reading: it picks the passage that holds a quote, or none if none does."""

    def pick(data: Json, quote: str, statement: str) -> list[Json]:
        holders = [each["n"] for each in data["passages"] if quote and quote in each["text"]]
        return [
            {"passage": n, "quote": quote, "statement": statement or quote} for n in holders[:1]
        ]

    return lambda data: {
        "answer": pick(data, quote, statement),
        "replaced": pick(data, replaced, ""),
    }


def _data(messages: list[Json]) -> Json:
    return dict(json.loads(messages[-1]["content"]))


def _error(status: int, code: str, message: str) -> Reply:
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": code}
    return Reply(status, {"error": error})
