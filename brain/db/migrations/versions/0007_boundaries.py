"""Record where each source lies and what each connection covers, leaves out and reads since."""

import sqlalchemy as sa
from alembic import op

from policies.overlap import folders_of, place_key

revision = "0007"
down_revision = "0006"

_SERVICES = {
    "folder": "file",
    "transcripts": "transcript",
    "notion": "notion",
    "productive": "productive",
}


def upgrade() -> None:
    connection = sa.ForeignKey("connections.id", ondelete="SET NULL")
    boundaries = op.create_table(
        "boundaries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("place", sa.Text, nullable=False, index=True),
        sa.Column("standing", sa.Text, nullable=False),
        sa.Column("claimed", sa.Boolean, nullable=False),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("connection_id", sa.BigInteger, connection, index=True),
        sa.Column("audience", sa.Text),
        sqlite_autoincrement=True,
    )
    op.add_column("connections", sa.Column("since", sa.Date))
    op.add_column("connections", sa.Column("excluded", sa.JSON))
    op.add_column("sources", sa.Column("lineage", sa.Text))
    bind = op.get_bind()
    query = sa.text("SELECT id, connector, target FROM connections WHERE connector <> 'slack'")
    found = bind.execute(query).all()
    for row in found:
        service = _SERVICES.get(row.connector)
        root = service and place_key(f"{service}:{row.target}")
        claims = _locate_sources(bind, row.id, root)
        drawn = {"standing": "open", "seq": 0, "connection_id": row.id}
        places = [root, *claims] if root else claims
        op.bulk_insert(boundaries, [{**drawn, "place": p, "claimed": p != root} for p in places])
    if len(found) > 1:
        kv = sa.table("kv", sa.column("key"), sa.column("value", sa.JSON))
        bind.execute(kv.insert().values(key="sources:unsettled", value=True))


def _locate_sources(bind: sa.Connection, connection_id: int, root: str | None) -> list[str]:
    """Give each source its lineage, and return the places of those that lie under no root."""
    query = sa.text("SELECT id, ref, stamp FROM sources WHERE connection_id = :id")
    rows = bind.execute(query, {"id": connection_id}).all()
    holders = {
        row.ref: f"notion:{holder}"
        for row in rows
        if row.ref.startswith("notion:") and row.stamp and (holder := row.stamp.split("|")[2])
    }
    located, claims = [], []
    for row in rows:
        lineage = [*map(place_key, [*_above(row.ref, row.stamp, holders), row.ref])]
        if root not in lineage:
            claims.append(lineage[-1])
        located.append({"id": row.id, "lineage": " ".join(lineage)})
    if located:
        bind.execute(sa.text("UPDATE sources SET lineage = :lineage WHERE id = :id"), located)
    return claims


def _above(ref: str, stamp: str | None, holders: dict[str, str]) -> list[str]:
    """A Notion page's stamp names the page that holds it, and a Productive item's its project."""
    if ref.startswith("productive:") and stamp:
        return ["productive:all", f"productive:{stamp.split(':')[1]}"]
    chain: list[str] = []
    while (holder := holders.get(chain[0] if chain else ref)) and holder not in chain:
        chain.insert(0, holder)
    return chain or folders_of(ref)
