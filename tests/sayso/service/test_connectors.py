"""Scheduled connections in a real service, against stand-ins that fail."""

import threading
from datetime import UTC, datetime, timedelta

import pytest

from brain.db import tables
from brain.jobs import kinds
from policies.labels import TEAM
from policies.reader import Connection
from sayso.registry import LazyReader
from sayso.sandbox.notion import NotionSandbox
from sayso.sandbox.productive import ProductiveSandbox
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import Process, sayso
from tests.servers import wait_for
from tests.support import dump
from tests.workers.support import states


class Stalling:
    """After `stall_after`, it answers that many requests and leaves the next one hanging."""

    _left = None

    def stall_after(self, requests):
        self._left, self.stalled, self._resumed = requests, threading.Event(), threading.Event()

    def resume(self):
        self._left = None
        self._resumed.set()

    def handle(self, request):
        if self._left == 0:
            self.stalled.set()
            self._resumed.wait()
        elif self._left:
            self._left -= 1
        return super().handle(request)


class Notion(Stalling, NotionSandbox):
    pass


class Productive(Stalling, ProductiveSandbox):
    pass


def yesterday():
    return datetime.now(UTC) - timedelta(days=1)


@pytest.fixture
def notion():
    with Notion(yesterday) as notion:
        pages = [notion.add_page("Handbook", "We decided that the day rate is 900 euros.")]
        for n in range(60):
            pages.append(notion.add_page(f"Page {n}", f"# Part\n\nText {n}", pages[n // 4]))
        notion.add_comment(pages[9], "Is this still so?")
        notion.add_row(notion.add_database("Deals", pages[20]), "Acme", {"Budget": 900})
        notion.root = pages[0]
        yield notion


@pytest.fixture
def productive():
    with Productive(yesterday) as productive:
        ada = productive.add_person("Ada Lind")
        for n in range(6):
            project = productive.add_project(f"Project {n}", "Acme")
            productive.add_doc(project, "Brief", f"# Goal\nSell {n} more.")
            task = productive.add_task(project, f"Task {n}")
            productive.add_comment(task, ada, f"<p>Note {n}</p>")
        productive.add_comment(task, ada, "<p>We decided the logo must be purple from now on.</p>")
        yield productive


def test_faults_and_two_kills_of_the_service_leave_the_store_as_a_clean_run_does(
    team, notion, productive, tmp_path
):
    def connected(home):
        env = team.env(tmp_path / home, **notion.env, **productive.env)
        for target in (("notion", notion.root), ("productive", "all")):
            assert sayso(env, "connect", *target, "--audience", "team").returncode == 0
        return env, Services(Settings.only(**env)).brain

    env, clean = connected("clean")
    assert sayso(env, "sync").returncode == 0
    evidence, notes = dump(clean)
    assert notes

    env, brain = connected("killed")
    notion.fail_randomly(0.2, seed=1)
    productive.fail_randomly(0.2, seed=2)
    stored = []
    for _ in range(2):
        notion.stall_after(65)
        productive.stall_after(13)
        with Process(env, "serve") as serve:
            wait_for(lambda: notion.stalled.is_set() and productive.stalled.is_set(), 120)
            serve.kill()
        notion.resume()
        productive.resume()
        assert states(brain.db, kinds.SYNC) == ["running", "running"]
        stored.append(len(dump(brain)[0]))
        with brain.db.write() as tx:  # As if the dead worker's leases had run out.
            tx.execute(tables.jobs.update().values(due_at=tx.now))
    assert 0 < stored[0] < stored[1] < len(evidence)
    with Process(env, "serve"):
        wait_for(lambda: states(brain.db, kinds.SYNC) == ["done", "done"], 120)
    assert dump(brain) == (evidence, notes)
    assert notion.writes == productive.writes == []
    clean.db.close()
    brain.db.close()


@pytest.mark.parametrize("connector", ["notion", "productive"])
def test_a_run_hangs_up_when_it_ends(connector, request, tmp_path):
    service = request.getfixturevalue(connector)
    services = Services(Settings.only(SAYSO_HOME=tmp_path, **service.env))
    connection = Connection(connector, getattr(service, "root", "all"), "Work", TEAM)
    readings = LazyReader(connection, services.settings, services.retry()).read({}, {})
    next(readings)
    assert len(service._server.connections) == 1
    readings.close()
    wait_for(lambda: len(service._server.connections) == 0, 10)
    services.db.close()
