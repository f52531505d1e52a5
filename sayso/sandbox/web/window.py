"""The page's server: its files, what it shows, and what it may do."""

from importlib.resources import files

from sayso.sandbox.server import Reply, Request, StandIn
from sayso.sandbox.slack import SlackError, SlackSandbox
from sayso.sandbox.web import actions, screen

_FILES = {
    "/": ("index.html", "text/html"),
    "/app.js": ("app.js", "text/javascript"),
    "/blocks.js": ("blocks.js", "text/javascript"),
    "/style.css": ("style.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class SlackWindow(StandIn):
    """Serves one page, at `url`, on which a visitor acts as any person in the sandbox.

    A link can say where to begin: `#as=USER_ID&channel=CHANNEL_ID&thread=TS`, or `#home`.
    """

    def __init__(self, slack: SlackSandbox, port: int = 0) -> None:
        super().__init__(port)
        self._slack = slack
        self._origins = {self.url, self.url.replace("127.0.0.1", "localhost")}

    def handle(self, request: Request) -> Reply:
        self.requests.clear()  # the page polls for as long as it is open
        try:
            reply = self._route(request)
        except SlackError as error:
            reply = Reply(400, {"error": f"Slack would refuse this: {error.body['error']}."})
        except (LookupError, ValueError, TypeError, AttributeError):
            reply = Reply(400, {"error": "That is not there any more, or never was."})
        return Reply(reply.status, reply.body, {**reply.headers, **_HEADERS})

    def _route(self, request: Request) -> Reply:
        if not self._from_the_page(request):
            return Reply(403, {"error": f"Open the demo at {self.url}."})
        match request.method, request.path:
            case "GET", path if path in _FILES:
                name, kind = _FILES[path]
                content = files("sayso.sandbox.web").joinpath(name).read_bytes()
                return Reply(200, content, {"Content-Type": f"{kind}; charset=utf-8"})
            case "GET", "/people":
                return Reply(200, screen.people(self._slack))
            case "GET", "/screen":
                return Reply(200, screen.screen(self._slack, request.query))
            case "POST", "/act":
                actions.act(self._slack, request.json())
                return Reply(200, {})
        return Reply(404, {"error": "There is no such page."})

    def _from_the_page(self, request: Request) -> bool:
        """The Host stops another site's name that resolves here; the Origin stops its forms."""
        own = f"http://{request.headers.get('host')}"
        unsent = own if request.method == "GET" else None
        return own in self._origins and request.headers.get("origin", unsent) == own
