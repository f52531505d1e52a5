from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from brain.evidence import connections
from brain.jobs import kinds, maintenance, queue
from policies.access import THE_OPERATOR
from tests.support import channel
from tests.workers.support import CHORE, REPLY, add, rows, states

KINDS = [REPLY.name, CHORE.name, kinds.SYNC.name]


def claim(db, job_id):
    return queue.claim(db, job_id, KINDS)


def park(db, clock, key):
    job_id = add(db, REPLY, key, {"n": 1})
    for _ in range(queue.MAX_ATTEMPTS):
        queue.fail(db, claim(db, job_id), "It broke.")
        clock.advance(hours=1)
    return job_id


def test_rule_10_a_job_exists_and_wakes_a_worker_only_if_its_cause_commits(db):
    woken = []
    db.wake = lambda job_id: woken.append((job_id, states(db)))
    with pytest.raises(ZeroDivisionError), db.write() as tx:
        queue.enqueue(tx, REPLY, "lost")
        raise ZeroDivisionError
    job_id = add(db, REPLY, "kept")
    assert woken == [(job_id, ["due"])]


def test_rule_10_a_redelivered_event_is_one_job_even_once_it_is_done(db):
    queue.finish(db, claim(db, add(db, REPLY, "Ev1", {"text": "hello"}, once=True)))
    assert add(db, REPLY, "Ev1", {"text": "hello"}, once=True) is None
    assert [(row.state, row.payload) for row in rows(db)] == [("done", None)]


def test_one_of_many_claimants_gets_the_job(db):
    job_id = add(db, REPLY)
    with ThreadPoolExecutor(8) as pool:
        assert len(list(filter(None, pool.map(claim, [db] * 8, [job_id] * 8)))) == 1


def test_rule_10_a_dead_workers_job_falls_due_and_its_lease_is_void(db, clock):
    first = claim(db, add(db, REPLY))
    assert queue.overdue(db, KINDS) == []
    clock.advance(seconds=16)
    second = claim(db, *queue.overdue(db, KINDS))
    queue.finish(db, first)
    assert states(db) == ["running"]
    assert queue.renew(db, [first, second]) == [first]


def test_asking_while_it_runs_adds_one_more_pass(db):
    job = claim(db, add(db, CHORE))
    add(db, CHORE)
    add(db, CHORE)
    queue.finish(db, job)
    queue.finish(db, claim(db, job.id))
    assert states(db) == ["done"]


def test_live_jobs_come_first(db):
    chore, reply = add(db, CHORE), add(db, REPLY)
    assert queue.overdue(db, KINDS) == [reply, chore]


def test_a_job_is_seized_even_if_postponed_but_never_from_its_holder(db):
    job = claim(db, add(db, CHORE))
    assert queue.seize(db, CHORE, "") is None
    queue.postpone(db, job, 600)
    assert queue.seize(db, CHORE, "").id == job.id


def test_a_job_that_keeps_failing_is_parked_until_it_is_retried(db, clock):
    first, second = park(db, clock, "a"), park(db, clock, "b")
    assert queue.overdue(db, KINDS) == []
    assert maintenance.retry(db, [second]) == [maintenance.ParkedJob(second, "reply", "It broke.")]
    again = claim(db, second)
    assert (again.attempts, again.payload) == (1, {"n": 1})
    assert [job.id for job in maintenance.retry(db)] == [first]


def test_only_rows_long_finished_are_pruned(db, clock):
    park(db, clock, "parked")
    add(db, REPLY, "waiting")
    for key in ("old", ""):
        queue.finish(db, claim(db, add(db, CHORE, key)))
    clock.advance(days=8)
    queue.finish(db, claim(db, add(db, CHORE, "recent")))
    assert maintenance.prune(db) == 1
    assert [row.key for row in rows(db)] == ["parked", "waiting", "", "recent"]


def test_recurring_work_is_due_once_a_period_however_often_beats_ask(db, clock):
    runs = 0
    for _ in range(12):
        for _beat in range(2):
            maintenance.enqueue_periodic(db, {CHORE: timedelta(minutes=55)})
            for job_id in queue.overdue(db, KINDS):
                job = claim(db, job_id)
                maintenance.enqueue_periodic(db, {CHORE: timedelta(minutes=55)})
                queue.finish(db, job)
                runs += 1
        clock.advance(minutes=20)
    assert runs == 4


def test_only_scheduled_connections_are_synced_again(brain, clock):
    db = brain.db
    kept, dropped = (connections.connect(brain, channel(c), THE_OPERATOR) for c in ("CA", "CB"))
    connections.disconnect(brain, dropped.id, THE_OPERATOR)
    for job_id in queue.overdue(db, KINDS):
        queue.finish(db, claim(db, job_id))
    clock.advance(minutes=16)
    maintenance.enqueue_periodic(db, {kinds.SYNC: timedelta(minutes=15)})
    assert [row.key for row in rows(db, kinds.SYNC) if row.state == "due"] == [str(kept.id)]


def test_a_stall_is_a_missing_pulse_or_live_work_left_waiting(db, clock):
    def stall():
        with db.read() as tx:
            return maintenance.stall(tx)

    add(db, CHORE)
    maintenance.record_heartbeat(db)
    clock.advance(minutes=2)
    assert "No worker" in stall()
    add(db, REPLY)
    maintenance.record_heartbeat(db)
    assert stall() is None
    clock.advance(minutes=2)
    maintenance.record_heartbeat(db)
    assert "Live work" in stall()
