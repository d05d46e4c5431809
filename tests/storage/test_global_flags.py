"""The flags that every command takes."""

import json
import os

import pytest


@pytest.fixture
def elsewhere(bd, tmp_path_factory, monkeypatch):
    bd.create("a")
    monkeypatch.setenv("BEADS_DIR", "")  # so that what --db sets is undone
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))


@pytest.mark.parametrize("flag", ["--no-daemon", "--no-db", "--allow-stale", "-v", "--sandbox"])
def test_the_switches_of_the_daemon_s_era_change_nothing(bd, flag):
    bd.run(flag, "create", "a", "--id", "shop-a")

    assert bd("show", "a", flag) == bd("show", "a")


def test_format_json_is_json_before_or_after_the_command(bd):
    bd.create("a")

    assert json.loads(bd.run("--format", "json", "list").out) == bd("list")
    assert json.loads(bd.run("show", "a", "--format=JSON").out) == bd("show", "a")
    assert "Use one of: json" in bd.run("where", "--format", "xml", status=1).err


@pytest.mark.parametrize(
    ("flag", "path"), [("-C", ""), ("--db", ""), ("--db", ".beads"), ("--db", ".beads/beads.db")]
)
def test_another_folder_s_tracker_can_be_named(bd, repo, elsewhere, flag, path):
    assert bd.ids(flag, repo.path / path, "list") == ["shop-a"]
    assert os.listdir() == []


def test_a_wrong_place_is_refused(bd, repo, elsewhere):
    assert "Cannot use nowhere" in bd.run("-C", "nowhere", "list", status=1).err
    assert "always beads.db" in bd.run("list", "--db", repo.path / ".beads/x.db", status=1).err


@pytest.mark.parametrize(
    "command",
    ["create b", "close a", "remember x", "forget k", "init -p x", "sync", "import -i none"],
)
def test_readonly_refuses_every_change(bd, repo, command):
    bd.create("a")
    bd("remember", "a fact", "--key", "k")
    before = bd.run("--readonly", "export").out

    assert "without --readonly" in bd.run("--readonly", *command.split(), status=1).err
    assert bd.run("export").out == before
