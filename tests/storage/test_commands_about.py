"""Finding the tracker, and what `bd` says about itself."""

import re
import sys
from importlib import import_module

import pytest
import typer

from storage.cli import app
from tests.support.repo import TREE


def test_clients_get_a_version_that_they_accept_and_objects_from_admin_calls(bd):
    first = re.search(r"(\d+)\.(\d+)\.\d+", bd.run("version").out)

    assert tuple(map(int, first.groups())) >= (0, 9)
    assert bd.run("--version").out == bd.run("version").out
    assert bd("migrate", "--inspect")["pending"] == []
    assert "issues" in bd("info", "--schema")["schema"]["tables"]


def test_every_command_is_listed_under_its_module():
    for module, names in app.MODULES.items():
        group = typer.main.get_group(import_module(f"storage.cli.{module}").commands)
        assert set(group.commands) == set(names)


@pytest.mark.sqlite_only
def test_a_command_loads_no_other_commands(repo):
    code = "import sys; from storage.cli import main; main.run(['count']); print(*sys.modules)"
    repo.create("The first use may load more")

    loaded = repo.run(sys.executable, "-c", code, env={"PYTHONPATH": str(TREE)}).stdout.split()

    assert [module for module in app.MODULES if f"storage.cli.{module}" in loaded] == [
        "finding.find"
    ]
    assert not {"rich", "sqlalchemy", "git"} & set(loaded)


def test_help_and_guides_fit_a_terminal_and_a_slip_gets_a_suggestion(bd):
    for command in ("help", "prime", "quickstart", "onboard"):
        assert 40 < max(map(len, bd.run(command).out.splitlines())) <= 80
    assert "--max-depth" in bd.run("help", "dep", "tree").out
    assert "search" in bd.run("serch", status=1).err


def test_bash_completes_commands_flags_and_ids(bd, repo):
    bd.create("a1")
    script = """source <(bd completion bash)
        function=$(complete -p bd | sed 's/.*-F //; s/ .*//')
        press_tab() { COMP_WORDS=(bd "$@"); COMP_CWORD=$#; $function bd; echo "${COMPREPLY[*]}"; }
        press_tab sea; press_tab dep tr; press_tab update --cl; press_tab show sh"""

    assert repo.run("bash", "-c", script).stdout.split() == ["search", "tree", "--claim", "shop-a1"]


def test_a_list_under_watch_keeps_to_its_columns(bd, monkeypatch):
    bd("create", "A long title that goes on " * 5, "--id", "shop-a1b2.10", "-t", "feature")
    bd("update", "a1b2.10", "--claim")
    monkeypatch.setenv("COLUMNS", "80")

    shown = bd.run("list", "--status", "in_progress").out

    assert max(map(len, shown.splitlines())) <= 80
    assert all(word in shown for word in ("shop-a1b2.10", "in_progress", "@Tester"))


def test_a_redirect_leads_to_another_tracker(bd, repo, monkeypatch):
    bd.create("a")
    repo.write({"app/.beads/redirect": "# shared\r\n../.beads\r\n"})
    monkeypatch.chdir(repo.path / "app")

    assert bd("where")["path"] == str(repo.path / ".beads")
    assert bd.ids("list") == ["shop-a"]

    repo.write({"app/.beads/redirect": "nowhere"})
    assert "Fix or remove it" in bd.run("list", status=1).err


@pytest.mark.parametrize("sign", [{"dolt/config": ""}, {"metadata.json": '{"backend": "dolt"}'}])
def test_a_dolt_workspace_is_told_how_to_export(bd, repo, monkeypatch, sign):
    repo.write({f"old/.beads/{name}": content for name, content in sign.items()})
    monkeypatch.chdir(repo.path / "old")

    for command in ("ready", "init", "prime"):
        assert "bd export -o .beads/issues.jsonl" in bd.run(command, status=1).err

    repo.write({"old/.beads/issues.jsonl": '{"id":"old-1","title":"Exported"}\n'})
    assert bd.ids("ready") == ["old-1"]


def test_prime_is_silent_where_there_is_no_tracker(folder):
    folder.git("init", "-q")

    assert folder.run("bd", "prime").stdout == ""
