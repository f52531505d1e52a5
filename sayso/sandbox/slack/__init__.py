"""A stand-in for Slack that the real slack_sdk and slack_bolt talk to."""

from sayso.sandbox.slack.delivery import Delivery
from sayso.sandbox.slack.model import Channel, Message, SlackError, View
from sayso.sandbox.slack.person import Person
from sayso.sandbox.slack.sandbox import SlackSandbox

__all__ = ["Channel", "Delivery", "Message", "Person", "SlackError", "SlackSandbox", "View"]
