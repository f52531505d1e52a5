"""The digests of texts that have left an index, so that their vectors can be dropped from SQL."""

from collections.abc import Collection
from pathlib import Path


class ReplacedTexts:
    """Add and remove only under the index's lock."""

    def __init__(self, folder: Path) -> None:
        self._list = folder / "replaced"
        self._unknown = folder / "replaced.unknown"

    @property
    def unknown(self) -> bool:
        """Whether texts may have gone before this index was built. A full sweep finds them."""
        return self._unknown.exists()

    def mark_unknown(self) -> None:
        self._unknown.touch()

    def mark_known(self) -> None:
        self._unknown.unlink(missing_ok=True)

    def digests(self) -> set[str]:
        return (
            set(self._list.read_text("ascii", "ignore").split()) if self._list.exists() else set()
        )

    def add(self, digests: Collection[str]) -> None:
        if any(digests):
            with self._list.open("a") as file:
                file.write("".join(f" {digest} " for digest in digests))

    def remove(self, digests: set[str]) -> None:
        if self._list.exists():
            draft = self._list.with_suffix(".new")
            draft.write_text(" ".join(self.digests() - digests))
            draft.replace(self._list)
