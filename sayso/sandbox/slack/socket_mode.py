"""Slack's end of Socket Mode."""

import json
import threading
from concurrent.futures import Future
from contextlib import suppress
from uuid import uuid4

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import ServerConnection, serve

from sayso.sandbox.slack.markup import Json

APP_ID = "A0SAYSO"


class SocketServer:
    """Greets the app's connections, sends envelopes down the newest, and collects the acks."""

    def __init__(self) -> None:
        self.connections: list[ServerConnection] = []
        self._acks: dict[str, Future[Json]] = {}
        # The SDK's client does the pinging, and does not always answer a close frame.
        self._server = serve(self._attend, "127.0.0.1", 0, ping_interval=None, close_timeout=0.05)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}/link/?ticket=sandbox"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def send(self, frame: Json, timeout: float) -> Json:
        """The payload of the app's ack. Raises ConnectionError or TimeoutError without one."""
        envelope_id = str(uuid4())
        ack = self._acks[envelope_id] = Future()
        try:
            self.connections[-1].send(json.dumps({"envelope_id": envelope_id, **frame}))
            return ack.result(timeout)
        except (IndexError, ConnectionClosed) as error:
            raise ConnectionError("No Socket Mode connection is open.") from error
        finally:
            del self._acks[envelope_id]

    def disconnect(self, reason: str = "refresh_requested") -> None:
        """Tell the app to reconnect, as Slack does every few hours."""
        connections, self.connections = self.connections, []
        for connection in connections:
            with suppress(ConnectionClosed):
                connection.send(json.dumps({"type": "disconnect", "reason": reason}))
            connection.close()

    def close(self) -> None:
        self._server.shutdown()

    def _attend(self, connection: ServerConnection) -> None:
        hello = {
            "type": "hello",
            "num_connections": len(self.connections) + 1,
            "connection_info": {"app_id": APP_ID},
            "debug_info": {"host": "sandbox"},
        }
        with suppress(ConnectionClosed):
            connection.send(json.dumps(hello))
            self.connections.append(connection)
            for frame in map(json.loads, connection):
                if ack := self._acks.get(frame.get("envelope_id")):
                    ack.set_result(frame.get("payload") or {})
        with suppress(ValueError):  # `disconnect` has already let go of it
            self.connections.remove(connection)
