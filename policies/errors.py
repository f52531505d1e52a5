"""Errors whose message is written for the person who will read it."""


class SaysoError(Exception):
    """Something a person can put right. The message names the cause and, if known, the fix."""


class NotFoundError(SaysoError):
    """A thing is absent, or hidden from whoever asked: the two must look the same."""


class RefusedError(SaysoError):
    """A rule forbids what was asked."""


class PlanChangedError(RefusedError):
    """What an erasure would take has changed since it was shown."""

    def __init__(self) -> None:
        super().__init__("What this would erase has changed, so nothing was erased. Look again.")


class UnreadableError(SaysoError):
    """One file, page or thread cannot be read. The run reports it and goes on."""


class AccessError(SaysoError):
    """A credential or permission is wrong, so trying again cannot help."""


class UnavailableError(SaysoError):
    """A service failed or asked us to wait. The same call may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class StoppedError(Exception):
    """Work was told to stop, which is no failure of the thing that it was working on."""


def reason_for(error: Exception) -> str:
    """What may be shown of an error. One that Sayso did not word might quote a person."""
    if isinstance(error, SaysoError):
        return str(error)
    return f"Sayso met an unexpected {type(error).__name__}. Its log says where."
