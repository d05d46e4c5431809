"""A person changes an issue while it is worked on, or while its work waits."""

import json

import pytest

from executor import backlog
from executor.errors import ExecutorError
from executor.maintenance.recovery import CRASHED
from executor.operations.approve import approve
from executor.operations.submit import submit
from executor.operations.takeover import take_over
from executor.operations.undo import undo
from executor.outcome import AWAITS_MERGE, Cause, Outcome, RunResult, failed
from executor.project import open_project
from executor.run.context import build_context_without_agents
from executor.run.finish import finish_merged, finish_run
from storage import times
from storage.ledger import executors, runs
from storage.tracker import lookup
from tests.stories.test_supervisor import answer, supervised
from tests.support.executing import WRITE_A_FILE, command_line, endings, pause, report, while_paused
from tests.support.in_process import execute
from tests.support.lines import FILE, by_id, edge, line
from tests.support.repo import PATIENCE

pytestmark = pytest.mark.usefixtures("users_shell")

# Each takes an issue's name, and gives the fields to change on it and on other issues.
CHANGES = [
    *(
        lambda it, field=field: {it: {field: "Do Y"}}
        for field in ("title", "description", "design", "acceptance_criteria", "notes")
    ),
    lambda it: {it: {"labels": ["Human"]}},
    lambda it: {it: {"status": "deferred"}},
    lambda it: {it: {"defer_until": "2999-01-01T00:00:00Z"}},
    lambda it: {it: {"dependencies": [edge(f"{it}x")]}, f"{it}x": {}},
    lambda it: {f"{it}x": {"dependencies": [edge(it, "parent-child")]}},
    lambda it: {f"{it}up": {"status": "blocked"}},
    lambda it: {f"{it}up": {"labels": ["no-auto-claim"]}},
]
REST = {"verdict": "incomplete", "summary": "Half", "remaining": [{"title": "The exporter"}]}


def claim_each(repo, count):
    """Issues named 0, 1 and so on, each under a parent of its own, and a run on each."""
    pairs = (
        line(f"{n}up") + line(n, dependencies=[edge(f"{n}up", "parent-child")])
        for n in range(count)
    )
    repo.write({FILE: "".join(pairs)})
    project = open_project({"max_attempts": 1}, start=repo.path)
    with project.session.writing() as db:
        executors.begin_manual(db, project.executor_id, **project.registration(db))
        issues = [lookup.get(db, f"shop-{n}") for n in range(count)]
        claims = [backlog.claim(db, it, project.executor_id, "t", lambda *_: "a") for it in issues]
    return project, [claim.run for claim in claims]


def pull(repo, changes):
    """Change the file alone, as git does."""
    issues = by_id(repo.issue_file.read_text())
    for name, fields in changes.items():
        old = issues.get(f"shop-{name}") or json.loads(line(name))
        issues[old["id"]] = old | fields | {"updated_at": times.format_utc(times.now())}
    repo.write({FILE: "".join(f"{json.dumps(it)}\n" for it in issues.values())})


def pull_every_change(repo):
    pull(repo, {k: v for n, change in enumerate(CHANGES) for k, v in change(str(n)).items()})


def put_on_the_target(repo, project, run):
    commit = repo.git("commit-tree", "-p", "main", "-m", f"Vc-Run: {run.id}", "main^{tree}")
    repo.git("update-ref", "refs/heads/t", commit)
    with project.writing() as db:
        runs.update(db, run.id, intended_outcome="landed", commit_id=commit)


def statuses(repo, found):
    with repo.session().reading() as db:
        return [lookup.get(db, run.issue_id).status for run in found]


def unclosed():
    return [change("it").get("it", {}).get("status", "open") for change in CHANGES]


def by_hand(repo, gate="true"):
    project = open_project({"gates": [{"name": "test", "run": gate}]}, start=repo.path)
    return build_context_without_agents(project)


@pytest.mark.parametrize("ending", [RunResult(Outcome.ALREADY_DONE), failed(Cause.GATE, "Red")])
def test_a_run_on_a_changed_issue_neither_closes_it_nor_is_charged(repo, ending):
    project, found = claim_each(repo, len(CHANGES))
    pull_every_change(repo)

    causes = {finish_run(project, run.id, ending).cause for run in found}

    assert (causes, statuses(repo, found)) == ({Cause.SUPERSEDED}, unclosed())


