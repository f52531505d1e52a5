"""The page's server: its files, what it shows, and what it may do."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.resources import files

from sayso.sandbox.server import Reply, Request, StandIn
from sayso.sandbox.slack import SlackError, SlackSandbox
from sayso.sandbox.web import actions, screen

_FILES = {
    "/": ("index.html", "text/html"),
    "/app.js": ("app.js", "text/javascript"),
    "/blocks.js": ("blocks.js", "text/javascript"),
    "/focus.js": ("focus.js", "text/javascript"),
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
_REFUSALS = {
    "commands_do_not_work_in_threads": "Slack takes no commands in a thread. Use the main box.",
    "is_archived": "This channel is archived.",
    "msg_too_long": "That message is too long for Slack.",
    "not_in_channel": "This person is not in that channel.",
    "not_in_the_manifest": "There is no such command. Try /recall, /remember or /sayso help.",
    "not_offered_to_outsiders": "Slack does not offer this app to people from other organisations.",
    "required_field_is_empty": "Fill in every required field.",
}


@dataclass(frozen=True)
class Suggestion:
    """A thing to try: words to type in a channel or, without any, the newest thread there."""

    label: str
    channel: str
    text: str = ""


class SlackWindow(StandIn):
    """Serves one page, at `url`, on which a visitor acts as any person in the sandbox.

    A link can say where to begin: `#as=USER_ID&channel=CHANNEL_ID&thread=TS`, or `#home`.
    """

    def __init__(
        self, slack: SlackSandbox, port: int = 0, suggestions: Sequence[Suggestion] = ()
    ) -> None:
        super().__init__(port)
        self._slack = slack
        self._suggestions = [asdict(each) for each in suggestions]
        self._origins = {self.url, self.url.replace("127.0.0.1", "localhost")}

    def handle(self, request: Request) -> Reply:
        self.requests.clear()  # the page polls for as long as it is open
        try:
            reply = self._route(request)
        except SlackError as error:
            code = str(error.body["error"])
            reason = _REFUSALS.get(code, f"Slack would refuse this: {code.replace('_', ' ')}.")
            reply = Reply(400, {"error": reason})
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
            case "GET", "/welcome":
                people = screen.people(self._slack)
                return Reply(200, {"people": people, "suggestions": self._suggestions})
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
