import gc
import shutil
from contextlib import nullcontext
from functools import partial

import pytest
from hypothesis import HealthCheck, settings

from storage import bootstrap, location
from storage.session import Session
from storage.tracker.ids import DEFAULT_PREFIX_FACT
from storage.workspace import Workspace
from tests.support.postgres import Postgres, programs
from tests.support.repo import Repo, install_commands

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--database",
        choices=("sqlite", "postgres"),
        default="sqlite",
        help="where each test's tracker is kept",
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: about SQLite itself, or starts out on it")
    location.forget()  # no test may touch the database that the developer's shell names


def pytest_collection_modifyitems(config, items):
    if config.getoption("database") == "postgres":
        left_out = [item for item in items if item.get_closest_marker("sqlite_only")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    gc.freeze()  # or every full collection would visit all modules and tests again


@pytest.fixture(scope="session")
def postgres():
    """A server for all tests. One that stops it starts it again."""
    if not programs():
        pytest.skip("PostgreSQL is not installed; on Debian: apt-get install postgresql")
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session", autouse=True)
def chosen_server(request):
    """The server that every `Repo` made from here on keeps its tracker on, if any."""
    if request.config.getoption("database") == "sqlite":
        return None
    if not programs():
        pytest.exit("PostgreSQL is not installed; on Debian: apt-get install postgresql", 1)
    server = request.getfixturevalue("postgres")
    Repo.new_database = partial(server.url_of_new_database, migrated=True)
    return server


@pytest.fixture(autouse=True)
def _no_database_outlives_its_test(chosen_server):
    with chosen_server.dropping_new_databases() if chosen_server else nullcontext():
        yield
    location.forget()


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    return install_commands(tmp_path_factory.mktemp("bin"))


@pytest.fixture(scope="session")
def template(tmp_path_factory, commands):
    """Made once and copied, since a first migration takes most of a second."""
    repo = Repo(tmp_path_factory.mktemp("template") / "shop", commands)
    repo.git("init", "-q", "--template=")
    repo.commit({"README.md": "A shop\n"}, "Start")
    workspace = Workspace(str(repo.path / ".beads"))
    bootstrap.create_tracker(workspace)
    Session(workspace)
    return repo.path


@pytest.fixture
def folder(tmp_path, commands, monkeypatch):
    """An empty folder: no repository, no tracker."""
    repo = Repo(tmp_path / "shop", commands)
    if url := repo.env.get(location.VARIABLE):
        monkeypatch.setenv(location.VARIABLE, url)
    yield repo
    repo.close()


@pytest.fixture
def repo(folder, template):
    """A repository with one commit and an empty tracker."""
    shutil.copytree(template, folder.path, dirs_exist_ok=True)
    if Repo.new_database:  # what the first use has put in the template's SQLite file
        folder.sql(f"INSERT INTO facts VALUES ('{DEFAULT_PREFIX_FACT}', 'shop')")
    return folder


@pytest.fixture
def session(repo):
    return repo.session()
