import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from brain.core import Brain
from brain.database import Database
from brain.search import Search
from tests.support import Clock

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


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    path = tmp_path_factory.mktemp("schema") / "sayso.db"
    db = Database.at(path)
    db.migrate()
    db.close()
    return path


@pytest.fixture
def make_brain(tmp_path_factory, empty_database, clock):
    """Makes empty brains, each with a home of its own. `model="none"` leaves vectors out."""
    opened = []

    def make(model=None, **options):
        home = tmp_path_factory.mktemp("home")
        shutil.copy(empty_database, home / "sayso.db")
        opened.append(db := Database.at(home / "sayso.db", clock))
        return Brain(db, Search(db, home / "index", *filter(None, [model])), **options)

    yield make
    for db in opened:
        db.close()


@pytest.fixture
def brain(make_brain):
    return make_brain()
