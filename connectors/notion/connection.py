"""Checks what a person asks to connect, and says what will be read."""

from urllib.parse import parse_qs, urlsplit

from connectors.notion.api import CapabilityError, NotionApi
from connectors.notion.objects import Kind, last_id
from connectors.notion.tree import fetch_either
from policies.connectors import NOTION
from policies.errors import AccessError, SaysoError
from policies.labels import Audience
from policies.reader import Connection


def describe(
    api: NotionApi, page: str, audience: Audience, project: str | None = None
) -> Connection:
    """The connection for a page or database, given by URL or id, once Notion lets us read it."""
    root = fetch_either(api, page_id(page))
    if root is None:
        raise AccessError(
            "Notion has no such page, or it is not shared with the integration. "
            "Open the page's ••• menu, choose Connections and add the integration."
        )
    if root.trashed:
        raise SaysoError("That page is in Notion's trash. Restore it first.")
    if root.link.kind is Kind.DATABASE:
        return Connection(NOTION.name, root.id, f"{root.title} and its rows", audience, project)
    name = f"{root.title} and the pages under it"
    try:
        next(api.items("comments", block_id=root.id), None)
    except CapabilityError:
        name += ", without comments"
    return Connection(NOTION.name, root.id, name, audience, project)


def page_id(page: str) -> str:
    """The id in a link to a page, or in the id itself."""
    try:
        url = urlsplit(page.strip())
        # `p` is a page opened over another. `v` (a view) and the fragment (a block) are not pages.
        found = last_id(parse_qs(url.query).get("p", [url.path])[0])
    except ValueError:
        found = None
    if found is None:
        raise SaysoError("That is not a Notion link or id. Use Share, then Copy link, on the page.")
    return found
