"""Slack's agent surface, which an app has only with a scope, and a workspace only on some plans."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from connectors.slack.api import SlackApi, SlackError
from policies.errors import SaysoError, UnavailableError

SCOPE = "assistant:write"
TRUSTED_SECONDS = 600
"""How long Slack's word on the surface is trusted, so that a reinstall needs no restart."""

_ABOUT_ONE_THREAD = frozenset({"invalid_thread_ts", "not_in_channel"})


class AgentSurface:
    """Calls that nothing depends on, so none of them raises."""

    def __init__(self, api: SlackApi, clock: Callable[[], float] = time.monotonic) -> None:
        self._api = api
        self._clock = clock
        self._available, self._checked = False, -math.inf

    @property
    def available(self) -> bool:
        """Whether the app has the scope, and the workspace has not refused it lately."""
        if self._clock() - self._checked >= TRUSTED_SECONDS:
            with suppress(SaysoError):
                self._learn(SCOPE in self._api.granted_scopes())
        return self._available

    def indicate(self, channel: str, thread_ts: str, *, working: bool) -> bool:
        """Show or clear a thread's working indicator, and say whether Slack did."""
        status = "processing" if working else "active"
        where = {"channel_id": channel, "thread_ts": thread_ts}
        return self._try("agents.sessions.setStatus", **where, status=status)

    def suggest(self, channel: str, prompts: Sequence[Mapping[str, str]]) -> bool:
        return self._try(
            "assistant.threads.setSuggestedPrompts", channel_id=channel, prompts=[*prompts]
        )

    def _try(self, method: str, **args: Any) -> bool:
        try:
            self._api.call(method, **args)
        except UnavailableError:
            return False
        except SlackError as error:
            if not (error.code.endswith("_not_found") or error.code in _ABOUT_ONE_THREAD):
                self._learn(False)
            return False
        return True

    def _learn(self, available: bool) -> None:
        self._available, self._checked = available, self._clock()
