import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from brain.core import Brain
from brain.db.database import Database
from brain.search import Search
from tests import servers
from tests.fake_llm import LlmSandbox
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
    parser.addoption(
        "--installation", type=Path, help="environment whose `sayso` the Procfile should run"
    )
    parser.addoption(
        "--require-servers", action="store_true", help="fail, not skip, without PostgreSQL or Redis"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: a test of the SQLite file itself")


def pytest_generate_tests(metafunc):
    """The tests of the store, recall and jobs run on both databases."""
    test = metafunc.definition
    folders = test.path.relative_to(Path(__file__).parent).parts
    wanted = folders[0] in {"brain", "workers"} and "llm" not in folders
    if wanted and "dialect" in metafunc.fixturenames and not test.get_closest_marker("sqlite_only"):
        metafunc.parametrize("dialect", ["sqlite", "postgres"])


@pytest.fixture
def dialect():
    return "sqlite"


def _server(request, kind):
    try:
        return kind()
    except servers.MissingServerError as error:
        give_up = pytest.fail if request.config.getoption("--require-servers") else pytest.skip
        give_up(str(error))


@pytest.fixture(scope="session")
def postgres(request):
    with _server(request, servers.Postgres) as server:
        yield server


@pytest.fixture
def redis_server(request):
    with _server(request, servers.Redis) as server:
        yield server


@pytest.fixture(scope="session")
def shared_data(request):
    folder = request.config.getoption("--shared-data")
    if folder is None:
        pytest.skip("real exports and recordings were not given (--shared-data)")
    return folder.resolve()


@pytest.fixture
def language_model(monkeypatch):
    """A scripted language model, at which OpenAI's SDK is pointed."""
    with LlmSandbox() as sandbox:
        for name, value in sandbox.environment.items():
            monkeypatch.setenv(name, value)
        yield sandbox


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


@pytest.fixture(scope="session")
def empty_postgres(postgres):
    name = postgres.create()
    db = Database(postgres.url(name))
    db.migrate()
    db.close()
    return name


@pytest.fixture
def open_database(request, dialect, empty_database, clock):
    """Opens an empty database, which for SQLite is a file in the given home."""
    with ExitStack() as opened:

        def open_(home):
            if dialect == "sqlite":
                db = Database.at(Path(shutil.copy(empty_database, home)), clock)
            else:
                server = request.getfixturevalue("postgres")
                name = server.create(request.getfixturevalue("empty_postgres"))
                opened.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
                db = Database(server.url(name), clock)
            opened.callback(db.close)
            return db

        yield open_


@pytest.fixture
def make_brain(tmp_path_factory, open_database):
    """Makes empty brains, each with a home of its own. `model="none"` leaves vectors out."""

    def make(model=None, **options):
        home = tmp_path_factory.mktemp("home")
        db = open_database(home)
        return Brain(db, Search(db, home / "index", *filter(None, [model])), **options)

    return make


@pytest.fixture
def db(tmp_path_factory, open_database):
    return open_database(tmp_path_factory.mktemp("home"))


@pytest.fixture
def brain(make_brain):
    return make_brain()
