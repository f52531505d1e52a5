"""Getting events and interactions to the app, over Socket Mode or signed HTTP."""

import json
import threading
import time
from dataclasses import dataclass, field
from queue import SimpleQueue
from urllib.parse import urlencode

import httpx
from slack_sdk.signature import SignatureVerifier

from sayso.sandbox.slack.markup import Json
from sayso.sandbox.slack.socket_mode import SocketServer

SIGNING_SECRET = "sandbox-signing-secret"
_HEAD_START = 1.0  # seconds for which an unacknowledged event holds up the next


@dataclass(eq=False)
class Delivery:
    """One payload on its way to the app. `kind` is events_api, slash_commands or interactive."""

    kind: str
    payload: Json
    attempts: int = 0
    failure: str = ""  # Slack's retry reason for the last failed attempt
    seconds: float | None = None  # how long the acknowledgement took
    response: Json = field(default_factory=dict)
    finished: threading.Event = field(default_factory=threading.Event, repr=False)

    @property
    def acked(self) -> bool:
        return self.seconds is not None

    @property
    def event(self) -> Json:
        """The inner event; empty for a command or an interaction."""
        return dict(self.payload.get("event", {}))


class Courier:
    """Delivers to `request_url` if one is set, and otherwise over Socket Mode."""

    def __init__(self) -> None:
        self.deliveries: list[Delivery] = []
        self.request_url: str | None = None
        self.ack_timeout = 3.0
        self.retry_delays: tuple[float, ...] = (0, 1, 5)  # Slack's are the same, in minutes
        self.in_order = True  # False lets events race, as they may in Slack
        self.sockets = SocketServer()
        self._http = httpx.Client(trust_env=False)
        self._events: SimpleQueue[Delivery | None] = SimpleQueue()
        self._closed = threading.Event()
        threading.Thread(target=self._dispatch, daemon=True).start()

    @property
    def connected(self) -> bool:
        return bool(self.request_url or self.sockets.connections)

    def use_http(self, request_url: str) -> None:
        """Switch to signed HTTP once the app has echoed Slack's challenge."""
        challenge = Delivery("events_api", {"type": "url_verification", "challenge": "sandbox"})
        if "sandbox" not in self._post(request_url, challenge).values():
            raise ConnectionError(f"{request_url} did not echo the url_verification challenge.")
        self.request_url = request_url

    def send(self, delivery: Delivery) -> Delivery:
        """Queue an event, to be retried until acknowledged; or try an interaction once, now."""
        self.deliveries.append(delivery)
        if delivery.kind == "events_api":
            self._events.put(delivery)
        else:
            self._attempt(delivery)
            delivery.finished.set()
        return delivery

    def close(self) -> None:
        self._closed.set()
        self._events.put(None)
        self.sockets.close()
        self._http.close()

    def _dispatch(self) -> None:
        while delivery := self._events.get():
            threading.Thread(target=self._persist, args=(delivery,), daemon=True).start()
            if self.in_order:
                delivery.finished.wait(_HEAD_START)

    def _persist(self, delivery: Delivery) -> None:
        for delay in (0, *self.retry_delays):
            if self._closed.wait(delay) or self._attempt(delivery):
                break
        delivery.finished.set()

    def _attempt(self, delivery: Delivery) -> bool:
        started = time.monotonic()
        try:
            url = self.request_url
            delivery.response = self._post(url, delivery) if url else self._frame(delivery)
            delivery.seconds = time.monotonic() - started
        except (TimeoutError, httpx.TimeoutException):
            delivery.failure = "http_timeout" if url else "timeout"
        except (ConnectionError, httpx.TransportError):
            delivery.failure = "connection_failed"
        except httpx.HTTPStatusError:
            delivery.failure = "http_error"
        delivery.attempts += 1
        return delivery.acked

    def _frame(self, delivery: Delivery) -> Json:
        is_event = delivery.kind == "events_api"
        frame = {
            "type": delivery.kind,
            "payload": delivery.payload,
            "accepts_response_payload": not is_event,
        }
        if is_event:
            frame |= {"retry_attempt": delivery.attempts, "retry_reason": delivery.failure}
        return self.sockets.send(frame, self.ack_timeout)

    def _post(self, url: str, delivery: Delivery) -> Json:
        body, content_type = json.dumps(delivery.payload), "application/json"
        if delivery.kind != "events_api":
            form = delivery.payload if delivery.kind == "slash_commands" else {"payload": body}
            body, content_type = urlencode(form), "application/x-www-form-urlencoded"
        now = str(int(time.time()))
        signature = SignatureVerifier(SIGNING_SECRET).generate_signature(timestamp=now, body=body)
        headers = {
            "Content-Type": content_type,
            "X-Slack-Request-Timestamp": now,
            "X-Slack-Signature": str(signature),
        }
        if delivery.attempts:
            headers["X-Slack-Retry-Num"] = str(delivery.attempts)
            headers["X-Slack-Retry-Reason"] = delivery.failure
        reply = self._http.post(url, content=body, headers=headers, timeout=self.ack_timeout)
        reply.raise_for_status()
        if reply.content and "json" in reply.headers.get("content-type", ""):
            return dict(reply.json())
        return {"text": reply.text} if reply.text else {}
