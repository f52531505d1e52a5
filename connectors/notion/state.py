"""The checkpoint. It holds no queue, so its size does not grow with the tree."""

from datetime import datetime

from pydantic import BaseModel

from connectors.notion.objects import Kind
from policies.reader import Checkpoint

MAX_DEPARTED = 200


class State(BaseModel):
    """What one run leaves for the next."""

    since: datetime
    """Edits from before this moment have been searched for."""
    swept: datetime
    """When the last sweep ended."""
    sweep_after: str | None = None
    """How far the sweep under way has come."""
    sweep_all: bool = False
    """Set when pages are stored but their checkpoint was dropped, to have them all read again."""
    rows_from: dict[str, str] = {}
    """For each data source being listed, the creation time that it has reached."""
    failed: dict[str, Kind] = {}
    """What to try again."""
    unlisted: list[str] = []
    """Pages that search left out although they still exist."""
    departed: list[str] = []
    """What was removed last. If it is shared again, no edit time will tell."""
    surveyed: bool = False
    """Whether all of search was gone through once, for the pages in parts that are left out."""

    def note_departed(self, id: str) -> None:
        self.departed = [*self.departed[1 - MAX_DEPARTED :], id]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.model_dump(mode="json"))
