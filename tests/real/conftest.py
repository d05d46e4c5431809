"""Tests here run real programs, from the install that `make test-real` makes."""

import os
from pathlib import Path

import pytest

from tests.support.model import serve_model

REAL = Path(__file__).parents[2] / ".real"
PROGRAMS = REAL / "node_modules" / ".bin"


@pytest.fixture(scope="session")
def installed():
    """Give the full path of something under .real/, or skip the test."""

    def find(path):
        if not (REAL / path).exists():
            pytest.skip(f"{REAL / path} is not installed; run `make test-real`")
        return REAL / path

    return find


@pytest.fixture(scope="session")
def real_program(installed):
    """Give the path of a pinned program. One on PATH is never used: it may hold a real login."""
    return lambda name: installed(PROGRAMS / name)


@pytest.fixture
def model(tmp_path_factory):
    with serve_model(tmp_path_factory.mktemp("model")) as served:
        yield served


@pytest.fixture
def claude(folder, real_program, model):
    """Put the real Claude Code on the scratch PATH, talking to the scripted model alone."""
    programs, temporary = folder.scratch / "programs", folder.scratch / "tmp"
    programs.mkdir()
    temporary.mkdir()
    (programs / "claude").symlink_to(real_program("claude"))
    folder.env |= {
        "PATH": os.pathsep.join([str(programs), folder.env["PATH"]]),
        "TMPDIR": str(temporary),
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
    }


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return forbid_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return forbid_skip((yield))


def forbid_skip(report):
    required = os.environ.get("VC_REQUIRE_REAL") == "1"
    if required and report.skipped and not hasattr(report, "wasxfail"):
        _path, _line, reason = report.longrepr
        report.outcome = "failed"
        report.longrepr = f"VC_REQUIRE_REAL=1 allows no skip. {reason}"
    return report
