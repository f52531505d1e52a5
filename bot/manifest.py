"""The manifest from which each team creates its own internal Slack app."""

import json
from importlib.resources import files
from typing import Any
from urllib.parse import quote


def manifest() -> dict[str, Any]:
    return dict(json.loads(files("bot").joinpath("manifest.json").read_bytes()))


def creation_link() -> str:
    """Opens Slack's "create an app" page with the manifest filled in."""
    packed = quote(json.dumps(manifest(), separators=(",", ":")), safe="")
    return f"https://api.slack.com/apps?new_app=1&manifest_json={packed}"
