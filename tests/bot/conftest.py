import pytest

from tests.bot.office import opened


@pytest.fixture
def office(brain, clock):
    with opened(brain, clock) as office:
        yield office
