"""Slack's Web API, with its failures told in Sayso's terms."""

import re
from collections.abc import Iterator
from dataclasses import replace
from http.client import HTTPException
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackRequestError

from connectors.retry import TIMEOUT_SECONDS, Retry
from connectors.slack.workspace import Record
from policies.errors import AccessError, NotFoundError, SaysoError, UnavailableError

SLACK_API_URL = "https://slack.com/api/"

_NEW_TOKEN = "Set SLACK_BOT_TOKEN to the Bot User OAuth Token on the app's OAuth page."
_INVITE = "Type /invite @Sayso in the channel."
_BAD_TOKEN = {
    "not_authed": f"Slack got no token. {_NEW_TOKEN}",
    "invalid_auth": f"Slack does not accept the token. {_NEW_TOKEN}",
    "token_expired": f"The Slack token has expired. {_NEW_TOKEN}",
    "token_revoked": f"The Slack token was revoked. Reinstall the app. {_NEW_TOKEN}",
    "account_inactive": f"The app was removed from Slack. Reinstall it. {_NEW_TOKEN}",
    "not_allowed_token_type": f"The Slack token is of the wrong kind. {_NEW_TOKEN}",
}
_REFUSALS = _BAD_TOKEN | {
    "missing_scope": "The Slack app lacks the scope {needed}. Add it and reinstall the app.",
    "not_in_channel": f"Sayso is not in that channel. {_INVITE}",
    "channel_not_found": "Slack shows Sayso no such channel. Check the id, which is at the foot "
    "of the channel's details. If the channel is private, type /invite @Sayso in it.",
    "is_archived": f"That channel is archived. Unarchive it. {_INVITE}",
    "access_denied": "Slack denied access. Ask a workspace admin.",
    "no_permission": "Slack denied access. Ask a workspace admin.",
}
_OUTAGES = frozenset(
    "internal_error fatal_error service_unavailable request_timeout"
    " org_login_required team_added_to_org".split()  # These two last while it joins a Grid.
)
_CLOSED = frozenset(
    "is_archived channel_not_found cannot_reply_to_message messages_tab_disabled"
    " ekm_access_denied posting_to_general_channel_denied".split()
)
_CODE = re.compile(r"\w{1,80}")


class SlackError(SaysoError):
    """A call that failed. `code` is Slack's own name for the error, if it gave one."""

    code = ""
    pointers: tuple[str, ...] = ()
    """Where in a payload Slack found fault, such as `/0/text/type`."""

    @property
    def is_general(self) -> bool:
        """Whether any call would have failed so, which says nothing of what was asked about."""
        return isinstance(self, UnavailableError) or self.code in _BAD_TOKEN

    @property
    def is_closed(self) -> bool:
        """Whether the conversation or thread takes no posts from Sayso, however often it tries."""
        return self.code in _CLOSED or self.code.startswith("restricted_action")


class SlackAccessError(SlackError, AccessError):
    """The token, a scope or the bot's membership is wrong."""


class SlackNotFoundError(SlackError, NotFoundError):
    """Slack has no such user, message, thread or file, or none that Sayso may see."""


class SlackUnavailableError(SlackError, UnavailableError):
    """Slack failed or asked us to wait. Unless it asked to wait, a write may have gone through."""


