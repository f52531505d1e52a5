"""Reads one page or database as a source."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from connectors.markup import sections
from connectors.notion.api import CapabilityError, NotionApi
from connectors.notion.markdown import Body, fill_placeholders, folder_ids, read_markdown, unsigned
from connectors.notion.objects import Json, Kind, Link, Node, path_title, plain, ref_of, url_of
from connectors.notion.people import People
from connectors.notion.properties import Properties
from connectors.notion.transcripts import turns
from connectors.notion.tree import Place, Tree
from policies.errors import NotFoundError, UnreadableError
from policies.evidence import Form, Passage, PassageKind, Source, Speaker

MAX_CONTINUATIONS = 1_000
MAX_CONTINUATION_DEPTH = 50
"""How many cut-off blocks of one page are followed, and how deep. Each holds up to 20,000 more."""


def page_passages(
    title: str, properties: list[str], body: Body, author: str | None = None
) -> list[Passage]:
    """A row's properties, then the sections, then any speech. A bare page is just its title."""
    passages = sections(body.text)
    if properties:
        passages.insert(0, Passage(unsigned("\n".join([title, *properties])), PassageKind.STATUS))
    written = [replace(passage, author=author) for passage in passages or [Passage(title)]]
    return written + [turn for transcript in body.transcripts for turn in turns(transcript)]


class Content:
    """Fetches text, properties and comments for one run."""

    def __init__(self, api: NotionApi, tree: Tree, as_of: datetime) -> None:
        self._api = api
        self._tree = tree
        self._as_of = as_of
        self._people = People(api)
        self._properties = Properties(api, self._people.name, self._related_title)
        self._comments_permitted = True

    def read(self, node: Node, place: Place) -> tuple[Source, list[Link]]:
        """The source, and the pages and databases that its text holds."""
        followed = {node.id}
        if node.link.kind is Kind.DATABASE:
            body = Body(f"{node.title}\n\n{plain(node.data.get('description') or ())}")
            properties, comments = [], []
        else:
            markdown = self._completed(self._markdown(node.id), followed)
            body = read_markdown(markdown, self._people.name)
            properties, comments = self._properties.lines(node), self._comments(node)
        # Notion does not say who wrote a section. The last editor would claim them all by turns.
        creator = node.data.get("created_by")
        author = self._people.name(creator["id"]) if creator else None
        passages = page_passages(node.title, properties, body, author)
        source = Source(
            ref_of(node.id),
            path_title(place.path),
            Form.MEETING if body.transcripts else Form.DOCUMENT,
            [*(replace(passage, at=node.edited) for passage in passages), *comments],
            url=url_of(node.id),
            as_of=self._as_of,
            within=place.refs,
            omitted=dict(body.omitted),
        )
        return source, body.children

    def _markdown(self, id: str) -> Json:
        path = f"pages/{id}/markdown"
        return self._api.get(path, markdown_version="v2", include_transcript="true")

    def _completed(self, answer: Json, followed: set[str], depth: int = 0) -> str:
        """The Markdown with its folders and cut-off blocks. Synced blocks can form a cycle."""
        parts = {}
        for id in (*answer["unknown_block_ids"], *folder_ids(answer["markdown"])):
            if id in followed:
                continue
            followed.add(id)
            if len(followed) > MAX_CONTINUATIONS or depth > MAX_CONTINUATION_DEPTH:
                raise UnreadableError(
                    f"Notion cuts the page into over {MAX_CONTINUATIONS:,} parts, or nests them "
                    f"over {MAX_CONTINUATION_DEPTH} deep. Split it into subpages."
                )
            if (part := self._continuation(id, followed, depth + 1)) is not None:
                parts[id] = part
        return fill_placeholders(answer["markdown"], parts)

    def _continuation(self, id: str, followed: set[str], depth: int) -> str | None:
        # A child page is a block too, and its text must not be merged into its parent's.
        with suppress(NotFoundError, UnreadableError):
            kind = self._api.get(f"blocks/{id}")["type"]
            if kind in ("child_page", "child_database"):
                return f'<{kind.removeprefix("child_")} url="{id}"/>'
        try:
            answer = self._markdown(id)
        except (NotFoundError, UnreadableError):
            return None  # It is unshared, or of a type that the API cannot render.
        return self._completed(answer, followed, depth)

    def _related_title(self, id: str) -> str | None:
        """A related page's title, unless that page lies outside the tree."""
        page = self._tree.listing.pages.get(id) or self._tree.node(Link(Kind.PAGE, id))
        return page.title if page and self._tree.readable(page) else None

    def _comments(self, page: Node) -> list[Passage]:
        if not self._comments_permitted:
            return []
        try:
            comments = list(self._api.items("comments", block_id=page.id))
        except CapabilityError:
            self._comments_permitted = False
            return []
        return [self._comment(each) for each in comments if plain(each["rich_text"]).strip()]

    def _comment(self, comment: Json) -> Passage:
        shown = comment.get("display_name") or {}
        return Passage(
            unsigned(plain(comment["rich_text"])),
            PassageKind.MESSAGE,
            key=comment["id"],
            place="Comments",
            author=shown.get("resolved_name") or self._people.name(comment["created_by"]["id"]),
            speaker=Speaker.MACHINE if shown.get("type") == "integration" else Speaker.UNKNOWN,
            at=datetime.fromisoformat(comment["created_time"]),
            edited_at=datetime.fromisoformat(comment["last_edited_time"]),
        )
