"""Slack: one reading of messages, shared by exports, the Web API and events."""
