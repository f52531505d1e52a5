import json
import subprocess

import pytest

from brain.jobs import kinds
from sayso.settings import Settings
from sayso.wiring import Services
from tests.sayso.service.running import ROOT, Process, get, sayso
from tests.servers import Redis, free_port, wait_for
from tests.workers.support import states
from workers import broker


def honcho(settings, *arguments):
    start = ["-d", settings["SAYSO_HOME"], "-f", ROOT / "Procfile", "start"]
    return Process(settings, *start, *arguments, module="honcho")


def test_the_procfile_runs_on_postgres_and_redis(team, tmp_path, postgres, redis_server):
    env = team.env(
        tmp_path,
        socket=False,
        SAYSO_HOST="127.0.0.1",
        DATABASE_URL=postgres.url(postgres.create()),
        REDIS_URL=redis_server.url,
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


@pytest.mark.usefixtures("redis_server")
def test_rediss_needs_a_certificate_that_it_trusts(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    tls = ["--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate]

    def send(options=""):
        app = broker.celery_app(f"rediss://127.0.0.1:{port}/0{options}")
        with app.connection_for_write() as connection:
            app.send_task(broker.TICK, connection=connection)

    with Redis(*tls, "--tls-auth-clients", "no") as server:
        with pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
            send()
        send(f"?ssl_ca_certs={certificate}")
        send("?ssl_cert_reqs=none")
        assert server.client.llen("sayso") == 2
