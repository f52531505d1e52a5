from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--shared-data", type=Path, help="folder of real exports and recordings")


@pytest.fixture(scope="session")
def shared_data(request):
    folder = request.config.getoption("--shared-data")
    if folder is None:
        pytest.skip("real exports and recordings were not given (--shared-data)")
    return folder.resolve()
