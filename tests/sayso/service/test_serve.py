import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from filelock import FileLock

from brain.erasure.forget import forget_notes
from brain.evidence import connections
from brain.jobs import kinds
from policies.access import THE_OPERATOR
from policies.errors import SaysoError
from sayso.sandbox.server import Reply
from sayso.service import Role, Service
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import Process, get, sayso
from tests.servers import free_port, wait_for
from tests.support import channel, remember, texts
from tests.workers.support import rows, states


@pytest.fixture
def serving(team, tmp_path, clock):
    @contextmanager
    def serve(roles=Role.ALL, home="home", **options):
        services = Services(Settings.only(**team.env(tmp_path / home, **options)), clock)
        with Service(services, roles) as service:
            if options.get("socket", True):
                wait_for(lambda: team.slack.courier.connected)
            else:
                team.slack.courier.use_http(f"{service.url}/slack/events")
            yield services, service.url
        services.db.close()

    return serve


@pytest.mark.parametrize("socket", [True, False], ids=["socket", "http"])
def test_one_process_backfills_saves_and_recalls(serving, team, socket):
    with team.slack.silently():
        team.ana.say(team.general, "The kiln is booked for Thursday")
    with serving(socket=socket) as (services, url):
        assert url.startswith("http://127.0.0.1:")
        connections.connect(services.brain, channel(team.general.id), THE_OPERATOR)
        team.answer("/remember We invoice Acme on the first of the month", "Undo")
        team.answer("/recall when do we invoice Acme", "first of the month")
        wait_for(lambda: texts(services.brain))
        team.answer("/recall kiln", "Thursday")
        assert get(f"{url}/healthz").json() == {"ok": True, "troubles": []}
        assert httpx.post(f"{url}/mcp", json={}, trust_env=False).status_code == 401


def test_only_signed_requests_of_a_sane_shape_get_in(serving, team):
    refusals = {b'{"type":"event_callback"}': 401, b"{": 400, b"\xff": 400, b" " * 2**23: 413}
    refusals[b'{"a":' * 100_000] = 400
    with serving(socket=False) as (services, url), httpx.Client(trust_env=False) as client:
        for body, status in refusals.items():
            sent = client.post(
                f"{url}/slack/events", content=body, headers={"content-type": "application/json"}
            )
            assert sent.status_code == status
        keyed = {(row.kind, row.key) for row in rows(services.db) if row.lane == "live" and row.key}
        unasked = kinds.RECHECK_CHANNEL.name, team.review.id  # The service does this by itself.
        assert keyed <= {unasked}


def test_socket_mode_takes_no_requests_over_http(serving):
    with serving() as (_, url):
        assert httpx.post(f"{url}/slack/events", json={}, trust_env=False).status_code == 404


def test_a_request_that_waits_to_write_holds_up_no_other(serving, team):
    with serving(socket=False) as (services, url), ThreadPoolExecutor() as pool:
        with services.db.write():
            command = pool.submit(team.ana.command, team.general, "/remember Lunch is at noon")
            wait_for(lambda: any("AnyIO" in thread.name for thread in threading.enumerate()))
            assert get(f"{url}/readyz").status_code == 200
            assert not command.done()
        assert command.result().acked


def test_health_fails_when_the_socket_is_closed(serving, team):
    with serving() as (_, url):
        refusal = Reply(200, {"ok": False, "error": "invalid_auth"})
        team.slack.fail_next("apps.connections.open", refusal, times=100)
        team.slack.courier.sockets.disconnect()
        wait_for(lambda: get(f"{url}/healthz").status_code == 503)
        assert get(f"{url}/readyz").json()["troubles"] == ["The socket to Slack is closed."]


