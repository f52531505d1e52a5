import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from brain.jobs import kinds, queue
from policies.errors import AccessError, RefusedError, UnavailableError
from tests.servers import wait_for
from tests.workers.support import CHORE, REPLY, add, rows, states
from workers import leases
from workers.leases import check_in
from workers.runner import JobRunner


def raising(error):
    def handler(job):
        raise error

    return handler


def until_recalled(job):
    wait_for(check_in)


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def test_a_job_sent_twice_runs_once(db):
    seen = []
    running = JobRunner(db, {REPLY: lambda job: seen.append(job.payload)})
    job_id = add(db, REPLY, payload={"n": 1})
    assert [running.run(job_id), running.run(job_id)] == [True, False]
    assert seen == [{"n": 1}]


def test_draining_runs_what_jobs_cause_and_leaves_other_kinds(db):
    running = JobRunner(db, {REPLY: lambda job: add(db, CHORE), CHORE: lambda job: None})
    add(db, REPLY)
    add(db, kinds.ALERT)
    assert running.drain([CHORE]) == 0
    assert running.drain() == 2
    assert states(db) == ["done", "due", "done"]


def test_a_rate_limit_postpones_and_is_no_failure(db, clock):
    running = JobRunner(db, {REPLY: raising(UnavailableError("Wait.", 30))})
    add(db, REPLY)
    for _ in range(queue.MAX_ATTEMPTS + 1):
        assert running.drain() == 1
        clock.advance(seconds=31)
    assert [(row.state, row.attempts, row.error) for row in rows(db)] == [("due", 0, None)]


@pytest.mark.parametrize(
    ("error", "recorded"),
    [
        (ValueError("the Acme merger"), "ValueError at test_runner.py:"),
        (RefusedError("the Acme merger"), "RefusedError at test_runner.py:"),
        (AccessError("The token was revoked."), "The token was revoked."),
    ],
)
def test_a_failing_job_is_parked_without_anyones_words(db, clock, error, recorded):
    running = JobRunner(db, {REPLY: raising(error)})
    add(db, REPLY)
    while running.drain():
        clock.advance(hours=1)
    [row] = rows(db)
    assert (row.state, row.attempts) == ("parked", queue.MAX_ATTEMPTS)
    assert row.error.startswith(recorded)
    assert "Acme" not in row.error


def test_a_job_that_keeps_killing_its_worker_is_parked_unrun(db, clock):
    job_id, ran = add(db, REPLY), []
    for _ in range(queue.MAX_ATTEMPTS):
        queue.claim(db, job_id, [REPLY.name])
        clock.advance(seconds=16)
    JobRunner(db, {REPLY: ran.append}).drain()
    assert (ran, states(db)) == ([], ["parked"])


def test_a_long_job_keeps_its_lease(db, clock, monkeypatch):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.01)

    def outlast_the_lease(job):
        clock.advance(minutes=5)
        wait_for(lambda: not queue.overdue(db, [CHORE.name]))

    add(db, CHORE)
    JobRunner(db, {CHORE: outlast_the_lease}).drain()
    assert [(row.state, row.attempts) for row in rows(db)] == [("done", 1)]


def test_a_job_stops_once_another_worker_has_its_lease(db, clock, monkeypatch, pool):
    monkeypatch.setattr(leases, "RENEW_SECONDS", 0.05)
    job_id = add(db, CHORE)
    first = pool.submit(JobRunner(db, {CHORE: until_recalled}).run, job_id)
    wait_for(lambda: states(db) == ["running"])
    taken = wait_for(lambda: clock.advance(seconds=16) or queue.claim(db, job_id, [CHORE.name]))
    first.result(10)
    assert [row.lease for row in rows(db)] == [taken.lease]


def test_stopping_gives_a_job_back_uncounted_and_takes_no_more(db, pool):
    running = JobRunner(db, {CHORE: until_recalled})
    add(db, CHORE)
    draining = pool.submit(running.drain)
    wait_for(lambda: states(db) == ["running"])
    running.stop()
    assert draining.result(10) == 1
    assert [(row.state, row.attempts) for row in rows(db)] == [("due", 0)]


def test_own_work_waits_for_the_worker_that_holds_the_job(db, pool):
    held, waited = queue.claim(db, add(db, CHORE, 7), [CHORE.name]), threading.Event()
    own = pool.submit(JobRunner(db, {}).run_instead, CHORE, 7, lambda: rows(db)[0], waited.set)
    assert waited.wait(10)
    queue.finish(db, held)
    during = own.result(10)
    assert (during.state, states(db)) == ("running", ["done"])
    assert during.lease != held.lease


def test_interrupted_own_work_is_left_for_a_worker(db):
    with pytest.raises(KeyboardInterrupt):
        JobRunner(db, {}).run_instead(CHORE, 7, lambda: raising(KeyboardInterrupt())(None))
    assert queue.overdue(db, [CHORE.name])
