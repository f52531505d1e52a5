"""How values that SQL has no type for are stored."""

from datetime import UTC, datetime

import sqlalchemy as sa

from policies.labels import Audience


class Moment(sa.TypeDecorator[datetime]):
    """An aware time, kept as Unix seconds so that both databases compare it alike."""

    impl = sa.Double
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: sa.Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class StoredAudience(sa.TypeDecorator[Audience]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Audience | None, dialect: sa.Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Audience | None:
        return None if value is None else Audience(*value.split(":", 1))


class ProjectIds(sa.TypeDecorator[tuple[int, ...]]):
    """A few projects' ids, kept as text such as "3,7". None at all is NULL."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: tuple[int, ...] | None, dialect: sa.Dialect) -> str | None:
        return ",".join(map(str, value)) if value else None

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> tuple[int, ...]:
        return tuple(map(int, value.split(","))) if value else ()
