"""The real agent programs on a scratch PATH, each knowing no model but the scripted one."""

import json
import socket

import pytest

from executor.agents.watchdog import Watchdog
from tests.executor.agents.support import talk  # noqa: F401

PRICED_MODEL = {"cost": {"input": 10, "output": 50}, "limit": {"context": 200_000, "output": 9000}}
GEMINI_SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


@pytest.fixture
def aim_at(folder, claude, real_program):
    """Give a function that points all four programs at a server."""
    for name in ("codex", "gemini", "opencode"):
        (folder.scratch / "programs" / name).symlink_to(real_program(name))
    (folder.home / ".codex").mkdir()
    (folder.home / ".gemini").mkdir()
    (folder.home / ".gemini" / "settings.json").write_text(json.dumps(GEMINI_SETTINGS))

    def aim(url):
        (folder.home / ".codex" / "config.toml").write_text(codex_configuration(url))
        folder.env |= {
            "ANTHROPIC_BASE_URL": url,
            "CODEX_SCRIPTED_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_MODEL": "scripted",
            "OPENCODE_CONFIG_CONTENT": opencode_configuration(url),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "npm_config_offline": "true",  # opencode would fetch its plug-in library
        }

    return aim


@pytest.fixture(autouse=True)
def _aim_at_the_scripted_model(aim_at, model):
    aim_at(model.url)


@pytest.fixture
def dead_server():
    """The address of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def codex_configuration(url):
    return f"""
        model = "scripted"
        model_provider = "scripted"
        analytics.enabled = false
        features.plugins = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "{url}/v1"
        wire_api = "responses"
        env_key = "CODEX_SCRIPTED_KEY"
        request_max_retries = 0
        stream_max_retries = 0
    """


def opencode_configuration(url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "models": {"scripted": {}, "other": {}, "priced": PRICED_MODEL},
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
    }
    only_ours = {"enabled_providers": ["scripted"], "provider": {"scripted": provider}}
    return json.dumps({"model": "scripted/scripted", "share": "disabled", **only_ours})


@pytest.fixture
def never_given_up_on(monkeypatch):
    """Fail if an agent is taken for done, or for stuck, before its last action.

    Either only ends an agent whose model is then silent for seconds, and ours answers at once.
    """
    on_line, seen = Watchdog.on_line, []

    def noting(watchdog, line):
        on_line(watchdog, line)
        seen.append((watchdog._call.actions, watchdog.finished, watchdog.went_in_circles))

    monkeypatch.setattr(Watchdog, "on_line", noting)
    yield
    last_action, _, went_in_circles = seen[-1]
    assert not went_in_circles
    assert {actions for actions, finished, _ in seen if finished} <= {last_action}
