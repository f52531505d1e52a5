"""The one reading of Slack messages, for exports, the Web API and events."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from connectors.slack.content import content_of, forwarded_words
from connectors.slack.mrkdwn import plain_text
from connectors.slack.refs import is_day, permalink, ref_of, thread_of, time_of
from connectors.slack.workspace import Identity, Record, Workspace, name_of, role_of
from policies.evidence import Form, Passage, PassageKind, Source, Speaker

SPOKEN = frozenset({None, "thread_broadcast", "file_share", "me_message", "bot_message"})
"""The subtypes that hold someone's words. Slack adds kinds of notice without documenting them."""

TOUCHED = "touched"
"""The stamp left by an event or an export. No listing has it, so the next one is compared.

Otherwise a message whose posting we heard of, but not its deletion, would stay for ever.
"""

MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")

MISSHAPEN = (AttributeError, KeyError, TypeError, ValueError, RecursionError)
"""What reading a record raises when it is not shaped as Slack shapes it."""


@dataclass(frozen=True, slots=True)
class Channel:
    """A channel whose messages are being read. `title` is `#name`."""

    id: str
    title: str
    workspace: Workspace

    def passage(self, message: Record, omitted: Counter[str] | None = None) -> Passage | None:
        """A message as a passage, or None if it is no evidence. Omissions are counted."""
        omitted = Counter() if omitted is None else omitted
        try:
            return self._passage(message, omitted)
        except MISSHAPEN:
            omitted["malformed_messages"] += 1
            return None

    def source(
        self,
        key: str,
        messages: Iterable[Record],
        *,
        as_of: datetime | None = None,
        whole: bool = False,
        stamp: str = TOUCHED,
        deleted: dict[str, datetime] | None = None,
    ) -> Source:
        """The source that holds `messages`. `key` is their `source_key`."""
        omitted: Counter[str] = Counter()
        deleted = deleted or {}
        passages = (self._evidence(message, omitted) for message in messages)
        kept = {each.key: each for each in passages if each and each.key not in deleted}
        ref = ref_of(self.id, key)
        return Source(
            ref=ref,
            title=self.title,
            form=Form.CHAT,
            passages=[kept[ts] for ts in sorted(kept, key=lambda ts: float(ts or 0))],
            url=permalink(self.workspace.identity, self.id, "" if is_day(key) else key),
            as_of=as_of,
            whole=whole and "malformed_messages" not in omitted,
            deleted=deleted,
            stamp=stamp,
            opened_by=None if is_day(key) else ref,
            omitted=dict(omitted),
        )

    def _evidence(self, message: Record, omitted: Counter[str]) -> Passage | None:
        """What is said to Sayso is left out, or an old question would be its own best answer."""
        passage = self.passage(message, omitted)
        if passage and any(map(self._is_sayso, MENTION.findall(str(message.get("text"))))):
            omitted["messages_to_sayso"] += 1
            return None
        return passage

    def _is_sayso(self, user_id: str) -> bool:
        if ours := self.workspace.identity.user_id:
            return user_id == ours
        user = self.workspace.user(user_id) or {}
        return bool(user.get("is_bot")) and (name_of(user) or "").casefold() == "sayso"

    def _passage(self, message: Record, omitted: Counter[str]) -> Passage | None:
        identity = self.workspace.identity
        if message.get("subtype") not in SPOKEN:
            omitted["notices"] += 1
            return None
        if is_own(message, identity):
            omitted["own_messages"] += 1
            return None
        content = content_of(message)
        omitted.update(content.omitted)
        forwards = [each for each in content.forwards if not self._forwards_own(each)]
        text = self._text(content.words, forwards)
        if not text:
            omitted["empty_messages"] += 1
            return None
        author, author_id, speaker = self._author(message)
        if len(forwards) == 1 and not content.words:
            author, author_id = self._forwarded_author(forwards[0]), forwards[0].get("author_id")
        ts, edited = message["ts"], message.get("edited")
        return Passage(
            text=text,
            kind=PassageKind.MESSAGE,
            key=ts,
            ref=ref_of(self.id, ts),
            url=permalink(identity, self.id, ts, thread_of(message)),
            author=author,
            author_id=str(author_id) if author_id else None,
            speaker=Speaker.OUTSIDER if forwards else speaker,
            at=time_of(ts),
            edited_at=time_of(edited["ts"]) if edited and edited.get("ts") else None,
        )

    def _text(self, own_words: str, forwards: list[Record]) -> str:
        parts = [plain_text(own_words, self.workspace)]
        for forward in forwards:
            words = plain_text(forwarded_words(forward), self.workspace)
            parts.append(f"Forwarded from {self._forwarded_author(forward)}: {words}")
        return "\n".join(parts).strip()

    def _author(self, message: Record) -> tuple[str, str | None, Speaker]:
        user_id = message.get("user")
        if message.get("bot_id") or message.get("subtype") == "bot_message":
            name = message.get("username") or name_of(message.get("bot_profile"))
            name = name or (user_id and name_of(self.workspace.user(user_id)))
            return str(name or "an app"), user_id, Speaker.MACHINE
        identity = self.workspace.identity
        if user := user_id and self.workspace.user(user_id):
            return name_of(user) or str(user_id), user_id, role_of(user, identity)
        profile = message.get("user_profile") or {}
        foreign = message.get("user_team", identity.team_id) != identity.team_id
        speaker = Speaker.OUTSIDER if foreign or profile.get("is_restricted") else Speaker.UNKNOWN
        return name_of(profile) or str(user_id or "someone"), user_id, speaker

    def _forwarded_author(self, forward: Record) -> str:
        return str(forward.get("author_name") or forward.get("author_subname") or "someone")

    def _forwards_own(self, forward: Record) -> bool:
        original = {"user": forward.get("author_id")}
        if self.workspace.identity.user_id is None:
            original["bot_profile"] = {"name": self._forwarded_author(forward)}
        return is_own(original, self.workspace.identity)


def is_own(message: Record, identity: Identity) -> bool:
    """Rule 9: whether Sayso itself posted a message."""
    ours = (("user", identity.user_id), ("bot_id", identity.bot_id), ("app_id", identity.app_id))
    if any(value and message.get(key) == value for key, value in ours):
        return True
    # An export does not say which app is ours, and a reinstalled app has new ids.
    event_type = (message.get("metadata") or {}).get("event_type") or ""
    app_name = (message.get("bot_profile") or {}).get("name") or ""
    return bool(event_type.startswith("sayso") or app_name.casefold() == "sayso")


def is_sent_by(message: Record, identity: Identity) -> bool:
    """Like `is_own`, by the sender alone: any app can copy a name or a card's metadata."""
    return is_own({key: message.get(key) for key in ("user", "bot_id")}, identity)


def deletion_in(record: Record) -> Record | None:
    """The `ts` and `thread_ts` of the message that a record or an event says was deleted."""
    subtype = record.get("subtype")
    if subtype == "tombstone":  # What is left of a deleted parent whose replies remain.
        return {"ts": record["ts"]}
    if subtype != "message_deleted":
        return None
    was = record.get("previous_message") or record.get("original") or {}
    ts = record.get("deleted_ts") or was.get("ts")
    return {"ts": ts, "thread_ts": was.get("thread_ts")} if ts else None
