from dataclasses import replace

import pytest
import sqlalchemy as sa

from brain.db import tables
from brain.erasure.passages import empty_passages
from brain.jobs.kinds import TAG
from policies.evidence import PassageKind
from sayso.sandbox.server import Fault
from tests.support import channel, day, load_sources, message, stored_passages
from tests.workers.support import add
from workers import job_handlers
from workers.runner import JobRunner


@pytest.fixture(autouse=True)
def tagger(server):
    topics = ["Parcel", "kiwi", "logistics"]
    server.script["passages"] = lambda data: {
        "passages": [
            {"passage": each["passage"], "purpose": "question", "topics": topics}
            for each in data["passages"]
        ]
    }


def load(brain, *passages):
    load_sources(replace(brain, llm=None), channel(), day(*passages))


def parcels(count):
    return [message(f"Where is parcel {n}?", n) for n in range(count)]


def tags(brain):
    return [row.tags for row in stored_passages(brain)]


def work(brain):
    add(brain.db, TAG)
    return JobRunner(brain.db, job_handlers.handlers(brain, None)).drain([TAG])


def test_an_import_tags_nothing_and_the_job_tags_each_message_once(brain, server):
    load_sources(brain, channel(), day(*parcels(25)))
    assert (server.count(), tags(brain)) == (0, [None] * 25)
    work(brain)
    work(brain)
    assert (server.count(), tags(brain)) == (2, [["question", "parcel"]] * 25)


def test_only_messages_and_analysis_are_sent(brain, server):
    kinds = list(PassageKind)
    load(brain, *(replace(message(kind.value, n), kind=kind) for n, kind in enumerate(kinds)))
    work(brain)
    assert {each["text"] for each in server.prompts[0].data["passages"]} == {"message", "analysis"}


def test_the_newest_go_first_and_half_the_cap_is_left_for_live_work(brain):
    load(brain, *parcels(25))
    brain.llm.daily_calls = 2
    work(brain)
    assert [bool(each) for each in tags(brain)] == [False] * 5 + [True] * 20
    assert brain.llm.check()


def test_a_tag_holds_no_word_of_another_passage(brain):
    load(brain, message("Where is the parcel?"), message("Who has the kiwi?", 1))
    work(brain)
    assert tags(brain) == [["question", "parcel"], ["question", "kiwi"]]


def test_an_outage_leaves_passages_for_later_and_a_bad_reply_does_not_block_older_ones(
    brain, server, clock
):
    load(brain, *parcels(21))
    server.fail_next("", Fault.BAD_GATEWAY)
    work(brain)
    assert tags(brain) == [None] * 21
    clock.advance(minutes=10)
    server.script.clear()
    work(brain)
    assert tags(brain) == [None] + [[]] * 20


@pytest.mark.parametrize("during_the_call", [False, True])
def test_tags_are_erased_with_their_passage(brain, server, during_the_call):
    def erase():
        with brain.db.write() as tx:
            empty_passages(tx, [1])

    load(brain, *parcels(1))
    reply = server.script["passages"]
    if during_the_call:
        server.script["passages"] = lambda data: erase() or reply(data)
    work(brain)
    erase()
    with brain.db.read() as tx:
        assert tx.execute(sa.select(tables.passages.c.tags)).scalars().all() == [None]
