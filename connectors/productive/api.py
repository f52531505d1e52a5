"""The gateway to Productive's API v2. It can only GET."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Self
from urllib.parse import parse_qsl

import httpx
from pydantic import BaseModel, ValidationError

from connectors.productive.records import Document, Record
from connectors.retry import TIMEOUT_SECONDS, Retry
from policies.errors import AccessError, SaysoError, UnavailableError, UnreadableError

BASE_URL = "https://api.productive.io/api/v2/"
PAGE_SIZE = 200
SMALLEST_PAGE = 25

Query = Mapping[str, str]


class _NoRecordError(UnreadableError):
    """Productive itself says that the record does not exist."""


class _DeniedError(AccessError):
    """Productive itself says that the token's user may not see this."""


class _CursorError(UnreadableError):
    """This listing cannot be paged by cursor, or the cursor has lapsed."""


class _TooSlowError(UnavailableError):
    """The reply took too long to make."""


class _Problem(BaseModel):
    code: str | None = None
    title: str | None = None


class _Problems(BaseModel):
    errors: list[_Problem]


class ProductiveApi:
    """One token's view of one organisation."""

    def __init__(
        self, token: str, org_id: str, base_url: str = BASE_URL, retry: Retry | None = None
    ) -> None:
        token, org_id = token.strip(), org_id.strip()
        if not re.fullmatch(r"[!-~]+", token):
            raise AccessError("Set PRODUCTIVE_TOKEN to a Productive API token; read-only will do.")
        if not (number := re.fullmatch(r"([0-9]+)(-[\w-]+)?", org_id)):
            raise AccessError(
                "Set PRODUCTIVE_ORG_ID to the number after app.productive.io/ in your browser."
            )
        self.org_id = number[1]
        self._retry = retry or Retry()
        headers = {
            "X-Auth-Token": token,
            "X-Organization-Id": self.org_id,
            "Content-Type": "application/vnd.api+json",
            "X-Feature-Flags": "filteringSkipDatetimeCastToDate",
        }
        self._http = httpx.Client(base_url=base_url, headers=headers, timeout=TIMEOUT_SECONDS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._http.close()

    def check(self) -> None:
        """Raise unless the service answers and accepts the credential."""
        self._get("projects", {"fields[projects]": "name", "page[size]": "1"})

    def find(self, resource: str, record_id: str, query: Query) -> Record | None:
        """One record, or None if Productive says it is deleted or not ours to see."""
        try:
            records = self._get(f"{resource}/{record_id}", query).records()
        except (_NoRecordError, _DeniedError):
            return None
        if len(records) != 1:
            raise UnreadableError(f"Productive sent a list in place of {resource}/{record_id}.")
        return records[0]

    def every(self, resource: str, query: Query, by_cursor: bool = True) -> Iterator[Record]:
        """Each record of a listing, once. Raises if the listing may have passed one over."""
        seen: set[str] = set()
        total = 0
        for page in self.pages(resource, query, by_cursor):
            if (page.meta.total_count or 0) < total:
                raise UnreadableError(f"Productive's {resource} changed while being listed.")
            total = page.meta.total_count or 0
            for record in page.records():
                if record.id not in seen:
                    seen.add(record.id)
                    yield record

    def pages(self, resource: str, query: Query, by_cursor: bool = False) -> Iterator[Document]:
        """A listing's pages. It starts over if it has to change how it pages."""
        size = PAGE_SIZE
        while True:
            start = {"page[after]": ""} if by_cursor else {"page[number]": "1"}
            try:
                yield from self._follow(resource, {**query, **start, "page[size]": str(size)})
                return
            except _CursorError:
                if not by_cursor:
                    raise
                by_cursor = False
            except _TooSlowError:
                if size <= SMALLEST_PAGE:
                    raise
                size //= 2

    def _follow(self, resource: str, query: Query) -> Iterator[Document]:
        followed = set()
        while True:
            page = self._get(resource, query)
            yield page
            if not page.links.next:
                return
            if page.links.next in followed:
                raise UnreadableError(f"Productive's listing of {resource} goes in a circle.")
            followed.add(page.links.next)
            # Only the link's query is used, so the token goes to no other host.
            query = dict(parse_qsl(page.links.next.partition("?")[2], keep_blank_values=True))

    def _get(self, path: str, query: Query) -> Document:
        return self._retry.call("Productive", lambda: self._request(path, query))

    def _request(self, path: str, query: Query) -> Document:
        try:
            response = self._http.get(path, params=query)
        except httpx.ReadTimeout:
            raise _TooSlowError("Productive took too long to answer.") from None
        except httpx.RequestError as error:
            raise UnavailableError(f"Cannot reach Productive ({type(error).__name__}).") from None
        if response.status_code != httpx.codes.OK:
            raise _error(response, path)
        try:
            return Document.model_validate_json(response.content)
        except ValidationError:
            raise UnavailableError(
                f"The reply for {path} is not Productive's JSON. Check PRODUCTIVE_API_URL."
            ) from None


def _error(response: httpx.Response, path: str) -> SaysoError:
    """Name a failure. A bare 403 or 404 proves nothing: it may be a proxy's."""
    problems = []
    with suppress(ValidationError):
        problems = _Problems.model_validate_json(response.content).errors
    codes = " ".join(f"{problem.code} {problem.title}" for problem in problems)
    match status := response.status_code:
        case 401:
            return AccessError(
                "Productive refused the token. Check PRODUCTIVE_TOKEN and PRODUCTIVE_ORG_ID; "
                "a token stops working when its user is deactivated."
            )
        case 403 if problems:
            return _DeniedError(
                f"Productive denies access to {path}. Check PRODUCTIVE_ORG_ID and the "
                "permissions of the user who owns PRODUCTIVE_TOKEN."
            )
        case 404 if "record_not_found" in codes:
            return _NoRecordError(f"Productive has no {path}.")
        case 400 | 422 if "keyset_" in codes:
            return _CursorError(f"Productive refused to page through {path}.")
        case 504:
            return _TooSlowError("Productive took too long to answer.")
        case _ if status == 429 or status >= 500:
            wait = response.headers.get("X-RateLimit-Reset", response.headers.get("Retry-After"))
            seconds = float(wait) if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", wait or "") else None
            return UnavailableError(f"Productive is busy or down (HTTP {status}).", seconds)
    return UnreadableError(
        f"Productive answered HTTP {status} for {path}. Check PRODUCTIVE_API_URL, or update Sayso."
    )
