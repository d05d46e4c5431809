"""Rejecting, accepting some, undoing, taking over and submitting."""

from pathlib import Path

import pytest

from executor.project import open_project
from executor.reports.invariants import examine
from storage.ledger import events, runs
from tests.support.executing import assert_nothing_left_behind, by_run, endings
from tests.support.in_process import environment_of, execute

PASS = ("--gate", "true")


@pytest.fixture(autouse=True)
def shell(repo):
    with environment_of(repo):
        yield
        assert [it for it in examine(open_project(start=repo.path)) if it.subjects] == []


def files(repo, branch="vc/landed"):
    return set(repo.git("ls-tree", "--name-only", branch).split()) - {"README.md"}


def undone(repo, issue):
    with open_project(start=repo.path).reading() as db:
        return [(run.errand, bool(run.undone_at)) for run in runs.of_issue(db, issue)]


def test_rejected_work_is_kept_but_the_next_attempt_starts_afresh_and_is_told_why(repo):
    issue = repo.create("One")
    execute(repo, "touch bad.txt", land="review")

    run = repo.vc("reject", issue, "-m", "Wrong $(file)")
    assert "no held work" in repo.run("vc", "approve", issue, *PASS, status=1).stderr
    execute(repo, "grep -qF 'Wrong $(file)' && touch good.txt")

    assert endings(repo) == [("failed", "rejected"), ("landed", None)]
    assert (files(repo), files(repo, run["saved_ref"])) == ({"good.txt"}, {"bad.txt"})


def test_some_landings_are_gated_as_that_subset_and_the_rest_are_replayed(repo):
    one, two, three = (repo.create(title) for title in ("One", "Two", "Three"))
    execute(repo, by_run(One="echo 1 > a", Two="touch b", Three="echo 3 > a"))
    refs = repo.git("for-each-ref")

    assert [it["issue"] for it in repo.vc("accept", two, "--dry-run")["would_accept"]] == [two]
    assert "left out" in repo.run("vc", "accept", three, *PASS, status=1).stderr
    assert "fail the gates" in repo.run("vc", "accept", two, "--gate", "cat a", status=1).stderr
    assert repo.git("for-each-ref") == refs
    assert "1 file +0 -0" in repo.run("vc", "accept", two, *PASS).stdout

    assert (files(repo, "main"), files(repo)) == ({"b"}, {"a", "b"})
    assert repo.runs(two)[0]["commit"] == repo.git("rev-parse", "main")
    assert [it["issue"] for it in repo.vc("accept", *PASS)["accepted"]] == [one, three]


def test_an_accepted_landing_is_undone_only_through_the_gates(repo):
    one = repo.create("One")
    two = repo.create("Two", "--deps", one)
    execute(repo, by_run(One="touch a", Two="touch b"))
    repo.vc("accept", *PASS)
    reason = repo.show(one)["close_reason"]

    assert two in repo.run("vc", "undo", one, "--gate", "cat a", status=1).stderr
    assert (repo.show(one)["close_reason"], files(repo)) == (reason, {"a", "b"})
    assert repo.vc("undo", one, *PASS)["built_on_it"] == [two]

    assert (files(repo), files(repo, "main")) == ({"b"}, {"a", "b"})
    assert (repo.show(one)["status"], repo.show(one)["labels"]) == ("blocked", ["needs-human"])
    assert undone(repo, one) == [(None, True), ("undo", False), ("undo", False)]
    assert "no landing to undo" in repo.run("vc", "undo", one, *PASS, status=1).stderr


def test_undone_work_stays_out_when_the_base_changes_the_same_file(repo):
    repo.commit({"list": "a\nb\nc\nd\ne\n"})
    issue = repo.create("One")
    execute(repo, "echo f >> list")
    repo.vc("undo", issue, *PASS)
    repo.commit({"list": "A\nb\nc\nd\ne\n"})

    repo.vc("accept", *PASS)

    assert (repo.path / "list").read_text() == "A\nb\nc\nd\ne\n"


def test_a_takeover_survives_cleanup_the_executor_and_a_failed_submit(repo):
    issue = repo.create("One")
    execute(repo, "echo half > a", gate="test ! -e a")
    path = Path(repo.vc("takeover", issue)["path"])
    assert (path / "a").read_text() == "half\n"
    (path / "a").write_text("whole\n")

    assert repo.vc("submit", issue, "--gate", "false", status=1)["cause"] == "gate"
    assert repo.vc("cleanup")["found"] == {}
    repo.run("vc", "execute", "--drain", "--agent-command", "touch b", *PASS)
    assert (repo.show(issue)["assignee"], len(repo.runs())) == ("Tester", 2)
    assert repo.vc("takeover", issue)["path"] == str(path)
    repo.vc("submit", issue, "--gate", "grep whole a", cwd=path)

    assert (repo.git("show", "vc/landed:a"), repo.show(issue)["status"]) == ("whole", "closed")
    assert_nothing_left_behind(repo)
    with open_project(start=repo.path).writing() as db:
        events.expire(db, 2**62)
        assert db.column("SELECT issue_id FROM events WHERE kind = 'takeover'") == [issue]


def test_submit_works_from_inside_a_sandbox_that_was_set_up(repo):
    repo.write({"vc.toml": '[sandbox]\nsetup = "true"\n'})
    issue = repo.create("One")
    path = Path(repo.vc("takeover", issue)["path"])
    (path / "mine").touch()

    assert repo.vc("submit", issue, *PASS, cwd=path)["outcome"] == "landed"


def test_a_conflict_is_resolved_by_merging_the_target_in_the_sandbox(repo):
    issue = repo.create("One")
    path = Path(repo.vc("takeover", issue)["path"])
    (path / "README.md").write_text("Mine\n")
    repo.commit({"README.md": "Theirs\n"})

    assert "git merge vc/landed" in repo.run("vc", "submit", issue, *PASS, status=1).stderr
    repo.git("commit", "-qam", "Mine", cwd=path)
    repo.git("merge", "-Xours", "vc/landed", cwd=path)
    repo.vc("submit", issue, *PASS)

    assert repo.git("show", "vc/landed:README.md") == "Mine"


def test_work_that_is_given_up_is_kept_for_whoever_comes_next(repo):
    issue = repo.create("One")
    (Path(repo.vc("takeover", issue)["path"]) / "mine").touch()

    run = repo.vc("takeover", issue, "--release")

    assert files(repo, run["saved_ref"]) == {"mine"}
    assert_nothing_left_behind(repo)
    assert "not taken over" in repo.run("vc", "submit", issue, *PASS, status=1).stderr
    assert run["saved_ref"] in repo.show(issue)["comments"][-1]["text"]
    assert (Path(repo.vc("takeover", issue)["path"]) / "mine").exists()
    repo.vc("takeover", issue, "--release")
    repo.vc("retry", issue)
    repo.run("vc", "execute", "--once", "--agent-command", "touch theirs", *PASS)
    assert files(repo, "vc/landed") == {"mine", "theirs"}
