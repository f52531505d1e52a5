"""The HTTP routes."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from slack_bolt import App
from slack_bolt.adapter.starlette.handler import to_bolt_request, to_starlette_response
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from sayso.mcp_server import http_app
from sayso.service import health
from sayso.wiring import Services

MAX_BODY_BYTES = 4 * 2**20


def web_app(
    services: Services, bolt: App | None = None, connected: Callable[[], bool] = lambda: True
) -> Starlette:
    """Pass `bolt` to take Slack's requests over HTTP, or `connected` to watch Socket Mode."""
    troubles = partial(health.troubles, services.db, connected)
    routes: list[BaseRoute] = [
        Route("/healthz", lambda request: _report(troubles(workers=True))),
        Route("/readyz", lambda request: _report(troubles(workers=False))),
    ]
    if bolt:
        events = partial(_slack_events, bolt)
        routes.append(
            Route("/slack/events", events, methods=["POST"], max_body_size=MAX_BODY_BYTES)
        )
    mcp = http_app(services)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        # Starlette does not run the lifespan of a mounted app.
        async with mcp.router.lifespan_context(mcp):
            yield

    return Starlette(routes=[*routes, Mount("", mcp)], lifespan=lifespan)


def _report(troubles: list[str]) -> Response:
    return JSONResponse({"ok": not troubles, "troubles": troubles}, 503 if troubles else 200)


async def _slack_events(bolt: App, request: Request) -> Response:
    """Dispatch in a thread. Bolt's own adapter blocks the event loop during each request."""
    try:
        parsed = to_bolt_request(request, await request.body())
    except (ClientDisconnect, ValueError, TypeError, AttributeError, LookupError, RecursionError):
        # Bolt reads a body before it checks the signature, and trusts its shape.
        return Response("That is not a request from Slack.", 400)
    return to_starlette_response(await run_in_threadpool(bolt.dispatch, parsed))
