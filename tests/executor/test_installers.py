"""Unless the user says so, only a set-up that stays in its sandbox runs beside other work."""

import pytest

from executor.configuration.load import load_settings
from executor.configuration.settings import SandboxSettings
from executor.gates.detect.python_environment import PIP_INSTALL, PIPENV, POETRY_INSTALL, UV_SYNC
from executor.operations.doctor.spares import check_spares
from executor.operations.init import initialise
from executor.sandbox.installers import allows_spares


@pytest.mark.parametrize(
    "setup",
    [
        "npm ci",
        "(cd web && pnpm install --frozen-lockfile) && go mod download",
        f"python3 -m venv .venv && {PIP_INSTALL} 'pip>=25.1' && {PIP_INSTALL} -e '.[test]'",
        f"{UV_SYNC} --frozen --group test",
        POETRY_INSTALL,
        f"{PIPENV} sync --dev",
    ],
)
def test_installers_alone_get_spares_unless_turned_off_or_slots_stand_for_something(setup):
    assert allows_spares(SandboxSettings(), setup)
    for settings in ({"spares": False}, {"teardown": "dropdb x"}, {"env": {"DB": "test_{slot}"}}):
        assert not allows_spares(SandboxSettings(**settings), setup)


@pytest.mark.parametrize(
    "setup",
    [
        "npm ci && npm run db:reset",
        "npm ci --silent; docker compose up -d",
        "npm ci --silent\nmake database",
        "npm install -g typescript",
        "pip install -e .",
        "pipenv install --system",
        "cd ../library && npm ci",
        "UV_PROJECT_ENVIRONMENT=/opt/shared uv sync",
        "yarn install --frozen-lockfile",
        "./setup.sh",
    ],
)
def test_any_other_set_up_gets_them_only_when_asked(setup):
    assert not allows_spares(SandboxSettings(), setup)
    assert allows_spares(SandboxSettings(spares=True, teardown="dropdb x"), setup)


NODE = {"package.json": '{"scripts": {"test": "jest"}}'}


@pytest.mark.parametrize(
    ("files", "written", "has_spares"),
    [
        ({"Gemfile": "gem 'rspec'", "spec/a_spec.rb": ""}, True, True),
        ({"App.csproj": "<Project/>"}, True, True),
        (NODE | {"package-lock.json": "{}"}, None, True),
        (NODE | {"yarn.lock": "# yarn lockfile v1"}, None, False),
    ],
)
def test_a_set_up_that_init_proposes_gets_them_unless_it_is_yarn_1(
    repo, files, written, has_spares
):
    repo.commit(files)

    initialise(repo.path)

    settings = load_settings(repo.path).sandbox
    assert (settings.spares, allows_spares(settings, settings.setup)) == (written, has_spares)


def test_doctor_speaks_only_of_a_slow_set_up_that_lacks_them_by_default():
    [note] = check_spares(SandboxSettings(), "./setup.sh", 42.2)

    assert note.ok
    assert "waits 42s" in note.detail
    assert "`spares = true`" in note.detail
    assert not [*check_spares(SandboxSettings(), "./setup.sh", 2)]
    assert not [*check_spares(SandboxSettings(), "npm ci", 42)]
    assert not [*check_spares(SandboxSettings(spares=False), "./setup.sh", 42)]
