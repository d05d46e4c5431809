"""Programs that `vc` asks a short question at start-up, and what it makes of Codex's settings."""

import subprocess
from shutil import which

import psutil
import pytest

from executor.configuration.settings import AgentSettings
from executor.errors import ExecutorError
from executor.operations.doctor.codex_provider import own_provider
from executor.process import helpers
from executor.reports.notices import safety_lines
from executor.sandbox.python.interpreters import interpreters
from tests.stories.test_vc_doctor import stand_in
from tests.support.in_process import environment_of, open_context
from tests.support.repo import wait_until


@pytest.fixture
def hanging(repo, monkeypatch):
    """Give a function that puts a program on PATH, whose child hangs. That must not outlive us."""
    child, communicate = repo.scratch / "pid", subprocess.Popen.communicate
    child.touch()

    def out_of_time_once_it_hangs(program, stdin=None, timeout=None):
        if timeout == helpers.PATIENCE_SECONDS and "stand-ins" in str(which(program.args[0])):
            wait_until(child.read_text, "its child")
            timeout = 0
        return communicate(program, stdin, timeout)

    monkeypatch.setattr(subprocess.Popen, "communicate", out_of_time_once_it_hangs)
    yield lambda name: stand_in(repo, name, f"sleep 300 & echo $! > {child}; wait")
    pid = int(child.read_text())
    wait_until(lambda: is_gone(pid), "the end of its child")


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_python_that_hangs_is_named(repo, hanging):
    repo.commit({"shop.py": ""})
    hanging("python3")

    with environment_of(repo), pytest.raises(ExecutorError, match="stand-ins/python3 did not"):
        interpreters(open_context(repo)[0].project)


def test_a_bubblewrap_that_hangs_counts_as_none(repo, hanging, monkeypatch):
    monkeypatch.setattr("executor.sandbox.landlock.why_unavailable", lambda: "Landlock is off")
    hanging("bwrap")

    with environment_of(repo):
        [line] = safety_lines(open_context(repo)[0].project)

    assert "stand-ins/bwrap hangs" in line


@pytest.mark.parametrize(
    ("config", "agent", "provider"),
    [
        ("", {}, None),
        ('model_provider = "base"', {}, "base"),
        ("", {"args": ["--profile", "work"]}, "of-file"),
        ("", {"command": "codex -pwork"}, "of-file"),
        ('profile = "old"\nprofiles.old.model_provider = "of-table"', {}, "of-table"),
        ("", {"args": ["-p", "work", "-c", 'model_provider="of-flag"']}, "of-flag"),
        ('model_provider = "base"', {"args": ["--config=model_provider=openai"]}, None),
        ('model_provider = "base"', {"args": ["--ignore-user-config"]}, None),
        ("", {"args": ["--oss", "--local-provider", "ollama"]}, "ollama"),
    ],
)
def test_codexs_provider_is_found_wherever_it_is_chosen(tmp_path, config, agent, provider):
    (tmp_path / "config.toml").write_text(config)
    (tmp_path / "work.config.toml").write_text('model_provider = "of-file"')
    settings = AgentSettings(kind="codex", **agent)

    assert own_provider(settings, {"CODEX_HOME": str(tmp_path)}) == provider
