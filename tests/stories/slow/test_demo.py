import json
import os
import sys
from pathlib import Path

import pytest

from executor.demo.folders import demo_folder
from executor.demo.sample import make_sample
from tests.support.executing import assert_nothing_left_behind, endings
from tests.support.repo import Repo

INSTALLED_VC = Path(sys.executable).with_name("vc")


@pytest.fixture
def at_home(folder, monkeypatch):
    """Give this very process the scratch home, and return where demos are kept."""
    monkeypatch.setenv("HOME", str(folder.home))
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    return folder.home / ".local/state/vc-demo"


@pytest.mark.sqlite_only  # as the demo is
def test_a_newcomer_sees_the_whole_loop_and_the_next_commands_work(folder):
    (folder.home / ".gitconfig").write_text("[commit]\ngpgSign = true\n")  # and no identity
    newcomer = {"PATH": os.defpath, "COLUMNS": "80"}

    output = folder.run(INSTALLED_VC, "demo", env=newcomer).stdout

    story, _, invitation = output.partition("The project is yours to explore\n")
    assert max(map(len, story.splitlines())) <= 80
    assert "its fix broke test_a_coupon_halves_the_total" in story
    folder.run("sh", "-ec", invitation.partition("\n\n")[0], env=newcomer)
    shop = Repo(folder.home / ".local/state/vc-demo/1", folder.commands, folder.scratch)
    assert [run["issue"] for run in shop.runs()] == ["shop-2", "shop-1", "shop-3", "shop-4"]
    assert endings(shop, "shop-3") == [("failed", "gate")]
    assert shop.git("diff", "--name-only", "main~3").split() == [
        ".beads/issues.jsonl",
        "shop/cart.py",
        "shop/receipt.py",
    ]
    [found] = shop.bd("list", "--label", "no-auto-claim")
    assert "bare `except`" in found["title"]
    assert "(sighting 2) while working on shop-1" in shop.issue_file.read_text()
    assert list(folder.path.iterdir()) == []
    assert_nothing_left_behind(shop)


def test_as_json_it_gives_events_then_a_summary_and_spares_the_users_tracker(repo):
    chosen = repo.scratch / "my demo"
    theirs = {"BEADS_DIR": str(repo.issue_file.parent)}

    output = repo.run("vc", "demo", "--json", "--dir", chosen, env=theirs).stdout

    *events, summary = map(json.loads, output.splitlines())
    assert [it["fate"] for it in events if it["kind"] == "discovery"] == ["filed", "duplicate"]
    assert (summary["project"], summary["metrics"]["gate_pass_rate"]) == (str(chosen), 0.75)
    assert repo.bd("list", "--all") == []


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--agent", "cluade"], "Did you mean claude?"),
        (["--agent", "claude"], "not on PATH"),
        (["--dir", "."], "not an empty folder"),
        (["--dir", "README.md"], "not an empty folder"),
        (["--dir", "new"], "inside the repository"),
    ],
)
def test_bad_input_gets_one_message_and_nothing_is_made(repo, flags, words):
    before = sorted(repo.scratch.rglob("*"))

    done = repo.run("vc", "demo", *flags, status=2, env={"PATH": str(repo.commands)})

    assert words in done.stderr
    assert sorted(repo.scratch.rglob("*")) == before


@pytest.mark.sqlite_only
def test_old_demos_go_unless_they_are_running_or_someone_has_made_them_theirs(folder, at_home):
    def new_demo():
        with demo_folder(None) as path:
            make_sample(path, "ruff")
        return path

    (at_home / "1").mkdir(parents=True)
    (new_demo() / "notes.txt").write_text("Mine")
    folder.git("commit", "--allow-empty", "-m", "Mine", cwd=new_demo())
    with demo_folder(None) as running:
        make_sample(running, "ruff")
        for _ in range(4):
            new_demo()

    assert sorted(path.name for path in at_home.glob("[0-9]")) == list("1234678")


def test_a_home_that_is_a_repository_gets_no_demo_inside_it(folder):
    folder.git("init", "-q", cwd=folder.home)

    output = folder.run("vc", "demo", "--json", env={"TMPDIR": str(folder.path)}).stdout

    assert Path(json.loads(output.splitlines()[-1])["project"]).parent == folder.path
