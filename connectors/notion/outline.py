"""What connecting a tree would read, and the parts of it that a person names."""

from connectors.notion.api import NotionApi
from connectors.notion.connection import page_id
from connectors.notion.markdown import read_markdown
from connectors.notion.objects import Kind, Node, last_id
from connectors.notion.tree import Place, Tree, fetch_either
from policies.errors import NotFoundError, RefusedError, UnavailableError, UnreadableError
from policies.reader import Connection, ConnectionPart, Outline


def outline(api: NotionApi, connection: Connection) -> Outline:
    """The pages and databases under the root, by title."""
    found: dict[tuple[tuple[str, ...], str], ConnectionPart] = {}
    tree, root = _tree(api, connection)
    try:
        tree.search_all()
        for node in (*tree.listing.pages.values(), *_children(api, tree, root)):
            place = tree.place(node)
            if place and not place.skipped:
                # Search lists no databases, so they are known only as what holds a row.
                for depth in range(1, len(place.path)):
                    part = _part(place, depth)
                    found[place.path[: depth + 1], part.ref] = part
        complete = tree.listing.complete
    except (UnavailableError, UnreadableError, NotFoundError):
        complete = False
    return Outline([found[key] for key in sorted(found)], complete)


def find_part(api: NotionApi, connection: Connection, given: str) -> ConnectionPart:
    """A page or database in the tree, by its link, its id, its title or its path of titles."""
    if last_id(given):
        tree, _ = _tree(api, connection)
        node = fetch_either(api, page_id(given))
        place = tree.place(node) if node else None
        found = [_part(place, len(place.path) - 1)] if place and len(place.path) > 1 else []
    else:
        wanted = given.strip().casefold()
        parts = outline(api, connection).parts
        found = [part for part in parts if part.name.casefold() == wanted] or [
            part for part in parts if part.name.casefold().endswith(f" / {wanted}")
        ]
    if len(found) > 1:
        raise RefusedError(f"More than one page is called {given}. Give its link instead.")
    if not found:
        raise NotFoundError(f"There is no {given} under the connected page. Give a page's link.")
    return found[0]


def _tree(api: NotionApi, connection: Connection) -> tuple[Tree, Node]:
    root = fetch_either(api, connection.target)
    if root is None:
        raise NotFoundError("The connected Notion page was deleted or is no longer shared.")
    return Tree(api, root, connection.skips), root


def _children(api: NotionApi, tree: Tree, root: Node) -> list[Node]:
    """The root's own children, which search may not show yet."""
    if root.link.kind is not Kind.PAGE:
        return []
    text = api.get(f"pages/{root.id}/markdown", markdown_version="v2")["markdown"]
    nodes = map(tree.node, read_markdown(text, lambda _: None).children)
    return [node for node in nodes if node]


def _part(place: Place, depth: int) -> ConnectionPart:
    """The step of a place's path that lies `depth` below the root."""
    ref = place.refs[depth - len(place.path)]
    return ConnectionPart(ref, " / ".join(place.path[1 : depth + 1]), depth=depth)
