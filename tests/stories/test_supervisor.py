"""Assessment, review and planning, with a shell command as the supervisor."""

import json
import shlex

import pytest

from tests.support.executing import WRITE_A_FILE, by_run, endings, report
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

PROCEED = {"verdict": "proceed", "summary": "Small", "confidence": 0.9, "plan": ["Edit cart.py"]}
APPROVE = {"verdict": "approve", "summary": "Meets the criteria"}
PLAN = {
    "title": "CSV export",
    "tasks": [
        {"title": "Write rows", "acceptance_criteria": "Commas are quoted", "priority": 3},
        {"title": "Add the button", "acceptance_criteria": "It downloads", "after": [1]},
    ],
}


def answer(value):
    return f'printf %s {shlex.quote(json.dumps(value))} > "$VC_REPORT_FILE"'


def supervised(repo, worker=WRITE_A_FILE, *, assess=None, review=None, **settings):
    """Drain the backlog, and return the phases in which agents were called."""
    log = f"echo $VC_PHASE >> {repo.scratch}/phases; cat > {repo.scratch}/$VC_PHASE\n"
    assess, review = assess or answer(PROCEED), review or answer(APPROVE)
    boss = f"{log}if [ $VC_PHASE = assess ]; then\n{assess}\nelse\n{review}\nfi"
    agents = {"script": {"command": log + worker}, "boss": {"command": boss}}
    execute(repo, agents=agents, supervisor={"agent": "boss"}, **settings)
    return (repo.scratch / "phases").read_text().split()


def test_the_plan_reaches_the_worker_and_the_diff_the_reviewer(repo):
    repo.create("Add tax", "--acceptance", "Totals include tax")

    phases = supervised(repo, "echo 'TAX = 20' > tax.py", assess=f"touch litter; {answer(PROCEED)}")

    assert phases == ["assess", "work", "review"]
    assert "Edit cart.py" in (repo.scratch / "work").read_text()
    assert "+TAX = 20" in (repo.scratch / "review").read_text()
    assert "Totals include tax" in (repo.scratch / "review").read_text()
    assert repo.git("diff", "--name-only", "main", "vc/landed") == "tax.py"


def test_an_assessment_stands_until_a_person_changes_the_issue(repo):
    issue = repo.create("Hard")
    assert supervised(repo, "exit 1", max_attempts=2) == ["assess", "work", "work"]

    repo.bd("update", issue, "--status", "open", "--description", "Use the new parser")

    assert supervised(repo)[3:] == ["assess", "work", "review"]


def test_an_assessment_may_find_an_issue_done_vague_or_too_big(repo):
    for title in ("Done", "Vague", "Big"):
        repo.create(title)
    assess = by_run(
        answer(PROCEED),
        Done=answer(PROCEED | {"verdict": "already_done"}),
        Vague=answer(PROCEED | {"verdict": "question", "summary": "Which page?"}),
        Big=answer(PROCEED | {"verdict": "decompose", "subtasks": [{"title": "Part"}]}),
    )

    phases = supervised(repo, assess=assess)

    assert [outcome for outcome, _ in endings(repo)] == [
        *("already_done", "held", "decomposed", "landed", "landed")
    ]
    assert phases[:5] == ["assess"] * 4 + ["work"]


def test_a_failed_assessment_lets_work_go_on_and_a_failed_review_approves_nothing(repo):
    for title in ("Crash", "Silent", "Garbled"):
        repo.create(title)
    review = by_run(Crash=f"{answer(APPROVE)}; exit 1", Silent="true", Garbled=answer(["approve"]))

    supervised(repo, assess="exit 1", review=review)

    assert endings(repo) == [("held", "review")] * 3
    assert all(run["saved_ref"] for run in repo.runs())
    assert repo.git("rev-list", "main..vc/landed") == ""


def test_a_review_sends_work_back_until_it_is_fixed_or_the_rounds_run_out(repo):
    repo.create("Mendable")
    repo.create("Stubborn")
    revise = answer({"verdict": "revise", "summary": "Name it mended"})
    worker = by_run(Mendable="touch draft; [ $VC_PHASE = work ] || mv draft mended")
    review = by_run(revise, Mendable=f"if [ -e mended ]; then {answer(APPROVE)}; else {revise}; fi")

    supervised(repo, worker, review=review)

    assert endings(repo) == [("landed", None), ("failed", "rejected")]
    assert "Name it mended" in (repo.scratch / "repair").read_text()


def test_a_review_names_what_remains_and_doubts_an_idle_claim(repo):
    half = repo.create("Half")
    rest = {"verdict": "incomplete", "summary": "No docs", "remaining": [{"title": "Document it"}]}
    worker = by_run(Half_2=report("already_done", "Trust me"))
    review = by_run(answer(APPROVE), Half=answer(rest))

    supervised(repo, worker, review=review, repairs=0)

    assert endings(repo, half) == [("partial", None), ("failed", "rejected")]
    assert repo.show(f"{half}.1")["status"] == "closed"


def test_labels_choose_an_agent_and_failures_climb_the_ladder(repo):
    plain, lint = repo.create("Plain"), repo.create("Lint", "-l", "lint")
    agents = {
        "cheap": {"command": "exit 1"},
        "strong": {"command": f"[ $VC_ATTEMPT = 3 ] && {WRITE_A_FILE}"},
        "tidy": {"command": WRITE_A_FILE, "labels": ["lint"]},
    }

    execute(repo, agent=None, agents=agents, escalate=["cheap", "strong"], max_attempts=3)

    assert [run["agent"] for run in repo.runs(plain)] == ["cheap", "strong", "strong"]
    assert [run["agent"] for run in repo.runs(lint)] == ["tidy"]


def test_a_report_that_echoes_its_instructions_is_asked_for_once_more(repo):
    for title in ("Learns", "Parrots", "Idle"):
        repo.create(title)
    echo = report(summary="what you changed and why, for the commit message")
    agent = by_run(
        "true",
        Learns=f"touch a; if grep -q 'only echoes'; then {report(summary='ok')}; else {echo}; fi",
        Parrots=f"touch b; {report(summary='...')}",
    )

    told = execute(repo, agent)

    assert [cause for _, cause in endings(repo)] == [None, "invalid_report", "no_change"]
    assert (told.count("Asking again"), told.count("Suspicious")) == (2, 1)


def test_a_plan_is_shown_then_filed_as_shown_and_its_epic_closes_with_its_last_child(repo):
    planner = ("--agent-command", f"echo >> {repo.scratch}/asked; {answer(PLAN)}")

    assert "Commas are quoted" in repo.run("vc", "plan", "Export CSV", *planner).stdout
    assert repo.issue_file.read_text() == ""
    epic, rows, button = repo.vc("plan", "Export CSV", "--yes", *planner)["filed"]
    execute(repo)

    assert (repo.scratch / "asked").read_text() == "\n"
    assert [run["issue"] for run in repo.runs()] == [rows, button]
    assert repo.show(epic)["status"] == "closed"
