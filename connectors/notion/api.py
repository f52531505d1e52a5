"""The only door to Notion. It can read and nothing else, and raises Sayso's own errors."""

import logging
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from connectors.notion.objects import Json
from connectors.retry import TIMEOUT_SECONDS, Retry
from policies.errors import AccessError, NotFoundError, UnavailableError, UnreadableError

if TYPE_CHECKING:
    from notion_client.errors import HTTPResponseError

API_URL = "https://api.notion.com"
VERSION = "2026-03-11"
PAGE_SIZE = 100
_SMALLEST_PAGE = 10
_RESTARTS = 3

# notion-client logs error messages and bodies, which can quote a page.
_SILENT = logging.Logger("notion")
_SILENT.disabled = True


class CapabilityError(AccessError):
    """The integration was not granted what this request needs."""


class _TooSlowError(UnavailableError):
    """Notion ran out of time. A smaller request may succeed."""


class NotionApi:
    """Requests under the shared retry policy.

    Raises `NotFoundError` for what is absent or unshared, `UnreadableError` for a request that
    Notion rejects, `AccessError` for a bad token and `UnavailableError` when retries run out.
    """

    def __init__(self, token: str, base_url: str = API_URL, retry: Retry | None = None) -> None:
        from notion_client import Client

        token = token.strip()
        if not (token and token.isascii() and token.isprintable()):
            raise AccessError("Set NOTION_TOKEN to the secret of a Notion integration.")
        self._retry = retry or Retry()
        self._client = Client(
            auth=token,
            base_url=base_url.rstrip("/"),
            notion_version=VERSION,
            timeout_ms=TIMEOUT_SECONDS * 1000,
            retry=False,
            logger=_SILENT,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, path: str, **query: str) -> Json:
        """One object."""
        return self._retry.call("notion", lambda: self._send("GET", path, query))

    def items(self, path: str, **query: str) -> Iterator[Json]:
        """Everything in a list, such as a page's comments."""
        for batch in self._batches("GET", path, query):
            yield from batch["results"]

    def search(self) -> Iterator[Json]:
        """Batches of the pages that the token can see, last edited first."""
        order = {"timestamp": "last_edited_time", "direction": "descending"}
        pages = {"property": "object", "value": "page"}
        return self._batches("POST", "search", {"filter": pages, "sort": order})

    def rows(self, data_source: str, created_from: str | None) -> Iterator[Json]:
        """Batches of a data source's rows, oldest first, as far as Notion's cap on one query."""
        query: dict[str, Any] = {
            "sorts": [{"timestamp": "created_time", "direction": "ascending"}],
            "archive_status": "all",
        }
        if created_from:
            query["filter"] = {
                "timestamp": "created_time",
                "created_time": {"on_or_after": created_from},
            }
        return self._batches("POST", f"data_sources/{data_source}/query", query)

    def _batches(self, method: str, path: str, arguments: Mapping[str, Any]) -> Iterator[Json]:
        """Follow cursors, and start over if one is rejected. No item is given twice."""
        size, restarts = PAGE_SIZE, 0
        cursor: dict[str, str] = {}
        seen: set[str] = set()

        def attempt() -> Json:
            nonlocal size
            try:
                return self._send(method, path, {**arguments, **cursor, "page_size": size})
            except _TooSlowError:
                size = max(size // 2, _SMALLEST_PAGE)
                raise

        while True:
            try:
                batch = self._retry.call("notion", attempt)
            except UnreadableError:
                if not cursor or restarts == _RESTARTS:
                    raise
                cursor, restarts = {}, restarts + 1
                continue
            new = [item for item in batch["results"] if _identity(item) not in seen]
            seen.update(map(_identity, new))
            yield {**batch, "results": new}
            if not batch["has_more"]:
                return
            cursor = {"start_cursor": batch["next_cursor"]}

    def _send(self, method: str, path: str, arguments: Mapping[str, Any]) -> Json:
        import httpx
        from notion_client.errors import HTTPResponseError, RequestTimeoutError

        # The client's named methods silently drop arguments such as `markdown_version`.
        query, body = (dict(arguments), None) if method == "GET" else (None, dict(arguments))
        try:
            answer: Json = self._client.request(path, method, query, body)
        except HTTPResponseError as error:
            raise _translate(error) from None
        except RequestTimeoutError:
            raise _TooSlowError("Notion did not answer in time.") from None
        except (httpx.HTTPError, ValueError):
            raise UnavailableError(
                "Notion cannot be reached. Check the network and NOTION_API_URL."
            ) from None
        return answer


def _identity(item: Json) -> str:
    # The values of one property all carry that property's id.
    return repr(item) if item["object"] == "property_item" else item["id"]


def _translate(error: "HTTPResponseError") -> Exception:
    code = getattr(error.code, "value", error.code)
    match error.status:
        case 401:
            return AccessError(
                "Notion refused the token: it is wrong, expired or revoked. "
                "Set NOTION_TOKEN to a current integration secret."
            )
        case 403 if code == "restricted_resource":
            return CapabilityError(
                "The Notion integration may not read content. "
                "Turn on “Read content” among its capabilities."
            )
        # A proxy's 404 says nothing about the page, and must not pass for a deletion.
        case 404 if code == "object_not_found":
            return NotFoundError("Notion has no such page, or does not share it with Sayso.")
        case 400:
            return UnreadableError(f"Notion rejected the request ({code}).")
        case 429 | 529:
            wait = error.headers.get("retry-after", "")
            return UnavailableError("Notion asked us to wait.", int(wait) if wait.isdigit() else 1)
        case 503 | 504:
            return _TooSlowError(f"Notion ran out of time (HTTP {error.status}).")
    return UnavailableError(f"Notion failed (HTTP {error.status}).")
