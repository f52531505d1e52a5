"""The base that every stand-in service is built on."""

from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from sayso.sandbox.server import MAX_BODY_BYTES, Fault, Reply, StandIn


class Echo(StandIn):
    handled = 0

    def handle(self, request):
        self.handled += 1
        return Reply(200, [request.method, request.query, request.headers["x-a"], request.json()])


@pytest.fixture
def echo():
    with Echo() as server:
        yield server


@pytest.fixture
def http(echo):
    with httpx.Client(base_url=echo.url, headers={"X-A": "b"}, trust_env=False) as client:
        yield client


def test_a_request_reaches_the_handler_whole_and_is_counted(echo, http):
    assert http.patch("/pages/1?q=é", json=[1]).json() == ["PATCH", {"q": "é"}, "b", [1]]
    assert (echo.count("/pages"), echo.count("/users")) == (1, 0)


@pytest.mark.parametrize(
    ("fault", "status"),
    [(Fault.RATE_LIMIT, 429), (Fault.OVERLOADED, 529), (Fault.BAD_GATEWAY, 502), (Reply(403), 403)],
)
def test_a_queued_fault_meets_only_the_next_matching_requests(echo, http, fault, status):
    echo.fail_next("/a", fault, times=2)
    statuses = [http.get(path).status_code for path in ("/b", "/a", "/a", "/a")]
    assert statuses == [200, status, status, 200]


@pytest.mark.parametrize(("fault", "handled"), [(Fault.DROP_BEFORE, 0), (Fault.DROP_AFTER, 1)])
def test_a_connection_drops_before_or_after_the_request_takes_effect(echo, http, fault, handled):
    echo.fail_next("/", fault)
    with pytest.raises(httpx.TransportError):
        http.post("/")
    assert echo.handled == handled


def test_random_faults_repeat_with_their_seed(echo, http):
    def run():
        echo.fail_randomly(0.5, seed=3, faults=[Fault.RATE_LIMIT])
        return [http.get("/").status_code for _ in range(20)]

    first = run()
    assert set(first) == {200, 429}
    assert run() == first


def test_an_oversized_body_is_refused_unread(echo):
    with closing(HTTPConnection(echo.url.removeprefix("http://"))) as connection:
        connection.request("POST", "/", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
        assert connection.getresponse().status == 413


def test_stopping_hangs_up_on_a_kept_connection():
    with httpx.Client(headers={"X-A": "b"}, trust_env=False) as http:
        with Echo() as echo:
            http.get(echo.url)
        with pytest.raises(httpx.TransportError):
            http.get(echo.url)
