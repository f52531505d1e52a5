"""Productive's filters and sorts. It refuses any that a resource is not known to have."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, time, timedelta, timezone

from sayso.sandbox.productive.organisation import Thing

_FILTERS = {
    "projects": {"id", "status", "company_id"},
    "tasks": {"id", "project_id", "status", "updated_at", "created_at"},
    "comments": {"task_id", "project_id", "page_id", "discussion_id"},
    "pages": {"id", "project_id", "root_page_id", "edited_at", "created_at"},
    "discussions": {"id", "page_id", "status"},
    "activities": {"after", "before", "task_id", "project_id"},
    "people": {"id"},
    "companies": {"id"},
}
_SORTS = {
    "projects": {"created_at"},
    "tasks": {"id", "created_at", "updated_at"},
    "comments": {"created_at"},
    "pages": {"id", "created_at", "updated_at", "edited_at"},
    "discussions": {"created_at", "updated_at"},
}
_COMPARISONS = {"gt": operator.gt, "gt_eq": operator.ge, "lt": operator.lt, "lt_eq": operator.le}
_FILTER = re.compile(r"filter(?:\[\d+\])?\[(\w+)\](?:\[(\w+)\])?(?:\[\])?")
_CUT_ZONE = timezone(timedelta(hours=-8))
"""The zone in which times are cut to dates is not documented. A western one loses the most."""

RESOURCES = frozenset(_FILTERS)


class Refusal(Exception):
    """An error in Productive's form."""

    def __init__(self, status: int, title: str, code: str | None = None) -> None:
        super().__init__(title)
        self.status, self.title, self.code = status, title, code or title.lower().replace(" ", "_")


def select(
    resource: str, things: Iterable[Thing], query: Mapping[str, str], keep_times: bool
) -> list[Thing]:
    """The things that a query asks for, in its order."""
    tests = [
        _test(resource, key, value, keep_times)
        for key, value in query.items()
        if key.startswith("filter") and key != "filter[$op]"
    ]
    combine = any if query.get("filter[$op]") == "or" else all
    found = [thing for thing in things if combine(test(thing) for test in tests)]
    if "sort" not in query:
        return found[::-1] if resource == "activities" else found
    name = query["sort"].removeprefix("-")
    if name not in _SORTS.get(resource, ()):
        raise Refusal(400, "Unsupported Sort")
    found.sort(key=lambda t: t.attributes.get(name, int(t.id)), reverse=name != query["sort"])
    return found


def _test(resource: str, key: str, value: str, keep_times: bool) -> Callable[[Thing], bool]:
    parsed = _FILTER.fullmatch(key)
    if not parsed or parsed[1] not in _FILTERS[resource]:
        raise Refusal(400, "Unsupported Filter")
    name, comparison = parsed.groups()
    if name in ("after", "before"):
        name, comparison = "created_at", "gt" if name == "after" else "lt"
    if name.endswith("_at") and comparison in _COMPARISONS:
        moment = _moment(value, keep_times)
        return lambda thing: _COMPARISONS[comparison](thing.attributes[name], moment)
    if comparison not in (None, "eq") or not value.isdecimal():
        raise Refusal(400, "Unsupported Filter Value")
    return lambda thing: _value(thing, name) == value


def _value(thing: Thing, name: str) -> str | None:
    if name == "id":
        return thing.id
    if name == "status":
        ended = any(map(thing.attributes.get, ("archived_at", "closed", "resolved_at")))
        return "2" if ended else "1"
    if thing.type == "comments" and name == "project_id" and not thing.links["task"]:
        return None  # this filter finds comments on tasks only
    kind = name.removesuffix("_id")
    if thing.type == "pages":  # A sub-page does not match its root's project.
        return thing.links[kind].id if thing.links[kind] else None
    if thing.type == "activities" and kind == "task":
        return str(thing.attributes[name])
    owner = thing.within(kind)
    return owner.id if owner else None


def _moment(value: str, keep_time: bool) -> datetime:
    try:
        moment = datetime.fromisoformat(value)
    except ValueError:
        raise Refusal(400, "Unsupported Filter Value") from None
    if keep_time:
        return moment.replace(microsecond=0, tzinfo=moment.tzinfo or UTC)
    return datetime.combine(moment.date(), time(), _CUT_ZONE)
