"""Names for the user ids that Notion gives in place of people."""

from contextlib import suppress

from connectors.notion.api import CapabilityError, NotionApi
from policies.errors import NotFoundError, UnreadableError


class People:
    """Asks about each person at most once in a run."""

    def __init__(self, api: NotionApi) -> None:
        self._api = api
        self._names: dict[str, str | None] = {}
        self._listed = False
        self._permitted = True

    def name(self, id: str) -> str | None:
        """None for someone outside the workspace, or if the integration may not know."""
        if id not in self._names and self._permitted:
            self._look_up(id)
        return self._names.get(id)

    def _look_up(self, id: str) -> None:
        # The list saves a request per member, but it lacks guests and some tokens are denied it.
        if not self._listed:
            with suppress(CapabilityError, UnreadableError):
                self._names |= {user["id"]: user.get("name") for user in self._api.items("users")}
            self._listed = True
        try:
            if id not in self._names:
                self._names[id] = self._api.get(f"users/{id}").get("name")
        except (NotFoundError, UnreadableError):
            self._names[id] = None
        except CapabilityError:
            self._permitted = False
