"""What needs no forge to answer: `vc init`'s offer, and a project that has none."""

import re
import sys
import tomllib

import pytest

from executor.configuration.load import load_settings
from executor.sandbox.git_logins import config_without_logins


@pytest.mark.parametrize(
    ("remote", "kind"),
    [("git@github.com:me/shop.git", None), ("https://me:hunter2@git.example/me/shop", "gitea")],
)
def test_init_offers_the_remotes_forge_and_leaves_it_off(repo, remote, kind):
    repo.git("remote", "add", "origin", remote)

    made = repo.vc("init")

    text = (file := repo.path / "vc.toml").read_text()
    assert re.fullmatch(r"https://[\w.]+/me/shop", made["forge"])
    assert "forge" not in tomllib.loads(text)
    assert "hunter2" not in text
    file.write_text(re.sub(r"(?m)^# (?=\[forge|kind = \"git|label)", "", text))
    assert load_settings(repo.path).forge.kind == kind
    assert repo.vc("init")["forge"] is None


@pytest.mark.parametrize("remote", ["../shop.git", "git@gitlab.com:me/shop.git"])
def test_init_offers_nothing_for_another_kind_of_remote(repo, remote):
    repo.git("remote", "add", "origin", remote)

    assert repo.vc("init")["forge"] is None
    assert "forge" not in (repo.path / "vc.toml").read_text()


def test_sync_without_a_forge_says_how_to_get_one(repo):
    assert "Add [forge] to vc.toml" in repo.run("vc", "sync", status=2).stderr


def test_the_command_line_loads_no_http_client(repo):
    code = "import sys, executor.cli.main; print('httpx' in sys.modules)"

    assert repo.run(sys.executable, "-c", code).stdout == "False\n"


def test_logins_leave_gits_settings_and_the_rest_stays(repo):
    git_dir = repo.path / ".git"
    repo.git("remote", "add", "ssh", "ssh://git@host.example/me/shop")
    repo.git("config", "user.email", "me@example.com")
    assert config_without_logins(git_dir) is None

    repo.git("remote", "add", "origin", "https://me:hunter2@host.example/me/shop")
    repo.git("config", "url.https://hunter2@host.example/.insteadOf", "host:")
    repo.git("config", "http.https://host.example/.extraheader", "AUTHORIZATION: basic hunter2")
    (git_dir / "config").write_bytes(cleaned := config_without_logins(git_dir))

    assert b"hunter2" not in cleaned
    assert repo.git("remote", "get-url", "origin") == "https://host.example/me/shop"
