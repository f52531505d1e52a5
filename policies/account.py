"""The one account of a note: whose words it holds, and who stood behind them.

It is derived from the log, and every surface words it through `Account.in_words`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from policies.access import SAYSO
from policies.actions import Action
from policies.log import LogLine, standing
from policies.states import ONCE_CANON, WAITING, State


@dataclass(frozen=True, slots=True)
class Version:
    """What an account needs to know of one version of a note."""

    body: str
    author: str | None
    claimed_by: str | None
    drawn: bool
    log: Sequence[LogLine]


@dataclass(frozen=True, slots=True)
class Account:
    """Each field is a person's name. A saver or approver is named only for words that they saw."""

    said_by: str | None = None
    """Who first said it. Where Sayso drew the note, this is who it was drawn from."""
    outside_team: bool = False
    """The speaker is a guest or an outsider, so the note is their claim whoever approved it."""
    drawn: bool = False
    imported: bool = False
    reworded_by: tuple[str, ...] = ()
    """In order, so the present words are the last one's."""
    saved_by: str | None = None
    merged_by: str | None = None
    shared_by: str | None = None
    """Who asked for the whole team to see it."""
    held_by: str | None = None
    """Who put it on hold, for as long as that lasts."""
    approved_by: str | None = None
    rejected_by: str | None = None

    @property
    def in_words(self) -> str:
        """Such as "said by Ana, saved by Ben". It holds names, so escape it like any text."""
        own_words = self.said_by if not (self.drawn or self.outside_team) else None
        roles = (
            ("saved", None if self.saved_by == self.said_by else self.saved_by),
            ("merged", self.merged_by),
            ("approved", None if self.approved_by == own_words else self.approved_by),
            ("rejected", self.rejected_by),
        )
        return ", ".join([*self._wording(), *(f"{did} by {who}" for did, who in roles if who)])

    def as_json(self) -> dict[str, object]:
        """The fields that apply."""
        return {name: value for name in self.__slots__ if (value := getattr(self, name))}

    def _wording(self) -> list[str]:
        speaker = self.said_by or "a teammate"
        made = "imported from Commonwealth" if self.imported else "drawn by Sayso"
        source = [made] if self.drawn else [f"said by {speaker}"]
        if self.outside_team:
            source = [f"said by {speaker}, from outside the team", *[made] * self.drawn]
        if not self.reworded_by:
            return source
        reworded = f"reworded by {' then '.join(self.reworded_by)}"
        if self.drawn or self.outside_team:
            return [*source, reworded]
        if self.reworded_by == (speaker,):
            return source
        return [f"{reworded} from what {speaker} said"]


def account_of(versions: Sequence[Version]) -> Account:
    """The account of the last of these versions, each of which was made from the one before."""
    account = _first(versions[0])
    for earlier, version in zip([None, *versions], versions, strict=False):
        if earlier:
            account = _revised(account, earlier, version)
        for line in standing(version.log):
            account = _decided(account, line, is_last=version is versions[-1])
    return _as_claim(account, versions[-1].claimed_by)


def _first(version: Version) -> Account:
    made = version.log[0] if version.log else None
    saver = made.actor if made and made.action is Action.SAVE else None
    return Account(
        said_by=version.author or (None if version.drawn else saver),
        drawn=version.drawn,
        imported=made is not None and made.action is Action.IMPORT,
        saved_by=saver,
    )


def _revised(account: Account, earlier: Version, version: Version) -> Account:
    made = version.log[0]
    if version.body != earlier.body:
        editors = (*(name for name in account.reworded_by if name != made.actor), made.actor)
        account = replace(account, reworded_by=editors, saved_by=None, approved_by=None)
    if made.after in WAITING:
        account = replace(account, approved_by=None)
    if made.action is Action.MERGE:
        return replace(account, merged_by=made.actor)
    return replace(account, shared_by=made.actor) if made.action is Action.GRADUATE else account


def _decided(account: Account, line: LogLine, *, is_last: bool) -> Account:
    if line.action is Action.HOLD:
        return replace(account, held_by=line.actor)
    # An edit withdraws the held version, and the hold goes on in the next.
    if line.action is Action.RELEASE or line.after not in (State.PENDING, State.WITHDRAWN):
        account = replace(account, held_by=None)
    if line.before in WAITING and line.after in ONCE_CANON and line.actor_id != SAYSO.id:
        return replace(account, approved_by=line.actor)
    # A no to sharing a note is no verdict on what it says.
    if line.after is State.REJECTED and is_last and not account.shared_by:
        return replace(account, rejected_by=line.actor)
    return account


def _as_claim(account: Account, claimed_by: str | None) -> Account:
    """A teammate who put an outsider's claim in other words did not thereby say it."""
    if claimed_by is None:
        return account
    teammate = [account.said_by] if account.said_by and account.said_by != claimed_by else []
    editors = tuple(dict.fromkeys([*teammate, *account.reworded_by]))
    return replace(account, said_by=claimed_by, outside_team=True, reworded_by=editors)
