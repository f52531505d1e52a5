"""Productive on the wire: credentials, paging, includes and sparse fields."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from sayso.sandbox.productive.listing import RESOURCES, Refusal, select
from sayso.sandbox.productive.organisation import Behaviour, Organisation, Thing
from sayso.sandbox.server import Reply, Request, StandIn

MAX_PAGE_SIZE = 200

_MEDIA_TYPE = "application/vnd.api+json"
_HEADERS = {"Content-Type": f"{_MEDIA_TYPE}; charset=utf-8"}
_PREFIX = "/api/v2/"
_Json = dict[str, Any]


class ProductiveSandbox(StandIn, Organisation):
    """A read-only Productive. Change `token` to revoke the one in use."""

    def __init__(
        self,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        behaviour: Behaviour | None = None,
        port: int = 0,
    ) -> None:
        StandIn.__init__(self, port)
        Organisation.__init__(self, clock, behaviour or Behaviour())
        self.token, self.org_id = "sandbox-productive-token", "10"
        self.api_url = self.url + _PREFIX
        self.writes: list[Request] = []
        self._listing = lru_cache(maxsize=4)(self._select)

    @property
    def env(self) -> dict[str, str]:
        """The settings that point Sayso here."""
        return {
            "PRODUCTIVE_TOKEN": self.token,
            "PRODUCTIVE_ORG_ID": self.org_id,
            "PRODUCTIVE_API_URL": self.api_url,
        }

    def handle(self, request: Request) -> Reply:
        try:
            self._admit(request)
            with self.lock:
                return Reply(200, self._route(request), _HEADERS)
        except Refusal as refusal:
            error: _Json = {"status": str(refusal.status), "code": refusal.code}
            error |= {"title": refusal.title, "detail": refusal.title, "meta": {}, "source": {}}
            return Reply(refusal.status, {"errors": [error]}, _HEADERS)

    def rate_limited(self, request: Request) -> Reply:
        error = {"status": 429, "title": "Too many requests", "limit": 100, "period": 10}
        headers = {**_HEADERS, "X-RateLimit-Reset": str(self.retry_after)}
        return Reply(429, {"errors": [error]}, headers)

    def _admit(self, request: Request) -> None:
        if request.method != "GET":
            self.writes.append(request)
            raise Refusal(403, "Access Denied")
        if request.headers.get("x-auth-token") != self.token:
            raise Refusal(401, "Unauthenticated")
        if request.headers.get("x-organization-id") != self.org_id:
            raise Refusal(403, "Access Denied")
        if request.headers.get("content-type") != _MEDIA_TYPE:
            raise Refusal(415, "Unsupported Media Type")

    def _route(self, request: Request) -> _Json:
        resource, _, thing_id = request.path.removeprefix(_PREFIX).partition("/")
        if resource not in RESOURCES:
            raise Refusal(404, "Route Not Found")
        if not thing_id:
            return self._list(resource, request)
        thing = self.things[resource].get(thing_id)
        if thing and not thing.visible and self.behaviour.hidden_status == 403:
            raise Refusal(403, "Access Denied")
        if not thing or not thing.visible:
            raise Refusal(404, "Record Not Found")
        body = self._document([thing], request.query)
        return body | {"data": body["data"][0], "meta": {"settings": {}}}

    def _list(self, resource: str, request: Request) -> _Json:
        query = request.query
        flagged = "filteringSkipDatetimeCastToDate" in request.headers.get("x-feature-flags", "")
        asked = tuple(pair for pair in query.items() if pair[0].startswith(("filter", "sort")))
        found = self._listing(resource, asked, flagged, self.behaviour, self.changed_at)
        size = min(_number(query, "page[size]", 30), MAX_PAGE_SIZE)
        meta: _Json = {"page_size": size, "max_page_size": MAX_PAGE_SIZE, "settings": {}}
        steps: _Json
        if "page[after]" in query:
            key, start = "page[after]", self._after(resource, found, query)
            steps = {"first": ""}
            if start + size < len(found):
                steps["next"] = found[start + size - 1].id
        else:
            key, number = "page[number]", _number(query, "page[number]", 1)
            start, last = (number - 1) * size, -(-len(found) // size)
            meta |= {"current_page": number, "total_pages": last, "total_count": len(found)}
            steps = {"first": 1, "last": last} | ({"next": number + 1} if number < last else {})
        links = {
            name: f"{self.api_url}{resource}?{urlencode({**query, key: step})}"
            for name, step in steps.items()
        }
        return self._document(found[start : start + size], query) | {"links": links, "meta": meta}

    def _select(
        self,
        resource: str,
        query: tuple[tuple[str, str], ...],
        flagged: bool,
        behaviour: Behaviour,
        _changed_at: datetime,  # part of the cache's key
    ) -> list[Thing]:
        things = [thing for thing in self.things[resource].values() if thing.visible]
        one_thread = {"filter[task_id]", "filter[page_id]"} & dict(query).keys()
        if resource != "projects" and not one_thread and not behaviour.lists_archived:
            things = [thing for thing in things if not _is_archived(thing)]
        return select(resource, things, dict(query), flagged and behaviour.keeps_filter_times)

    def _after(self, resource: str, found: list[Thing], query: Mapping[str, str]) -> int:
        if "page[number]" in query:
            raise Refusal(400, "Keyset Conflict")
        if not self.behaviour.pages_by_cursor:
            raise Refusal(400, "Keyset Unsupported Sort")
        if not query["page[after]"]:
            return 0
        if (last := self.things[resource].get(query["page[after]"])) not in found:
            raise Refusal(400, "Keyset Invalid Cursor")
        return found.index(last) + 1

    def _document(self, things: list[Thing], query: Mapping[str, str]) -> _Json:
        """`things` with all that `include` reaches from them, each once."""
        opened: dict[Thing, set[str]] = {thing: set() for thing in things}
        for path in filter(None, query.get("include", "").split(",")):
            level = things
            for name in path.split("."):
                if any(name not in thing.links for thing in level):
                    raise Refusal(400, "Unsupported Include")
                for thing in level:
                    opened[thing].add(name)
                level = [each for thing in level for each in _listed(thing.links[name])]
                opened |= {thing: set() for thing in level if thing not in opened}
        records = [self._record(thing, names, query) for thing, names in opened.items()]
        included = {"included": records[len(things) :]} if "include" in query else {}
        return {"data": records[: len(things)], **included}

    def _record(self, thing: Thing, opened: set[str], query: Mapping[str, str]) -> _Json:
        attributes = {name: _wire(value) for name, value in thing.attributes.items()}
        relationships = {"organization": {"data": {"type": "organizations", "id": self.org_id}}} | {
            name: {"data": _linkage(value)} if name in opened else {"meta": {"included": False}}
            for name, value in thing.links.items()
        }
        parts: _Json = {"attributes": attributes, "relationships": relationships}
        if fields := query.get(f"fields[{thing.type}]"):
            wanted = fields.split(",")
            parts = {k: {n: part[n] for n in wanted if n in part} for k, part in parts.items()}
        return {"id": thing.id, "type": thing.type, **parts}


def _number(query: Mapping[str, str], name: str, default: int) -> int:
    text = query.get(name, str(default))
    if not text.isdecimal() or not int(text):
        raise Refusal(400, "Unsupported Page Value")
    return int(text)


def _is_archived(thing: Thing) -> bool:
    project = thing.within("project")
    return bool(project and project.attributes["archived_at"])


def _listed(link: Thing | list[Thing] | None) -> list[Thing]:
    return [link] if isinstance(link, Thing) else link or []


def _linkage(link: Thing | list[Thing] | None) -> Any:
    ids = [{"type": thing.type, "id": thing.id} for thing in _listed(link)]
    return ids if isinstance(link, list) else next(iter(ids), None)


def _wire(value: Any) -> Any:
    """Times go out in central European time, an hour further ahead in summer."""
    if not isinstance(value, datetime):
        return value
    offset = timedelta(hours=2 if 4 <= value.month <= 10 else 1)
    return value.astimezone(timezone(offset)).isoformat(timespec="milliseconds")
