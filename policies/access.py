"""Rule 7: check who can read the reply, not only who asked. Every surface decides here."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from policies.labels import TEAM, Audience


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in Slack. A member is full, active and human; `channels` are their private ones."""

    id: str
    name: str
    member: bool
    channels: frozenset[str] = frozenset()
    admin: bool = False
    """Whether Slack calls them an admin or an owner of the workspace."""


class Privacy(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    DIRECT = "direct"


@dataclass(frozen=True, slots=True)
class ListedChannel:
    """What a list of channels says of one. If this changes, so may who can read it."""

    public: bool
    shared: bool
    headcount: int


@dataclass(frozen=True, slots=True)
class Conversation:
    """A place to speak. `outsiders` is true if a guest or outsider is in it, or we cannot tell."""

    id: str
    name: str
    privacy: Privacy
    outsiders: bool


class Directory(Protocol):
    """Who people are now. Anyone unknown comes back as a non-member."""

    def person(self, person_id: str) -> Person: ...


@dataclass(frozen=True, slots=True)
class Clearance:
    """The audiences that a reply may draw on. Only the operator's is unlimited."""

    audiences: frozenset[Audience] = frozenset()
    unlimited: bool = False

    def allows(self, audience: Audience) -> bool:
        return self.unlimited or audience in self.audiences


OPERATOR = Clearance(unlimited=True)
NO_CLEARANCE = Clearance()


def clearance_of(audience: Audience) -> Clearance:
    """What everyone in an audience, now or later, is sure to be allowed to read."""
    return Clearance(frozenset({TEAM, audience}))


def clearance_for(asker: Person | None, conversation: Conversation | None = None) -> Clearance:
    """What may be shown to `asker` alone or, given a conversation, said in the open there.

    A card that nobody asked for has no asker. A channel's history outlasts its present members,
    so an open reply never counts on what they happen to share.
    """
    if asker is not None and not asker.member:
        return NO_CLEARANCE
    if conversation is not None and conversation.outsiders:
        return NO_CLEARANCE
    if conversation is not None and conversation.privacy is not Privacy.DIRECT:
        return clearance_of(audience_in(conversation, ""))
    if asker is None:
        return NO_CLEARANCE
    channels = map(Audience.channel, asker.channels)
    return Clearance(frozenset({TEAM, Audience.person(asker.id), *channels}))


def audience_in(conversation: Conversation, saver_id: str) -> Audience:
    """The audience that a save takes from its conversation."""
    if conversation.privacy is Privacy.PUBLIC:
        return TEAM
    if conversation.privacy is Privacy.PRIVATE:
        return Audience.channel(conversation.id)
    return Audience.person(saver_id)


@dataclass(frozen=True, slots=True)
class Actor:
    """Whoever asks for something: their name for the log, and what they may read."""

    id: str
    name: str
    clearance: Clearance
    admin: bool = False
    """A workspace admin, or the operator. It widens what they may do, never what they may read."""

    @classmethod
    def of(cls, person: Person) -> "Actor":
        return cls(person.id, person.name, clearance_for(person), person.member and person.admin)


THE_OPERATOR = Actor("operator", "the operator", OPERATOR, admin=True)
SAYSO = Actor("sayso", "Sayso", OPERATOR)


def may_decide(actor: Actor, audience: Audience, reviewers: Collection[str]) -> bool:
    """Whether someone may decide a note. What is one person's alone is theirs to decide."""
    if not actor.clearance.allows(audience):
        return False
    if actor.clearance.unlimited or audience == Audience.person(actor.id):
        return True
    return not reviewers or actor.id in reviewers


def may_set_up(actor: Actor, reviewers: Collection[str]) -> bool:
    """Whether someone may set Sayso up in Slack. Naming no reviewers does not open this to all."""
    return actor.clearance.allows(TEAM) and (actor.admin or actor.id in reviewers)


def may_manage_project(actor: Actor, lead: str | None, reviewers: Collection[str]) -> bool:
    """Whether someone may do more than add to a project. Anyone may until someone is in charge."""
    in_charge = {*reviewers, lead} - {None}
    return not in_charge or actor.id in in_charge or actor.admin


def may_destroy(
    actor: Actor, audience: Audience, keepers: Collection[str | None], reviewers: Collection[str]
) -> bool:
    """Whether someone may forget or disconnect a thing.

    Its `keepers` are the ids of whoever wrote, approved or connected it, and of its project's lead.
    Unlike deciding, this is not open to every member when no reviewers are named.
    """
    if not actor.clearance.allows(audience):
        return False
    own = actor.id in keepers or audience == Audience.person(actor.id)
    return own or actor.admin or actor.id in reviewers
