from brain.erasure.forget import forget_notes
from brain.evidence import connections
from brain.jobs import kinds
from policies.access import THE_OPERATOR
from policies.errors import AccessError, UnavailableError
from policies.reader import Checkpoint
from tests.support import Listed, channel, day, message, remember, texts
from tests.workers.support import add, rows, states
from workers import job_handlers
from workers.runner import JobRunner

MONDAY = day(message("Lunch is here"))
TUESDAY = day(message("The printer works", 1440), name="2026-03-03")


def connected(brain, reader):
    stored = connections.connect(brain, channel(), THE_OPERATOR)
    return stored, JobRunner(brain.db, job_handlers.handlers(brain, reader))


def test_rule_10_a_sync_run_twice_stores_and_embeds_once(brain):
    stored, runner = connected(brain, lambda stored: Listed([MONDAY]))
    runner.drain()
    add(brain.db, kinds.SYNC, stored.id)
    assert runner.drain() == 1
    assert list(texts(brain).values()) == [["Lunch is here"]]
    assert brain.search.embed_pending() == 0


def test_a_rate_limited_sync_keeps_what_it_read_and_comes_back(brain, clock):
    readings = [MONDAY, UnavailableError("Wait.", 60)]
    _, runner = connected(brain, lambda stored: Listed(readings))
    runner.drain()
    assert (len(texts(brain)), states(brain.db, kinds.SYNC)) == (1, ["due"])
    readings[1] = TUESDAY
    clock.advance(seconds=61)
    runner.drain()
    assert (len(texts(brain)), states(brain.db, kinds.SYNC)) == (2, ["done"])


def test_a_sync_stops_at_shutdown(brain):
    class Interrupted:
        def read(self, checkpoint, known):
            yield from (MONDAY, Checkpoint({"day": 1}))
            runner.stop()
            yield TUESDAY

    _, runner = connected(brain, lambda stored: Interrupted())
    runner.drain()
    assert len(texts(brain)) == 1
    assert [(row.state, row.attempts) for row in rows(brain.db, kinds.SYNC)] == [("due", 0)]


def test_a_missing_token_is_the_connections_trouble_and_alerts_once(brain):
    stored, runner = connected(brain, lambda stored: Listed([AccessError("Set NOTION_TOKEN.")]))
    runner.drain()
    add(brain.db, kinds.SYNC, stored.id)
    runner.drain()
    with brain.db.read() as tx:
        assert connections.get(tx, stored.id).error == "Set NOTION_TOKEN."
    assert states(brain.db, kinds.ALERT) == ["due"]


def test_a_connection_that_is_disconnected_or_gone_is_not_read(brain):
    read = []
    stored, runner = connected(brain, read.append)
    connections.disconnect(brain, stored.id, THE_OPERATOR)
    add(brain.db, kinds.SYNC, 999)
    runner.drain()
    assert (read, states(brain.db, kinds.SYNC)) == ([], ["done", "done"])


def test_embedding_goes_on_in_slices_until_none_is_left(brain, monkeypatch):
    monkeypatch.setattr(job_handlers, "EMBEDDED_AT_ONCE", 2)
    said = day(*(message(f"Parcel number {n} has arrived", n) for n in range(5)))
    _, runner = connected(brain, lambda stored: Listed([said]))
    runner.drain([kinds.SYNC])
    assert runner.drain([kinds.EMBED]) > 2
    assert brain.search.embed_pending() == 0


def test_scrub_upkeep_and_pruning_finish(brain):
    note = remember(brain, "We invoice Acme on the first of the month")
    forget_notes(brain, [note.id], THE_OPERATOR)
    for kind in job_handlers.PERIODIC:
        add(brain.db, kind)
    JobRunner(brain.db, job_handlers.handlers(brain, None)).drain()
    for kind in (kinds.SCRUB, *job_handlers.PERIODIC):
        assert states(brain.db, kind) == ["done"]