def test_a_landing_that_recovery_finds_does_not_close_a_changed_issue(repo):
    project, found = claim_each(repo, len(CHANGES) + 1)
    pull_every_change(repo)
    pull(repo, {len(CHANGES): {"priority": 1, "labels": ["backend"]}})

    for run in found:
        put_on_the_target(repo, project, run)
        finish_run(project, run.id, CRASHED)

    assert statuses(repo, found) == [*unclosed(), "closed"]
    assert sorted(endings(repo)) == [("landed", None), *[("partial", None)] * len(CHANGES)]


def test_a_merged_pull_request_does_not_close_a_changed_issue(repo):
    project, found = claim_each(repo, len(CHANGES) + 2)
    for run in found:
        with project.writing() as db:
            runs.update(db, run.id, intended_outcome="landed", pull_request="url")
        finish_run(project, run.id, AWAITS_MERGE)
    project.session.flush()
    pull_every_change(repo)
    pull(repo, {len(CHANGES): {"status": "closed", "close_reason": "Mine"}})

    for run in found:
        finish_merged(project, run, "abc", "Merged")

    assert statuses(repo, found) == [*unclosed(), "closed", "closed"]
    assert [repo.show(run.issue_id)["close_reason"] for run in found[-2:]] == ["Mine", "Merged"]


def test_taking_away_the_label_that_chose_an_issue_holds_it_back(repo):
    issue = repo.create("One", "--labels", "agent")
    agent = f"{WRITE_A_FILE}; {pause(repo)}"
    executor = repo.start(*command_line(agent, "--drain", "--label", "agent"))

    with while_paused(repo):
        repo.bd("label", "remove", issue, "agent")

    executor.wait(PATIENCE)
    assert (endings(repo), repo.show(issue)["status"]) == ([("interrupted", "superseded")], "open")


def test_a_comment_costs_no_run_but_is_pointed_out(repo):
    project, [run] = claim_each(repo, 1)
    pull(repo, {0: {"comments": [{"id": "1", "author": "Ann", "text": "Thanks"}]}})

    finish_run(project, run.id, RunResult(Outcome.ALREADY_DONE))

    assert "did not see 1 comment" in repo.show(run.issue_id)["close_reason"]


def test_work_on_an_issue_rewritten_during_the_gates_is_carried_on_with_the_new_text(repo):
    issue = repo.create("Do X")
    agent = 'grep -o "Do [XY]" | head -1 >> asked.txt'
    gate = f"[ ! -e asked.txt ] || {{ {pause(repo)}; }}"
    executor = repo.start(*command_line(agent, "--drain", "--max-attempts", "1", gate=gate))

    with while_paused(repo):
        repo.bd("update", issue, "--title", "Do Y")

    assert executor.wait() == 0
    assert endings(repo) == [("interrupted", "superseded"), ("landed", None)]
    assert repo.git("show", "vc/landed:asked.txt") == "Do X\nDo Y"


def test_a_named_issue_that_is_labelled_in_mid_run_is_not_taken_again(repo):
    issue = repo.create("One")
    executor = repo.start(*command_line(pause(repo), "--drain", "--issue", issue, gate="true"))

    with while_paused(repo):
        repo.bd("label", "add", issue, "no-auto-claim")

    assert executor.wait() == 0
    assert endings(repo) == [("interrupted", "superseded")]


def test_a_refused_approval_undo_or_submit_leaves_the_issue_file_as_it_was(repo):
    issue = repo.create("One")
    execute(repo, land="review")

    def refused(errand):
        before = repo.issue_file.read_text()
        run = errand(by_hand(repo, "false"), issue)
        return run.cause == "gate" and repo.issue_file.read_text() == before

    assert refused(approve)
    repo.bd("update", issue, "--description", "Another way")
    with pytest.raises(ExecutorError, match="its description changed"):
        approve(by_hand(repo), issue)
    take_over(by_hand(repo), issue)
    assert refused(submit)
    assert submit(by_hand(repo), issue).outcome == "landed"
    assert refused(undo)


def test_an_incomplete_review_keeps_the_issue_open_whatever_the_agent_reported(repo):
    issue = repo.create("Half")
    found = [{"title": "Polish", "relation": "subtask"}, {"title": "the exporter"}]
    worker = f"{WRITE_A_FILE}; {report('completed', 'All done', *found)}"

    supervised(repo, worker, review=answer(REST), max_missions=1, land="review")
    run = approve(by_hand(repo), issue)

    assert (run.outcome, repo.show(issue)["status"]) == ("partial", "open")
    assert [repo.show(f"{issue}.{n}")["title"] for n in (1, 2)] == ["Polish", "The exporter"]
    (take_over(by_hand(repo), issue).path / "more.txt").write_text("More\n")
    assert submit(by_hand(repo), issue).outcome == "partial"
