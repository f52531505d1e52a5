"""A workspace's items as Notion's API, version 2026-03-11, writes them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from sayso.sandbox.notion.workspace import Comment, Item

Json = dict[str, Any]

MOST_REFERENCES = 25
_STYLES = ("bold", "italic", "strikethrough", "underline", "code")


def rich_text(text: str) -> list[Json]:
    """Unstyled text in Notion's form."""
    part = {
        "type": "text",
        "text": {"content": text, "link": None},
        "annotations": {**dict.fromkeys(_STYLES, False), "color": "default"},
        "plain_text": text,
        "href": None,
    }
    return [part] if text else []


def user(id: str, name: str) -> Json:
    person = {"email": f"{id[:8]}@example.com", "email_verified": True}
    return {**_user(id), "name": name, "avatar_url": None, "type": "person", "person": person}


def page(item: Item) -> Json:
    title = {"id": "title", "type": "title", "title": rich_text(item.title)}
    is_row = item.parent is not None and item.parent.kind == "data_source"
    fields = {name: _capped(field) for name, field in properties(item).items()}
    return {
        **_common(item),
        **_authors(item),
        **_outside(item),
        "is_archived": item.archived,
        "properties": {**fields, "Name" if is_row else "title": title},
    }


def database(item: Item) -> Json:
    sources = [source for source in item.children if source.visible]
    return {
        **_common(item),
        **_outside(item),
        "title": rich_text(item.title),
        "description": rich_text(item.markdown),
        "is_inline": False,
        "data_sources": [{"id": source.id, "name": source.title} for source in sources],
    }


def block(item: Item) -> Json:
    kind = "toggle" if item.kind == "block" else f"child_{item.kind}"
    content = {"rich_text": [], "color": "default"} if kind == "toggle" else {"title": item.title}
    return {
        **_common(item),
        **_authors(item),
        "object": "block",
        "has_children": bool(item.markdown or item.children),
        "type": kind,
        kind: content,
    }


def comment(item: Item, comment: Comment, name: str | None) -> Json:
    return {
        "object": "comment",
        "id": comment.id,
        "parent": {"type": "page_id", "page_id": item.id},
        "discussion_id": comment.id,
        "created_time": _time(comment.at),
        "last_edited_time": _time(comment.at),
        "created_by": _user(comment.author),
        "rich_text": rich_text(comment.text),
        "display_name": {"type": "user", "resolved_name": name},
    }


def markdown(item: Item) -> Json:
    unknown: list[str] = []
    # Every answer signs the links to hosted files anew.
    text = _render(item, unknown).replace("X-Amz-Signature=", f"X-Amz-Signature={uuid4().hex}")
    return {
        "object": "page_markdown",
        "id": item.id,
        "markdown": text,
        "truncated": bool(unknown),
        "unknown_block_ids": unknown,
    }


def properties(item: Item) -> dict[str, Json]:
    """A row's properties in full, by name."""
    fields = {}
    for number, (name, value) in enumerate(item.properties.items()):
        [(kind, content)] = _typed(value).items()
        fields[name] = {"id": f"p{number}", "type": kind, kind: content}
    return fields


def _typed(value: Any) -> Mapping[str, Any]:
    match value:
        case bool():
            return {"checkbox": value}
        case int() | float():
            return {"number": value}
        case str():
            return {"rich_text": rich_text(value)}
        case Mapping():
            return value
    return {"multi_select": [{"id": name, "name": name, "color": "default"} for name in value]}


def _capped(field: Json) -> Json:
    kind = field["type"]
    if kind not in ("relation", "people", "rich_text"):
        return field
    more = {"has_more": len(field[kind]) > MOST_REFERENCES} if kind == "relation" else {}
    return {**field, kind: field[kind][:MOST_REFERENCES], **more}


def _render(item: Item, unknown: list[str]) -> str:
    parts = [item.markdown]
    for child in item.children:
        if child.trashed:
            continue
        if child.id in item.cut_off or not child.visible:
            parts.append(f'<unknown url="{_url(item)}#{child.id.replace("-", "")}" alt="block" />')
            unknown.append(child.id)
        elif child.kind == "block" and child.title:
            parts.append(f'<folder url="{_url(child)}">{child.title}</folder>')
        elif child.kind == "block":
            parts.append(f"<toggle>\n{_render(child, unknown)}\n</toggle>")
        else:
            parts.append(f'<{child.kind} url="{_url(child)}">\n{child.title}\n</{child.kind}>')
    unknown += [id for id in item.cut_off if id not in unknown]
    return "\n\n".join(filter(None, parts))


def _common(item: Item) -> Json:
    return {
        "object": item.kind,
        "id": item.id,
        "parent": _parent(item.parent),
        "created_time": _time(item.created),
        "last_edited_time": _time(item.edited),
        "in_trash": item.in_trash,
    }


def _outside(item: Item) -> Json:
    return {"cover": None, "icon": None, "is_locked": False, "url": _url(item), "public_url": None}


def _authors(item: Item) -> Json:
    return {"created_by": _user(item.author), "last_edited_by": _user(item.author)}


def _parent(parent: Item | None) -> Json:
    if parent is None:
        return {"type": "workspace", "workspace": True}
    named = {"type": f"{parent.kind}_id", f"{parent.kind}_id": parent.id}
    if parent.kind == "data_source" and parent.parent:
        named["database_id"] = parent.parent.id
    return named


def _user(id: str) -> Json:
    return {"object": "user", "id": id}


def _url(item: Item) -> str:
    return f"https://app.notion.com/p/{item.id.replace('-', '')}"


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")
