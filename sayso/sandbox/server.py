"""A loopback HTTP server that stands in for a service, and fails the ways real services do."""

import json
import random
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

MAX_BODY_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Request:
    """What a client sent. Header names are in lower case."""

    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        """The body as JSON; an empty body is an empty object."""
        return json.loads(self.body or b"{}")


@dataclass(frozen=True)
class Reply:
    """What to answer. A `bytes` body is sent as it is, anything else as JSON."""

    status: int = 200
    body: Any = b""
    headers: Mapping[str, str] = field(default_factory=dict)


class Fault(Enum):
    """A way to fail. Only `DROP_AFTER` lets the request take effect."""

    RATE_LIMIT = auto()
    OVERLOADED = auto()
    BAD_GATEWAY = auto()
    DROP_BEFORE = auto()
    DROP_AFTER = auto()


class StandIn(ABC):
    """A service on 127.0.0.1 that answers inside a `with` block. Subclasses write `handle`."""

    def __init__(self, port: int = 0) -> None:
        self.requests: list[Request] = []
        self.latency = 0.0  # seconds added to every request
        self.sleep = time.sleep  # a test may move its own clock instead
        self.retry_after = 0  # seconds that an injected 429 asks for
        self._queued: list[tuple[str, Fault | Reply]] = []
        self.fail_randomly(0)
        self._fault_lock = threading.Lock()
        self._server = _Server(self, port)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._server.stop()

    @abstractmethod
    def handle(self, request: Request) -> Reply:
        """Answer as the service would. Called from a thread per connection."""

    def rate_limited(self, request: Request) -> Reply:
        """A 429. Override it to give the service's own form."""
        return Reply(429, {}, {"Retry-After": str(self.retry_after)})

    def count(self, path: str = "") -> int:
        """How many requests had `path` in their path, failed ones included."""
        return sum(path in request.path for request in self.requests)

    def fail_next(self, path: str, fault: Fault | Reply, times: int = 1) -> None:
        """Meet the next requests that have `path` in their path with a fault or a set reply."""
        with self._fault_lock:
            self._queued += [(path, fault)] * times

    def fail_randomly(self, rate: float, seed: int = 0, faults: Iterable[Fault] = Fault) -> None:
        """Fail this share of all requests from now on, repeatably. A rate of 0 stops it."""
        self._random, self._faults, self._rate = random.Random(seed), list(faults), rate

    def _draw_fault(self, request: Request) -> Fault | Reply | None:
        with self._fault_lock:
            for index, (path, _) in enumerate(self._queued):
                if path in request.path:
                    return self._queued.pop(index)[1]
            return self._random.choice(self._faults) if self._random.random() < self._rate else None

    def _answer(self, request: Request) -> Reply | None:
        """The reply to send, or None to drop the connection."""
        self.requests.append(request)
        self.sleep(self.latency)
        match self._draw_fault(request):
            case None:
                return self.handle(request)
            case Reply() as reply:
                return reply
            case Fault.RATE_LIMIT:
                return self.rate_limited(request)
            case Fault.OVERLOADED:
                return Reply(529, {"message": "Overloaded"}, {"Retry-After": str(self.retry_after)})
            case Fault.BAD_GATEWAY:
                return Reply(502, b"<h1>502 Bad Gateway</h1>", {"Content-Type": "text/html"})
            case Fault.DROP_AFTER:
                self.handle(request)
        return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, stand_in: StandIn, port: int) -> None:
        self.stand_in = stand_in
        self.connections: set[socket.socket] = set()
        super().__init__(("127.0.0.1", port), _Handler)

    def stop(self) -> None:
        """Stop listening and hang up on keep-alive clients, which would still be served."""
        self.shutdown()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):  # a client may be killed mid-request
            super().handle()
        self.server.connections.discard(self.connection)

    def _serve(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.send_error(413, f"Content-Length must be a number up to {MAX_BODY_BYTES}")
            return
        body = self.rfile.read(int(length))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        reply = self.server.stand_in._answer(Request(self.command, url.path, query, headers, body))
        if reply is None:
            self.close_connection = True
        else:
            self._send(reply)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _serve

    def _send(self, reply: Reply) -> None:
        body, headers = reply.body, dict(reply.headers)
        if not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json; charset=utf-8")
        self.send_response(reply.status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: `StandIn.requests` is the record."""
