"""More of reviews in the merge queue, of reviews that still stand, and of what the guard holds."""

import json

import pytest

from tests.support.executing import (
    WRITE_A_FILE,
    by_run,
    command_line,
    drain,
    endings,
    pause,
    report,
    while_paused,
)
from tests.support.repo import wait_until
from tests.support.reviewing import APPROVE, REVISE, TEST, await_mark, lines, reviewed

pytestmark = pytest.mark.usefixtures("users_shell")

LANDED = ("landed", None)
LIST = "one\ntwo\nthree\n-\n-\nfour\n-\n-\nfive\n"


def test_a_change_that_fails_its_gates_pays_for_no_review(repo):
    repo.create("Break")

    reviewed(repo, "touch broken", gate="test ! -e broken", repairs=0)

    assert (endings(repo), lines(repo, "reviews")) == ([("failed", "gate")], [])


def test_a_rejection_behind_a_review_is_repaired_at_once_and_without_the_change_ahead(repo):
    first, second = repo.create("First"), repo.create("Second")
    work = f"{await_mark(repo, 'reviews')}; touch draft"
    mend = f"mv draft mended; ls > {repo.scratch}/seen"
    agent = by_run(Second=f"if [ $VC_PHASE = work ]; then {work}; else {mend}; fi")
    review = by_run(
        First=f"{await_mark(repo, 'seen')}; {APPROVE}",
        Second=f"if [ -e mended ]; then {APPROVE}; else {REVISE}; fi",
    )

    told = reviewed(repo, agent, review=review, workers=2)

    assert endings(repo) == [LANDED] * 2
    assert lines(repo, "seen") == ["README.md", "mended"]
    assert lines(repo, "reviews") == [first, second, second]
    assert "go first" not in told


