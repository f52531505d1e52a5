"""Throwaway PostgreSQL and Redis servers on free loopback ports, for tests and benchmarks."""

import importlib.util
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import redis


class MissingServerError(Exception):
    """The server is not installed."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, timeout=60, pause=0.02):
    """The condition's value as soon as it is true."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still false after {timeout} s.")
        time.sleep(pause)
    return value


def kill_tree(process):
    """`kill -9` a process that we started, and its children."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        parent.suspend()  # Or it could start another child meanwhile.
        for member in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def terminate(process, timeout=25):
    """Send SIGTERM, wait as long as a host would, and give the exit code.

    Any thread of a process may be handed a signal. The main thread is the easy case, so on Linux,
    where a thread has a process id of its own, the signal goes to the next oldest.
    """
    threads = [int(task.name) for task in Path(f"/proc/{process.pid}/task").glob("*")]
    os.kill(threads[1] if len(threads) > 1 else process.pid, signal.SIGTERM)
    return process.wait(timeout)


class Server:
    """Runs inside a `with` block, where it may be killed and started again."""

    user = None
    stop_signal = signal.SIGTERM

    def __enter__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="sayso-server-"))
        if self.user:
            shutil.chown(self.folder, self.user)
        self.prepare()
        self.start()
        return self

    def __exit__(self, *exc_info):
        self.process.send_signal(self.stop_signal)
        self.process.wait()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = self.spawn(self.command())
        wait_for(self._up)

    def kill(self):
        kill_tree(self.process)

    def spawn(self, command):
        with (self.folder / "log").open("ab") as log:
            arguments = [str(part) for part in command]
            return subprocess.Popen(
                arguments, cwd=self.folder, user=self.user, stdout=log, stderr=log
            )

    def _up(self):
        if self.process.poll() is not None:
            raise RuntimeError((self.folder / "log").read_text())
        return self.answers()


class Redis(Server):
    def __init__(self, *options):
        self.options = options
        if not shutil.which("redis-server"):
            raise MissingServerError("redis-server is not installed")

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    @property
    def client(self):
        return redis.Redis.from_url(self.url)

    def command(self):
        listen = ["--bind", "127.0.0.1", "--port", self.port]
        return ["redis-server", *listen, "--save", "", *self.options]

    def answers(self):
        with suppress(redis.ConnectionError), self.client as client:
            return client.ping()


class Postgres(Server):
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    stop_signal = signal.SIGQUIT  # The others wait for clients, or for a checkpoint.

    def __init__(self, durable=False):
        self.durable = durable
        self._numbers = itertools.count()
        # Debian keeps the server's programs off the PATH.
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        if not found or not importlib.util.find_spec("psycopg"):
            raise MissingServerError("PostgreSQL or psycopg is not installed")
        self.programs = Path(found).parent

    def url(self, name="postgres"):
        return f"postgres://sayso@127.0.0.1:{self.port}/{name}"

    def create(self, template="template0"):
        """The name of a new database."""
        name = f"sayso{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return name

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            return connection.execute(statement).statusmessage

    def prepare(self):
        options = ["-D", "data", "-U", "sayso", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        if self.spawn([self.programs / "initdb", *options]).wait():
            raise RuntimeError((self.folder / "log").read_text())

    def command(self):
        listen = ["-h", "127.0.0.1", "-p", self.port, "-k", ""]
        return [
            self.programs / "postgres",
            "-D",
            "data",
            *listen,
            *([] if self.durable else ["-F"]),
        ]

    def answers(self):
        import psycopg

        with suppress(psycopg.OperationalError):
            return self.execute("SELECT 1")
