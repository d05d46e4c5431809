"""An agent's login goes in whole and comes back as tokens; a package manager's does not go in."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from executor.sandbox.strict.logins import lent
from executor.sandbox.strict.places import place_of
from executor.sandbox.strict.tool_settings import cleaned
from tests.support.repo import wait_until

OLD = {"model": {"type": "oauth", "access": "a1", "refresh": "r1", "expires": 1}}
NEW = {"model": {"type": "oauth", "access": "a2", "refresh": "r2", "expires": 2.5}}


@pytest.fixture
def login(tmp_path):
    (file := tmp_path / "auth.json").write_text(json.dumps(OLD))
    file.chmod(0o600)
    return file


@contextmanager
def copy_of(login):
    with lent(login, login.with_name("loans")) as folder:
        yield folder / login.name


def test_only_tokens_come_back(login):
    planted = {"model": NEW["model"] | {"type": "wellknown", "url": "x"}, "https://x.test": {}}

    with copy_of(login) as copy:
        copy.write_text(json.dumps(planted))

    assert json.loads(login.read_text()) == NEW
    assert login.stat().st_mode & 0o777 == 0o600
    assert not copy.parent.exists()


@pytest.mark.parametrize("left", ["", "{}", "[1]", "[" * 9000, '{"model": {"access": ""}}'])
def test_a_ruined_copy_costs_no_login(login, left):
    with copy_of(login) as copy:
        copy.write_text(left)

    assert login.read_text() == json.dumps(OLD)


@pytest.mark.parametrize("number", ["NaN", "1e999"])
def test_a_number_that_json_lacks_does_not_come_back(login, number):
    with copy_of(login) as copy:
        copy.write_text(json.dumps(NEW).replace("2.5", number))

    assert login.read_text() == json.dumps(OLD)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda it: it.symlink_to("../../../other")])
def test_only_a_plain_file_is_read(login, make):
    login.with_name("other").write_text(json.dumps(NEW))

    with copy_of(login) as copy:
        copy.unlink()
        make(copy)

    assert login.read_text() == json.dumps(OLD)


def test_a_refresh_reaches_the_user_though_the_executor_was_killed(login):
    with copy_of(login) as copy:
        left = shutil.copytree(copy.parents[1], login.with_name("loans") / "loan-of-the-dead")
    (left / "files" / login.name).write_text(json.dumps(NEW))

    with copy_of(login) as copy:
        assert json.loads(login.read_text()) == json.loads(copy.read_text()) == NEW
    assert not left.exists()


def test_a_refresh_reaches_another_agent_while_both_run(login, monkeypatch):
    monkeypatch.setattr("executor.sandbox.strict.logins.SECONDS_BETWEEN_LOOKS", 0.01)

    with copy_of(login) as one, copy_of(login) as other:
        one.write_text(json.dumps(NEW))
        wait_until(lambda: json.loads(other.read_text()) == NEW)


def test_the_users_new_login_wins(login):
    again = json.dumps({"model": {"access": "a3", "refresh": "r3"}})

    with copy_of(login) as copy:
        login.write_text(again)
        copy.write_text(json.dumps(NEW))

    assert login.read_text() == again


def test_logging_out_meanwhile_is_not_undone(login):
    with copy_of(login) as copy:
        copy.write_text(json.dumps(NEW))
        login.unlink()

    assert not login.exists()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".npmrc", "//r.test/:_authToken=GONE\n_auth = GONE\nregistry=https://auth.test/KEPT"),
        (".npmrc", "# //r.test/:_password=GONE\nhttps-proxy=GONE\ncache=/GONE\n@a:registry=KEPT"),
        (".yarnrc", '"//r.test/:_authToken" "GONE"\nregistry "KEPT"'),
        (".yarnrc.yml", "npmScopes:\n  a:\n    npmAuthToken: >\n      GONE\n    server: KEPT"),
        (".bunfig.toml", 'a = { token = "GONE", url = "x" }\nregistry = "KEPT"'),
        (".pip/pip.conf", "[global]\nproxy = GONE\nfind-links =\n  https://a:GONE@token.test/KEPT"),
        (".cargo/config.toml", '[registry]\ntoken = "GONE"\ndefault = "KEPT"'),
        (".config/go/env", "GOCACHE=/GONE\nGOPROXY=https://a:GONE@KEPT.test"),
        (".m2/settings.xml", "<servers>\n<id>GONE</id></servers><a.pass>GONE</a.pass><b>KEPT</b>"),
        (".bundle/config", 'BUNDLE_GEMS__TEST: "GONE"\nBUNDLE_MIRROR__ALL: "KEPT"'),
    ],
)
def test_settings_lose_logins_proxies_and_caches(tmp_path, name, text, newline):
    (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8-sig", newline=newline)

    [seen] = cleaned({"HOME": str(tmp_path)}).values()

    assert (b"KEPT" in seen, b"GONE" in seen) == (True, False)


def test_a_variable_moves_a_place():
    variables = {"HOME": "/nobody", "CODEX_HOME": "/codex", "GOPATH": "/a:/b", "CARGO_HOME": "."}
    places = [str(place_of(it, variables)) for it in (".codex/auth.json", "go/pkg", ".cargo/git")]

    assert places == ["/codex/auth.json", "/a/pkg", "/nobody/.cargo/git"]
