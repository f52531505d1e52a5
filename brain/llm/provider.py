"""The one module that imports pydantic-ai, which takes seconds. Import it only to make a call."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import pydantic_ai
from pydantic import TypeAdapter
from pydantic_ai import exceptions
from pydantic_ai.models import Model, infer_model
from pydantic_ai.settings import ModelSettings

from brain.redaction import redact, redact_json
from policies.errors import AccessError, SaysoError, UnavailableError, UnreadableError
from policies.text import one_line

T = TypeVar("T")

_FAILURES = {
    TimeoutError: "did not answer in time. Try a faster model.",
    exceptions.ModelAuthenticationError: "refused the key. Correct the provider's key in .env.",
    exceptions.ModelNotFoundError: "is not one that its provider knows. Correct SAYSO_LLM.",
    exceptions.ModelQuotaExceededError: "is out of quota. Check the account with its provider.",
    exceptions.ModelRateLimitError: "asked Sayso to slow down. It will try again later.",
}

pydantic_ai.BANNER_ENABLED = False


def connect(name: str) -> Model:
    """A client for one call, since it belongs to the event loop that first uses it."""
    try:
        model = infer_model(name)
    except (exceptions.UserError, ImportError, ValueError) as error:
        # These name a missing key, package or provider. Nobody's text has been seen yet.
        cause = one_line(redact(str(error)), 200)
        raise AccessError(
            f"SAYSO_LLM must be PROVIDER:MODEL, with that provider's key in .env. {cause}"
        ) from None
    client: Any = getattr(model, "client", None)
    if hasattr(client, "max_retries"):
        client.max_retries = 0  # The SDK's own retries would slip past the daily cap.
    return model


def request(
    model: Model, instructions: str, prompt: str, shape: type[T], seconds: float, tokens: int
) -> T:
    """One request's reply, redacted. Errors hold nothing that the provider sent."""
    run = _run(model, instructions, prompt, shape, seconds, tokens)
    try:
        with ThreadPoolExecutor(1) as apart:  # The caller's thread may have an event loop.
            reply = apart.submit(asyncio.run, run).result()
    except Exception as error:  # Each provider's SDK has failures of its own.
        raise _explained(error) from None
    adapter = TypeAdapter(shape)
    return adapter.validate_python(redact_json(adapter.dump_python(reply, mode="json")))


async def _run(
    model: Model, instructions: str, prompt: str, shape: type[T], seconds: float, tokens: int
) -> T:
    settings = ModelSettings(max_tokens=tokens)
    if model.system == "openai":
        settings["extra_body"] = {"store": False}  # Otherwise OpenAI keeps each exchange.
    agent = pydantic_ai.Agent(model, output_type=shape, instructions=instructions, retries=0)
    async with agent:
        return (await agent.run(prompt, model_settings=settings, timeout=seconds)).output


def _explained(error: Exception) -> SaysoError:
    if isinstance(error, exceptions.UnexpectedModelBehavior):
        return UnreadableError(
            "The language model's reply was not in the form asked for. It must support tool calls."
        )
    other = f"failed ({type(error).__name__}). Check its provider's status and base URL."
    what = next((text for kind, text in _FAILURES.items() if isinstance(error, kind)), other)
    return UnavailableError(f"The language model {what}")
