import json
import os
import subprocess
from types import SimpleNamespace

import pytest

from brain.jobs import kinds
from policies.errors import AccessError
from sayso.service import Service
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import ROOT, Process, get, sayso
from tests.servers import Redis, free_port, wait_for
from tests.workers.support import states
from workers import broker

APP = json.loads((ROOT / "app.json").read_text())


def honcho(settings, *arguments):
    start = ["-d", settings["SAYSO_HOME"], "-f", ROOT / "Procfile", "start"]
    return Process(settings, *start, *arguments, module="honcho")


@pytest.fixture
def tls_redis(redis_server, tmp_path):
    """A Redis with a self-signed certificate. `redis_server` skips the test if there is none."""
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    tls = ["--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate]
    with Redis(*tls, "--tls-auth-clients", "no"):
        yield SimpleNamespace(url=f"rediss://127.0.0.1:{port}/0", certificate=certificate)


@pytest.fixture
def installation(request):
    """The variables that make `sayso` the given installation's, and not this checkout's."""
    folder = request.config.getoption("--installation")
    return {"PATH": f"{folder}/bin{os.pathsep}{os.defpath}", "PYTHONPATH": ""} if folder else {}


def test_the_procfile_runs_as_on_its_host(team, tmp_path, postgres, tls_redis, installation):
    defaults = {name: each["value"] for name, each in APP["env"].items() if "value" in each}
    env = team.env(
        tmp_path,
        socket=False,
        SAYSO_HOST="127.0.0.1",
        DATABASE_URL=postgres.url(postgres.create()),
        REDIS_URL=tls_redis.url,
        DYNO="web.1",
        **defaults,
        **installation,
    )
    with honcho(env, "release") as release:
        assert release.process.wait(60) == 0, release.log
    with team.slack.silently():
        team.ana.say(team.general, "The kiln is booked for Thursday")
    db = Services(Settings.only(**env)).db
    with honcho(env, "-c", "worker=2,beat=2", "web", "worker", "beat") as formation:
        formation.ready(processes=5)
        team.slack.courier.use_http(f"{formation.url}/slack/events")
        assert sayso(env, "connect", "slack", team.general.id).returncode == 0
        wait_for(lambda: states(db, kinds.SYNC) == ["done"])
        team.answer("/remember We invoice Acme on the first of the month", "Undo")
        team.answer("/recall kiln", "Thursday")
        assert get(f"{formation.url}/healthz").status_code == 200
        formation.terminate()
    db.close()
    assert not (tmp_path / "sayso.db").exists()
    lines = [line.partition("| ")[2] for line in formation.log.splitlines()]
    entries = [json.loads(line) for line in lines if line.startswith("{")]
    assert [entry["connection"] for entry in entries if entry.get("kind") == "sync"] == ["1"]
    assert not [entry for entry in entries if entry["level"] in {"error", "critical"}]
    for private in ("Acme", "kiln", env["SLACK_BOT_TOKEN"], env["SLACK_SIGNING_SECRET"]):
        assert private not in formation.log


def test_rediss_needs_a_certificate_that_it_trusts(tls_redis):
    with pytest.raises(AccessError, match=r"self.signed.*SAYSO_REDIS_VERIFY_TLS=false"):
        broker.check_connection(broker.celery_app(tls_redis.url))
    broker.check_connection(broker.celery_app(tls_redis.url, verify_tls=False))
    for options in (f"ssl_ca_certs={tls_redis.certificate}", "ssl_cert_reqs=none"):
        broker.check_connection(broker.celery_app(f"{tls_redis.url}?{options}"))


def test_a_process_does_not_start_on_a_certificate_that_it_cannot_trust(tls_redis, tmp_path):
    settings = Settings.only(SAYSO_HOME=tmp_path, REDIS_URL=tls_redis.url)
    with pytest.raises(AccessError, match="not trusted"), Service(Services(settings)):
        pass


@pytest.mark.parametrize(
    ("environment", "temporary"),
    [
        ({}, False),
        ({"DYNO": "release.1", "SAYSO_HOME": "/app/data"}, True),
        ({"FLY_MACHINE_ID": "1"}, True),
        ({"FLY_MACHINE_ID": "1", "SAYSO_HOME": "/volume"}, False),
    ],
)
def test_a_hosts_disk_is_temporary_unless_it_can_be_a_volume(environment, temporary):
    assert Settings.only(**environment).disk_is_temporary is temporary


def test_the_app_manifest_names_real_settings_and_the_procfiles_processes():
    known = {(field.alias or name).upper() for name, field in Settings.model_fields.items()}
    assert APP["env"].keys() <= known
    processes = {line.partition(":")[0] for line in (ROOT / "Procfile").read_text().splitlines()}
    assert APP["formation"].keys() == processes - {"release"}


def test_prefetching_opens_no_database(tmp_path):
    done = sayso({"SAYSO_HOME": str(tmp_path), "DYNO": "build.1"}, "prefetch")
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])
