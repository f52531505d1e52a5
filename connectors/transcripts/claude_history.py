"""What a Claude Code file holds besides one straight conversation: branches and a queue."""

from collections import defaultdict, deque
from collections.abc import Iterator

from connectors.transcripts.events import Row, text_of


class Branches:
    """A rewind deletes nothing. The next prompt just follows the same reply as the one it undid.

    Parallel tool calls fork the rows as well, so only rival prompts count as a rewind.
    """

    def __init__(self) -> None:
        self._parents: dict[str, str | None] = {}
        self._passages: dict[str, range] = {}
        self._last_message: dict[str | None, str | None] = {}
        self._rivals: dict[object, list[str]] = defaultdict(list)
        self._newest: str | None = None

    def add(self, row: Row, passages: range, *, is_prompt: bool, is_aside: bool) -> None:
        """Note a row, and the passages that it gave.

        An aside, such as a change of model, may stand between a reply and the prompt after it.
        """
        if not row.get("uuid") or "parentUuid" not in row:
            return
        uuid, parent = row["uuid"], row["parentUuid"] or row.get("logicalParentUuid")
        self._parents[uuid], self._passages[uuid] = parent, passages
        follows = self._last_message.get(parent, parent)
        is_message = ("message" in row and not is_aside) or row.get("subtype") == "compact_boundary"
        self._last_message[uuid] = uuid if is_message else follows
        if "message" in row:
            self._newest = uuid
        if is_prompt:
            self._rivals[follows or ("start", row.get("sessionId"))].append(uuid)

    def abandoned(self) -> Iterator[int]:
        """The passages of every branch that lost to another."""
        children = defaultdict(list)
        for uuid, parent in self._parents.items():
            children[parent].append(uuid)
        current, at = set(), self._newest
        while at and at not in current:
            current.add(at)
            at = self._parents.get(at)
        waiting = []
        for prompts in self._rivals.values():
            kept = next((uuid for uuid in prompts if uuid in current), prompts[-1])
            # A prompt that is linked to nothing at all says nothing about branches.
            waiting += [u for u in prompts if u != kept and (self._parents[u] or u in children)]
        while waiting:
            if (uuid := waiting.pop()) not in current:
                yield from self._passages[uuid]
                waiting += children.pop(uuid, ())


class Queue:
    """Prompts typed while the model worked. Some are recorded nowhere but in the queue's rows."""

    def __init__(self) -> None:
        self._waiting: deque[str] = deque()
        self._recorded: set[str] = set()
        self._removed: dict[str, Row] = {}

    def read(self, row: Row) -> None:
        """Take in a `queue-operation`. Older versions name a prompt only as it joins the queue."""
        text = text_of(row.get("content"))
        if row.get("operation") == "enqueue":
            self._waiting.append(text)
            self._recorded.discard(text.strip())
            return
        if text in self._waiting:
            self._waiting.remove(text)
        elif self._waiting and not text:
            text = self._waiting.popleft()
        if (
            row.get("operation") in ("remove", "popAll")
            and text
            and text.strip() not in self._recorded
        ):
            self._removed[text.strip()] = row

    def note_recorded(self, text: str) -> None:
        """Another row holds this prompt, before or after it leaves the queue."""
        if not self._removed.pop(text.strip(), None) and self._waiting:
            self._recorded.add(text.strip())

    def take_unrecorded(self) -> dict[str, Row]:
        """The prompts that left the queue with no row of their own, each with its removal."""
        removed, self._removed = self._removed, {}
        return removed