class SlackApi:
    """One bot token's calls. Methods go by Slack's names, such as `conversations.history`."""

    def __init__(
        self, token: str | None, base_url: str = SLACK_API_URL, retry: Retry | None = None
    ) -> None:
        self.token = (token or "").strip()
        if not re.fullmatch(r"[!-~]+", self.token):
            raise SlackAccessError(f"There is no usable Slack token. {_NEW_TOKEN}")
        if not re.fullmatch(r"https?://[!-~]+", base_url):
            raise SlackAccessError(f"SLACK_API_URL must be an address like {SLACK_API_URL}.")
        self.base_url = base_url.rstrip("/") + "/"
        self.retry = retry or Retry()
        # The SDK's own retry on a dropped connection can post a message twice.
        self._client = WebClient(self.token, self.base_url, TIMEOUT_SECONDS, retry_handlers=[])
        # The SDK takes HTTPS_PROXY but ignores NO_PROXY. Left alone, urllib honours both.
        self._client.proxy = None

    def call(self, method: str, /, **args: Any) -> Record:
        """Make a call that is safe to repeat, waiting out rate limits and outages."""
        return self.retry.call(f"Slack {method}", lambda: self._request(method, args))

    def send(self, method: str, /, **args: Any) -> Record:
        """Make a write, at most once: Slack has no idempotency key."""
        once = replace(self.retry, attempts=1)
        return once.call(f"Slack {method}", lambda: self._request(method, args))

    def pages(self, method: str, /, **args: Any) -> Iterator[Record]:
        """Each page of a listing. A short or empty page is not the end; an empty cursor is."""
        cursors: set[str] = set()
        while True:
            page = self.call(method, **args)
            yield page
            if not (cursor := next_cursor(page)):
                return
            if cursor in cursors:
                raise SlackUnavailableError(f"Slack's {method} keeps repeating a page.")
            cursors.add(cursor)
            args["cursor"] = cursor

    def items(self, method: str, key: str, /, **args: Any) -> Iterator[Any]:
        """Everything listed under `key`, across all pages."""
        for page in self.pages(method, **args):
            yield from page[key]

    def granted_scopes(self) -> set[str]:
        """The token's scopes, which Slack lists only in a header."""
        response = self.retry.call("Slack auth.test", lambda: self._response("auth.test", {}))
        headers = {name.lower(): value for name, value in response.headers.items()}
        return set(headers.get("x-oauth-scopes", "").replace(",", " ").split())

    def _request(self, method: str, args: dict[str, Any]) -> Record:
        answer: Record = self._response(method, args).data
        return answer

    def _response(self, method: str, args: dict[str, Any]) -> Any:
        try:
            return getattr(self._client, method.replace(".", "_"))(**args)
        except SlackApiError as error:
            # The SDK's message quotes the response, which may hold what people wrote.
            raise _translate(method, error.response) from None
        except (OSError, HTTPException, SlackRequestError, UnicodeError) as error:
            raise SlackUnavailableError(
                f"Cannot reach Slack ({type(error).__name__}). Check the network and SLACK_API_URL."
            ) from None


def next_cursor(page: Record) -> str | None:
    """Where a listing goes on, or None on its last page."""
    return (page.get("response_metadata") or {}).get("next_cursor") or None


def failure(code: str, needed: str = "") -> SlackError:
    """The error for one of Slack's codes."""
    error: SlackError
    if code in _REFUSALS:
        error = SlackAccessError(_REFUSALS[code].format(needed=needed))
    elif code.endswith(("_not_found", "not_visible")) or code == "file_deleted":
        error = SlackNotFoundError(f"Slack no longer shows it ({code}).")
    else:
        error = SlackError(f"Slack refused the request ({code}).")
    error.code = code
    return error


def retry_after(header: str | None) -> float:
    """The seconds that a 429 asks for. Without a number, Slack's limits reset within a minute."""
    return float(header) if header and re.fullmatch(r"\d{1,6}(\.\d+)?", header) else 60.0


def _translate(method: str, response: Any) -> SlackError:
    body = getattr(response, "data", None)
    body = body if isinstance(body, dict) else {}
    # For a body that is not JSON, the SDK puts a sentence where the code would be.
    code = str(body["error"]) if _CODE.fullmatch(str(body.get("error", ""))) else ""
    status = getattr(response, "status_code", 0)
    if status == 429 or code == "ratelimited":
        headers = {name.lower(): value for name, value in response.headers.items()}
        wait = retry_after(headers.get("retry-after"))
        error = SlackUnavailableError(f"Slack asked to wait {wait:.0f} s before {method}.", wait)
    elif not code or code in _OUTAGES or status >= 500:
        error = SlackUnavailableError(f"Slack's {method} failed (HTTP {status}). Try again later.")
    else:
        refusal = failure(code, str(body.get("needed", "it needs")))
        faults = [each for each in body.get("errors") or () if isinstance(each, dict)]
        refusal.pointers = tuple(str(each["pointer"]) for each in faults if "pointer" in each)
        return refusal
    error.code = code
    return error
