"""The doubts that cost no run, and how a run's evidence follows the change that lands."""

from pathlib import Path

import pytest

from tests.support.executing import WRITE_A_FILE, drain, endings, report
from tests.support.reviewing import APPROVE, REVISE

pytestmark = pytest.mark.usefixtures("users_shell")

DEPEND = "echo leftpad > requirements.txt"
NEW = {"new_dependency": "requirements.txt adds leftpad"}
UNREVIEWED = {"unreviewed": "the supervisor has not approved this change"}
SHOP = {"shop.sh": "echo 20\n", "tests/shop.sh": '[ "$(sh shop.sh 7350)" = 20 ]\n'}
CHECK = "sh tests/shop.sh"


def doubts(repo, position=-1):
    return {it["kind"]: it["detail"] for it in repo.runs()[position]["doubts"]}


def supervise(repo, review, settings=""):
    (repo.scratch / "boss").write_text(review)
    boss = f'[agents.boss]\ncommand = "sh {repo.scratch}/boss"\n'
    repo.commit({"vc.toml": f'{boss}[supervisor]\nagent = "boss"\nassess = false\n{settings}'})


def take_over(repo, issue):
    return Path(repo.vc("takeover", issue)["path"])


def test_a_special_case_lands_with_a_doubt_that_outlasts_a_rebuild_of_the_target(repo):
    repo.commit(SHOP)
    repo.create("Lower the price")

    drain(repo, """echo 'if [ $1 = 7350 ]; then echo 20; else echo 9; fi' > shop.sh""", gate=CHECK)
    [landed] = repo.runs()
    repo.commit({"notes.txt": "The base moves"})
    drain(repo, gate=CHECK)

    assert doubts(repo)["special_case"].startswith("shop.sh:1 compares with")
    assert (repo.runs()[0]["doubts"], landed["outcome"]) == (landed["doubts"], "landed")
    assert repo.runs()[0]["commit"] != landed["commit"]


def test_a_repair_leaves_only_the_doubts_of_the_repaired_change(repo):
    supervise(repo, f"if [ -e requirements.txt ]; then {REVISE}; else {APPROVE}; fi")
    repo.create("Pad")

    drain(repo, f"rm -f requirements.txt; [ $VC_PHASE = work ] && {DEPEND}; {WRITE_A_FILE}")

    assert (endings(repo), doubts(repo)) == ([("landed", None)], {})
    assert "the supervisor approved it" in repo.runs()[0]["shown"]


def test_an_approval_keeps_the_evidence_of_the_held_work(repo):
    supervise(repo, APPROVE)
    issue = repo.create("Pad")
    gate = f"[ ! -e requirements.txt ] || ! mkdir {repo.scratch}/tried"

    drain(repo, DEPEND, "--land", "review", gate=gate)
    repo.commit({"notes.txt": "The base moves"})
    repo.run("vc", "approve", issue)

    assert endings(repo) == [("held", "review"), ("landed", None)]
    assert doubts(repo, 0) == doubts(repo)
    assert list(doubts(repo)) == ["flaky", "new_dependency"]


@pytest.mark.parametrize("review", ["exit 1", "echo nonsense"])
def test_work_whose_review_failed_is_unreviewed_when_held_and_when_approved(repo, review):
    supervise(repo, review)
    issue = repo.create("Pad")

    drain(repo)
    repo.run("vc", "approve", issue)

    assert endings(repo) == [("held", "review"), ("landed", None)]
    assert doubts(repo, 0) == doubts(repo) == UNREVIEWED


def test_work_held_with_a_question_is_examined_when_it_is_approved(repo):
    repo.commit(SHOP)
    issue = repo.create("Lower the price")
    agent = f"sed -i s/20/19/ shop.sh tests/shop.sh; {DEPEND}; {report('question', 'May I?')}"

    drain(repo, agent, gate=CHECK)
    repo.run("vc", "approve", issue)

    assert list(doubts(repo, 0)) == ["unverified"]
    assert endings(repo)[-1] == ("landed", None)
    assert list(doubts(repo)) == ["changed_expectations", "new_dependency"]


@pytest.mark.parametrize(("is_edited", "expected"), [(False, NEW), (True, UNREVIEWED)])
def test_a_persons_edit_ends_the_approval_and_the_old_doubts(repo, is_edited, expected):
    supervise(repo, APPROVE)
    issue = repo.create("Pad")
    drain(repo, DEPEND, "--land", "review")

    sandbox = take_over(repo, issue)
    if is_edited:
        (sandbox / "requirements.txt").write_text("# None after all\n")
    repo.run("vc", "submit", issue)

    assert (endings(repo)[-1], doubts(repo)) == (("landed", None), expected)


def test_work_held_in_a_repair_round_is_unverified_though_an_earlier_draft_passed(repo):
    supervise(repo, REVISE)
    repo.create("Pad")

    drain(repo, f"{WRITE_A_FILE}; [ $VC_PHASE = work ] || {report('question', 'How?')}")

    assert endings(repo) == [("held", "question")]
    assert "repair round" in doubts(repo)["unverified"]


def test_a_revert_has_no_doubts_of_its_own(repo):
    supervise(repo, APPROVE)
    repo.commit({"requirements.txt": "leftpad\n"})
    issue = repo.create("Do without")
    drain(repo, "rm requirements.txt")

    repo.run("vc", "undo", issue)

    assert (endings(repo), doubts(repo)) == ([("landed", None)] * 2, {})


def test_a_revision_has_the_doubts_of_the_whole_change(repo):
    issue = repo.create("Pad")
    drain(repo, DEPEND)

    repo.run("vc", "revise", issue, "-m", "Add a note")
    drain(repo)

    assert (endings(repo)[-1], doubts(repo)) == (("landed", None), NEW)


def test_a_supervisor_that_reviews_nothing_approves_nothing(repo):
    supervise(repo, APPROVE, "review = false")
    repo.create("Pad")

    drain(repo)

    assert "`review = false`" in doubts(repo)["unreviewed"]


def test_a_change_that_no_gate_concerns_is_unverified(repo):
    repo.commit(SHOP | {"vc.toml": '[[gates]]\nname = "test"\nrun = "true"\npaths = ["*.sh"]\n'})
    repo.create("Pad")

    drain(repo, gate=None)

    assert (endings(repo), list(doubts(repo))) == ([("landed", None)], ["unverified"])
