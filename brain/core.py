"""What every use case is given."""

from dataclasses import dataclass

from brain.db.database import Database
from brain.llm.client import LanguageModel
from brain.search import Search
from policies.curator import Curator, careful_curator


@dataclass(frozen=True)
class Brain:
    """The store, its index, and the team's choices about review."""

    db: Database
    search: Search
    curator: Curator = careful_curator
    auto_promote: bool = True
    cards_per_day: int = 10
    reviewers: frozenset[str] = frozenset()
    llm: LanguageModel | None = None