def test_slack_is_acknowledged_with_no_broker_and_no_worker_but_health_fails(
    serving, team, postgres
):
    nowhere, database = f"redis://127.0.0.1:{free_port()}", postgres.url(postgres.create())
    with serving(Role.WEB, socket=False, REDIS_URL=nowhere, DATABASE_URL=database) as (
        services,
        url,
    ):
        assert team.ana.command(team.general, "/remember Lunch is at noon").acked
        assert states(services.db) == ["due"]
        assert (get(f"{url}/healthz").status_code, get(f"{url}/readyz").status_code) == (503, 200)


def test_slack_is_acknowledged_while_the_index_is_being_rebuilt(serving, team, tmp_path):
    (tmp_path / "home/index").mkdir(parents=True)
    with FileLock(tmp_path / "home/index/lock") as rebuilding, serving():
        assert team.ana.command(team.general, "/recall the kiln").acked
        rebuilding.release()
        wait_for(lambda: team.ana.ephemerals(team.general))


def test_an_erasure_reaches_the_index_of_a_process_that_never_searches(
    serving, tmp_path, postgres, redis_server
):
    database = postgres.url(postgres.create())
    other = Services(Settings.only(SAYSO_HOME=tmp_path / "other", DATABASE_URL=database)).brain
    note = remember(other, "The offsite is in Zanzibar this year")
    with serving(Role.WEB, "web", DATABASE_URL=database, REDIS_URL=redis_server.url):
        wait_for(lambda: list(tmp_path.glob("web/index/**/state.json")))
        terms = list(tmp_path.glob("web/index/**/*.term"))
        forget_notes(other, [note.id], THE_OPERATOR)
        assert terms
        wait_for(lambda: not any(path.exists() for path in terms))
    other.db.close()


@pytest.mark.parametrize(
    ("roles", "wrong", "fix"),
    [
        (Role.ALL, {"SLACK_BOT_TOKEN": None}, "SLACK_BOT_TOKEN is not set"),
        (Role.ALL, {"SLACK_BOT_TOKEN": "xoxb-stale"}, "Set SLACK_BOT_TOKEN"),
        (Role.ALL, {"SLACK_APP_TOKEN": None}, "Set SLACK_APP_TOKEN"),
        (Role.ALL, {"SLACK_APP_TOKEN": "xapp-stale"}, "connections:write"),
        (Role.ALL, {"REDIS_URL": "localhost:6379"}, "REDIS_URL must be"),
        (Role.WORKER, {}, "sayso serve"),
        (Role.WEB, {"REDIS_URL": "redis://127.0.0.1:6379"}, "need DATABASE_URL"),
        (Role.ALL, {"DYNO": "web.1"}, "SQLite file would be lost"),
    ],
)
def test_a_wrong_setting_is_named_with_its_fix(serving, roles, wrong, fix):
    with pytest.raises(SaysoError, match=fix), serving(roles, **wrong):
        pass


def test_a_taken_port_is_named_with_its_fix(serving):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(SaysoError, match="Choose another PORT"), serving(PORT=port):
            pass


def test_sigterm_releases_a_backfill_and_the_next_start_finishes_it(team, tmp_path):
    with team.slack.silently():
        for n in range(40):
            team.ana.say(
                team.general, f"Parcel {n} has arrived", ts=f"{1_700_000_000 + n * 86_400}.000100"
            )
    env = team.env(tmp_path)
    brain = Services(Settings.only(**env)).brain
    assert sayso(env, "connect", "slack", team.general.id).returncode == 0
    team.slack.workspace.page_size, team.slack.latency = 1, 0.5
    with Process(env, "serve") as serve:
        serve.ready()
        wait_for(lambda: team.slack.count("conversations.history"))
        assert serve.terminate() == 0
        assert [(row.state, row.attempts) for row in rows(brain.db, kinds.SYNC)] == [("due", 0)]
        team.slack.latency = 0
        serve.start()
        wait_for(lambda: states(brain.db, kinds.SYNC) == ["done"])
    assert sum(map(len, texts(brain).values())) == 40
    brain.db.close()
