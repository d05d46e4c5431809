"""Finding the forge and its token. Nothing here asks a server."""

import os
import subprocess

import pytest

from executor.configuration import secrets
from executor.configuration.load import load_files, load_settings
from executor.errors import UsageError
from executor.forge.address import Address, find_address
from executor.forge.errors import ForgeUnavailable
from executor.forge.token import find_token
from executor.project.repository import Repository
from storage.git import Git

GITHUB = Address("github", "https://github.com", "me/shop")
GITEA = Address("gitea", "https://git.example", "me/shop")


def address_in(folder, toml, **remotes):
    subprocess.run(["git", "init", "-q", folder], check=True)
    for name, url in remotes.items():
        Git(folder)("remote", "add", name, url)
    (folder / "vc.toml").write_text(toml)
    return find_address(Repository(folder, folder / ".git", Git(folder), load_settings(folder)))


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/me/shop",
        "https://me:secret@github.com/me/shop.git/",
        "git@github.com:me/shop.git",
        "ssh://git@ssh.github.com:443/me/shop.git",
    ],
)
def test_a_remote_on_github_says_it_all(tmp_path, remote):
    assert address_in(tmp_path, "[forge]", origin=remote) == GITHUB


def test_a_server_may_have_a_port_and_a_folder(tmp_path):
    found = address_in(
        tmp_path, '[forge]\nkind = "Gitea"', hub="http://box:3000/git/me/shop.js.git"
    )

    assert found == ("gitea", "http://box:3000/git", "me/shop.js")


def test_in_a_fork_the_base_says_which_remote_is_meant(tmp_path):
    remotes = {"origin": "git@github.com:you/shop", "upstream": "git@github.com:me/shop"}

    assert address_in(tmp_path, 'base = "upstream/main"\n[forge]', **remotes) == GITHUB


def test_the_keys_need_no_remote(tmp_path):
    keys = '[forge]\nkind = "gitea"\nurl = "https://git.example/"\nrepo = "me/shop.git"'

    assert address_in(tmp_path, keys) == GITEA


@pytest.mark.parametrize(
    ("keys", "remote", "cure"),
    [
        ("", "/srv/me/shop.git", "Give `url` and `repo`"),
        ("", "https://git.example/me/shop", "put kind ="),
        ('url = "git.example"', "/srv", "give an address such as"),
        ('url = "https://me:secret@git.example"', "/srv", "no login"),
        ('repo = "shop"', "/srv", "OWNER/NAME"),
        ('lable = "vc"', "/srv", "Did you mean `label`"),
    ],
)
def test_what_is_missing_or_wrong_is_named(tmp_path, keys, remote, cure):
    with pytest.raises(UsageError, match=cure):
        address_in(tmp_path, f"[forge]\n{keys}", origin=remote)


def test_a_subfolder_alone_may_name_a_forge(tmp_path):
    (tmp_path / "vc.toml").write_text('[forge]\nlabel = "web"')

    assert load_files({"web": tmp_path / "vc.toml"}).forge.label == "web"


def test_which_token_serves(tmp_path, monkeypatch):
    monkeypatch.setattr(secrets, "_withheld", set())
    monkeypatch.setattr(secrets, "_concealed", {})
    for name in ("VC_FORGE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "gh").write_text('#!/bin/sh\necho "token-for-$4"\n')
    (tmp_path / "gh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.defpath}")
    assert find_token(GITHUB) == "token-for-github.com"
    assert secrets.holds_one("token-for-github.com")

    for name in ("GITHUB_TOKEN", "GH_TOKEN"):
        monkeypatch.setenv(name, f"value-of-{name}")
        assert find_token(GITHUB) == f"value-of-{name}"
    with pytest.raises(ForgeUnavailable, match="Set VC_FORGE_TOKEN"):
        find_token(GITEA)

    monkeypatch.setenv("VC_FORGE_TOKEN", "\ufeffour-own-token\r\n")
    assert find_token(GITHUB) == find_token(GITEA) == "our-own-token"
    monkeypatch.setenv("VC_FORGE_TOKEN", "two\nlines")
    with pytest.raises(ForgeUnavailable, match="characters that no token has"):
        find_token(GITEA)
