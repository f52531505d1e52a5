"""Fetching a shared file's bytes without giving the token to anyone but Slack."""

import httpx

from connectors.archive import MB
from connectors.retry import TIMEOUT_SECONDS
from connectors.slack.api import SlackAccessError, SlackApi, SlackUnavailableError, retry_after
from connectors.slack.workspace import Record
from policies.errors import UnreadableError

MAX_FILE_BYTES = 50 * MB

_SLACK_DOMAINS = (".slack.com", ".slack-gov.com")
_FILE_DOMAINS = (".slack-files.com", ".slack-edge.com")
"""Slack redirects downloads to these. The address is signed, so it needs no token."""
_ELSEWHERE = "The file is not stored in Slack. Upload the file itself."
_NO_ACCESS = "Slack will not hand over the file. Add the scope files:read and reinstall the app."


def full_record(api: SlackApi, file: Record) -> Record:
    """A file's whole record. In a shared channel, messages carry only a stub."""
    if file.get("file_access") != "check_file_info":
        return file
    record: Record = api.call("files.info", file=file["id"])["file"]
    return record


def download(api: SlackApi, file: Record, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of a file, given its `full_record`.

    Raises `UnreadableError` if trying again cannot help, and `SlackError` if it may.
    """
    url = address_of(api, file)
    if url is None:
        raise UnreadableError(_ELSEWHERE)
    _check_size(file.get("size") or 0, limit)
    return api.retry.call("Slack downloads", lambda: _get(api, url, file, limit))


def address_of(api: SlackApi, file: Record) -> httpx.URL | None:
    """Where Slack keeps a file. None for one kept elsewhere, such as a linked Google Doc."""
    try:
        url = httpx.URL(file.get("url_private_download") or file.get("url_private") or "")
    except httpx.InvalidURL:
        return None
    hosted = may_receive_token(url, httpx.URL(api.base_url)) and not file.get("is_external")
    return url if hosted else None


def may_receive_token(url: httpx.URL, api_url: httpx.URL) -> bool:
    """Whether an address is Slack's. An API on plain HTTP is a stand-in, and is all there is."""
    if (url.scheme, url.host, url.port) == (api_url.scheme, api_url.host, api_url.port):
        return True
    return api_url.scheme == "https" and _is_under(url, _SLACK_DOMAINS)


def _is_under(url: httpx.URL, domains: tuple[str, ...]) -> bool:
    return url.scheme == "https" and url.port is None and f".{url.host}".endswith(domains)


def _get(api: SlackApi, url: httpx.URL, file: Record, limit: int) -> bytes:
    def authorise(request: httpx.Request) -> None:  # Also called for each redirect.
        if may_receive_token(request.url, httpx.URL(api.base_url)):
            request.headers["Authorization"] = f"Bearer {api.token}"
        elif _is_under(request.url, _FILE_DOMAINS):
            request.headers.pop("Authorization", None)
        else:
            raise UnreadableError(_ELSEWHERE)

    hooks = {"request": [authorise]}
    try:
        with (
            httpx.Client(timeout=TIMEOUT_SECONDS, event_hooks=hooks) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            _check_status(response)
            data = bytearray()
            for chunk in response.iter_bytes():
                data += chunk
                _check_size(len(data), limit)
    except httpx.HTTPError as error:
        raise SlackUnavailableError(f"Cannot reach Slack ({type(error).__name__}).") from None
    # Without access, Slack answers 200 with its sign-in page.
    is_page = response.headers.get("content-type", "").startswith("text/html")
    if is_page and (file.get("mimetype"), file.get("size")) != ("text/html", len(data)):
        raise SlackAccessError(_NO_ACCESS)
    return bytes(data)


def _check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status == 429:
        wait = retry_after(response.headers.get("retry-after"))
        raise SlackUnavailableError(f"Slack asked to wait {wait:.0f} s before downloads.", wait)
    if status >= 500:
        raise SlackUnavailableError(f"Slack failed to send the file (HTTP {status}).")
    if status in (401, 403):
        raise SlackAccessError(_NO_ACCESS)
    if status != 200:
        raise UnreadableError(f"Slack no longer has the file (HTTP {status}). Upload it again.")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableError(f"The file is over the limit of {limit / MB:g} MB. Split it up.")
