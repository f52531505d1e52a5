"""A browser window on the Slack stand-in."""

from sayso.sandbox.web.window import SlackWindow, Suggestion

__all__ = ["SlackWindow", "Suggestion"]
