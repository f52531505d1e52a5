"""Buttons, forms and queued jobs of version 0.1.0 still mean what they meant."""

import pytest

from bot import intents, job_kinds, requests
from bot.intents import Choice, NoteFields, Said
from brain.jobs.queue import Job
from policies.evidence import Speaker
from policies.notes import Kind

REACTION = {"ts": "1.0", "emoji": "x", "event_ts": "2.0"}
SAID = {"ts": "1.0", "quote": "Hi", "url": None, "author": "Ana", "author_id": "U1"}
FORM = {"kind": "decision", "project": ""}
RELEASED_WORDS = """remember save_message save_form recall says_who source page changes pending home
    promote keep_both reject hold confirm retire undo take_back edit_form edit similar merge share
    forget erase connect disconnect status mute unmute token help""".split()


def loaded(verb, args):
    where = {"surface": "card", "channel": "C1", "thread_ts": None, "response_url": None}
    payload = {"id": "1", "verb": verb, "person_id": "U1", "text": "", "args": args, "seconds": 1.0}
    job = Job(1, "slack_ask", "1", payload | where, 1, "")
    return requests.load(job_kinds.REQUEST.payload_of(job))


def test_every_released_word_is_still_an_intent():
    assert set(RELEASED_WORDS) <= set(intents.BY_WORD)


@pytest.mark.parametrize(
    ("verb", "args", "meant"),
    [
        ("promote", {"replacing": True, "note": 3, "queue": True}, intents.Promote(3, True)),
        ("keep_both", {"note": 3, "anyway": True}, intents.KeepBoth(3, anyway=True)),
        ("hold", {"notes": [3, 4]}, intents.DecideAll(Choice.HOLD, [3, 4])),
        ("reject", REACTION, intents.React("1.0", "x", "2.0", Choice.REJECT)),
        ("take_back", REACTION, intents.TakeBack("1.0", "x", "2.0")),
        ("save_message", REACTION, intents.SaveMessage("1.0")),
        ("page", {"page": 2, "passage": 7, "version": 9}, intents.TurnPage(7, 2, 9)),
        ("edit", {"note": 3, "form": FORM}, intents.Edit(3, NoteFields(Kind.DECISION, ""))),
        (
            "save_form",
            {"said": SAID | {"speaker": "member", "forwarded": False}, "whole": "d", "form": FORM},
            intents.SaveForm(
                Said(**SAID, speaker=Speaker.MEMBER, forwarded=False),
                "d",
                NoteFields(Kind.DECISION, ""),
            ),
        ),
        ("forget", {}, intents.Forget()),
        ("help", {"unknown": "stats"}, intents.Help("stats")),
    ],
)
def test_released_arguments_load_and_survive_being_stored_again(verb, args, meant):
    request = loaded(verb, args)
    assert request.intent == meant
    assert requests.load(requests.dump(request)) == request


def test_a_released_dm_keeps_its_message():
    request = loaded("recall", {"message": {"ts": "1.0"}, "direct": True})
    assert (request.message, request.direct) == ({"ts": "1.0"}, True)
