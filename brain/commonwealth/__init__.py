"""No lock-in: the team's notes go out to, and come in from, a Commonwealth brain."""

from brain.commonwealth.exporting import Exported, export_brain
from brain.commonwealth.importing import import_brain

__all__ = ["Exported", "export_brain", "import_brain"]
