"""What a person closed or undid stays so, when a landing no longer applies to the base."""

import pytest

from tests.stories.test_target import accept_here, files, follow, land, waiting
from tests.support.executing import endings

pytestmark = pytest.mark.usefixtures("users_shell")


def test_a_landing_and_its_undo_leave_the_target_together(repo):
    issue, _ = land(repo, One="echo theirs > README.md", Two="touch two")
    repo.vc("undo", issue, "--gate", "true")
    repo.bd("close", issue, "--reason", "Not wanted")
    repo.commit({"README.md": "mine\n"})

    assert "Took 1 undone landing off" in follow(repo)

    assert (waiting(repo), endings(repo)) == (["Two"], [("landed", None)] * 3)
    assert repo.show(issue)["close_reason"] == "Not wanted"
    assert follow(repo) == ""
    report = repo.vc("report")
    assert (report["accepted"], report["elsewhere"]) == ([], [])


def test_a_git_revert_on_the_target_is_an_undo_too(repo):
    [issue] = land(repo, One="echo theirs > README.md")
    repo.git("switch", "-q", "vc/landed")
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("switch", "-q", "main")
    repo.commit({"README.md": "mine\n"})

    follow(repo)

    assert (waiting(repo), repo.show(issue)["status"]) == ([], "closed")


def test_an_issue_that_a_person_closed_is_told_and_stays_closed(repo):
    [issue] = land(repo, One="echo theirs > README.md")
    repo.bd("reopen", issue)
    repo.bd("close", issue, "--reason", "I did it myself")
    repo.commit({"README.md": "mine\n"})

    follow(repo)

    shown = repo.show(issue)
    assert (shown["status"], shown["close_reason"]) == ("closed", "I did it myself")
    assert "no longer applies" in shown["comments"][-1]["text"]


def test_an_undo_that_no_longer_applies_does_not_hand_the_issue_to_an_agent(repo):
    [issue] = land(repo, One="echo theirs > price")
    accept_here(repo)
    repo.vc("undo", issue, "--gate", "true")
    repo.bd("close", issue, "--reason", "Not wanted")
    repo.commit({"price": "mine\n"})

    assert "no longer applies" in follow(repo)

    assert (repo.show(issue)["status"], files(repo)) == ("closed", ["README.md", "price"])
