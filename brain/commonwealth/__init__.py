"""No lock-in: the team's notes go out to, and come in from, a Commonwealth brain."""

from brain.commonwealth.reader import import_brain
from brain.commonwealth.writer import Exported, export_brain

__all__ = ["Exported", "export_brain", "import_brain"]
