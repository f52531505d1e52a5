"""A private channel's id changes."""

import pytest

from brain.evidence.channel_ids import change_channel_id
from policies.access import THE_OPERATOR
from policies.labels import Audience
from tests.support import all_notes, channel, day, message, remember, sync, texts

OLD, NEW = Audience.channel("GOLD"), Audience.channel("CNEW")


@pytest.mark.parametrize(("reconnected", "home"), [(False, "CNEW"), (True, "GOLD")])
def test_notes_follow_and_evidence_moves_unless_it_is_read_afresh(brain, reconnected, home):
    sync(brain, channel("GOLD", OLD), [day(message("hello", channel_id="GOLD"), channel_id="GOLD")])
    remember(brain, "The lease ends in March.", THE_OPERATOR, OLD, "GOLD")
    if reconnected:
        sync(brain, channel("CNEW", NEW), [])
    for _ in range(2):
        with brain.db.write() as tx:
            change_channel_id(tx, "GOLD", "CNEW")
    [note] = all_notes(brain)
    assert (note.labels.audience, note.channels) == (NEW, ("CNEW",))
    assert texts(brain) == {f"slack:{home}:2026-03-02": ["hello"]}
