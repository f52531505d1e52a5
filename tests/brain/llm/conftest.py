from dataclasses import replace

import pytest

from brain.llm.client import LanguageModel
from tests.fake_llm import LlmSandbox, reads


@pytest.fixture
def server(monkeypatch):
    with LlmSandbox() as sandbox:
        for name, value in sandbox.environment.items():
            monkeypatch.setenv(name, value)
        sandbox.script["conflicts"] = lambda data: {"conflicts": []}
        reads(sandbox, {})
        yield sandbox


@pytest.fixture
def brain(brain, server):
    return replace(brain, llm=LanguageModel(brain.db, "openai:gpt-4.1-mini", 100))
