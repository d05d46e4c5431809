"""A project whose gates run under the real direnv."""

import shutil

import pytest

from tests.support.executing import drain, endings

GATE = "direnv exec . printenv APP_MODE"


@pytest.fixture(autouse=True)
def uses_direnv(repo):
    if not shutil.which("direnv", path=repo.env["PATH"]):
        pytest.skip("direnv is not installed")
    repo.commit({".envrc": "use_mode\n"})
    config = repo.home / ".config/direnv"
    config.mkdir(parents=True)
    (config / "direnvrc").write_text("use_mode() { export APP_MODE=test; }\n")
    (config / "direnv.toml").write_text("[global]\nstrict_env = true\n[whitelist]\nprefix = []\n")
    repo.create("One")


def test_a_sandbox_has_the_checkouts_trust_and_the_users_library_and_records_nothing(repo):
    repo.run("direnv", "allow")

    drain(repo, f"{GATE} > mode", gate=GATE)

    assert endings(repo) == [("landed", None)]
    assert repo.git("show", "vc/landed:mode") == "test"
    assert len(list(repo.home.glob(".local/share/direnv/allow/*"))) == 1


def test_a_file_that_the_user_never_allowed_stays_blocked_and_no_agent_is_sent(repo):
    done = drain(repo, gate=GATE, status=1)

    assert "a sandbox gets only the trust" in " ".join((done.stdout + done.stderr).split())
    assert (repo.runs(), repo.bd("list", "-l", "baseline-failure")) == ([], [])
