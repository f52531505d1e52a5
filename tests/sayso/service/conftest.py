import pytest

from sayso.sandbox.slack import SlackSandbox
from tests.sayso.service.running import Team


@pytest.fixture
def team():
    with SlackSandbox() as slack:
        yield Team.on(slack)
