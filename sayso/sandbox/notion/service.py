"""The endpoints that Sayso reads, with Notion's limits and quirks."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar
from uuid import UUID, uuid4

from sayso.sandbox.notion import shapes
from sayso.sandbox.notion.shapes import Json
from sayso.sandbox.notion.workspace import Item, NotionWorkspace
from sayso.sandbox.server import Reply, Request, StandIn

T = TypeVar("T")

_CODES = {
    400: "validation_error",
    401: "unauthorized",
    403: "restricted_resource",
    404: "object_not_found",
    429: "rate_limited",
    500: "internal_server_error",
    503: "service_unavailable",
    504: "gateway_timeout",
}


def error(status: int, headers: Mapping[str, str] = {}) -> Reply:
    """Notion's error for a status, as `fail_next` takes it."""
    code = _CODES[status]
    body = {"object": "error", "status": status, "code": code, "message": code.replace("_", " ")}
    return Reply(status, {**body, "request_id": str(uuid4())}, headers)


class _RefusalError(Exception):
    """Ends a request with the status that it holds."""


class NotionSandbox(StandIn, NotionWorkspace):
    """A workspace and its API. Its attributes switch on the ways that Notion can be awkward."""

    def __init__(
        self, clock: Callable[[], datetime] = lambda: datetime.now(UTC), port: int = 0
    ) -> None:
        StandIn.__init__(self, port)
        NotionWorkspace.__init__(self, clock)
        self.token = "sandbox-notion-token"
        self.capabilities = {"content", "comments", "users"}
        self.search_lag = timedelta(0)  # search leaves out pages edited this recently
        self.query_cap = 10_000
        self.slow_above = 100  # a larger `page_size` gets a 504
        self.writes: list[Request] = []  # each was refused

    @property
    def env(self) -> dict[str, str]:
        """The settings that point Sayso here."""
        return {"NOTION_TOKEN": self.token, "NOTION_API_URL": self.url}

    def rate_limited(self, request: Request) -> Reply:
        return error(429, {"Retry-After": str(self.retry_after)})

    def handle(self, request: Request) -> Reply:
        if request.headers.get("authorization") != f"Bearer {self.token}":
            return error(401)
        if "notion-version" not in request.headers:
            return error(400)
        try:
            return Reply(200, {**self._route(request), "request_id": str(uuid4())})
        except _RefusalError as refusal:
            return error(refusal.args[0])

    def _route(self, request: Request) -> Json:
        match request.method, request.path.removeprefix("/v1/").split("/"):
            case "GET", ["users", *id]:
                return self._users(id, request.query)
            case "GET", ["comments"]:
                return self._comments(request.query)
            case "GET", path:
                self._need("content")
                return self._object(path, request.query)
            case "POST", ["search"]:
                return self._search(request.json())
            case "POST", ["data_sources", id, "query"]:
                return self._query(self._find(id, "data_source"), request.json())
        self.writes.append(request)
        raise _RefusalError(403)

    def _object(self, path: list[str], query: Mapping[str, str]) -> Json:
        match path:
            case ["pages", id]:
                return shapes.page(self._find(id, "page"))
            case ["pages", id, "markdown"]:
                return shapes.markdown(self._find(id, "page", "block"))
            case ["pages", id, "properties", field]:
                return self._property(self._find(id, "page"), field, query)
            case ["databases", id]:
                return shapes.database(self._find(id, "database"))
            case ["blocks", id]:
                return shapes.block(self._find(id, "page", "database", "block"))
        raise _RefusalError(400)

    def _users(self, path: list[str], query: Mapping[str, str]) -> Json:
        if path == ["me"]:
            bot = {"owner": {"type": "workspace", "workspace": True}, "workspace_name": "Sandbox"}
            me = {"object": "user", "id": str(UUID(int=1)), "name": "Sayso", "avatar_url": None}
            return {**me, "type": "bot", "bot": bot}
        self._need("users")
        if not path:
            return self._list("user", [*self.users.items()], lambda u: shapes.user(*u), query)
        if path[0] not in self.users:
            raise _RefusalError(404)
        return shapes.user(path[0], self.users[path[0]])

    def _comments(self, query: Mapping[str, str]) -> Json:
        self._need("comments")
        page = self._find(query.get("block_id", ""), "page", "block")
        return self._list(
            "comment",
            page.comments,
            lambda comment: shapes.comment(page, comment, self.users.get(comment.author)),
            query,
        )

    def _property(self, row: Item, id: str, query: Mapping[str, str]) -> Json:
        field = next((each for each in shapes.properties(row).values() if each["id"] == id), None)
        if field is None:
            raise _RefusalError(404)
        kind = field["type"]
        head = {"object": "property_item", "id": id, "type": kind}
        return self._list("property_item", field[kind], lambda one: {**head, kind: one}, query)

    def _search(self, body: Json) -> Json:
        indexed = self.clock() - self.search_lag
        pages = [item for item in [*self.items.values()] if item.edited <= indexed]
        pages = sorted(filter(_is_listed, pages), key=lambda page: page.edited, reverse=True)
        return self._list("page_or_data_source", pages, shapes.page, body)

    def _query(self, source: Item, body: Json) -> Json:
        rows = sorted(filter(_is_listed, source.children), key=lambda row: row.created)
        if condition := body.get("filter"):
            start = datetime.fromisoformat(condition["created_time"]["on_or_after"])
            rows = [row for row in rows if row.created >= start]
        answer = self._list("page_or_data_source", rows[: self.query_cap], shapes.page, body)
        if len(rows) > self.query_cap and not answer["has_more"]:
            reason = "query_result_limit_reached"
            answer["request_status"] = {"type": "incomplete", "incomplete_reason": reason}
        return answer

    def _list(
        self, kind: str, items: Sequence[T], shape: Callable[[T], Json], paging: Mapping[str, Any]
    ) -> Json:
        size, cursor = int(paging.get("page_size", 100)), paging.get("start_cursor", "0")
        if size > 100 or not cursor.isdigit():
            raise _RefusalError(400)
        if size > self.slow_above:
            raise _RefusalError(504)
        end = int(cursor) + size
        return {
            "object": "list",
            "results": [shape(item) for item in items[int(cursor) : end]],
            "next_cursor": str(end) if end < len(items) else None,
            "has_more": end < len(items),
            "type": kind,
            kind: {},
        }

    def _find(self, id: str, *kinds: str) -> Item:
        try:
            item = self.items.get(str(UUID(id)))
        except ValueError:
            raise _RefusalError(400) from None
        if item is None or not item.visible:
            raise _RefusalError(404)
        if item.kind not in kinds:
            raise _RefusalError(400)
        return item

    def _need(self, capability: str) -> None:
        if capability not in self.capabilities:
            raise _RefusalError(403)


def _is_listed(item: Item) -> bool:
    return item.kind == "page" and item.visible and not item.in_trash
