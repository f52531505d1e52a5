"""A small workspace, and real `sayso` processes to serve it, for tests and benchmarks."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import httpx

from bot.manifest import manifest
from sayso.sandbox.slack import Channel, Person, SlackSandbox
from tests.servers import free_port, kill_tree, terminate, wait_for

ROOT = Path(__file__).parents[3]
# Never the developer's own tokens, servers or proxy.
_INHERITED = ("HOME", "XDG_CACHE_HOME", "TMPDIR", "LANG")


@dataclass
class Team:
    slack: SlackSandbox
    ana: Person
    ben: Person
    general: Channel
    review: Channel

    @classmethod
    def on(cls, slack):
        slack.install(manifest())
        people = slack.add_member("Ana Ruiz"), slack.add_member("Ben Okafor")
        channels = (slack.add_channel(name, *people) for name in ("general", "review"))
        return cls(slack, *people, *channels)

    def env(self, home, *, socket=True, **more):
        """Settings for Socket Mode or for signed HTTP."""
        unused = "SLACK_SIGNING_SECRET" if socket else "SLACK_APP_TOKEN"
        return {
            **{name: value for name, value in self.slack.env.items() if name != unused},
            "SAYSO_HOME": str(home),
            "SAYSO_REVIEW_CHANNEL": self.review.id,
            "SAYSO_EMBEDDING_MODEL": "none",
            "PORT": "0",
            **more,
        }

    def answer(self, line, holding):
        """Run a command as Ana, and wait for a private answer that holds these words."""
        before = len(self.ana.ephemerals(self.general))
        assert self.ana.command(self.general, line).acked

        def found():
            answers = self.ana.ephemerals(self.general)[before:]
            return next((m for m in answers if holding in json.dumps(m.data)), None)

        return wait_for(found)


def environment(settings):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {**inherited, "PATH": path, "PYTHONPATH": str(ROOT), "NO_PROXY": "*", **settings}


def sayso(settings, *arguments, stdin=""):
    """Run a command to its end, in its home folder."""
    return subprocess.run(
        [sys.executable, "-m", "sayso", *map(str, arguments)],
        input=stdin,
        env=environment(settings),
        cwd=_home(settings),
        capture_output=True,
        text=True,
    )


def get(url):
    """The response, or None if nothing answers."""
    try:
        return httpx.get(url, trust_env=False)
    except httpx.TransportError:
        return None


class Process:
    """A long-running command inside a `with` block, where it may be killed and started again."""

    def __init__(self, settings, *arguments, module="sayso"):
        port = free_port()
        self.settings = {**settings, "PORT": str(port)}
        self.url = f"http://127.0.0.1:{port}"
        self._command = [sys.executable, "-m", module, *map(str, arguments)]
        self._log = _home(settings) / "log"

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exc_info):
        if self.process.poll() is None:
            self.kill()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        self._earlier = len(self.log) if self._log.exists() else 0
        with self._log.open("ab") as log:
            env, home = environment(self.settings), self._log.parent
            self.process = subprocess.Popen(
                self._command, env=env, cwd=home, stdout=log, stderr=log
            )

    def ready(self, processes=1):
        """Wait until it, or each process under it, has started."""

        def started():
            assert self.process.poll() is None, self.log
            return self.log[self._earlier :].count('"Started."') >= processes

        wait_for(started, 120)
        return self

    def kill(self):
        kill_tree(self.process)

    def terminate(self):
        return terminate(self.process)


def _home(settings):
    home = Path(settings["SAYSO_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    return home
