"""A stand-in for the language model that writes out Sayso's requests, and replays answers to them.

A request is one line of JSON: `id`, `instructions`, `input` and `reply_schema`. It holds no label.
An answer is one line too: the same `id`, and a `reply` that fits the schema. The id is a
fingerprint of the whole request, so a reply is never used for a request that has since changed.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from brain.llm.client import LanguageModel, Task
from policies.text import digest

T = TypeVar("T")


@dataclass
class Replay(LanguageModel):
    """A request with no reply, or with a malformed one, fails as it would with a live model."""

    replies: dict[str, Any] = field(default_factory=dict)
    requests: dict[str, dict[str, Any]] = field(default_factory=dict)
    malformed: int = 0

    def load(self, path: Path) -> None:
        lines = map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").splitlines()))
        self.replies = {line["id"]: line["reply"] for line in lines}

    def ask(self, task: Task[T], data: Mapping[str, Any]) -> T | None:
        adapter = TypeAdapter(task.reply)
        instructions, prompt = task.request(data)
        schema = adapter.json_schema()
        key = digest(instructions, prompt, json.dumps(schema))
        request = {"instructions": instructions, "input": json.loads(prompt)}
        self.requests[key] = {"id": key, **request, "reply_schema": schema}
        if key not in self.replies:
            return None
        try:
            return adapter.validate_python(self.replies[key])
        except ValidationError:
            self.malformed += 1
            return None

    @property
    def missing(self) -> list[dict[str, Any]]:
        """The requests that had no reply, in an order that gives nothing away."""
        return [self.requests[key] for key in sorted(self.requests.keys() - self.replies.keys())]

    def write_missing(self, path: Path) -> None:
        lines = (json.dumps(request, ensure_ascii=False) + "\n" for request in self.missing)
        path.write_text("".join(lines), encoding="utf-8")
