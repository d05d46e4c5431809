"""`vc accept --dry-run` says what the real one then does: what it drops, and when it refuses."""

import pytest

from storage.refs import backup_of
from tests.stories.slow.test_damaged_target import collect_garbage
from tests.stories.test_accept_sync import accept_as_foreseen
from tests.stories.test_target import land

pytestmark = pytest.mark.usefixtures("users_shell")


def reasons(done):
    return [(it["issue"], it["reason"]) for it in done["dropped"]]


def test_a_conflict_is_named_in_the_same_words(repo):
    one, _ = land(repo, One="echo 1 > price", Two="touch two")
    repo.commit({"price": "mine\n"})

    assert "conflicts with main" in repo.run("vc", "accept", one, "--dry-run", status=1).stderr
    foreseen, done = (repo.run("vc", "accept", *flags).stdout for flags in (["--dry-run"], []))

    line = foreseen.partition("Would drop 1 landing:\n")[2].partition("\n")[0]
    assert (one in line, line.endswith("conflicts with main in price")) == (True, True)
    assert f"Dropped 1 landing:\n{line}\n" in done
    assert "if the gates pass" in foreseen


def test_a_lost_landing(repo):
    _, two = land(repo, One="touch one", Two="touch two")
    repo.git("branch", "-f", "vc/landed", "vc/landed^")
    repo.git("update-ref", backup_of("refs/heads/vc/landed"), "vc/landed")
    collect_garbage(repo)

    assert reasons(accept_as_foreseen(repo, "--sync")) == [(two, "lost")]


def test_a_landing_and_its_undo(repo):
    [one] = land(repo, One="echo 1 > price")
    repo.vc("undo", one, "--gate", "true")
    repo.commit({"price": "mine\n"})

    assert reasons(accept_as_foreseen(repo)) == [(one, "undone")] * 2


def test_a_landing_that_no_longer_applies_on_those_chosen(repo):
    repo.commit({"price": "0\n"})
    one, two, three = land(repo, One="echo 1 > price", Two="echo 0 > price", Three="echo 3 > price")

    assert reasons(accept_as_foreseen(repo, three)) == [(one, "conflict"), (two, "conflict")]


def test_what_was_dropped_is_told_even_if_the_rest_is_refused(repo):
    one, _ = land(repo, One="echo 1 > price", Two="touch two")
    repo.commit({"price": "mine\n"})

    assert reasons(repo.vc("accept", "--gate", "false", status=1)) == [(one, "conflict")]


@pytest.mark.parametrize(
    ("obstacle", "cause"),
    [
        ("echo mine > one", "one"),
        ("echo mine > README.md", "README.md"),
        ("git rev-parse HEAD > .git/MERGE_HEAD", "under way"),
        ("git commit -qm More --allow-empty; git switch -q vc/landed", "is checked out"),
    ],
)
def test_a_refusal_is_foreseen(repo, obstacle, cause):
    land(repo, One="touch one; echo More >> README.md")
    repo.run("sh", "-c", obstacle)

    assert cause in repo.vc("accept", "--dry-run")["would_refuse"]
    assert cause in repo.run("vc", "accept", status=1).stderr
