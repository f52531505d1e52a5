"""A small Slack export: a public channel, a private one and a DM."""

import json
import zipfile

from tests.scenes import DECISION

USERS = [
    {"id": "UADA", "team_id": "T1", "name": "ada", "real_name": "Ada"},
    {"id": "UBEN", "team_id": "T1", "name": "ben", "real_name": "Ben"},
    {"id": "UGUS", "team_id": "T1", "name": "gus", "real_name": "Gus", "is_restricted": True},
]


def said(text, second=0):
    return {"type": "message", "user": "UADA", "ts": f"{1772442000 + second}.000100", "text": text}


def write_export(path, more=()):
    files = {
        "users.json": USERS,
        "channels.json": [{"id": "CGEN", "name": "general"}],
        "groups.json": [{"id": "GLEADS", "name": "leads", "members": ["UADA", "UGUS"]}],
        "dms.json": [{"id": "D1", "members": ["UADA", "UBEN"]}],
        "general/2026-03-02.json": [said("morning all"), said(DECISION, 60)],
        "leads/2026-03-02.json": [said("is the salary spreadsheet ready?")],
        "D1/2026-03-02.json": [said("between us")],
        **dict(more),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return path
