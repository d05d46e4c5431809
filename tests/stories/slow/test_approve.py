"""Work that waits for a person's word, and `vc approve`."""

import json

import pytest

from executor.errors import ExecutorError
from executor.operations.approve import approve
from executor.project import open_project
from executor.reports.invariants import examine
from executor.reports.metrics import measure
from executor.run.context import build_context_without_agents
from tests.support.executing import WRITE_A_FILE, assert_nothing_left_behind, endings, pause, report
from tests.support.in_process import execute
from tests.support.repo import wait_until

pytestmark = pytest.mark.usefixtures("users_shell")


def approved(repo, issue, gate="true"):
    project = open_project({"gates": [{"name": "test", "run": gate}]}, start=repo.path)
    run = approve(build_context_without_agents(project), issue)
    assert_nothing_left_behind(repo)
    assert [finding for finding in examine(project) if finding.subjects] == []
    return run


def is_parked(repo, issue):
    shown = repo.show(issue)
    return (shown["status"], shown.get("labels")) == ("blocked", ["needs-human"])


def test_reviewed_work_waits_and_is_gated_again_on_the_current_tip(repo):
    issue = repo.create("One")
    told = execute(repo, land="review")
    assert f"vc approve {issue}" in told
    assert is_parked(repo, issue)
    assert repo.git("rev-list", "main..vc/landed") == ""
    tip = repo.commit({"later.txt": "later\n"})

    failed = approved(repo, issue, gate="test ! -e later.txt")
    assert (failed.outcome, failed.cause) == ("failed", "gate")
    assert is_parked(repo, issue)
    run = repo.vc("approve", issue, "--gate", f"cat later.txt {issue}.txt")

    assert repo.git("rev-parse", "vc/landed", "vc/landed^").split() == [run["commit"], tip]
    assert (
        repo.git("log", "-1", "--format=%(trailers:key=Vc-Run,valueonly)", "vc/landed") == run["id"]
    )
    assert (repo.show(issue)["status"], repo.show(issue).get("labels", [])) == ("closed", [])
    with open_project(start=repo.path).reading() as db:
        metrics = measure(db)
    assert (metrics.missions_total, metrics.missions_successful, metrics.gate_pass_rate) == (
        1,
        1,
        1,
    )
    with pytest.raises(ExecutorError, match="is closed"):
        approved(repo, issue)


def test_what_the_guard_held_lands_and_a_part_stays_a_part(repo):
    issue = repo.create("One")
    told = execute(repo, "echo '# mine' > vc.toml; " + report("partial", "Half", "Another thing"))
    assert f"vc approve {issue}" in told

    approved(repo, issue)

    assert endings(repo) == [("held", "protected_path"), ("partial", None)]
    assert repo.git("show", "vc/landed:vc.toml") == "# mine"
    assert repo.show(issue)["status"] == "open"
    assert len(repo.issue_file.read_text().splitlines()) == 2
    with pytest.raises(ExecutorError, match="no held work"):
        approved(repo, issue)


def test_a_conflict_is_named_and_the_issue_stays_parked(repo):
    issue = repo.create("One")
    execute(repo, "echo theirs > README.md", land="review")
    repo.commit({"README.md": "ours\n"})

    refused = repo.run("vc", "approve", issue, "--gate", "true", status=1)

    assert "conflicts with it in: README.md" in refused.stderr
    assert is_parked(repo, issue)
    assert repo.git("show", "vc/landed:README.md") == "ours"


def test_a_question_with_no_work_cannot_be_approved(repo):
    issue = repo.create("One")
    execute(repo, report("question", "Which one?"))

    with pytest.raises(ExecutorError, match="saved no work"):
        approved(repo, issue)
    assert endings(repo) == [("held", "question")]


def test_a_killed_approval_goes_to_no_agent_and_can_be_given_again(repo):
    issue = repo.create("One")
    execute(repo, WRITE_A_FILE, land="review")
    approving = repo.start("vc", "approve", issue, "--gate", pause(repo))
    wait_until((repo.scratch / "paused").exists, "the gate")
    approving.kill()
    approving.wait()

    execute(repo)
    assert is_parked(repo, issue)
    approved(repo, issue)

    assert endings(repo) == [("held", "review"), ("interrupted", "crash"), ("landed", None)]


def test_the_notify_command_hears_of_an_approval_that_fails(repo):
    issue, heard = repo.create("One"), repo.scratch / "heard"
    execute(repo, land="review")
    repo.commit({"vc.toml": f'notify = "cat >> {heard}"'})

    approved(repo, issue, gate="false")

    told = json.loads(heard.read_text())
    assert (told["kind"], told["issue"]) == ("needs_human", issue)
