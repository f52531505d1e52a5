"""Tries on the real Slack what Sayso assumes of it, with words of Sayso's own."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from bot.blocks import samples
from bot.cards import outbox
from connectors.slack.api import SlackApi, SlackError, SlackNotFoundError
from connectors.slack.channels import fetch_message
from connectors.slack.messages import is_sent_by
from connectors.slack.workspace import Record, is_member
from policies.errors import SaysoError
from sayso.doctor.findings import CheckWarningError, NamedCheck
from sayso.doctor.installation import review_channel_of
from sayso.wiring import Services

_CHANNEL_FIELDS = ("is_private", "is_archived", "is_shared", "is_member", "num_members")


def _directory(services: Services) -> str:
    api, identity = services.slack, services.directory.identity
    people = api.call("users.list", limit=200)["members"]
    channels = api.call("conversations.list", limit=20)["channels"]
    api.call("users.conversations", types="private_channel", limit=1)
    active = [each for each in people if not each.get("deleted")]
    expected = {
        "auth.test names the bot": identity.user_id and identity.bot_id,
        "users.list holds a full member": any(is_member(each, identity) for each in people),
        "users.list tells guests apart": all("is_restricted" in each for each in active),
    } | {
        f"conversations.list gives {field}": all(field in each for each in channels)
        for field in _CHANNEL_FIELDS
    }
    _report(claim for claim, holds in expected.items() if not holds)
    return "People and channels are described as expected."


def _blocks(services: Services) -> str:
    payloads: dict[str, Record] = {
        name: {"blocks": each.blocks} for name, each in samples.messages().items()
    }
    payloads |= {name: {"view": view} for name, view in samples.views().items()}
    refused = []
    for name, payload in payloads.items():
        try:
            services.slack.call("blocks.validate", **payload)
        except SlackError as error:
            if error.code == "unknown_method":
                raise CheckWarningError("This Slack does not offer blocks.validate.") from None
            if error.is_general:
                raise
            refused.append(f"{name} ({' '.join([error.code, *error.pointers])})")
    if refused:
        raise SaysoError(f"Slack refuses the {', the '.join(refused)}. Please report this.")
    return f"Slack accepts all {len(payloads)} samples."


def _test_card(services: Services) -> str:
    if not (channel := review_channel_of(services)):
        raise SaysoError("It goes in the review channel, so choose one first.")
    with _cleaning_up(services, channel):
        _report(_card_differences(services, channel))
    return "Posted, updated, found and deleted."


def _card_differences(services: Services, channel: str) -> Iterator[str]:
    api, key = services.slack, "doctor"
    first, second = samples.trial_card(1), samples.trial_card(2)
    ts = outbox.send_message(api, channel, None, key, first)
    try:
        api.call("chat.update", channel=channel, ts=ts, text=second.text, blocks=second.blocks)
        listed = next((each for each in _latest(api, channel) if each["ts"] == ts), None)
        fetched = fetch_message(api, channel, ts)
    finally:
        _delete(api, channel, ts)
    if listed is None:
        yield "conversations.history lists a card that was just posted"
    else:
        if outbox.key_of(listed) != key:
            yield "a card keeps its metadata"
        if not is_sent_by(listed, services.directory.identity):
            yield "a card names Sayso as its sender"
        if listed.get("text") != second.text or len(listed.get("blocks", ())) != len(second.blocks):
            yield "an update replaces a card's text and blocks"
    if fetched is None:
        yield "conversations.replies finds a message by its timestamp"
    if fetch_message(api, channel, ts) is not None:
        yield "a deleted card is gone"


@contextmanager
def _cleaning_up(services: Services, channel: str) -> Iterator[None]:
    """Delete what is left, which includes a post that seemed to fail and a killed run's card."""
    identity = services.directory.identity
    try:
        yield
    finally:
        try:
            for message in _latest(services.slack, channel):
                if is_sent_by(message, identity) and samples.is_trial_card(message.get("text", "")):
                    _delete(services.slack, channel, message["ts"])
        except SlackError as error:
            raise SaysoError(f"{error} Delete any test card left in the review channel.") from None


def _delete(api: SlackApi, channel: str, ts: str) -> None:
    with suppress(SlackNotFoundError):  # An attempt whose answer was lost has deleted it.
        api.call("chat.delete", channel=channel, ts=ts)


def _latest(api: SlackApi, channel: str) -> list[Record]:
    page = api.call("conversations.history", channel=channel, include_all_metadata=True, limit=200)
    return list(page["messages"])


def _report(unmet: Iterable[str]) -> None:
    if claims := "; ".join(unmet):
        raise SaysoError(f"Sayso expects this, and it is not so: {claims}. Please report it.")


CHECKS: tuple[NamedCheck, ...] = (
    ("directory", _directory, "bot token"),
    ("blocks", _blocks, "bot token"),
    ("test card", _test_card, "review channel"),
)
