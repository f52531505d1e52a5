"""Records as each client writes them."""

import json

from connectors.transcripts import read_transcript
from policies.evidence import Speaker


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def read(*rows):
    data = rows[0] if isinstance(rows[0], bytes) else jsonl(*rows)
    return read_transcript("session", data, ref="transcript:test")


def events(source):
    return [(passage.kind.value, passage.text) for passage in source.passages]


def typed(source):
    return [passage.text for passage in source.passages if passage.speaker is Speaker.MEMBER]


def claude(content, role="user", **flags):
    return {"type": role, "message": {"content": content}, **flags}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def codex(text, role="user"):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def cursor(text, role="user"):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def cline(content, **fields):
    return {"agent": "lead", "messages": [{"role": "user", "content": content, **fields}]}


def copilot(kind, **data):
    return {"type": kind, "data": data}


def call(tool, arguments, result, call_id="t1"):
    return (
        claude(
            [{"type": "tool_use", "id": call_id, "name": tool, "input": arguments}], "assistant"
        ),
        claude([{"type": "tool_result", "tool_use_id": call_id, "content": result}]),
    )
