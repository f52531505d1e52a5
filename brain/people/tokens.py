"""Personal tokens for coding agents. Only a token's hash is stored."""

import hashlib
import secrets

import sqlalchemy as sa

from brain.db.database import Database
from brain.db.tables import tokens


def issue(db: Database, person_id: str) -> str:
    """A new token for this person, which replaces any that they had."""
    token = f"sayso_0{secrets.token_hex(24)}"  # A shape that redaction recognises.
    with db.write() as tx:
        tx.execute(tokens.delete().where(tokens.c.person_id == person_id))
        row = {"digest": _hashed(token), "person_id": person_id}
        tx.execute(tokens.insert(), row)
    return token


def revoke(db: Database, person_id: str) -> bool:
    """Say whether this person had a token to revoke."""
    with db.write() as tx:
        return bool(tx.execute(tokens.delete().where(tokens.c.person_id == person_id)).rowcount)


def holder(db: Database, token: str) -> str | None:
    """Whose token this is. Whether they may still read anything is for Slack to say."""
    with db.read() as tx:
        query = sa.select(tokens.c.person_id).where(tokens.c.digest == _hashed(token))
        return tx.execute(query).scalar()


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
