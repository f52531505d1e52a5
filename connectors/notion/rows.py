"""Lists a data source of any size, although one query stops at 10,000 rows."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from connectors.notion.api import NotionApi
from connectors.notion.objects import Json
from policies.errors import UnreadableError


def all_rows(api: NotionApi, data_source: str, created_from: str | None) -> Iterator[Json]:
    """Every row created at or after a time, oldest first. Rows at a seam come twice."""
    crowded = False
    while True:
        reached, capped = created_from, False
        for batch in api.rows(data_source, created_from):
            capped = (batch.get("request_status") or {}).get("type") == "incomplete"
            for row in batch["results"]:
                reached = row.get("created_time", reached)
                yield row
        if not capped:
            break
        if reached == created_from:
            crowded = True
            if reached is None:
                break
            reached = (datetime.fromisoformat(reached) + timedelta(minutes=1)).isoformat()
        created_from = reached
    if crowded:
        raise UnreadableError(
            "More rows were created in one minute than Notion will list. Split the database."
        )
