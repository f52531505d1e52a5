"""The kinds of job that only the bot makes."""

from brain.jobs.queue import JobKind, Lane

REQUEST = JobKind("slack_ask", Lane.LIVE)
MESSAGE = JobKind("slack_message", Lane.LIVE)
"""A message was posted, edited or deleted."""
INVITED = JobKind("slack_invited", Lane.LIVE)
RECHECK_CHANNEL = JobKind("slack_recheck_channel", Lane.LIVE)
"""Who can read the conversation whose id is the key may have changed."""
RECHECK_PERSON = JobKind("slack_recheck_person", Lane.LIVE)
"""What the person whose id is the key may read may have changed."""
DIGEST = JobKind("slack_digest", Lane.LIVE)
FILES = JobKind("slack_files", Lane.BULK)
"""A message in a connected channel has, or had, files."""
TRANSCRIPT = JobKind("slack_transcript", Lane.BULK)
"""The payload is an ask that came with files."""
RECHECK_ALL = JobKind("slack_survey", Lane.LIVE)
"""Recheck every conversation that matters. With a key, at once."""
