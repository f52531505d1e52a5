import base64
import json
import threading
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest

from brain.jobs import kinds, queue
from tests.servers import wait_for
from tests.workers.support import CHORE, REPLY, add, rows, states
from workers import broker, leases, worker
from workers.runner import JobRunner
from workers.worker import Worker

pytestmark = pytest.mark.sqlite_only


@contextmanager
def sending(db, url):
    app = broker.celery_app(url)
    with closing(broker.Waker(app)) as waker:
        db.wake = waker.wake
        yield app


@contextmanager
def working(db, handlers, url=None, periods=None):
    with sending(db, url) as app, Worker(app, JobRunner(db, handlers), periods or {}):
        yield app


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(broker, "TICK_SECONDS", 0.05)


@pytest.fixture(params=["memory", "redis"])
def url(request):
    return request.getfixturevalue("redis_server").url if request.param == "redis" else None


def test_a_burst_of_jobs_runs_once_each(db, url):
    ran = []
    with working(db, {REPLY: lambda job: ran.append(int(job.key))}, url) as app:
        with broker.beating(app):
            for n in range(100):
                add(db, REPLY, n)
            wait_for(lambda: set(states(db)) == {"done"})
        assert sorted(ran) == list(range(100))


def test_no_kind_of_work_waits_behind_another(db):
    go_on = threading.Event()
    handlers = dict.fromkeys([kinds.EMBED, kinds.SYNC, CHORE], lambda job: go_on.wait(30))
    with working(db, {**handlers, REPLY: lambda job: None}):
        for kind in handlers:
            for n in range(20):
                add(db, kind, n)
            wait_for(lambda kind=kind: "running" in states(db, kind))
        add(db, REPLY)
        wait_for(lambda: states(db, REPLY) == ["done"])
        assert states(db).count("done") == 1
        go_on.set()
        wait_for(lambda: set(states(db)) == {"done"})


def test_bulk_work_gives_way_to_live_work(db, monkeypatch):
    monkeypatch.setattr(leases, "GIVE_WAY_SECONDS", 30)
    order, checking_in = [], threading.Event()

    def reply(job):
        add(db, CHORE)
        checking_in.wait(30)
        add(db, kinds.ALERT)  # A write, which would let the chore get ahead.
        order.append("reply")

    def chore(job):
        checking_in.set()
        leases.check_in()
        order.append("chore")

    with working(db, {REPLY: reply, CHORE: chore}):
        add(db, REPLY)
        wait_for(lambda: len(order) == 2)
    assert order == ["reply", "chore"]


def test_a_tick_finds_a_job_whose_message_was_lost_and_starts_recurring_work(db, url):
    handlers = dict.fromkeys([REPLY, CHORE], lambda job: None)
    with working(db, handlers, url, {CHORE: timedelta(hours=1)}) as app:
        with db.write() as tx:
            queue.enqueue(tx, REPLY)
            tx.due_jobs.clear()
        with broker.beating(app), broker.beating(app):
            wait_for(lambda: states(db) == ["done", "done"])


def test_jobs_are_accepted_while_redis_is_down_and_run_when_it_is_back(db, redis_server):
    with working(db, {REPLY: lambda job: None}, redis_server.url) as app, broker.beating(app):
        add(db, REPLY, "before")
        wait_for(lambda: states(db) == ["done"])
        redis_server.kill()
        add(db, REPLY, "during")
        redis_server.start()
        wait_for(lambda: states(db) == ["done", "done"])
        redis_server.client.flushall()
        add(db, REPLY, "after")
        wait_for(lambda: states(db) == ["done"] * 3)


def test_rule_6_a_message_holds_only_the_jobs_id(db, redis_server):
    with sending(db, redis_server.url):
        job_id = add(db, REPLY, "Acme", {"text": "the Acme merger"})
        sent = wait_for(lambda: redis_server.client.lindex("sayso", 0))
    assert json.loads(base64.b64decode(json.loads(sent)["body"]))[:2] == [[job_id], {}]
    assert b"Acme" not in sent


def test_ticks_do_not_pile_up_without_a_worker(redis_server, monkeypatch):
    monkeypatch.setattr(broker, "TICK_SECONDS", 0.001)
    with redis_server.client as client, broker.beating(broker.celery_app(redis_server.url)):
        wait_for(lambda: client.info("commandstats").get("cmdstat_exec", {}).get("calls", 0) > 60)
        assert client.llen("sayso") == 20


def test_shutdown_gives_back_a_job_that_will_not_stop(db, monkeypatch):
    monkeypatch.setattr(worker, "GRACE_SECONDS", 0.05)
    go_on = threading.Event()
    with working(db, {CHORE: lambda job: go_on.wait(30)}):
        add(db, CHORE)
        wait_for(lambda: states(db) == ["running"])
    assert [(row.state, row.attempts) for row in rows(db)] == [("due", 0)]
    go_on.set()