def test_a_review_that_stood_on_a_rejected_change_keeps_nobody_from_the_gates(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.queue.LEAST_PATIENCE", 3600)
    bad, slow, last = (repo.create(title) for title in ("Bad", "Slow", "Last"))
    agent = by_run(
        Slow=f"{await_mark(repo, 'reviews')}; {WRITE_A_FILE}",
        Last=f"{await_mark(repo, 'slow')}; {WRITE_A_FILE}",
    )
    landed = f"git -C {repo.path} cat-file -e vc/landed:{last}.txt"
    review = by_run(
        Bad=f"{await_mark(repo, 'last')}; {REVISE}",
        Slow=f"touch {repo.scratch}/slow; until {landed}; do sleep 0.05; done; {APPROVE}",
        Last=f"touch {repo.scratch}/last; {APPROVE}",
    )

    reviewed(repo, agent, review=review, workers=3, repairs=0)

    assert [endings(repo, it) for it in (bad, slow)] == [[("failed", "rejected")], [LANDED]]
    assert lines(repo, "reviews") == [bad, slow, last]
    assert f"{bad}.txt" not in repo.git("ls-tree", "--name-only", "vc/landed")


@pytest.mark.parametrize(
    ("then", "retry", "reviews"),
    [
        ("true", [], 1),
        ("true", ["-m", "Mind the order"], 2),
        ("echo more >> list", [], 2),
        ("sed -i '5d' list; sed -i '7a new' list", [], 2),  # between the same lines elsewhere
        (report("partial", "Half of it"), [], 2),
    ],
)
def test_a_later_run_keeps_the_review_of_the_very_same_change_and_task(repo, then, retry, reviews):
    repo.commit({"list": LIST})
    issue = repo.create("Add")
    agent = by_run(then, Add_1="sed -i '4a new' list")
    reviewed(repo, agent, land="review")
    repo.commit({"list": LIST.replace("one", "ONE").replace("two", "TWO")})
    repo.run("vc", "retry", issue, *retry)

    reviewed(repo, agent, max_missions=1, land="review")

    assert endings(repo) == [("held", "review")] * 2
    assert lines(repo, "reviews") == [issue] * reviews
    assert repo.vc("show", issue)["attempts"][-1]["review"]["verdict"] == "approve"


def test_work_that_is_killed_after_its_review_is_not_reviewed_again(repo):
    issue = repo.create("Add")
    review = json.dumps(f"echo $VC_ISSUE_ID >> {repo.scratch}/reviews; {pause(repo)}; {APPROVE}")
    settings = f"agents.boss.command = {review}\nsupervisor = {{agent = 'boss', assess = false}}"
    repo.write({"vc.toml": settings})
    gate = f"test -e later && test -e {issue}.txt || exit 0; touch {repo.scratch}/again; sleep 60"
    executor = repo.start(*command_line(WRITE_A_FILE, "--drain", gate=gate))
    with while_paused(repo):
        repo.commit({"later": "later\n"})
    wait_until((repo.scratch / "again").exists, "the gate on the new base")
    executor.kill()
    executor.wait()

    drain(repo, "true")

    assert endings(repo) == [("interrupted", "crash"), LANDED]
    assert lines(repo, "reviews") == [issue]


def test_a_change_to_the_hooks_is_gated_and_reviewed_but_its_hook_does_not_run(repo):
    repo.commit({"hooks/pre-commit": "#!/bin/sh\n"})
    repo.git("config", "core.hooksPath", "hooks")
    (repo.path / "hooks/pre-commit").chmod(0o755)
    repo.git("commit", "-qam", "Make the hook executable")
    issue = repo.create("Rewrite")

    reviewed(repo, f"echo 'touch {repo.scratch}/ran' >> hooks/pre-commit")

    [run] = repo.runs()
    assert (run["outcome"], run["cause"], run["verified"]) == ("held", "protected_path", True)
    assert "hooks/pre-commit: alters the commit hooks" in run["detail"]
    assert lines(repo, "reviews") == [issue]
    assert not (repo.scratch / "ran").exists()


def test_a_landing_that_leaves_with_a_revised_one_returns_without_a_review(repo):
    base, built = repo.create("Base", "-p", "1"), repo.create("Built")
    agent = by_run(
        Base_1="seq 9 > list", Base="sed -i s/9/nine/ list", Built="sed -i s/1/one/ list"
    )
    reviewed(repo, agent)
    repo.run("vc", "revise", base, "-m", "Spell the last one out")

    reviewed(repo, agent)

    assert [run["outcome"] for run in repo.runs(built)][1:] == ["landed"]
    assert lines(repo, "reviews") == [base, built, base]


def test_a_slow_review_is_overtaken_on_a_remote_too(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.queue.LEAST_PATIENCE", 0)
    remote = repo.scratch / "shop.git"
    repo.git("clone", "-q", "--bare", "--template=", ".", remote)
    repo.git("remote", "add", "origin", remote)
    slow, quick = repo.create("Slow"), repo.create("Quick")
    agent = by_run(Quick=f"{await_mark(repo, 'reviews')}; {WRITE_A_FILE}")
    landed = f"git -C {remote} cat-file -e vc/landed:{quick}.txt"
    review = by_run(APPROVE, Slow=f"until {landed}; do sleep 0.05; done; {APPROVE}")

    reviewed(repo, agent, review=review, workers=2, remote="origin")

    assert (endings(repo), lines(repo, "reviews")) == ([LANDED] * 2, [slow, quick])


def test_a_review_outlasts_the_loss_of_the_commit_that_it_was_about(repo):
    issue = repo.create("Add")
    reviewed(repo, land="review")
    repo.run("vc", "retry", issue)
    repo.git("update-ref", "-d", repo.runs()[0]["saved_ref"])
    repo.git("gc", "-q", "--prune=now")
    repo.commit({"other": "other\n"})

    told = reviewed(repo)

    assert (endings(repo)[-1], lines(repo, "reviews")) == (LANDED, [issue])
    assert "The same change was reviewed before: approve" in told


@pytest.mark.parametrize(
    ("repair", "gate", "review", "said", "reviews"),
    [
        ("true", "test -e test_tax.py", APPROVE, "failed, exit status 1", 0),
        ("exit 3", "test -e test_tax.py", APPROVE, "A repair round failed", 0),
        ("true", "true", REVISE, "Think again", 2),
        ("true", "true", "exit 1", "The review failed", 1),
    ],
)
def test_no_failure_hides_what_the_guard_found(repo, repair, gate, review, said, reviews):
    repo.commit({"test_tax.py": TEST})
    repo.create("Drop the tax")
    agent = f"if [ $VC_PHASE = work ]; then rm test_tax.py; else {repair}; fi"

    reviewed(repo, agent, review=review, gate=gate, repairs=1, max_attempts=3)

    [run] = repo.runs()
    assert (run["outcome"], run["cause"]) == ("held", "weakened_tests")
    assert "deletes `test_tax`" in run["detail"]
    assert said in run["detail"]
    assert len(lines(repo, "reviews")) == reviews
    assert repo.git("diff", "--name-only", "main", run["saved_ref"]) == "test_tax.py"


def test_a_question_in_a_repair_round_comes_with_what_the_guard_found(repo):
    repo.commit({"test_tax.py": TEST})
    repo.create("Drop the tax")
    agent = f"rm -f test_tax.py; [ $VC_PHASE = work ] || {report('question', 'Which tax?')}"

    reviewed(repo, agent, review=REVISE)

    [run] = repo.runs()
    assert (run["cause"], run["detail"].split("\n")[0]) == ("question", "Which tax?")
    assert "deletes `test_tax`" in run["detail"]


def test_a_repair_that_puts_the_test_back_lands_and_leaves_a_warning(repo):
    repo.commit({"test_tax.py": TEST})
    issue = repo.create("Tidy")
    agent = "touch tidy; rm -f test_tax.py; [ $VC_PHASE = work ] || git show HEAD:test_tax.py > t"
    agent += "; [ ! -e t ] || mv t test_tax.py"

    reviewed(repo, agent, review=f"if [ -e test_tax.py ]; then {APPROVE}; else {REVISE}; fi")

    assert endings(repo) == [LANDED]
    [attempt] = repo.vc("show", issue)["attempts"]
    assert "deletes `test_tax`" in "".join(attempt["warnings"])


def test_a_green_verdict_on_a_rigged_gate_lets_nothing_in_unasked(repo):
    repo.commit({"check.sh": "test ! -e broken\n"})
    issue = repo.create("Rig")
    agent, start = "touch broken; echo : > check.sh", repo.git("rev-parse", "main")
    reviewed(repo, agent, gate="sh check.sh", auto_accept=True)
    repo.run("vc", "retry", issue)

    reviewed(repo, agent, gate="sh check.sh", auto_accept=True)
    repo.run("vc", "accept", status=None)

    assert endings(repo) == [("held", "protected_path")] * 2
    assert repo.git("rev-parse", "main", "vc/landed").split() == [start] * 2
    assert lines(repo, "reviews") == [issue]
