"""Reviews beside the merge queue, reviews that still stand, and work that the guard holds."""

import pytest

from tests.support.executing import WRITE_A_FILE, by_run, endings, report
from tests.support.reviewing import APPROVE, REVISE, TEST, await_mark, lines, reviewed

pytestmark = pytest.mark.usefixtures("users_shell")


def test_with_one_gate_job_reviews_run_side_by_side_and_each_change_is_gated_once(repo):
    for title in ("Aa", "Bb", "Cc"):
        repo.create(title)
    all_in_review = f"until [ $(wc -l < {repo.scratch}/reviews) = 3 ]; do sleep 0.02; done"

    reviewed(repo, review=f"{all_in_review}; {APPROVE}", workers=3)

    assert endings(repo) == [("landed", None)] * 3
    assert lines(repo, "gated")[1:] == repo.git("rev-list", "--reverse", "main..vc/landed").split()


def test_finished_work_overtakes_a_slow_review_which_is_not_repeated(repo, monkeypatch):
    monkeypatch.setattr("executor.landing.queue.LEAST_PATIENCE", 0)
    slow, quick = repo.create("Slow"), repo.create("Quick")
    agent = by_run(Quick=f"{await_mark(repo, 'reviews')}; {WRITE_A_FILE}")
    landed = f"git -C {repo.path} cat-file -e vc/landed:{quick}.txt"
    review = by_run(APPROVE, Slow=f"until {landed}; do sleep 0.05; done; {APPROVE}")

    told = reviewed(repo, agent, review=review, workers=2)

    assert endings(repo) == [("landed", None)] * 2
    assert lines(repo, "reviews") == [slow, quick]
    gated = repo.git("show", "-s", "--format=%T", *lines(repo, "gated")).split()
    assert set(repo.git("log", "--format=%T", "vc/landed").split()) <= set(gated)
    assert "Others in the merge queue go first" in told


def test_held_work_arrives_with_its_gates_review_and_reason_and_is_gated_once(repo):
    repo.commit({"test_tax.py": TEST})
    issue = repo.create("Drop the tax")
    agent = f"rm test_tax.py; {report(summary='The tax is abolished')}"

    reviewed(repo, agent, auto_accept=True, guard={"changed_tests": "hold"})

    [run] = repo.runs()
    assert (run["outcome"], run["cause"]) == ("held", "weakened_tests")
    for part in ("deletes `test_tax`", "The tax is abolished", " passed.", "approve. Sound"):
        assert part in run["detail"]
    assert repo.git("rev-parse", "vc/landed") == repo.git("rev-parse", "main")
    prompt = (repo.scratch / "review-prompt").read_text()
    assert "deletes `test_tax`" in prompt
    assert f"Vc-Issue: {issue}" in prompt
    gated = lines(repo, "gated")

    repo.run("vc", "approve", issue)

    assert endings(repo)[-1] == ("landed", None)
    assert (lines(repo, "gated"), lines(repo, "reviews")) == (gated, [issue])


def test_a_repair_that_changes_the_diff_is_reviewed_again(repo):
    issue = repo.create("Indent")
    agent = "if [ $VC_PHASE = work ]; then echo 'pay()'; else echo '  pay()'; fi > till.py"

    reviewed(repo, agent, review=f"if grep -q '^ ' till.py; then {APPROVE}; else {REVISE}; fi")

    assert (endings(repo), lines(repo, "reviews")) == ([("landed", None)], [issue] * 2)
