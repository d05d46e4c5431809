"""Which issues are assessed, and which of them an assessor may close."""

import pytest

from tests.stories.test_supervisor import PROCEED, answer, supervised
from tests.support.executing import WRITE_A_FILE, by_run, endings, report
from tests.support.in_process import execute

pytestmark = pytest.mark.usefixtures("users_shell")

DONE = answer(PROCEED | {"verdict": "already_done", "summary": "The code does it"})


def test_after_init_only_an_unusual_issue_is_assessed(repo):
    repo.run("vc", "init")
    repo.create("Plain", "-t", "bug", "-d", "Totals lack tax")
    repo.create("Bare")
    repo.create("Feature", "-t", "feature", "-d", "Add coupons")
    repo.create("Hard", "-d", "Round the totals")

    phases = supervised(repo, by_run(Hard_1="exit 1"), max_attempts=2)

    assessed = ["assess", "work", "review"]
    assert phases == ["work", "review", *assessed, *assessed, "work", *assessed]


@pytest.mark.parametrize("history", ["kept", "lost"])
def test_an_assessor_does_not_close_what_a_person_reopened(repo, history, monkeypatch):
    issue = repo.create("Add tax")
    with monkeypatch.context() as earlier:  # git's whole seconds must show which came first
        earlier.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        execute(repo)
    assert repo.git("log", "-1", "--format=%as", "vc/landed") == "2020-01-01"
    repo.bd("reopen", issue)
    if history == "lost":
        repo.lose_database()

    phases = supervised(repo, "touch more", assess=DONE)

    assert phases == ["assess", "work", "review"]
    assert endings(repo)[-1] == ("landed", None)
    assert "The code does it" not in (repo.scratch / "work").read_text()


def test_an_assessor_closes_a_partly_landed_issue_unless_a_person_has_written_since(repo):
    quiet, discussed = repo.create("Quiet"), repo.create("Discussed")
    execute(
        repo, by_run(f"{WRITE_A_FILE}; {report('partial')}", Quiet_2="exit 1", Discussed_2="exit 1")
    )
    repo.bd("comments", "add", discussed, "Round it as well")
    repo.bd("update", quiet, discussed, "--status", "open")

    supervised(repo, "touch more", assess=DONE)

    assert endings(repo, quiet)[-1] == ("already_done", None)
    assert endings(repo, discussed)[-1] == ("landed", None)
