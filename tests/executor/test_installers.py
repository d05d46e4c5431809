"""Unless the user says so, only a set-up that stays in its sandbox runs beside other work."""

import pytest

from executor.configuration.settings import SandboxSettings
from executor.gates.detect.python_environment import PIP_INSTALL, PIPENV, POETRY_INSTALL, UV_SYNC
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
