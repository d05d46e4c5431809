"""The flags that Beads' scripts and git hooks give to its administrative commands."""

import json

import pytest

from tests.support.lines import FILE


@pytest.mark.parametrize(
    "habit",
    [
        "sync --import-only --no-git-history",
        "sync --squash",
        "sync --import",
        f"import -i {FILE} --resolve-collisions --orphan-handling allow",
        "hook post-checkout abc def 1",
        "hook pre-commit --agent",
        "hooks install --force --chain",
        "hooks list",
        "init --non-interactive --skip-agents --force",
        "bootstrap --yes",
        "doctor --deep --agent -v",
        "migrate --yes",
        "ping",
    ],
)
def test_an_old_habit_passes_and_changes_nothing(bd, repo, habit):
    bd.create("a")
    before = bd("list"), repo.git("rev-parse", "HEAD")

    bd.run(*habit.split())

    assert (bd("list"), repo.git("rev-parse", "HEAD")) == before


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("--status closed", "b"),
        ("-t bug -l ui", "a"),
        ("--priority-max 1", "a"),
        ("-p 1", "a"),
        ("--id shop-b", "b"),
        ("--no-memories", "ab"),
        ("--created-before 2001-01-01", ""),
    ],
)
def test_an_export_can_be_filtered(bd, flags, names):
    bd.create("a", "-t", "bug", "-l", "ui", "-p", "1")
    bd.create("b")
    bd("close", "b")
    bd("remember", "A fact")
    whole = bd.run("export", "--all", "-f", "jsonl").out.splitlines()

    part = bd.run("export", *flags.split()).out.splitlines()

    assert [json.loads(line)["title"] for line in part] == list(names)
    assert set(part) < set(whole)


def test_a_part_never_replaces_the_tracker_s_own_file(bd, repo):
    bd.create("a")

    assert "another file" in bd.run("export", "-s", "closed", "-o", FILE, status=1).err
    assert "shop-a" in (repo.path / FILE).read_text()


def test_a_dry_run_of_an_import_counts_and_keeps_nothing(bd, repo):
    bd.create("a")
    repo.write({"new.jsonl": '{"id":"shop-b","title":"b"}\n'})

    foreseen = bd("import", "new.jsonl", "--dry-run")

    assert (foreseen["created"], bd.ids("list")) == (1, ["shop-a"])
    assert bd("import", "new.jsonl") == foreseen


def test_the_doctor_checks_the_folder_that_it_is_given(bd, repo, monkeypatch):
    bd("create", "Test 1")
    monkeypatch.chdir(repo.home)

    assert bd("doctor", repo.path, "--check=pollution")["polluted_count"] == 1


def test_a_dry_run_of_the_doctor_deletes_nothing(bd):
    bd("create", "Test 1")

    assert bd("doctor", "--check=pollution", "--clean", "--dry-run")["polluted_count"] == 1
    assert len(bd("list")) == 1


def test_sync_can_say_whether_it_would_commit(bd):
    bd("sync")
    assert bd("sync", "--dry-run") == {"pending": False}

    bd.create("a", "--no-auto-flush")

    assert bd("sync", "--status") == bd("sync", "--dry-run") == {"pending": True}


def test_a_full_sync_pulls_and_pushes_unless_told_not_to(bd):
    assert "git pull" in bd.run("sync", "--full", status=1).err
    assert "git push" in bd.run("sync", "--full", "--no-pull", status=1).err
    assert bd("sync", "--full", "--no-pull", "--no-push")["pushed"] is False
